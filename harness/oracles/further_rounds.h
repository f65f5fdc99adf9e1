// Rounds on reaching inputs whose ranges come from a reference's values there. Those ranges show gross
// faults only.
#pragma once

#include "harness/oracles/spread.h"
#include "reference/reference.h"

namespace kcheck {

// Gives a round its usual ranges, and returns the values. Nothing where the reference does not take those
// inputs.
using Answer = std::function<std::optional<ElementValues>(Round&)>;

struct AnsweredRound {
  Round round;
  ElementValues values;
};

// The first of the wider inputs on which the reference is finite. `usual` are its values on `plain`.
std::optional<Round> WiderRound(const Variant& variant, const Round& plain, const ElementValues& usual,
                                const reference::Arithmetic& arithmetic, const Answer& answer);

// One term of a long sum is lost in its rounding, unless it stands out. Here `buffers` are zero but for their
// ends, so no order of adding is off by what is allowed, and a lost end is off by far more.
std::vector<AnsweredRound> RoundsOfEnds(const Variant& variant, const Round& plain,
                                        const std::vector<size_t>& buffers,
                                        const reference::Arithmetic& arithmetic, const Answer& answer);

// For a test with no reference: the variant with such inputs as its own, for a vote of their own. Nothing
// where no work-group has a long row to add up.
std::optional<Variant> OnEnds(const Variant& variant);
// Gives a round of ends its ranges, and says whether those values are finite, as they must be.
bool AcceptAtEnds(const Job& job, const ElementValues& values, const reference::Arithmetic& arithmetic,
                  Round& round);

// The inputs that are long enough for that, where one of them has at least `longest` elements.
std::vector<size_t> LongInputs(const Job& job, int64_t longest);

}  // namespace kcheck
