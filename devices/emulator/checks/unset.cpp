// Unset values that decide something or leave the kernel. Compiled code follows them
// (compiler/unset_bits.cpp).
#include <fmt/format.h>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/report.h"

namespace kcheck::emulator {
namespace {

std::string Consequence(Use use, const RegionInfo& region) {
  switch (use) {
    case Use::kBranch:
      return "decides a branch";
    case Use::kAddress:
      return region.kind == RegionInfo::Kind::kNowhere ? "decides an address"
                                                       : "decides an address in " + NameRegion(region);
    case Use::kOutput:
      return "is written to " + NameRegion(region);
    case Use::kImage:
      return "is passed to an image function";
    case Use::kPrint:
      return "is printed";
    case Use::kLane:
      return "chooses a work-item in a group function";
    case Use::kEvent:
      return "is used as an event";
  }
  return {};
}

}  // namespace

void ReportUnset(WorkItem* item, uint32_t site, Use use, uint32_t region, uint64_t origin) {
  const Group& group = *item->group;
  const auto origin_site = static_cast<uint32_t>(origin), origin_region = static_cast<uint32_t>(origin >> 32);
  // By origin too, or a value that a race left unset would hide one that nothing ever sets.
  if (!Suspect(group, Cause::kUninitializedRead, site, origin_site << 8 | static_cast<uint32_t>(use))) return;
  const Site& source = group.sites[origin_site];
  const std::string consequence = Consequence(use, group.region_infos[region]);
  std::vector<Report::Part> parts = {
      {group.sites[site], fmt::format("in {}, an unset value {}", NameWorkItem(*item), consequence)}};
  std::string from;
  if (source.kind == Site::Kind::kVariable) {
    from = " of " + source.name;
  } else if (source.kind == Site::Kind::kMeeting) {
    parts.push_back({source, "it comes from an unset or absent work-item's part in this call"});
  } else if (origin_region != 0) {
    const std::string name = NameRegion(group.region_infos[origin_region]);
    from = " from " + name;
    if (source.line != group.sites[site].line) parts.push_back({source, "it is read here from " + name});
  }
  group.report->AddUnsetRead(origin_site, origin_region, fmt::format("unset value{} {}", from, consequence),
                             parts);
}

}  // namespace kcheck::emulator
