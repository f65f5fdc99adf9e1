// Keeps the jobs that run side by side within the memory that is free.
#pragma once

#include <condition_variable>
#include <cstdint>
#include <mutex>

#include "core/job.h"

namespace kcheck {

// About the most that a job's inputs, reference, ranges and device buffers take together.
int64_t MemoryFor(const Job& job);

class MemoryBudget {
 public:
  explicit MemoryBudget(int64_t bytes) : total_(bytes) {}
  int64_t total() const { return total_; }

  // Waits for room. A claim that is over the whole budget waits until it is alone.
  class Claim {
   public:
    Claim(MemoryBudget& budget, int64_t bytes);
    ~Claim();
    Claim(const Claim&) = delete;
    Claim& operator=(const Claim&) = delete;

   private:
    MemoryBudget& budget_;
    int64_t bytes_;
  };

 private:
  const int64_t total_;
  int64_t claimed_ = 0;
  std::mutex mutex_;
  std::condition_variable released_;
};

}  // namespace kcheck
