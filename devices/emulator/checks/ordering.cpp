#include "devices/emulator/checks/ordering.h"

#include <algorithm>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/epochs.h"

namespace kcheck::emulator {
namespace {

// Who releases: a work-item, the whole group, or after that each sub-group.
constexpr uint32_t kWholeGroup = kMaxWorkGroupSize;
constexpr size_t kInLocal = 0, kInGroup = 1, kForAll = 2;

uint64_t KeyOf(uint64_t group, uint32_t item) { return group * (2 * kWholeGroup + 1) + item; }

}  // namespace

void NoteFence(WorkItem* item, uint32_t flags, uint32_t order, uint32_t scope) {
  if ((flags & kImageFence) != 0) item->image_fence = item->group->now += epochs::kTick;
  if (order >= kReleaseOrder && item->group->ordering != nullptr)
    item->group->ordering->Fence(*item, flags, !ReachesOtherGroups(scope));
}

Ordering::Ordering(std::span<const Site> sites, bool relaxed)
    : any_acquire_(std::ranges::any_of(sites, &Site::acquires)), relaxed_(relaxed) {}

void Ordering::StartGroup(size_t items) {
  items_.assign(items, {});
  acquired_by_any_ = acquired_by_all_ = 0;
  any_passed_ = false;
}

void Ordering::Fence(WorkItem& item, uint32_t flags, bool within_group) {
  const uint64_t now = item.group->now += epochs::kTick;
  Fences& fences = items_[item.number].fences;
  if ((flags & kLocalFence) != 0) fences[kInLocal] = now;
  if ((flags & (kGlobalFence | kImageFence)) == 0) return;
  fences[kInGroup] = now;
  if (!within_group) fences[kForAll] = now;
}

void Ordering::Barrier() {
  acquired_by_all_ = acquired_by_any_;
  for (Item& item : items_) {
    if (item.passed == item.fences) continue;
    item.passed = item.fences;
    any_passed_ = true;
    passed_to_ = nullptr;
  }
}

void Ordering::SubGroupBarrier(std::span<const Gang> gangs) {
  StepIndex joined = 0;
  for (const Gang& gang : gangs) {
    const StepIndex own = items_[gang.first.number].acquired;
    if (own != 0 && own != joined) joined = joined == 0 ? own : Add({{joined, own}});
  }
  for (const Gang& gang : gangs) items_[gang.first.number].acquired = joined;
}

Ordering::StepIndex Ordering::Add(const Step& step) {
  steps_.push_back(step);
  return steps_.size() - 1;
}

void Ordering::Acquire(Item& item, StepIndex release) {
  if (std::exchange(item.last_seen, release) == release) return;
  item.acquired = Add({{item.acquired, release}});
  acquired_by_any_ = Add({{acquired_by_any_, release}});
}

void Ordering::Atomic(WorkItem& item, const Site& site, const std::byte* address) {
  if (!any_acquire_) return;
  const Group& group = *item.group;
  Item& own = items_[item.number];
  const auto seen = last_release_.find(address);
  const StepIndex last = seen != last_release_.end() ? seen->second : 0;
  if (site.acquires && last != 0) Acquire(own, last);
  if (!site.writes()) return;
  if (site.releases) Fence(item, kLocalFence | kGlobalFence, site.within_group);
  const uint64_t barrier = group.fence[1] > group.start ? group.fence[1] : 0;
  const bool fenced = own.fences != Fences();
  const uint64_t sub_group_barrier = item.sub_group_fence[1] > group.start ? item.sub_group_fence[1] : 0;
  if (!fenced && barrier == 0 && sub_group_barrier == 0 && !any_passed_) return;

  const StepIndex step = Add({{last, own.acquired, acquired_by_all_}});
  steps_[step].sequence = last != 0 ? steps_[last].sequence : step;
  last_release_[address] = step;
  if (fenced) releases_[KeyOf(group.number, item.number)].push_back({own.fences, step});
  if (barrier != 0) releases_[KeyOf(group.number, kWholeGroup)].push_back({{0, barrier, barrier}, step});
  if (sub_group_barrier != 0) {
    releases_[KeyOf(group.number, kWholeGroup + 1 + item.sub_group)].push_back(
        {{0, sub_group_barrier, sub_group_barrier}, step});
  }
  // CUDA's __threadfence(); __syncthreads(); and then one work-item's atomic.
  if (!any_passed_ || std::exchange(passed_to_, address) == address) return;
  for (uint32_t number = 0; number < items_.size(); ++number) {
    std::vector<Release>& releases = releases_[KeyOf(group.number, number)];
    if (releases.empty() || releases.back().fences <= items_[number].passed)
      releases.push_back({items_[number].passed, step});
  }
}

// Steps only point back, so none before the first of `releases` is worth following.
bool Ordering::Reaches(std::array<StepIndex, 2> from, std::span<const Release> releases) {
  const StepIndex first = releases.front().step;
  ++searches_;
  for (std::vector<StepIndex> open(from.begin(), from.end()); !open.empty();) {
    const StepIndex index = open.back();
    open.pop_back();
    Step& step = steps_[index];
    if (index < first || std::exchange(step.searched, searches_) == searches_) continue;
    if (step.sequence == steps_[first].sequence ||
        std::ranges::binary_search(releases, index, {}, &Release::step))
      return true;
    open.insert(open.end(), step.before.begin(), step.before.end());
  }
  return false;
}

bool Ordering::Orders(Actor earlier, uint64_t epoch, AddressSpace space, const WorkItem& item) {
  const size_t reach = space == AddressSpace::kLocal         ? kInLocal
                       : earlier.group == item.group->number ? kInGroup
                                                             : kForAll;
  // Its own fence has committed it, and a barrier has followed.
  if (reach == kInGroup && epoch < items_[earlier.item].passed[kInGroup]) return true;
  const auto released_by = [&](uint32_t who) {
    const auto found = releases_.find(KeyOf(earlier.group, who));
    if (found == releases_.end()) return false;
    const auto first = std::ranges::upper_bound(found->second, epoch, {},
                                                [&](const Release& each) { return each.fences[reach]; });
    return first != found->second.end() &&
           Reaches({items_[item.number].acquired, acquired_by_all_}, {first, found->second.end()});
  };
  return released_by(earlier.item) || released_by(kWholeGroup) ||
         released_by(kWholeGroup + 1 + earlier.item / item.group->sub_group_size);
}

}  // namespace kcheck::emulator
