#include "harness/running/memory_budget.h"

#include <algorithm>

namespace kcheck {

int64_t MemoryFor(const Job& job) {
  int64_t bytes = 0;
  for (const Buffer& buffer : job.buffers) {
    // Copies in its own type (host, worker, staging, device; an output's ranges), and the reference's
    // doubles.
    const int64_t copies = IsOutput(buffer.role) ? 10 : buffer.role == Role::kIn ? 4 : 2;
    const int64_t doubles = IsOutput(buffer.role) ? 2 : buffer.role == Role::kIn ? 1 : 0;
    bytes += copies * buffer.type.bytes() + doubles * 8 * buffer.type.count();
  }
  return bytes;
}

MemoryBudget::Claim::Claim(MemoryBudget& budget, int64_t bytes)
    : budget_(budget), bytes_(std::min(bytes, budget.total_)) {
  std::unique_lock lock(budget_.mutex_);
  budget_.released_.wait(lock, [&] { return budget_.claimed_ + bytes_ <= budget_.total_; });
  budget_.claimed_ += bytes_;
}

MemoryBudget::Claim::~Claim() {
  const std::lock_guard lock(budget_.mutex_);
  budget_.claimed_ -= bytes_;
  budget_.released_.notify_all();
}

}  // namespace kcheck
