// The inputs that a variant is run on beyond the usual ones, for every kind of reference.
#pragma once

#include <span>

#include "harness/oracles/rounds.h"

namespace kcheck {

// Where expected values come from.
enum class Origin { kOperator, kKernel, kCommand, kFiles, kVariants, kDevice };

// What the outputs of a round are held against.
enum class Judged {
  kAsUsual,   // The bound, and then the measured range. Only the usual inputs are.
  kByBound,   // An operator's bound, or the gross range round other values.
  kFewTerms,  // The gross range, and then the measured one.
  kBySpread,  // The measured range alone, and only outputs that showed rounding on the usual inputs.
  kFinite,    // Any finite value.
};

// What a set makes its rounds from.
struct UsualInputs {
  const Variant& variant;
  const Round& round;
  Origin origin;
  reference::Arithmetic arithmetic;
  bool is_finite = true;  // The reference is, on them.
};

struct InputSet {
  std::string_view name;
  std::string_view finds;
  std::vector<Origin> origins;
  Judged judged;
  // With no ranges yet. None where the set does not apply.
  Rounds (*make)(const UsualInputs&);

  Rounds RoundsFor(const UsualInputs& usual) const;
};

// In the order in which they are run.
std::span<const InputSet> InputSets();

// Whether the source names exp, exp2 or exp10 in any of their forms.
bool CallsExp(const Job& job);

}  // namespace kcheck
