// Whether the program has freed some of its memory. `free` cannot be watched without getting in the way of a
// program's own allocator or sanitizer, so these go by its traces.
#pragma once

#include <cstddef>

namespace kcheck::emulator {

// Never wrongly, but it may miss a small block.
bool IsFreed(const std::byte* start, size_t size);
// For memory that has changed: whether it now starts with the links that an allocator writes.
bool StartsWithLinks(const std::byte* start, size_t size);
inline constexpr size_t kLinkBytes = 2 * sizeof(void*);

}  // namespace kcheck::emulator
