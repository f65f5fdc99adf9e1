// Holds outputs that are within their bound against the tolerance. It runs nothing.
#pragma once

#include "harness/oracles/tolerance.h"

namespace kcheck {

// What is known of the right outputs of one round.
struct Basis {
  const ElementValues& values;
  const ElementValues& floor;
  const reference::Arithmetic& arithmetic;
  std::optional<Measurement> of_reference;  // Only where a kernel gave the values.
  Measurement own;
  bool checks_small_elements = false;
  std::string unmeasurable;  // Rounding that no spread shows, if the kernel has any.
};

struct Comparison {
  enum class Result { kPass, kFail, kInconclusive };

  Result result = Result::kPass;
  std::string reason;  // Unless it passes.
  std::vector<Accepted> ranges;
};

// Outputs fail only once every spread is known. Until then, those that do not fit are inconclusive.
Comparison Compare(const Job& job, const std::vector<Accepted>& bounds, const Outputs& outputs,
                   const Basis& basis);

}  // namespace kcheck
