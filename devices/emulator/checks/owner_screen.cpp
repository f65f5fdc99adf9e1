#include "devices/emulator/checks/owner_screen.h"

#include <cstring>

namespace kcheck::emulator {
namespace {

Suspicion RaceIn(const Region& region) {
  return region.memory != nullptr ? Suspicion::kGlobalRace : Suspicion::kLocalRace;
}

// When all of those fences had last passed.
uint64_t IntervalOf(const std::array<uint64_t, 3>& ticks, uint32_t fences) {
  return std::min(ticks[std::countr_zero(fences)], ticks[std::bit_width(fences) - 1]);
}

}  // namespace

inline Lines::Slot& Lines::SlotOf(uint64_t position) {
  constexpr uint64_t kGoldenRatio = 0x9E3779B97F4A7C15;
  for (size_t at = (position >> kLineShift) * kGoldenRatio >> (64 - slot_bits_);;
       at = (at + 1) & (slots_.size() - 1)) {
    Slot& slot = slots_[at];
    if (slot.generation != generation_ || lines_[slot.index].position == position) return slot;
  }
}

[[gnu::noinline]] void Lines::Grow() {
  slots_.assign(size_t{1} << ++slot_bits_, {});
  for (uint32_t index = 0; index < lines_.size(); ++index)
    SlotOf(lines_[index].position) = {generation_, index};
}

inline Line& Lines::At(uint64_t position) {
  Slot& slot = SlotOf(position);
  if (slot.generation == generation_) return lines_[slot.index];
  slot = {generation_, static_cast<uint32_t>(lines_.size())};
  lines_.emplace_back().position = position;
  if (2 * lines_.size() > slots_.size()) Grow();
  return lines_.back();
}

void Lines::Clear() {
  lines_.clear();
  lists_.clear();
  if (++generation_ != 0) return;
  std::ranges::fill(slots_, Slot());
  generation_ = 1;
}

inline uint64_t Lines::Claim(Line& line, uint64_t bits, Owners owners) {
  if (line.interval.any() == 0) {
    line.owners = owners;
    line.is_listed = false;
    return 0;
  }
  if ((bits & ~line.shared) != 0 && (line.is_listed || line.owners != owners))
    line.shared |= ClaimOneByOne(line, bits & ~line.shared, owners);
  return line.shared & bits;
}

inline uint64_t Lines::ClaimOneByOne(Line& line, uint64_t bits, Owners owners) {
  const uint64_t touched = line.interval.any();
  if (!line.is_listed) {
    if (line.list == 0) {
      lists_.emplace_back();
      line.list = lists_.size();
    }
    ForEachLane(touched, [&](unsigned granule) { lists_[line.list - 1][granule] = line.owners[granule]; });
    line.is_listed = true;
  }
  uint64_t others = 0;
  auto& list = lists_[line.list - 1];
  ForEachLane(bits, [&](unsigned granule) {
    others |= uint64_t{list[granule] != owners[granule]} << granule;
    list[granule] = owners[granule];
  });
  return others & touched;
}

void OwnerScreen::StartRun(const Group& group, uint32_t sub_group_fences) {
  group_ = &group;
  sub_group_fences_ = sub_group_fences;
  local_.Clear();
  global_.Clear();
  const auto& size = group.enqueued_local_size;
  by_sub_group_.assign(sub_group_fences != 0 ? size[0] * size[1] * size[2] / group.sub_group_size + 1 : 0,
                       {});
}

// Gives the granules that another has only written. A write of the same value is no race.
template <Touch kTouch>
uint64_t OwnerScreen::NoteInInterval(const GangAccess& access, Lines& lines, Line& line, uint64_t bits,
                                     Owners owners, uint64_t interval) {
  if (line.tick < interval) {
    line.interval = {};
    line.shared = 0;
  }
  line.tick = group_->now;
  const uint64_t others = lines.Claim(line, bits, owners);
  if (access.site.is_read_first) line.interval.read |= bits;
  // A value that its owner overwrites can no longer be compared. Like a read, it races with any other's
  // write.
  if (kTouch == Touch::kWrite) line.interval.read |= bits & line.interval.written & ~others;
  // Even a work-item's own pixel needs a fence.
  const bool reads_image = kTouch == Touch::kRead && (access.region.fences & kImageFence) != 0;
  if (((reads_image ? bits : others) & line.interval.OtherThan(kTouch)) != 0)
    group_->Raise(RaceIn(access.region));
  return others & std::exchange(line.interval.Of(kTouch), line.interval.Of(kTouch) | bits);
}

// The same for the groups that had ended when this one first touched the line. The values of `compared` are
// known to stay the same.
template <Touch kTouch>
uint64_t OwnerScreen::NoteInGroup(const GangAccess& access, Line& line, uint64_t bits, uint64_t compared) {
  if (line.page == nullptr) {
    line.page = &group_->footprint->PageAt(access.region, line.position);
    line.written_by_others = std::atomic_ref(group_->footprint->MarksAt(*line.page, line.position)->written)
                                 .load(std::memory_order_acquire);
  }
  if (kTouch != Touch::kRead) group_->footprint->Save(*line.page);
  if (kTouch == Touch::kWrite) line.group.read |= bits & line.group.written & ~compared;
  line.group.Of(kTouch) |= bits;
  // To another group, an atomic of a narrower scope is a plain access.
  if (access.site.within_group || access.site.is_read_first) line.group.read |= bits;
  return line.written_by_others & bits;
}

// `lane` is the first of the run that touches those granules.
[[gnu::noinline]] void OwnerScreen::RequireEqualValues(const GangAccess& access, unsigned lane, uint64_t line,
                                                       uint64_t bits) {
  const Region& region = access.region;
  if (access.value == nullptr || access.site.lane_bytes != 0) return group_->Raise(RaceIn(access.region));
  ForEachLane(access.mask & (LaneBit(lane) - 1) & ~stored_, [&](unsigned earlier) {
    CopyLane(access.value, group_->gang_width, earlier, access.size, region.data + access.offsets[earlier]);
    stored_ |= LaneBit(earlier);
  });
  ForEachLane(bits, [&](unsigned granule) {
    const uint64_t offset = line + (granule << region.granule_shift) - region.position;
    const uint64_t in_run = offset - access.offsets[lane];
    std::array<std::byte, 128> value;
    CopyLane(access.value, group_->gang_width, lane + in_run / access.size, access.size, value.data());
    if (std::memcmp(&value[in_run % access.size], region.data + offset, size_t{1} << region.granule_shift) !=
        0)
      group_->Raise(RaceIn(access.region));
  });
}

template <Touch kTouch>
void OwnerScreen::NoteRun(const GangAccess& access, unsigned lane, uint32_t skip, uint32_t size) {
  const Region& region = access.region;
  const WorkItem& first = access.gang.first;
  const bool global = region.memory != nullptr, in_two_steps = (region.fences & sub_group_fences_) != 0;
  const unsigned shift = region.granule_shift;
  const uint64_t start = (region.position + access.offsets[lane] + skip) >> shift;
  const uint64_t interval = IntervalOf(group_->fence, region.fences);
  const int64_t item = first.number + lane;
  const int per_item = std::countr_zero(access.size >> shift);
  Lines& lines = global ? global_ : local_;
  ForEachLine(start, start + (size >> shift), [&](uint64_t granule, uint64_t bits) {
    const uint64_t position = granule << shift;
    const Owners items =
        std::has_single_bit(access.size)
            ? Owners{(item << per_item) + (skip >> shift) + static_cast<int64_t>(granule - start), per_item}
            : Owners::Only(item);
    Line& line = lines.At(position);
    uint64_t rewritten = NoteInInterval<kTouch>(
        access, lines, line, bits, in_two_steps ? Owners::Only(first.sub_group) : items, interval);
    if (global) rewritten |= NoteInGroup<kTouch>(access, line, bits, rewritten);
    if (in_two_steps) {
      Lines& own = by_sub_group_[first.sub_group][global ? 1 : 0];
      rewritten |=
          NoteInInterval<kTouch>(access, own, own.At(position), bits, items,
                                 std::max(interval, IntervalOf(first.sub_group_fence, region.fences)));
    }
    if (kTouch == Touch::kWrite && rewritten != 0) RequireEqualValues(access, lane, position, rewritten);
  });
}

[[gnu::flatten]] void OwnerScreen::Note(const GangAccess& access) {
  if (access.site.within_sub_group) group_->Raise(RaceIn(access.region));
  stored_ = 0;
  const LaneNumbers& offsets = access.offsets;
  LaneMask lanes = access.mask;
  // Two readers of one address are as good as all.
  if (offsets.each == nullptr && offsets.stride == 0 && access.site.kind != Site::Kind::kWrite)
    lanes = LaneBit(FirstLane(lanes)) | LaneBit(LastLane(lanes));
  const bool may_join = access.site.lane_bytes == 0 && std::has_single_bit(access.size);
  access.ForEachPiece([&](uint32_t skip, uint32_t size) {
    for (LaneMask mask = lanes; mask != 0;) {
      const unsigned lane = FirstLane(mask), most = may_join ? std::countr_one(mask >> lane) : 1;
      unsigned count = offsets.each == nullptr && offsets.stride == size ? most : 1;
      while (count < most && offsets[lane + count] == offsets[lane] + uint64_t{count} * size) ++count;
      access.WithTouch([&](auto touch) { NoteRun<touch>(access, lane, skip, count * size); });
      mask &= ~FirstLanes(lane + count);
    }
  });
}

void OwnerScreen::EndGroup() {
  std::unique_lock<Footprint::Page> lock;
  for (const Line& line : global_.all()) {
    if (lock.mutex() != line.page) {
      lock = {};
      lock = std::unique_lock(*line.page);
    }
    const Marks& own = line.group;
    Marks& others = *group_->footprint->MarksAt(*line.page, line.position);
    if (own.Clashes(others) != 0) group_->Raise(Suspicion::kGlobalRace);
    if ((own.written & others.written & ~line.written_by_others) != 0) group_->Raise(Suspicion::kContention);
    others.read |= own.read;
    others.atomic |= own.atomic;
    std::atomic_ref(others.written).store(others.written | own.written, std::memory_order_release);
  }
  global_.Clear();
  for (std::array<Lines, 2>& lines : by_sub_group_) lines[1].Clear();
}

}  // namespace kcheck::emulator
