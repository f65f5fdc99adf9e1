// Gathers the failures of a sweep.
#pragma once

#include <vector>

#include "core/result.h"

namespace kcheck {

// One group for each case, test, device, cause and signature, in the order of their first members.
std::vector<FailureGroup> GroupFailures(const std::vector<Result>& results);

}  // namespace kcheck
