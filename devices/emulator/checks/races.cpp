// Data races in local and global memory. Each granule has a cell with two stamps: one for its last write, and
// one that merges the reads and atomics which nothing has ordered yet.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <thread>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/ordering.h"
#include "devices/emulator/checks/report.h"
#include "devices/emulator/checks/stamps.h"

namespace kcheck::emulator {
namespace {

// How an earlier access stands to the present one. From kSameSubGroup on, nothing orders them.
enum class Relation { kOrdered, kOwn, kSameSubGroup, kSameGroup, kOtherGroup };

bool Concurrent(Relation relation) { return relation >= Relation::kSameSubGroup; }

// One access, as its cells see it.
struct Visit {
  WorkItem& item;
  uint32_t site;
  uint32_t region;
};

uint64_t TickOf(uint64_t stamp) { return stamp >> stamps::kThreadShift << stamps::kThreadShift; }

// Only wait_group_events ends a copy, not a barrier.
[[gnu::always_inline]] inline bool IsOfCopyUnderWay(uint64_t stamp, const WorkItem& item) {
  const std::span<const Copy> copies = item.group->copies;
  return !copies.empty() && TickOf(stamp) != item.copy &&
         std::ranges::binary_search(copies, TickOf(stamp), {}, &Copy::tick);
}

// As if every copy had been waited for.
template <bool kGlobal>
[[gnu::always_inline]] inline Relation RelateWorkItems(uint64_t stamp, const WorkItem& item) {
  const Group& group = *item.group;
  const uint64_t spread = stamp & stamps::kSpreadMask;
  if constexpr (kGlobal) {
    if (stamp < group.launch_start) return Relation::kOrdered;
    if (stamp < group.start || ((stamp ^ group.now) & stamps::kThreadMask) != 0 ||
        spread == stamps::kManyGroups) {
      return Relation::kOtherGroup;
    }
  }
  if (stamp < group.fence[kGlobal]) return Relation::kOrdered;
  if (spread == stamps::kOneGroup)
    return (stamp & stamps::kItemMask) != 0 ? Relation::kOrdered : Relation::kSameGroup;
  if (item.copy != 0) return Relation::kSameGroup;  // A copy is no work-item's own.
  const auto other = static_cast<uint32_t>((stamp & stamps::kItemMask) >> stamps::kItemShift);
  if (spread == stamps::kOneItem && other == item.number) return Relation::kOwn;
  if (other - (item.number - item.lane_number) >= group.fenced_width) return Relation::kSameGroup;
  return stamp < item.sub_group_fence[kGlobal] ? Relation::kOrdered : Relation::kSameSubGroup;
}

template <bool kGlobal>
[[gnu::always_inline]] inline Relation Relate(uint64_t stamp, const WorkItem& item) {
  return IsOfCopyUnderWay(stamp, item) ? Relation::kSameGroup : RelateWorkItems<kGlobal>(stamp, item);
}

// The stamp of an earlier access and the present one together, without the reader's flags.
template <bool kGlobal>
[[gnu::always_inline]] inline uint64_t Merge(Relation relation, const WorkItem& item) {
  const Group& group = *item.group;
  if (relation == Relation::kOtherGroup) return group.launch_start | stamps::kManyGroups;
  if (relation == Relation::kSameGroup)
    return std::max(group.fence[kGlobal], kGlobal ? group.barrier : 0) | stamps::kOneGroup;
  if (item.copy != 0) return item.copy | stamps::kOnlyCopies;
  // The present tick matters only to sub-group barriers and to releases. Compiled code uses the fence's too.
  const uint64_t tick =
      group.fenced_width != 0 || group.ordering != nullptr ? group.now : group.fence[kGlobal];
  return tick | uint64_t{item.number} << stamps::kItemShift |
         (relation == Relation::kSameSubGroup ? stamps::kOneSubGroup : stamps::kOneItem);
}

// Where a copy under way reads a cell, the reader's stamp has the copy's tick, and says which work-items read
// it too.
[[gnu::noinline]] uint64_t MergeWithCopy(uint64_t reader, uint64_t merged, Relation relation,
                                         const WorkItem& item) {
  if (relation == Relation::kOtherGroup) return merged;
  if (item.copy != 0) return relation == Relation::kOrdered ? merged : item.copy | (reader - TickOf(reader));
  return IsOfCopyUnderWay(reader, item) ? TickOf(reader) | (merged - TickOf(merged)) : merged;
}

[[gnu::noinline]] void Remember(std::array<Actor, 2>& actors, Relation relation, Visit visit) {
  const Actor actor{.site = visit.site, .item = visit.item.number, .group = visit.item.group->number};
  if (relation == Relation::kOrdered) actors[0] = actor;
  actors[1] = actor;
}

// What to change, where the accesses break the letter of the memory model but GPUs keep them in order.
std::string_view MendOfRisk(const Visit& visit, uint64_t earlier, const Site& earlier_site) {
  const Group& group = *visit.item.group;
  if (earlier < group.start || (earlier & stamps::kSpreadMask) == stamps::kManyGroups) return {};
  // TrackPixel has swapped the two fences.
  if (group.region_infos[visit.region].kind == RegionInfo::Kind::kImage)
    return earlier < group.fence[2] ? "a barrier that lacks CLK_IMAGE_MEM_FENCE" : "";
  const bool was_read =
      !earlier_site.writes() && group.sites[visit.site].writes() && (earlier & stamps::kAtomicWrite) == 0;
  return was_read && earlier < group.barrier && group.regions[visit.region].space != AddressSpace::kLocal
             ? "a barrier that lacks CLK_GLOBAL_MEM_FENCE"
             : "";
}

// `earlier` holds the stamp of an access that conflicts with the present one.
[[gnu::noinline, gnu::cold]] void Conflict(Visit visit, uint64_t cell, uint64_t earlier, bool with_writer) {
  const Group& group = *visit.item.group;
  if (group.report == nullptr) return void(Suspect(group, Cause::kDataRace, visit.site, 0));
  const Region& region = group.regions[visit.region];
  const Site& site = group.sites[visit.site];
  const std::array<Actor, 2>& actors =
      with_writer ? region.history[cell].writers : region.history[cell].readers;
  // The better witness is another work-item, whose access is of a kind that conflicts.
  const auto merit = [&](Actor actor) {
    const bool elsewhere = actor.group != group.number;
    return 4 * (elsewhere || actor.item != visit.item.number) +
           2 * (group.sites[actor.site].kind != site.kind) + elsewhere;
  };
  const Actor other = merit(actors[1]) > merit(actors[0]) ? actors[1] : actors[0];
  const Site& other_site = group.sites[other.site];
  std::string_view mend;
  if (!IsOfCopyUnderWay(earlier, visit.item)) {
    const bool ordered = group.ordering->Orders(other, earlier, region.space, visit.item);
    if (ordered && !group.ordering->relaxed()) return;
    mend = ordered ? "relaxed atomics, which need release and acquire order"
                   : MendOfRisk(visit, earlier, other_site);
  }
  if (!Suspect(group, Cause::kDataRace, visit.site, 2 * other.site + (mend.empty() ? 0 : 1))) return;

  if (mend.empty() && !site.writes()) group.report->NoteRacingRead(visit.site, visit.region);
  if (mend.empty() && !other_site.writes()) group.report->NoteRacingRead(other.site, visit.region);
  const RegionInfo& info = group.region_infos[visit.region];
  const uint64_t offset = cell << region.granule_shift;
  const std::string element = NameElement(info, static_cast<int64_t>(offset));
  const auto part = [&](const Site& where, uint64_t group_number, uint32_t item) {
    return Report::Part{
        where, fmt::format("{} {} {}", NameWorkItem(group, group_number, item), Verb(where), element)};
  };
  group.report->Add(
      Cause::kDataRace,
      fmt::format("{} race on {}{}{}{}", site.writes() && other_site.writes() ? "write-write" : "read-write",
                  NameRegion(info), other.group == group.number ? "" : kBetweenGroups,
                  mend.empty() ? "" : ", ordered only by ", mend),
      {part(other_site, other.group, other.item), part(site, group.number, visit.item.number)},
      mend.empty() ? Status::kFail : Status::kRisk);
}

// Threads publish their own stamp before they look at the other, so one of two accesses sees both.
template <bool kGlobal>
[[gnu::always_inline]] inline bool Publish(uint64_t& slot, uint64_t expected, uint64_t stamp,
                                           const Group& group) {
  if (kGlobal && group.concurrent) return std::atomic_ref(slot).compare_exchange_strong(expected, stamp);
  slot = stamp;
  return true;
}

template <bool kGlobal>
[[gnu::always_inline]] inline uint64_t Load(uint64_t& slot) {
  return kGlobal ? std::atomic_ref(slot).load() : slot;
}

// A plain read or an atomic, by `flags`.
template <bool kGlobal>
[[gnu::always_inline]] inline void ReadCell(Visit visit, const Region& region, uint64_t index,
                                            uint64_t flags) {
  constexpr uint64_t kBoth = stamps::kPlainRead | stamps::kAtomicWrite;
  Cell& cell = region.cells[index];
  for (;;) {
    const uint64_t reader = Load<kGlobal>(cell.reader);
    const Relation relation = RelateWorkItems<kGlobal>(reader, visit.item);
    if (flags != 0 && (reader & (kBoth ^ flags)) != 0 &&
        (Concurrent(relation) || IsOfCopyUnderWay(reader, visit.item)))
      Conflict(visit, index, reader, false);
    uint64_t merged = Merge<kGlobal>(relation, visit.item);
    if (!visit.item.group->copies.empty()) merged = MergeWithCopy(reader, merged, relation, visit.item);
    merged |= flags | (relation == Relation::kOrdered ? 0 : reader & kBoth);
    if (merged == reader) break;
    if (!Publish<kGlobal>(cell.reader, reader, merged, *visit.item.group)) continue;
    if (region.history != nullptr) Remember(region.history[index].readers, relation, visit);
    break;
  }
  const uint64_t writer = Load<kGlobal>(cell.writer);
  if (Concurrent(Relate<kGlobal>(writer, visit.item))) Conflict(visit, index, writer, true);
}

// Without a call for the usual size.
[[gnu::always_inline]] inline void CopyGranule(std::byte* to, const std::byte* from, uint32_t shift) {
  shift == 2 ? std::memcpy(to, from, 4) : std::memcpy(to, from, size_t{1} << shift);
}

template <bool kGlobal>
[[gnu::always_inline]] inline void WriteCell(Visit visit, const Region& region, uint64_t index,
                                             const std::byte* value) {
  const Group& group = *visit.item.group;
  Cell& cell = region.cells[index];
  std::byte* data = region.data + (index << region.granule_shift);
  // Writes of equal values are no race, so another thread must not compare before the value is there.
  const uint64_t storing = kGlobal && group.concurrent ? stamps::kStoring : 0;
  for (;;) {
    const uint64_t writer = Load<kGlobal>(cell.writer);
    if ((writer & storing) != 0) {
      std::this_thread::yield();
      continue;
    }
    Relation relation = Relate<kGlobal>(writer, visit.item);
    if (Concurrent(relation) && std::memcmp(data, value, size_t{1} << region.granule_shift) != 0) {
      Conflict(visit, index, writer, true);
      relation = Relation::kOrdered;  // Either an atomic orders them, or the race is reported.
    }
    const uint64_t merged = Merge<kGlobal>(relation, visit.item);
    if (region.history != nullptr && (merged != writer || relation == Relation::kOwn)) {
      Remember(region.history[index].writers, Concurrent(relation) ? relation : Relation::kOrdered, visit);
    }
    if (merged == writer) break;
    if (!Publish<kGlobal>(cell.writer, writer, merged | storing, group)) continue;
    if (storing != 0) {
      CopyGranule(data, value, region.granule_shift);
      std::atomic_ref(cell.writer).store(merged, std::memory_order_release);
    }
    break;
  }
  const uint64_t reader = Load<kGlobal>(cell.reader);
  if (Concurrent(Relate<kGlobal>(reader, visit.item))) Conflict(visit, index, reader, false);
}

template <bool kGlobal, bool kWrite>
[[gnu::always_inline]] inline void VisitCells(Visit visit, const Region& region, uint64_t offset,
                                              uint32_t size, uint64_t flags, const std::byte* value) {
  const Site& site = visit.item.group->sites[visit.site];
  const uint32_t shift = region.granule_shift;
  for (uint32_t at = 0; at < size; at += 1U << shift) {
    if (site.lane_bytes != 0 && (site.lanes >> (at / site.lane_bytes) & 1) == 0) continue;
    if constexpr (kWrite) {
      WriteCell<kGlobal>(visit, region, (offset + at) >> shift, value + at);
    } else {
      ReadCell<kGlobal>(visit, region, (offset + at) >> shift, flags);
    }
  }
}

template <bool kWrite>
[[gnu::always_inline]] inline void Track(Visit visit, uint64_t offset, uint32_t size, uint64_t flags,
                                         const std::byte* value) {
  const Region& region = visit.item.group->regions[visit.region];
  if (region.space == AddressSpace::kLocal) {
    VisitCells<false, kWrite>(visit, region, offset, size, flags, value);
  } else {
    VisitCells<true, kWrite>(visit, region, offset, size, flags, value);
  }
}

[[gnu::noinline]] void WriteInFull(WorkItem* item, uint32_t site, uint32_t region, uint64_t offset,
                                   const std::byte* value) {
  Track<true>({*item, site, region}, offset, item->group->sites[site].size, 0, value);
}

// Most writes to global memory are the first and only access of their words. False where this one is not.
[[gnu::always_inline]] inline bool WriteFreshWords(const WorkItem& item, const Site& site,
                                                   const Region& region, uint64_t offset,
                                                   const std::byte* value) {
  const Group& group = *item.group;
  if (region.granule_shift != 2 || site.lane_bytes != 0 || region.space == AddressSpace::kLocal ||
      group.report != nullptr || !group.copies.empty())
    return false;
  const uint64_t own = Merge<true>(Relation::kOrdered, item);
  const uint64_t launch_start = group.launch_start;
  Cell* cell = region.cells + offset / 4;
  for (uint32_t at = 0; at < site.size; at += 4, ++cell) {
    if (const uint64_t writer = Load<true>(cell->writer); writer != own) {
      if (writer >= launch_start || !Publish<true>(cell->writer, writer, own | stamps::kStoring, group))
        return false;
      std::memcpy(region.data + offset + at, value + at, 4);
      std::atomic_ref(cell->writer).store(own, std::memory_order_release);
    }
    const uint64_t reader = Load<true>(cell->reader);
    if (reader >= launch_start && reader != (own | stamps::kPlainRead)) return false;
  }
  return true;
}

}  // namespace

void TrackRead(WorkItem* item, uint32_t site, uint32_t region, uint64_t offset) {
  Track<false>({*item, site, region}, offset, item->group->sites[site].size, stamps::kPlainRead, nullptr);
}

void TrackWrite(WorkItem* item, uint32_t site, uint32_t region, uint64_t offset, const std::byte* value) {
  const Group& group = *item->group;
  if (WriteFreshWords(*item, group.sites[site], group.regions[region], offset, value)) return;
  WriteInFull(item, site, region, offset, value);
}

void TrackAtomic(WorkItem* item, uint32_t site_index, uint32_t region_index, uint64_t offset) {
  const Group& group = *item->group;
  const Site& site = group.sites[site_index];
  const Region& region = group.regions[region_index];
  const Visit visit{*item, site_index, region_index};
  if (site.within_group && region.space != AddressSpace::kLocal) {
    // To another group's atomics, it is a plain access.
    const uint64_t cell = offset >> region.granule_shift;
    const uint64_t reader = Load<true>(region.cells[cell].reader);
    if (Relate<true>(reader, *item) == Relation::kOtherGroup &&
        (site.writes() || (reader & stamps::kAtomicWrite) != 0))
      Conflict(visit, cell, reader, false);
  }
  if (group.ordering != nullptr) group.ordering->Atomic(*item, site, region.data + offset);
  Track<false>(visit, offset, site.size, site.writes() ? stamps::kAtomicWrite : 0, nullptr);
}

void TrackPixel(WorkItem& item, uint32_t site, uint32_t region, uint64_t offset, const std::byte* value) {
  const uint32_t size = item.group->regions[region].image.layout.pixel_bytes;
  // Images are tracked as global memory is, but under fences of their own.
  const auto swap_fences = [&] {
    std::swap(item.group->fence[1], item.group->fence[2]);
    std::swap(item.sub_group_fence[1], item.sub_group_fence[2]);
  };
  swap_fences();
  value == nullptr ? Track<false>({item, site, region}, offset, size, stamps::kPlainRead, nullptr)
                   : Track<true>({item, site, region}, offset, size, 0, value);
  swap_fences();
}

void ReportUnawaited(const WorkItem& item, const Copy& copy) {
  const Group& group = *item.group;
  if (!Suspect(group, Cause::kDataRace, copy.site, 0)) return;
  group.report->Add(
      Cause::kDataRace, "an asynchronous copy is never waited for",
      {{group.sites[copy.site], NameWorkItem(item) + " ends without wait_group_events for this copy"}});
}

}  // namespace kcheck::emulator
