// A *birth* is an operation that makes an infinite half of finite operands, or a NaN of numbers. A twin run
// (scheduler/twin.h) gives some of them a finite result instead, and notes them here. All its threads share
// this.
#pragma once

#include <mutex>

#include "devices/emulator/checks/report.h"

namespace kcheck::emulator {

class Births {
 public:
  struct Birth {
    uint64_t group = 0;
    uint32_t item = 0;
    std::vector<float> operands;
  };

  // `mended` has a byte for each site: whether its births get a finite result.
  Births(std::vector<uint8_t> mended, size_t regions)
      : mended_(std::move(mended)), earliest_(mended_.size()), stored_sizes_(regions) {}

  const uint8_t* mended() const { return mended_.data(); }
  // Of each site's births, only the first of its earliest work-item is kept. So threads and gangs play no
  // part.
  bool IsEarliest(uint32_t site, uint64_t group, uint32_t item) const {
    return Rank(group, item) > earliest_[site].load(std::memory_order_relaxed);
  }
  void Add(uint32_t site, Birth birth);
  const std::map<uint32_t, Birth>& by_site() const { return by_site_; }

  // `float_bytes` is 0 for what is no floating-point number.
  void NoteStore(uint32_t region, uint32_t float_bytes);
  // The size of the floating-point numbers that were stored there. It is 0 if anything else was too.
  uint32_t FloatBytesIn(uint32_t region) const;

 private:
  // Higher for an earlier work-item, and never 0.
  static uint64_t Rank(uint64_t group, uint32_t item) { return ~(group * kMaxWorkGroupSize + item); }

  std::vector<uint8_t> mended_;
  std::vector<std::atomic<uint64_t>> earliest_;
  std::vector<std::atomic<uint8_t>> stored_sizes_;  // By region: all of them, or'ed. Other data counts as 1.
  std::mutex mutex_;
  std::map<uint32_t, Birth> by_site_;
};

Finding DescribeBirth(const Report& report, const Group& launch, const Site& site,
                      const Births::Birth& birth);

}  // namespace kcheck::emulator
