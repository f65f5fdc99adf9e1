// What OpenCL does not promise. Most of it is a risk, since most compilers let it work.
#include <fmt/format.h>

#include <algorithm>
#include <utility>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/report.h"

namespace kcheck::emulator {
namespace {

void ReportOveraligned(const Group& group, const Site& site, Report& report) {
  const RegionInfo& info = group.region_infos[site.overaligned];
  report.Add(Cause::kMisalignedAccess,
             fmt::format("{} is not declared with the alignment that is used", NameRegion(info)),
             {{site, fmt::format("this needs {} bytes, and it is promised {}; declare it {}", site.alignment,
                                 info.alignment,
                                 info.kind == RegionInfo::Kind::kArgument
                                     ? "as a pointer to that type"
                                     : fmt::format("__attribute__((aligned({})))", site.alignment))}},
             Status::kRisk);
}

void ReportAliases(const Group& group, uint32_t written, uint32_t other, Report& report) {
  const Region &a = group.regions[written], &b = group.regions[other];
  const RegionInfo &first = group.region_infos[written], &second = group.region_infos[other];
  const Reached& writes = a.reached[1];
  if (a.memory != b.memory || !(first.must_not_alias() || second.must_not_alias())) return;
  const bool is_restrict = first.is_restrict || second.is_restrict;
  for (const Reached& reached : b.reached) {
    if (reached.end == 0 || a.data + writes.end <= b.data + reached.begin ||
        b.data + reached.end <= a.data + writes.begin)
      continue;
    const Site& site = group.sites[reached.site];
    report.Add(Cause::kUndefinedValue,
               fmt::format("{} shares memory with {}{}", NameRegion(first), NameRegion(second),
                           is_restrict ? ", against `restrict`" : ""),
               {{group.sites[writes.site], "this writes it through " + first.name},
                {site, fmt::format("this {} it through {}; {}", Verb(site), second.name,
                                   is_restrict ? "leave out `restrict`, or pass two buffers"
                                               : "pass two objects, or one read_write image")}},
               Status::kRisk);
  }
}

// Calls `visit` with the doubt of each byte that the access means, and the byte's part. Bytes that have no
// room for one are passed over, unless `make` gives them some.
template <typename Visit>
void ForEachHeld(const WorkItem& item, uint32_t site_index, uint32_t index, uint64_t offset, uint32_t count,
                 bool make, Visit visit) {
  const Site& site = item.group->sites[site_index];
  const Region& region = item.group->regions[index];
  if (offset > region.size || site.size > region.size - offset) return;
  const uint32_t owner = region.space == AddressSpace::kPrivate ? item.number : 0,
                 part_bytes = site.size / count;
  uint32_t* held = nullptr;
  for (uint32_t part = 0, at = 0; part < count; ++part) {
    for (const uint32_t end = at + part_bytes; at < end; ++at) {
      if (at == 0 || (offset + at) % HeldDoubts::kLineBytes == 0)
        held = item.group->report->held_doubts.Find({index, owner, offset + at}, make);
      if (held == nullptr) continue;
      if (site.Covers(at)) visit(*held, part);
      ++held;
    }
  }
}

}  // namespace

void ReportDoubt(WorkItem* item, uint32_t site, Use use, uint32_t region, uint32_t origin) {
  const Group& group = *item->group;
  if (use == Use::kOutput && group.regions[region].memory == nullptr) return;
  // Once for each operation, however many uses it has.
  if (!Suspect(group, Cause::kUndefinedValue, origin, 0)) return;
  const Site& source = group.sites[origin];
  std::vector<Report::Part> parts = {
      {source, fmt::format("in {}, OpenCL leaves this result to the compiler", NameWorkItem(*item))}};
  const std::string consequence = Consequence(use, group.region_infos[region]);
  if (group.sites[site].line != source.line) parts.push_back({group.sites[site], "here it " + consequence});
  group.report->Add(Cause::kUndefinedValue, fmt::format("the result of {} {}", source.name, consequence),
                    parts, Status::kRisk);
}

void LoadDoubts(WorkItem* item, uint32_t site, uint32_t region, uint64_t offset, uint32_t count,
                uint32_t* doubts) {
  std::fill_n(doubts, count, 0);
  const Group& group = *item->group;
  if (!group.holds_doubts || group.regions[region].memory != nullptr) return;
  ForEachHeld(*item, site, region, offset, count, /*make=*/false, [&](uint32_t held, uint32_t part) {
    if (doubts[part] == 0) doubts[part] = held;
  });
}

void StoreDoubts(WorkItem* item, uint32_t site, uint32_t region, uint64_t offset, uint32_t count,
                 const uint32_t* doubts) {
  Group& group = *item->group;
  if (group.regions[region].memory != nullptr) {
    for (const uint32_t doubt : std::span(doubts, count)) {
      if (doubt != 0) ReportDoubt(item, site, Use::kOutput, region, doubt);
    }
    return;
  }
  const bool any = std::count(doubts, doubts + count, 0) != count;
  if (!group.holds_doubts && !any) return;
  if (!std::exchange(group.holds_doubts, true)) group.report->held_doubts.Clear();
  ForEachHeld(*item, site, region, offset, count, /*make=*/any,
              [&](uint32_t& held, uint32_t part) { held = doubts[part]; });
}

void ReportMisuse(WorkItem* item, uint32_t site) {
  const Group& group = *item->group;
  if (!Suspect(group, Cause::kUndefinedValue, site, 0)) return;
  group.report->Add(Cause::kUndefinedValue, group.sites[site].name + " is undefined",
                    {{group.sites[site], NameWorkItem(*item) + " makes this call"}});
}

void ReportPromises(const Group& group, size_t site_count, Report& report) {
  for (size_t site = 0; site < site_count; ++site) {
    // An access that is misaligned in fact has been reported as that.
    if (group.sites_run[site] != 0 &&
        report.IsNew(Cause::kMisalignedAccess, site, group.sites[site].overaligned))
      ReportOveraligned(group, group.sites[site], report);
  }
  for (uint32_t written = 1; written < group.region_count; ++written) {
    for (uint32_t other = 1; group.regions[written].reached[1].end != 0 && other < group.region_count;
         ++other) {
      if (other != written) ReportAliases(group, written, other, report);
    }
  }
}

}  // namespace kcheck::emulator
