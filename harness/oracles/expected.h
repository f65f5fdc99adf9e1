// From a reference's answers to a check: its values on the usual inputs, and on each input set.
#pragma once

#include <map>
#include <mutex>

#include "harness/oracles/blindness.h"
#include "harness/oracles/input_sets.h"
#include "harness/oracles/spread.h"

namespace kcheck {

struct ValueSource {
  Origin origin;
  reference::Arithmetic arithmetic;  // Of the device under test.
  std::optional<Job> maker;          // The kernel that gives the values, where one does.

  ConstantAnswer constant() const;
};

// A reference's values on one round's inputs, and how far its own rounding moves them. Each is worked out
// when first needed, and shared by the variants that have one check. Safe to use from many threads.
class Expected {
 public:
  // `values` must own what it uses.
  Expected(ValueSource source, Judged judged, std::function<ElementValues()> values)
      : source_(std::move(source)), judged_(judged), compute_(std::move(values)) {}

  const ValueSource& source() const { return source_; }
  Judged judged() const { return judged_; }
  const ElementValues& Values();
  const ElementValues& Floor(const Job& job);
  // Only where there is a maker.
  const Measurement& SpreadOfMaker(const Round& round, int runs, const Runners& runners);

 private:
  const ValueSource source_;
  const Judged judged_;
  const std::function<ElementValues()> compute_;
  std::recursive_mutex mutex_;
  std::optional<ElementValues> values_, floor_;
  std::map<int, Measurement> spreads_;  // By the number of runs.
};

// Gives a round the reference's bound, if it has one, and returns the values. Nothing where the reference
// does not take those inputs.
using AskReference = std::function<std::optional<ElementValues>(Round&)>;

// Gives a round of an input set its ranges. False where the values are not finite: the inputs are outside the
// reference's domain.
bool SetRanges(const Job& job, const ElementValues& values, const reference::Arithmetic& arithmetic,
               Judged judged, Round& round);

// The rounds of the sets that apply and that the reference answers.
std::vector<FurtherRound> FurtherRounds(const UsualInputs& usual, const ValueSource& source,
                                        const AskReference& ask,
                                        const std::function<bool(Judged)>& is_wanted);

// For values with no formula. `usual` has their ranges. Without `ask`, those are the only inputs.
Check CheckOfValues(const Variant& variant, const ValueSource& source, const Round& usual,
                    ElementValues values, const AskReference& ask = {}, Judged judged = Judged::kAsUsual);

}  // namespace kcheck
