// Works out a launch's sizes and arguments for one variant. Faults are InputErrors.
#pragma once

#include <vector>

#include "core/test.h"

namespace kcheck {

Launch LaunchOf(const LaunchSpec& spec, const std::vector<Buffer>& buffers, const Bindings& bindings);

// Checks the sizes, and drops a local size of all zeros. The error has no place.
void SettleSizes(Launch& launch);

}  // namespace kcheck
