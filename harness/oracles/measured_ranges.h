// Narrows a check's wide ranges to how far rounding really moves each element.
//
// The device judges by the wide ranges. Outputs that pass are then held against narrower ones, from the
// cheapest to know: a few ulps, the reference kernel's spread, and the kernel's own spread too. They fail
// only outside the last. So a kernel never gains by its own spread what the wide ranges refuse; only a
// reference kernel's spread widens them.
#pragma once

#include "harness/oracles/blindness.h"
#include "harness/oracles/further_rounds.h"
#include "reference/reference.h"

namespace kcheck {

struct Expected {
  // The outputs on a round's inputs. It is called later and from any thread, so it must own what it uses.
  std::function<ElementValues(const Round&, const Runners&)> values;
  // An error that is allowed unmeasured, in ulps of an element and of the output's median: that of values
  // whose own rounding is not known.
  double ulps = 0;
  ConstantAnswer constant = ConstantAnswer::kIsMeant;
  std::optional<Job> maker;         // The kernel that gave the values, where one did. Its spread counts too.
  std::vector<AnsweredRound> ends;  // Run and measured once the first inputs have passed.
  bool is_exact = false;            // `ulps` only saves measuring.
};
// For outputs that are known already, on the first round's inputs.
Expected ExpectedAs(ElementValues values, ConstantAnswer constant);

// Gives the check a follow-up that does so for its first round's inputs, unless the test has a tolerance of
// its own, or its arithmetic is partly a sampler's. Then the rounds of ends just join the others.
Check WithMeasuredRanges(Check check, const Variant& variant, const reference::Arithmetic& arithmetic,
                         Expected expected);

}  // namespace kcheck
