// Describes data races, once the screens (overlap_screen.h, owner_screen.h) have suspected one. Each granule
// has a cell with two epochs: one for its last write, and one that merges the reads and atomics which nothing
// has ordered yet.
#include <fmt/format.h>

#include <algorithm>
#include <cstring>
#include <utility>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/epochs.h"
#include "devices/emulator/checks/ordering.h"
#include "devices/emulator/checks/report.h"

namespace kcheck::emulator {
namespace {

// How an earlier access stands to the present one. From kInLockstep on, nothing in OpenCL orders them.
enum class Relation { kOrdered, kOwn, kInLockstep, kSameSubGroup, kSameGroup, kOtherGroup };

bool Concurrent(Relation relation) { return relation >= Relation::kInLockstep; }

constexpr size_t kLocalMemory = 0, kGlobalMemory = 1, kImageMemory = 2;

// One access, as its cells see it.
struct Visit {
  WorkItem& item;
  uint32_t site;
  uint32_t region;
  size_t fence;  // Which of the group's orders it.
};

uint64_t TickOf(uint64_t epoch) { return epoch / epochs::kTick * epochs::kTick; }

// Only wait_group_events ends a copy, not a barrier.
bool IsOfCopyUnderWay(uint64_t epoch, const WorkItem& item) {
  const std::span<const Copy> copies = item.group->copies;
  return !copies.empty() && TickOf(epoch) != item.copy &&
         std::ranges::binary_search(copies, TickOf(epoch), {}, &Copy::tick);
}

// As if every copy had been waited for.
[[gnu::always_inline]] inline Relation RelateWorkItems(uint64_t epoch, const Visit& visit) {
  const WorkItem& item = visit.item;
  const Group& group = *item.group;
  const uint64_t spread = epoch & epochs::kSpreadMask;
  if (epoch < group.start)
    return epoch == 0 || visit.fence == kLocalMemory ? Relation::kOrdered : Relation::kOtherGroup;
  if (epoch < group.fence[visit.fence]) return Relation::kOrdered;
  if (spread == epochs::kOneGroup)
    return (epoch & epochs::kItemMask) != 0 ? Relation::kOrdered : Relation::kSameGroup;
  if (item.copy != 0) return Relation::kSameGroup;  // A copy is no work-item's own.
  const auto other = static_cast<uint32_t>((epoch & epochs::kItemMask) >> epochs::kItemShift);
  if (spread == epochs::kOneItem && other == item.number) return Relation::kOwn;
  if (other - (item.number - item.lane_number) >= group.sub_group_size) return Relation::kSameGroup;
  if (epoch < item.sub_group_fence[visit.fence]) return Relation::kOrdered;
  return spread != epochs::kOneSubGroup && (other ^ item.number) < group.lockstep_width
             ? Relation::kInLockstep
             : Relation::kSameSubGroup;
}

Relation Relate(uint64_t epoch, const Visit& visit) {
  return IsOfCopyUnderWay(epoch, visit.item) ? Relation::kSameGroup : RelateWorkItems(epoch, visit);
}

// The epoch of an earlier access and the present one together, without the reader's flags.
uint64_t Merge(Relation relation, const Visit& visit) {
  const WorkItem& item = visit.item;
  const Group& group = *item.group;
  if (relation == Relation::kOtherGroup) return epochs::kManyGroups;
  if (relation == Relation::kSameGroup)
    return std::max(group.fence[visit.fence], visit.fence != kLocalMemory ? group.barrier : 0) |
           epochs::kOneGroup;
  if (item.copy != 0) return item.copy | epochs::kOnlyCopies;
  return group.now | uint64_t{item.number} << epochs::kItemShift |
         (relation == Relation::kSameSubGroup ? epochs::kOneSubGroup
          : relation == Relation::kInLockstep ? epochs::kInLockstep
                                              : epochs::kOneItem);
}

// Where a copy under way reads a cell, the reader's epoch has the copy's tick, and says which work-items read
// it too.
uint64_t MergeWithCopy(uint64_t reader, uint64_t merged, Relation relation, const WorkItem& item) {
  if (relation == Relation::kOtherGroup) return merged;
  if (item.copy != 0) return relation == Relation::kOrdered ? merged : item.copy | (reader - TickOf(reader));
  return IsOfCopyUnderWay(reader, item) ? TickOf(reader) | (merged - TickOf(merged)) : merged;
}

void Remember(std::array<Actor, 2>& actors, Relation relation, const Visit& visit) {
  const Actor actor{.site = visit.site, .item = visit.item.number, .group = visit.item.group->number};
  if (relation == Relation::kOrdered) actors[0] = actor;
  actors[1] = actor;
}

// What to change, where the accesses break the letter of the memory model but GPUs keep them in order.
std::string_view MendOfRisk(const Visit& visit, uint64_t earlier, const Site& earlier_site) {
  const Group& group = *visit.item.group;
  if (earlier < group.start) return {};
  const bool writes = group.sites[visit.site].writes();
  // Of two writes that are made at once, a GPU keeps either.
  if (Relate(earlier, visit) == Relation::kInLockstep &&
      !(writes && earlier_site.writes() && TickOf(earlier) == group.now))
    return "the lockstep of a sub-group, in place of a barrier";
  if (visit.fence == kImageMemory)
    return earlier < group.fence[kGlobalMemory] ? "a barrier that lacks CLK_IMAGE_MEM_FENCE" : "";
  const bool was_read = !earlier_site.writes() && writes && (earlier & epochs::kAtomicWrite) == 0;
  return was_read && earlier < group.barrier && visit.fence == kGlobalMemory
             ? "a barrier that lacks CLK_GLOBAL_MEM_FENCE"
             : "";
}

// `earlier` holds the epoch of an access that conflicts with the present one.
void Conflict(const Visit& visit, uint64_t cell, uint64_t earlier, bool with_writer) {
  const Group& group = *visit.item.group;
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

// A GPU reads images through a cache that its own writes pass by.
void ReportStalePixel(const Visit& visit, Actor writer) {
  const Group& group = *visit.item.group;
  if (!Suspect(group, Cause::kDataRace, visit.site, 2 * writer.site)) return;
  const std::string name = NameWorkItem(visit.item);
  group.report->Add(
      Cause::kDataRace,
      fmt::format("{} is read after a write with no CLK_IMAGE_MEM_FENCE",
                  NameRegion(group.region_infos[visit.region])),
      {{group.sites[writer.site], name + " writes a pixel"}, {group.sites[visit.site], name + " reads it"}});
}

// A plain read or an atomic, by `flags`.
void ReadCell(const Visit& visit, const Region& region, uint64_t index, uint64_t flags) {
  constexpr uint64_t kBoth = epochs::kPlainRead | epochs::kAtomicWrite;
  Cell& cell = region.cells[index];
  const Relation relation = RelateWorkItems(cell.reader, visit);
  if (flags != 0 && (cell.reader & (kBoth ^ flags)) != 0 &&
      (Concurrent(relation) || IsOfCopyUnderWay(cell.reader, visit.item)))
    Conflict(visit, index, cell.reader, false);
  uint64_t merged = Merge(relation, visit);
  if (!visit.item.group->copies.empty()) merged = MergeWithCopy(cell.reader, merged, relation, visit.item);
  merged |= flags | (relation == Relation::kOrdered ? 0 : cell.reader & kBoth);
  if (std::exchange(cell.reader, merged) != merged) Remember(region.history[index].readers, relation, visit);
  const Relation to_writer = Relate(cell.writer, visit);
  if (Concurrent(to_writer)) Conflict(visit, index, cell.writer, true);
  if (to_writer == Relation::kOwn && visit.fence == kImageMemory &&
      cell.writer >= std::max(visit.item.image_fence, visit.item.sub_group_fence[kImageMemory]))
    ReportStalePixel(visit, region.history[index].writers[0]);
}

void WriteCell(const Visit& visit, const Region& region, uint64_t index, const std::byte* value) {
  Cell& cell = region.cells[index];
  Relation relation = Relate(cell.writer, visit);
  // Writes of equal values are no race.
  const bool differs = std::memcmp(region.data + (index << region.granule_shift), value,
                                   size_t{1} << region.granule_shift) != 0;
  // The value that is overwritten can no longer be compared. Like a read, it races with any other's write.
  if (differs && !Concurrent(relation) && cell.reader < cell.writer &&
      !Concurrent(Relate(cell.reader, visit))) {
    cell.reader = cell.writer | epochs::kPlainRead;
    region.history[index].readers = region.history[index].writers;
  }
  if (differs && Concurrent(relation)) {
    Conflict(visit, index, cell.writer, true);
    // Either an atomic orders them, or the race is reported. A risk must not hide a race with a third.
    if (relation != Relation::kInLockstep) relation = Relation::kOrdered;
  }
  const uint64_t merged = Merge(relation, visit);
  if (std::exchange(cell.writer, merged) != merged || relation == Relation::kOwn)
    Remember(region.history[index].writers, Concurrent(relation) ? relation : Relation::kOrdered, visit);
  if (Concurrent(Relate(cell.reader, visit))) Conflict(visit, index, cell.reader, false);
}

void NoteAtomic(const Visit& visit, const Site& site, const Region& region, uint64_t offset) {
  // To the atomics of those outside its scope, it is a plain access.
  const uint64_t cell = offset >> region.granule_shift;
  const uint64_t reader = region.cells[cell].reader;
  if (site.within_group &&
      Relate(reader, visit) >= (site.within_sub_group ? Relation::kSameGroup : Relation::kOtherGroup) &&
      (site.writes() || (reader & epochs::kAtomicWrite) != 0))
    Conflict(visit, cell, reader, false);
  visit.item.group->ordering->Atomic(visit.item, site, region.data + offset);
}

}  // namespace

void UpdateCells(WorkItem& item, uint32_t site_index, uint32_t index, uint64_t offset, uint32_t size,
                 const std::byte* value) {
  const Site& site = item.group->sites[site_index];
  const Region& region = item.group->regions[index];
  const Visit visit{item, site_index, index,
                    region.space == AddressSpace::kLocal   ? kLocalMemory
                    : region.image.layout.pixel_bytes != 0 ? kImageMemory
                                                           : kGlobalMemory};
  if (site.is_atomic()) NoteAtomic(visit, site, region, offset);
  const uint64_t flags = site.kind == Site::Kind::kRead ? epochs::kPlainRead
                         : site.writes()                ? epochs::kAtomicWrite
                                                        : 0;
  const uint32_t shift = region.granule_shift;
  for (uint32_t at = 0; at < size; at += 1U << shift) {
    if (!site.Covers(at)) continue;
    site.kind == Site::Kind::kWrite ? WriteCell(visit, region, (offset + at) >> shift, value + at)
                                    : ReadCell(visit, region, (offset + at) >> shift, flags);
  }
}

void ReportUnawaited(const WorkItem& item, const Copy& copy) {
  const Group& group = *item.group;
  if (!Suspect(group, Cause::kDataRace, copy.site, 0)) return;
  group.report->Add(
      Cause::kDataRace, "an asynchronous copy is never waited for",
      {{group.sites[copy.site], NameWorkItem(item) + " ends without wait_group_events for this copy"}});
}

}  // namespace kcheck::emulator
