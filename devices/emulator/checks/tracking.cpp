// Each access to memory that can race comes here first, and is handed on to all that keep track of it.
#include <CL/cl.h>

#include "devices/emulator/checks/births.h"
#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/overlap_screen.h"
#include "devices/emulator/checks/owner_screen.h"

namespace kcheck::emulator {
namespace {

void NoteReached(const GangAccess& access, uint32_t site) {
  const auto [least, most] = access.offsets.Range(access.mask);
  access.region.reached[access.site.writes() ? 1 : 0].Add({least, most + access.size, site});
}

void NoteTouches(const GangAccess& access) {
  const Region& region = access.region;
  const LaneNumbers offsets = access.offsets;
  const uint64_t start = region.data - region.memory->data();
  const auto add = [&](uint64_t offset, uint64_t size) {
    if (access.site.kind != Site::Kind::kWrite || access.site.is_read_first)
      region.touches->read.Add(start + offset, size);
    if (access.site.writes()) region.touches->written.Add(start + offset, size);
  };
  const unsigned first = FirstLane(access.mask), count = std::countr_one(access.mask >> first);
  if (offsets.each == nullptr && offsets.stride <= access.size && access.site.lane_bytes == 0 &&
      access.mask >> first == FirstLanes(count))
    return add(offsets[first], (count - 1) * offsets.stride + access.size);
  access.ForEachPiece([&](uint32_t skip, uint32_t size) {
    ForEachLane(access.mask, [&](unsigned lane) { add(offsets[lane] + skip, size); });
  });
}

// Of each floating-point number that a write stores. Otherwise 0.
uint32_t FloatBytes(const Site& site, const Region& region) {
  if (site.size != 0 || !site.writes()) return site.float_bytes;
  const uint32_t type = region.image.layout.channel_type;
  return type == CL_HALF_FLOAT ? 2 : type == CL_FLOAT ? 4 : 0;
}

// A twin need only be undone.
void NoteTwinsAccess(const GangAccess& access, uint32_t region) {
  const Group& group = *access.gang.first.group;
  if (access.site.kind == Site::Kind::kRead || access.region.memory == nullptr || access.region.fences == 0)
    return;
  if (access.site.writes()) group.births->NoteStore(region, FloatBytes(access.site, access.region));
  ForEachLane(access.mask, [&](unsigned lane) {
    group.footprint->Save(access.region, access.offsets[lane], access.size);
  });
}

// `bytes` is the value of a write that has none in `access`.
[[gnu::noinline]] void HandOn(const GangAccess& access, uint32_t site, uint32_t region,
                              const std::byte* bytes) {
  const Group& group = *access.gang.first.group;
  if (group.births != nullptr) return NoteTwinsAccess(access, region);
  if (access.region.touches != nullptr) NoteTouches(access);
  if (access.region.fences == 0) return;
  if (access.region.aliased) NoteReached(access, site);
  const auto screen = [&] {
    access.region.needs_owners ? group.owner_screen->Note(access) : group.overlap_screen->Note(access);
  };
  if (group.report == nullptr) return screen();

  const uint64_t offset = access.offsets[0];
  if (access.site.kind != Site::Kind::kRead) group.footprint->Save(access.region, offset, access.size);
  if ((offset & (access.site.alignment - 1)) != 0)
    return;  // It covers parts of granules, and is a finding already.
  if (access.region.cells == nullptr) return screen();
  std::array<std::byte, 128> value;
  if (access.value != nullptr) CopyLane(access.value, 1, 0, access.size, value.data());
  UpdateCells(access.gang.first, site, region, offset, access.size, bytes != nullptr ? bytes : value.data());
}

}  // namespace

KCHECK_FOR_WIDE_VECTORS void Track(Gang* gang, LaneMask mask, uint32_t site_index, uint32_t index,
                                   uint64_t first, uint64_t stride, const uint64_t* each,
                                   const Words* value) {
  const Site& site = gang->first.group->sites[site_index];
  Region& region = gang->first.group->regions[index];
  const uint32_t size = site.size != 0 ? site.size : region.image.layout.pixel_bytes;
  Group& group = *gang->first.group;
  if (const uint32_t float_bytes = FloatBytes(site, region); float_bytes != 0 && region.memory != nullptr)
    group.stored.Note(value, group.gang_width, mask, size, float_bytes);
  // The usual case, with no further call.
  if (region.fences != 0 && !region.needs_owners && !region.aliased && region.touches == nullptr &&
      group.report == nullptr && group.births == nullptr)
    return group.overlap_screen->Note({*gang, mask, site, region, size, {first, stride, each}});
  HandOn({*gang, mask, site, region, size, {first, stride, each}, value}, site_index, index, nullptr);
}

void TrackCopy(Gang* gang, uint32_t site_index, uint32_t index, uint64_t offset, const std::byte* value) {
  const Site& site = gang->first.group->sites[site_index];
  HandOn({*gang, 1, site, gang->first.group->regions[index], site.size, {offset}}, site_index, index, value);
}

}  // namespace kcheck::emulator
