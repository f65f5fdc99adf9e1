#include "devices/emulator/scheduler/group_runner.h"

#include <algorithm>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/ordering.h"
#include "devices/emulator/checks/stamps.h"

namespace kcheck::emulator {
namespace {

size_t RoundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

size_t Volume(const std::array<uint64_t, 3>& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

bool AreTogether(std::span<const WorkItem> items) {
  const auto place = [](const WorkItem& item) { return uint64_t{item.operation} << 32 | item.waits_at; };
  uint64_t differences = 0;
  for (const WorkItem& item : items) differences |= place(item) ^ place(items[0]);
  return differences == 0;
}

std::string_view HowOperationsDiffer(const Site& site, std::span<const WorkItem> items) {
  if (site.kind == Site::Kind::kMeeting)
    return "work-items reach a group function in different rounds of a loop";
  if (site.kind != Site::Kind::kBarrier) return "work-items pass different events";
  const auto in_another_round = [&](const WorkItem& item) {
    return (item.operation ^ items[0].operation) >> kLoopRoundsShift != 0;
  };
  return std::ranges::any_of(items, in_another_round)
             ? "work-items reach a barrier in different rounds of a loop"
             : "work-items pass different fence flags to a barrier";
}

bool IsForSubGroup(const Site& site) { return site.meeting != Meeting::kWorkGroup; }

}  // namespace

// Only compiled code knows a frame's size.
void AllocateFrames(WorkItem* item, uint64_t size) {
  thread_local std::vector<std::byte> frames;
  Group& group = *item->group;
  frames.resize(std::max(frames.size(), size * Volume(group.enqueued_local_size) + kFrameAlignment));
  group.frames = frames.data() + -reinterpret_cast<uintptr_t>(frames.data()) % kFrameAlignment;
}

GroupRunner::GroupRunner(const KernelPlan& plan, const KernelCode& code, const Group& launch, unsigned thread,
                         Order order)
    : plan_(plan),
      code_(code),
      order_(order),
      group_(launch),
      sites_run_(code.sites.size()),
      regions_(launch.regions, launch.regions + launch.region_count),
      has_sub_group_waits_(std::ranges::any_of(code.sites, IsForSubGroup)) {
  group_.regions = regions_.data();
  group_.sites = code.sites.data();
  group_.sites_run = sites_run_.data();
  group_.now = launch.launch_start | uint64_t{thread} << stamps::kThreadShift;

  size_t bytes = 0;
  size_t cells = 0;
  for (const Region& region : regions_) {
    if (region.space != AddressSpace::kLocal) continue;
    bytes += RoundUp(region.size, 64);
    cells += RoundUp(region.size, 64) >> region.granule_shift;
  }
  local_data_.resize(bytes);
  local_set_bits_.resize(bytes);
  local_cells_.resize(cells);
  if (launch.report != nullptr) local_history_.resize(cells);
  bytes = cells = 0;
  for (Region& region : regions_) {
    if (region.space != AddressSpace::kLocal) continue;
    region.data = local_data_.data() + bytes;
    region.set_bits = local_set_bits_.data() + bytes;
    region.cells = local_cells_.data() + cells;
    if (launch.report != nullptr) region.history = local_history_.data() + cells;
    bytes += RoundUp(region.size, 64);
    cells += RoundUp(region.size, 64) >> region.granule_shift;
  }

  group_.spare_size = RoundUp(std::ranges::max(code.sites, {}, &Site::size).size + 1, 16);
  spare_.assign(4 * group_.spare_size, std::byte{0xff});
  group_.spare = spare_.data();
  if (plan.block_bytes != 0) {
    blocks_ = Pages(plan.block_bytes * (plan.waits ? Volume(launch.enqueued_local_size) : 1));
  }
}

void GroupRunner::Join(const GroupRunner& other) {
  group_.now = std::max(group_.now, other.group_.now);
  for (size_t site = 0; site < sites_run_.size(); ++site) sites_run_[site] |= other.sites_run_[site];
  for (size_t region = 0; region < regions_.size(); ++region) {
    for (const size_t way : {0, 1}) regions_[region].reached[way].Add(other.regions_[region].reached[way]);
  }
}

void GroupRunner::InOrder(KernelCode::Step step, std::span<WorkItem> items) const {
  if (order_ == Order::kForwards) return step(items.data(), items.data() + items.size());
  for (size_t i = items.size(); i-- > 0;) step(&items[i], &items[i] + 1);
}

void GroupRunner::Enter(uint64_t number) {
  const std::array<uint64_t, 3> last_size = group_.local_size;
  group_.number = number;
  for (int d = 0; d < 3; ++d) {
    group_.id[d] = number % group_.group_count[d];
    number /= group_.group_count[d];
    const uint64_t first = group_.id[d] * group_.enqueued_local_size[d];
    group_.first_global_id[d] = group_.global_offset[d] + first;
    group_.local_size[d] = std::min(group_.enqueued_local_size[d], group_.global_size[d] - first);
  }
  group_.start = group_.fence[0] = group_.fence[1] = group_.fence[2] = group_.now += stamps::kTick;
  copies_.clear();
  group_.copies = {};
  std::ranges::fill(local_set_bits_, std::byte{0});
  if (group_.ordering != nullptr) group_.ordering->StartGroup(Volume(group_.local_size));
  if (group_.local_size == last_size) return;

  items_.clear();
  const auto width = static_cast<uint32_t>(group_.sub_group_size);
  for (uint32_t z = 0; z < group_.local_size[2]; ++z) {
    for (uint32_t y = 0; y < group_.local_size[1]; ++y) {
      for (uint32_t x = 0; x < group_.local_size[0]; ++x) {
        const auto n = static_cast<uint32_t>(items_.size());
        items_.push_back({.group = &group_,
                          .id = {x, y, z},
                          .number = n,
                          .block = blocks_.data() + (plan_.waits ? n * plan_.block_bytes : 0),
                          .sub_group = n / width,
                          .lane_number = n % width});
      }
    }
  }
}

template <typename Predicate>
void GroupRunner::ResumeIf(std::span<WorkItem> items, Predicate chosen) {
  for (WorkItem *first = items.data(), *end = first + items.size(); first != end;) {
    first = std::find_if(first, end, chosen);
    WorkItem* last = std::find_if_not(first, end, chosen);
    if (first != last) InOrder(code_.resume, {first, last});
    first = last;
  }
}

void GroupRunner::Run(uint64_t number, std::string& printed) {
  ThreadsGroup() = &group_;
  group_.printed = &printed;
  Enter(number);
  const std::span<WorkItem> all(items_);
  if (!plan_.waits) return InOrder(code_.start, all);
  code_.start(all.data(), all.data() + all.size());

  const size_t width = has_sub_group_waits_ ? group_.sub_group_size : all.size();
  const auto yields = [&](const WorkItem& item) { return Yields(item); };
  for (bool together = true, yielded = false; !GivenUp();) {
    for (size_t turn = 0; turn < all.size(); turn += width) {
      const size_t at = order_ == Order::kForwards ? turn : RoundUp(all.size(), width) - width - turn;
      const std::span<WorkItem> sub_group = all.subspan(at, std::min(width, all.size() - at));
      if (together) {
        InOrder(code_.resume, sub_group);
      } else {
        ResumeIf(sub_group,
                 [&](const WorkItem& item) { return yielded ? Yields(item) : item.waits_at != 0; });
      }
      if (has_sub_group_waits_) Advance(sub_group);
    }
    together = AreTogether(all);
    if (GivenUp()) return;
    if (together && all[0].waits_at == 0) {
      for (const Copy& copy : copies_) ReportUnawaited(all[0], copy);
      return;
    }
    if (together) {
      Pass(all[0], all);
      continue;
    }
    yielded = std::ranges::any_of(all, yields);
    if (yielded) continue;
    // After a divergence, all go on from wherever they wait.
    std::vector<uint32_t> released;
    for (const WorkItem& item : all) {
      if (item.waits_at == 0 || std::ranges::count(released, item.waits_at) > 0) continue;
      released.push_back(item.waits_at);
      Release(item, all);
    }
  }
}

void GroupRunner::Advance(std::span<WorkItem> sub_group) {
  while (!GivenUp()) {
    if (AreTogether(sub_group)) {
      if (!IsForSubGroup(group_.sites[sub_group[0].waits_at])) return;
      Pass(sub_group[0], sub_group);
      InOrder(code_.resume, sub_group);
      continue;
    }
    if (std::ranges::any_of(sub_group, [&](const WorkItem& item) { return Yields(item); })) return;
    // As on a GPU, those who are behind in the text go first, and may so catch up with the others.
    const WorkItem* first = nullptr;
    const auto rank = [&](const WorkItem& item) {
      const Site& site = group_.sites[item.waits_at];
      return std::pair(site.meeting != Meeting::kActiveWorkItems, site.order);
    };
    for (const WorkItem& item : sub_group) {
      if (first != nullptr && item.waits_at == first->waits_at) continue;
      if (IsForSubGroup(group_.sites[item.waits_at]) && (first == nullptr || rank(item) < rank(*first))) {
        first = &item;
      }
    }
    if (first == nullptr) return;
    const uint32_t site = first->waits_at;
    Release(*first, sub_group);
    ResumeIf(sub_group, [&](const WorkItem& item) { return item.waits_at == site; });
  }
}

void GroupRunner::Release(const WorkItem& first, std::span<WorkItem> items) {
  const Site& site = group_.sites[first.waits_at];
  if (site.meeting != Meeting::kActiveWorkItems) {
    if (std::ranges::count(items, first.waits_at, &WorkItem::waits_at) != std::ssize(items)) {
      ReportDivergence(first, items);
    } else if (std::ranges::count(items, first.operation, &WorkItem::operation) != std::ssize(items)) {
      ReportDisagreement(first, HowOperationsDiffer(site, items));
    }
  }
  Pass(first, items);
}

void GroupRunner::Pass(const WorkItem& first, std::span<WorkItem> items) {
  const Site& site = group_.sites[first.waits_at];
  if (site.kind == Site::Kind::kBarrier) Fence(first, items);
  if (site.kind == Site::Kind::kMeeting) Meet(first, items);
  if (site.kind == Site::Kind::kCopy) StartCopy(first, items);
  if (site.kind == Site::Kind::kAwait) EndCopies(first.operation);
}

void GroupRunner::StartCopy(const WorkItem& first, std::span<WorkItem> items) {
  const Copy copy{group_.now + stamps::kTick, first.operation != 0 ? first.operation : ++events_,
                  first.waits_at};
  group_.now += 2 * stamps::kTick;
  copies_.push_back(copy);
  group_.copies = copies_;
  for (WorkItem& item : items) {
    if (item.waits_at != copy.site) continue;
    item.copy = copy.tick;
    item.operation = copy.event;
  }
}

void GroupRunner::EndCopies(uint32_t event) {
  std::erase_if(copies_, [&](const Copy& copy) { return copy.event == event; });
  group_.copies = copies_;
}

void GroupRunner::Fence(const WorkItem& first, std::span<WorkItem> items) {
  const uint64_t now = group_.now += stamps::kTick;
  const auto advance = [&](std::array<uint64_t, 3>& fence) {
    if ((first.operation & kLocalFence) != 0) fence[0] = now;
    if ((first.operation & kGlobalFence) != 0) fence[1] = now;
    if ((first.operation & kImageFence) != 0) fence[2] = now;
  };
  if (IsForSubGroup(group_.sites[first.waits_at])) {
    for (WorkItem& item : items) advance(item.sub_group_fence);
    if (group_.ordering != nullptr) group_.ordering->SubGroupBarrier(items);
    return;
  }
  advance(group_.fence);
  if (group_.ordering == nullptr) return;
  group_.barrier = now;
  group_.ordering->Barrier();
}

void GroupRunner::Meet(const WorkItem& first, std::span<WorkItem> items) {
  lanes_.resize(items.size());
  for (size_t i = 0; i < items.size(); ++i) {
    lanes_[i] = items[i].waits_at == first.waits_at ? items[i].lane : Lane{};
    lanes_[i].active = items[i].waits_at == first.waits_at;
  }
  const std::string_view fault = Combine(first.operation, lanes_);
  if (!fault.empty()) ReportDisagreement(first, fault);
  for (size_t i = 0; i < items.size(); ++i) {
    if (items[i].waits_at == first.waits_at) items[i].lane = lanes_[i];
  }
}

}  // namespace kcheck::emulator
