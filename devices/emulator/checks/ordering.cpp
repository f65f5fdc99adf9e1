#include "devices/emulator/checks/ordering.h"

#include <algorithm>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/stamps.h"

namespace kcheck::emulator {
namespace {

constexpr uint32_t kWholeGroup = kMaxWorkGroupSize;

uint64_t KeyOf(uint64_t group, uint32_t item) { return group * (kWholeGroup + 1) + item; }

}  // namespace

void NoteFence(WorkItem* item) { item->group->ordering->Fence(*item); }

void Ordering::StartGroup(size_t items) {
  fences_.assign(items, 0);
  acquired_.assign(items, 0);
  acquired_by_any_ = acquired_by_all_ = 0;
}

void Ordering::Fence(WorkItem& item) { fences_[item.number] = item.group->now += stamps::kTick; }

void Ordering::Barrier() { acquired_by_all_ = acquired_by_any_; }

void Ordering::Publish(uint64_t group, uint32_t item, uint64_t fence) {
  std::vector<Release>& releases = releases_[KeyOf(group, item)];
  if (releases.empty() || releases.back().fence < fence) releases.push_back({fence, count_});
}

void Ordering::Atomic(WorkItem& item, const Site& site, const std::byte* address) {
  const Group& group = *item.group;
  if (const auto seen = last_release_.find(address); site.acquires && seen != last_release_.end()) {
    acquired_[item.number] = std::max(acquired_[item.number], seen->second);
    acquired_by_any_ = std::max(acquired_by_any_, seen->second);
  }
  if (!site.writes()) return;
  if (site.releases) Fence(item);
  const bool after_barrier = group.fence[1] > group.start;
  if (fences_[item.number] == 0 && !after_barrier) return;
  last_release_[address] = ++count_;
  if (fences_[item.number] != 0) Publish(group.number, item.number, fences_[item.number]);
  if (after_barrier) Publish(group.number, kWholeGroup, group.fence[1]);
}

bool Ordering::Orders(Actor earlier, uint64_t stamp, const WorkItem& item) const {
  const uint64_t acquired = std::max(acquired_[item.number], acquired_by_all_);
  const auto released_by = [&](uint32_t who) {
    const auto found = releases_.find(KeyOf(earlier.group, who));
    if (found == releases_.end()) return false;
    const auto first = std::ranges::upper_bound(found->second, stamp, {}, &Release::fence);
    return first != found->second.end() && first->number <= acquired;
  };
  return acquired != 0 && (released_by(earlier.item) || released_by(kWholeGroup));
}

}  // namespace kcheck::emulator
