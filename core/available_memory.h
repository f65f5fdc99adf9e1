#pragma once

#include <cstdint>

namespace kcheck {

// What the system, and our control group if it has a limit, can still give.
int64_t AvailableMemory();

}  // namespace kcheck
