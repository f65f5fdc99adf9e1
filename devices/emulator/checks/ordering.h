// Accesses that are ordered through atomics, as under a lock or in "the last group sums up".
// Each release and each acquire is a step in a graph, which points to the steps that came before it.
#pragma once

#include <unordered_map>

#include "devices/emulator/checks/state.h"

namespace kcheck::emulator {

class Ordering {
 public:
  Ordering(std::span<const Site> sites, bool relaxed);

  // The kernel could have asked for acquire order, and never does.
  bool relaxed() const { return relaxed_; }

  void StartGroup(size_t items);
  void Fence(WorkItem& item, uint32_t flags, bool within_group);
  void Barrier();
  void SubGroupBarrier(std::span<const Gang> gangs);
  void Atomic(WorkItem& item, const Site& site, const std::byte* address);
  // Whether `earlier` released its access of that epoch, and `item` has acquired that since.
  bool Orders(Actor earlier, uint64_t epoch, AddressSpace space, const WorkItem& item);

 private:
  using StepIndex = uint32_t;  // 0 is no step.
  struct Step {
    std::array<StepIndex, 3> before = {};
    StepIndex sequence = 0;  // Of a release: the first at its address, all of which it comes after.
    uint32_t searched = 0;
  };
  // Accesses before these epochs are fenced: in local memory, in global memory for the work-group, and for
  // all.
  using Fences = std::array<uint64_t, 3>;
  struct Release {
    Fences fences;
    StepIndex step;
  };
  struct Item {
    Fences fences = {};
    Fences passed = {};  // Those from before the last barrier, which any work-item of the group may release.
    StepIndex acquired = 0;
    StepIndex last_seen = 0;  // A loop that waits sees one release many times.
  };

  StepIndex Add(const Step& step);
  void Acquire(Item& item, StepIndex release);
  bool Reaches(std::array<StepIndex, 2> from, std::span<const Release> releases);

  const bool any_acquire_, relaxed_;
  std::vector<Step> steps_ = {Step()};
  std::unordered_map<uint64_t, std::vector<Release>> releases_;   // By group and work-item.
  std::unordered_map<const std::byte*, StepIndex> last_release_;  // By the atomic's address.
  std::vector<Item> items_;
  StepIndex acquired_by_any_ = 0;
  StepIndex acquired_by_all_ = 0;
  bool any_passed_ = false;
  const std::byte* passed_to_ = nullptr;  // The atomic that has released those since.
  uint32_t searches_ = 0;
};

}  // namespace kcheck::emulator
