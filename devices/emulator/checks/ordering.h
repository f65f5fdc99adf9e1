// Accesses that are ordered through an atomic, as under a lock or in "the last group sums up".
// It errs towards order: an acquire takes in every release that came before the one that it saw.
#pragma once

#include <unordered_map>

#include "devices/emulator/checks/state.h"

namespace kcheck::emulator {

class Ordering {
 public:
  void StartGroup(size_t items);
  void Fence(WorkItem& item);
  void Barrier();
  void Atomic(WorkItem& item, const Site& site, const std::byte* address);
  // Whether `earlier` released its access of that stamp, and `item` has acquired since.
  bool Orders(Actor earlier, uint64_t stamp, const WorkItem& item) const;

 private:
  struct Release {
    uint64_t fence;   // Accesses before this stamp are released.
    uint64_t number;  // Releases count from 1.
  };
  void Publish(uint64_t group, uint32_t item, uint64_t fence);

  std::unordered_map<uint64_t, std::vector<Release>> releases_;  // By group and work-item.
  std::unordered_map<const std::byte*, uint64_t> last_release_;  // By the atomic's address.
  uint64_t count_ = 0;
  std::vector<uint64_t> fences_;    // By work-item.
  std::vector<uint64_t> acquired_;  // By work-item: the last release that it knows of.
  uint64_t acquired_by_any_ = 0;
  uint64_t acquired_by_all_ = 0;
};

}  // namespace kcheck::emulator
