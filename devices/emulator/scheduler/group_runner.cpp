#include "devices/emulator/scheduler/group_runner.h"

#include <algorithm>
#include <cfenv>

#include "core/emulator_pulse.h"
#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/epochs.h"
#include "devices/emulator/checks/ordering.h"
#include "devices/emulator/scheduler/collectives.h"
#include "devices/emulator/scheduler/fibers.h"

namespace kcheck::emulator {
namespace {

size_t RoundUp(size_t size, size_t unit) { return (size + unit - 1) / unit * unit; }

size_t Volume(const std::array<uint64_t, 3>& sizes) { return sizes[0] * sizes[1] * sizes[2]; }

bool AreTogether(std::span<const Gang> gangs) {
  const auto place = [](const Gang& gang) { return uint64_t{gang.operation} << 32 | gang.waits_at; };
  uint64_t differences = 0;
  for (const Gang& gang : gangs) differences |= place(gang) ^ place(gangs[0]);
  return differences == 0;
}

std::string_view HowOperationsDiffer(const Site& site, std::span<const Gang> gangs) {
  if (site.kind == Site::Kind::kCollective)
    return "work-items reach a group function in different rounds of a loop";
  if (site.kind != Site::Kind::kBarrier) return "work-items pass different events";
  const auto in_another_round = [&](const Gang& gang) {
    return (gang.operation ^ gangs[0].operation) >> kLoopRoundsShift != 0;
  };
  return std::ranges::any_of(gangs, in_another_round)
             ? "work-items reach a barrier in different rounds of a loop"
             : "work-items pass different fence flags to a barrier";
}

bool IsForSubGroup(const Site& site) { return site.scope != CollectiveScope::kWorkGroup; }

}  // namespace

void Wait(Gang* gang, LaneMask mask, uint32_t site, uint32_t operation) {
  const Group& group = *gang->first.group;
  if (mask != gang->lanes && group.sites[site].scope != CollectiveScope::kActiveWorkItems)
    group.Raise(Suspicion::kFault);
  gang->waits_at = site;
  gang->operation = operation;
  gang->waiting = mask;
  SwitchFiber(*gang);
}

void JoinCollective(Gang* gang, LaneMask mask, uint32_t site, uint32_t operation, const Words* value,
                    const Words* uninitialized, uint64_t first, uint64_t stride, const uint64_t* each,
                    Words* result) {
  gang->value = value;
  gang->uninitialized = uninitialized;
  gang->operands = {first, stride, each};
  gang->result = result;
  Wait(gang, mask, site, operation);
}

GroupRunner::GroupRunner(const KernelPlan& plan, const KernelCode& code, const Group& launch,
                         ThreadMemory& memory, Order order)
    : plan_(plan),
      code_(code),
      order_(order),
      waits_(std::ranges::any_of(code.sites, &Site::waits)),
      has_sub_group_waits_(std::ranges::any_of(code.sites, IsForSubGroup)),
      group_(launch),
      sites_run_(code.sites.size()),
      regions_(launch.regions, launch.regions + launch.region_count),
      stacks_(memory.stacks) {
  group_.regions = regions_.data();
  group_.gang_width = code.ganging.width;
  group_.sites = code.sites.data();
  group_.sites_run = sites_run_.data();
  group_.overlap_screen = &memory.overlap_screen;
  group_.overlap_screen->StartRun(group_);
  group_.owner_screen = &memory.owner_screen;
  group_.owner_screen->StartRun(group_, plan.sub_group_fences);
  // Room for the engine's functions too. Stacks a whole number of pages apart would share few lines of the
  // cache.
  constexpr size_t kForEngine = 256 << 10, kStagger = 11 * 64;
  stack_bytes_ = RoundUp(code.stack_bytes, 4096) + kForEngine + kStagger;
  GiveMemory();
}

void GroupRunner::GiveMemory() {
  size_t bytes = 0;
  for (const Region& region : regions_)
    bytes += region.space == AddressSpace::kLocal ? RoundUp(region.size, 64) : 0;
  local_data_.resize(bytes + Pages::kSlack);
  local_valid_bits_.resize(bytes + Pages::kSlack);
  if (plan_.block_bytes != 0) blocks_ = Pages(plan_.block_bytes * Volume(group_.enqueued_local_size));
  bytes = 0;
  for (size_t index = 0; index < regions_.size(); ++index) {
    Region& region = regions_[index];
    if (region.space == AddressSpace::kLocal) {
      region.data = local_data_.data() + bytes;
      region.valid_bits = local_valid_bits_.data() + bytes;
      bytes += RoundUp(region.size, 64);
    } else if (plan_.regions[index].in_block) {
      region.data = blocks_.data() + plan_.regions[index].block_offset;
      region.valid_bits = region.data + region.size;
      // Work-items that run one after the other can use the same block.
      region.item_stride = waits_ || code_.ganging.width > 1 ? plan_.block_bytes : 0;
    }
  }
  const size_t largest = RoundUp(std::ranges::max(code_.sites, {}, &Site::size).size + 1, 16);
  spare_.resize(3 * largest + Pages::kSlack);
  std::fill_n(&spare_[largest], largest, std::byte{0xff});
  group_.zeros = spare_.data();
  group_.ones = &spare_[largest];
  group_.sink = &spare_[2 * largest];
}

void GroupRunner::Join(const GroupRunner& other) {
  group_.gang_waste += other.group_.gang_waste;
  group_.stored.Join(other.group_.stored);
  for (size_t site = 0; site < sites_run_.size(); ++site) sites_run_[site] |= other.sites_run_[site];
  for (size_t region = 0; region < regions_.size(); ++region) {
    for (const size_t way : {0, 1}) regions_[region].reached[way].Add(other.regions_[region].reached[way]);
  }
}

template <typename Visit>
void GroupRunner::InOrder(std::span<Gang> gangs, Visit visit) const {
  for (size_t turn = 0; turn < gangs.size(); ++turn)
    visit(gangs[order_ == Order::kForwards ? turn : gangs.size() - 1 - turn]);
}

void GroupRunner::Enter(uint64_t number) {
  const std::array<uint64_t, 3> last_size = group_.local_size;
  group_.number = number;
  for (int d = 0; d < 3; ++d) {
    group_.id[d] = number < group_.group_count[d] ? number : number % group_.group_count[d];
    number = number < group_.group_count[d] ? 0 : number / group_.group_count[d];
    const uint64_t first = group_.id[d] * group_.enqueued_local_size[d];
    group_.first_global_id[d] = group_.global_offset[d] + first;
    group_.local_size[d] = std::min(group_.enqueued_local_size[d], group_.global_size[d] - first);
  }
  group_.start = group_.fence[0] = group_.fence[1] = group_.fence[2] = group_.now += epochs::kTick;
  group_.overlap_screen->StartInterval();
  copies_.clear();
  group_.copies = {};
  group_.holds_doubts = false;
  group_.birth_count = 0;
  std::ranges::fill(local_valid_bits_, std::byte{0});
  if (group_.ordering != nullptr) group_.ordering->StartGroup(Volume(group_.local_size));
  if (group_.local_size != last_size) FormGangs();
}

void GroupRunner::FormGangs() {
  gangs_.clear();
  const auto width = static_cast<uint32_t>(group_.sub_group_size);
  uint32_t number = 0;
  for (uint32_t z = 0; z < group_.local_size[2]; ++z) {
    for (uint32_t y = 0; y < group_.local_size[1]; ++y) {
      for (uint32_t x = 0; x < group_.local_size[0]; ++x, ++number) {
        if (number == 0 || number - gangs_.back().first.number == code_.ganging.width ||
            (x == 0 && !code_.ganging.across_rows) || (plan_.uses_sub_groups && number % width == 0)) {
          gangs_.push_back({{&group_, {x, y, z}, number, number / width, number % width}});
        }
        Gang& gang = gangs_.back();
        const unsigned lane = number - gang.first.number;
        gang.lanes |= LaneBit(lane);
        if (code_.ganging.across_rows) gang.ids[0][lane] = x, gang.ids[1][lane] = y, gang.ids[2][lane] = z;
      }
    }
  }
  turns_.clear();
  for (Gang& gang : gangs_) {
    if (turns_.empty() || (has_sub_group_waits_ && gang.first.lane_number == 0))
      turns_.emplace_back(&gang, 0);
    turns_.back() = {turns_.back().data(), &gang + 1};
  }
  if (order_ == Order::kBackwards) std::ranges::reverse(turns_);
}

inline void GroupRunner::RunGang(Gang& gang) {
  code_.run(&gang, &group_, group_.regions, group_.arguments);
  if (!plan_.is_sure_to_end) SendPulse();
}

// Each fiber has its own.
void GroupRunner::NoteOverflowFlag() {
  if (std::fetestexcept(FE_OVERFLOW) != 0) group_.stored.NoteOverflow();
}

std::span<std::byte> GroupRunner::Stack(size_t index) const {
  return {stacks_.data() + index * stack_bytes_, stack_bytes_};
}

namespace {

// What a fiber runs. A fiber's first function can be given only its gang.
thread_local std::function<void(Gang&)> fiber_body;

void RunFiberBody(Gang& gang) { fiber_body(gang); }

}  // namespace

void GroupRunner::Run(const std::function<std::optional<uint64_t>()>& next, std::string& printed) {
  group_.printed = &printed;
  const size_t stacks = waits_ ? Volume(group_.enqueued_local_size) : 1;
  if (stacks_.size() < stacks * stack_bytes_) stacks_ = Pages(stacks * stack_bytes_, Pages::Use::kSparse);
  const auto each_group = [&](const auto& run) {
    for (std::optional<uint64_t> number; !GivenUp() && (number = next());) {
      Enter(*number);
      run();
      group_.owner_screen->EndGroup();
    }
    NoteOverflowFlag();
  };
  if (waits_) {
    fiber_body = [this](Gang& gang) {
      RunGang(gang);
      NoteOverflowFlag();
    };
    return each_group([&] { RunInTurns(); });
  }
  // The caller's own stack may be too small for the kernel.
  fiber_body = [&](Gang& /*carrier*/) {
    each_group([&] { InOrder(gangs_, [&](Gang& gang) { RunGang(gang); }); });
  };
  Gang carrier;
  StartFiber<RunFiberBody>(carrier, Stack(0));
  SwitchFiber(carrier);
}

void GroupRunner::RunInTurns() {
  const std::span<Gang> all(gangs_);
  for (size_t index = 0; index < all.size(); ++index) StartFiber<RunFiberBody>(all[index], Stack(index));
  for (bool together = true, yielded = false; !GivenUp();) {
    for (const std::span<Gang> turn : turns_) {
      InOrder(turn, [&](Gang& gang) {
        if (together || (yielded ? Yields(gang) : gang.waits_at != 0)) SwitchFiber(gang);
      });
      if (has_sub_group_waits_) Advance(turn);
    }
    together = AreTogether(all);
    if (GivenUp()) return;
    if (together && all[0].waits_at == 0) {
      for (const Copy& copy : copies_) ReportUnawaited(all[0].first, copy);
      return;
    }
    if (together) {
      Pass(all[0], all);
      continue;
    }
    yielded = std::ranges::any_of(all, [&](const Gang& gang) { return Yields(gang); });
    if (yielded) continue;
    // After a divergence, all go on from wherever they wait.
    std::vector<uint32_t> released;
    for (const Gang& gang : all) {
      if (gang.waits_at == 0 || std::ranges::count(released, gang.waits_at) > 0) continue;
      released.push_back(gang.waits_at);
      Release(gang, all);
    }
  }
}

void GroupRunner::Advance(std::span<Gang> sub_group) {
  while (!GivenUp()) {
    if (AreTogether(sub_group)) {
      if (!IsForSubGroup(group_.sites[sub_group[0].waits_at])) return;
      Pass(sub_group[0], sub_group);
      InOrder(sub_group, SwitchFiber);
      continue;
    }
    if (std::ranges::any_of(sub_group, [&](const Gang& gang) { return Yields(gang); })) return;
    // As on a GPU, those who are behind in the code go first, and may so catch up with the others.
    const Gang* first = nullptr;
    const auto rank = [&](const Gang& gang) {
      const Site& site = group_.sites[gang.waits_at];
      return std::pair(site.scope != CollectiveScope::kActiveWorkItems, gang.position);
    };
    for (const Gang& gang : sub_group) {
      if (first != nullptr && gang.waits_at == first->waits_at) continue;
      if (IsForSubGroup(group_.sites[gang.waits_at]) && (first == nullptr || rank(gang) < rank(*first))) {
        first = &gang;
      }
    }
    if (first == nullptr) return;
    const uint32_t site = first->waits_at;
    Release(*first, sub_group);
    InOrder(sub_group, [&](Gang& gang) {
      if (gang.waits_at == site) SwitchFiber(gang);
    });
  }
}

void GroupRunner::Release(const Gang& first, std::span<Gang> gangs) {
  const Site& site = group_.sites[first.waits_at];
  if (site.scope != CollectiveScope::kActiveWorkItems) {
    if (std::ranges::count(gangs, first.waits_at, &Gang::waits_at) != std::ssize(gangs)) {
      ReportDivergence(first, gangs);
    } else if (std::ranges::count(gangs, first.operation, &Gang::operation) != std::ssize(gangs)) {
      ReportDisagreement(first, HowOperationsDiffer(site, gangs));
    }
  }
  Pass(first, gangs);
}

void GroupRunner::Pass(const Gang& first, std::span<Gang> gangs) {
  const Site& site = group_.sites[first.waits_at];
  if (site.kind == Site::Kind::kBarrier) Fence(first, gangs);
  if (site.kind == Site::Kind::kCollective) RunCollective(first, gangs, lanes_);
  if (site.kind == Site::Kind::kReconvergence) group_.now += epochs::kTick;
  if (site.kind == Site::Kind::kCopy) StartCopy(first, gangs);
  if (site.kind == Site::Kind::kAwait) EndCopies(first.operation);
}

void GroupRunner::StartCopy(const Gang& first, std::span<Gang> gangs) {
  const Copy copy{group_.now + epochs::kTick, first.operation != 0 ? first.operation : ++events_,
                  first.waits_at};
  group_.now += 2 * epochs::kTick;
  copies_.push_back(copy);
  group_.copies = copies_;
  for (Gang& gang : gangs) {
    if (gang.waits_at != copy.site) continue;
    gang.first.copy = copy.tick;
    gang.operation = copy.event;
  }
}

void GroupRunner::EndCopies(uint32_t event) {
  std::erase_if(copies_, [&](const Copy& copy) { return copy.event == event; });
  group_.copies = copies_;
}

void GroupRunner::Fence(const Gang& first, std::span<Gang> gangs) {
  const uint64_t now = group_.now += epochs::kTick;
  const auto advance = [&](std::array<uint64_t, 3>& fence) {
    if ((first.operation & kLocalFence) != 0) fence[0] = now;
    if ((first.operation & kGlobalFence) != 0) fence[1] = now;
    if ((first.operation & kImageFence) != 0) fence[2] = now;
  };
  if (IsForSubGroup(group_.sites[first.waits_at])) {
    for (Gang& gang : gangs) advance(gang.first.sub_group_fence);
    if (group_.ordering != nullptr) group_.ordering->SubGroupBarrier(gangs);
    return;
  }
  advance(group_.fence);
  if ((first.operation & kLocalFence) != 0) group_.overlap_screen->StartInterval();
  if (group_.ordering == nullptr) return;
  group_.barrier = now;
  group_.ordering->Barrier();
}

}  // namespace kcheck::emulator
