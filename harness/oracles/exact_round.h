// A reference kernel does not say whether it sums, so its outputs on coarse inputs must show it.
#pragma once

#include <optional>

#include "harness/oracles/rounds.h"

namespace kcheck {

// A round on inputs from within those of `plain`, where the reference kernel gives long sums that are exact.
// Its ranges are narrower than one term.
std::optional<Round> ExactRoundOfKernel(const Variant& variant, const Round& plain,
                                        const reference::Arithmetic& arithmetic,
                                        const std::function<Outputs(const Round&)>& outputs_of);

}  // namespace kcheck
