// The most device memory that a program's process held at once.
#pragma once

#include <cstdint>
#include <vector>

#include "core/finding.h"

namespace kcheck {

struct MemoryPeak {
  struct Place {
    int64_t bytes = 0;
    int64_t allocations = 0;
    std::vector<StackFrame> stack;
  };

  int64_t bytes = 0;
  int64_t limit = 0;          // The board's; 0 where there is none.
  std::vector<Place> places;  // Those that had allocated most of it, the largest first.
};

}  // namespace kcheck
