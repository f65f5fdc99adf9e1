// Accesses outside their buffer or array, misaligned ones, and writes to what is read-only.
#include <fmt/format.h>

#include <cstring>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/report.h"

namespace kcheck::emulator {
namespace {

std::string_view Noun(const Site& site) { return site.writes() ? "write" : "read"; }

std::string Describe(const WorkItem& item, const Site& site, const RegionInfo& region, uint64_t offset) {
  const std::string place = region.kind == RegionInfo::Kind::kNowhere
                                ? fmt::format("address {:#x}", offset)
                                : NameElement(region, static_cast<int64_t>(offset));
  const bool whole = site.size == region.element_bytes;
  return fmt::format("{} {} {}{}", NameWorkItem(item), Verb(site),
                     whole ? "" : fmt::format("{} bytes at ", site.size), place);
}

void ReportOutside(const WorkItem& item, const Site& site, uint32_t index, uint64_t offset) {
  const Region& region = item.group->regions[index];
  const RegionInfo& info = item.group->region_infos[index];
  std::string what = Describe(item, site, info, offset);
  std::string summary = fmt::format("{} outside {}", Noun(site), NameRegion(info));
  if (index == 0) {
    summary = fmt::format("{} through {}", Noun(site), NameRegion(info));
  } else if (region.address == 0) {
    what += ", which is a null pointer";
  } else if (offset < region.size && site.size <= region.size - offset) {
    summary = fmt::format("write to read-only {}", NameRegion(info));
  } else if (info.element_bytes != 0 && region.size % info.element_bytes == 0) {
    const uint64_t count = region.size / info.element_bytes;
    what += fmt::format(", but {} has {} element{}", info.name, count, count == 1 ? "" : "s");
  } else {
    what += fmt::format(", but {} has {} bytes", info.name, region.size);
  }
  item.group->report->Add(Cause::kOutOfBounds, summary, {{site, what}});
}

void ReportMisaligned(const WorkItem& item, const Site& site, uint32_t index, uint64_t offset) {
  const RegionInfo& info = item.group->region_infos[index];
  item.group->report->Add(Cause::kMisalignedAccess,
                          fmt::format("misaligned {} of {}", Noun(site), NameRegion(info)),
                          {{site, fmt::format("{}: byte {} is not a multiple of {}",
                                              Describe(item, site, info, offset), offset, site.alignment)}});
}

}  // namespace

void ReportAccess(WorkItem* item, uint32_t site_index, uint32_t index, uint64_t offset) {
  const Group& group = *item->group;
  const Site& site = group.sites[site_index];
  const Region& region = group.regions[index];
  if (offset >= region.size || site.size > region.size - offset || (region.read_only && site.writes())) {
    if (Suspect(group, Cause::kOutOfBounds, site_index, index)) ReportOutside(*item, site, index, offset);
  } else if (Suspect(group, Cause::kMisalignedAccess, site_index, index)) {
    ReportMisaligned(*item, site, index, offset);
  }
  if (site.is_atomic()) std::memset(group.sink, 0, site.size);
}

void ReportWriteOnly(WorkItem* item, uint32_t site, uint32_t region, uint64_t offset) {
  const Group& group = *item->group;
  if (!Suspect(group, Cause::kApiMisuse, site, region)) return;
  const RegionInfo& info = group.region_infos[region];
  group.report->Add(Cause::kApiMisuse, fmt::format("read of write-only {}", NameRegion(info)),
                    {{group.sites[site], Describe(*item, group.sites[site], info, offset) +
                                             ", in a buffer that was made with CL_MEM_WRITE_ONLY"}});
}

void ReportIndex(WorkItem* item, uint32_t site_index, uint32_t region, uint64_t offset, int64_t index,
                 uint64_t extent) {
  const Group& group = *item->group;
  if (offset >= group.regions[region].size) return;  // ReportAccess tells of that.
  if (!Suspect(group, Cause::kOutOfBounds, site_index, region)) return;
  const Site& site = group.sites[site_index];
  const RegionInfo& info = group.region_infos[region];
  group.report->Add(
      Cause::kOutOfBounds, fmt::format("{} outside an inner array of {}", Noun(site), NameRegion(info)),
      {{site, fmt::format("{} {} element {} of {}, which is {}", NameWorkItem(*item), Verb(site), index,
                          extent, NameElement(info, static_cast<int64_t>(offset)))}});
}

void ReportLane(WorkItem* item, uint32_t site, int64_t index, uint64_t lanes) {
  const Group& group = *item->group;
  if (!Suspect(group, Cause::kOutOfBounds, site, 0)) return;
  group.report->Add(
      Cause::kOutOfBounds, "subscript outside a vector",
      {{group.sites[site], fmt::format("{} takes lane {} of {}", NameWorkItem(*item), index, lanes)}});
}

uint32_t RegionAt(WorkItem* item, uint64_t address, AddressSpace space) {
  const Group& group = *item->group;
  uint32_t near = 0;
  for (uint32_t index = 1; index < group.region_count; ++index) {
    const Region& region = group.regions[index];
    if (region.address == 0 || !group.region_infos[index].escapes ||
        (space != AddressSpace::kGeneric && space != region.space))
      continue;
    const uint64_t offset = address - region.address;
    if (offset < region.size) return index;
    if (offset + RegionGap(region.address) / 2 < region.size + RegionGap(region.address)) near = index;
  }
  return near;
}

}  // namespace kcheck::emulator
