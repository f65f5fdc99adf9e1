// A check against values that the user gives, in files or through a command.
#pragma once

#include "harness/oracles/further_rounds.h"
#include "reference/reference.h"

namespace kcheck {

// Gives the values of the output with that index, on a round's inputs.
using ExpectedOutputs = std::function<Tensor(size_t)>;
// Gives `round` its ranges, and returns the values. Throws ToolError where they do not fit their outputs.
ElementValues ExpectValues(const Variant& variant, const reference::Arithmetic& arithmetic,
                           const ExpectedOutputs& expected, Round& round);

// `plain` has the ranges of those values. The further rounds have other inputs.
Check CheckOfExpected(const Variant& variant, const reference::Arithmetic& arithmetic, const Round& plain,
                      ElementValues values, std::optional<Round> wider = {},
                      std::vector<AnsweredRound> ends = {});

}  // namespace kcheck
