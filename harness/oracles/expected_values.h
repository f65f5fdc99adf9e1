// Values that the user gives, in files or through a command.
#pragma once

#include "harness/oracles/expected.h"

namespace kcheck {

// Gives the values of the output with that index, on a round's inputs.
using ExpectedOutputs = std::function<Tensor(size_t)>;
// Gives `round` its ranges, and returns the values. Throws ToolError where they do not fit their outputs.
ElementValues ExpectValues(const Variant& variant, const reference::Arithmetic& arithmetic,
                           const ExpectedOutputs& expected, Round& round);

}  // namespace kcheck
