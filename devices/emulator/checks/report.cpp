#include "devices/emulator/checks/report.h"

#include <fmt/format.h>

#include <algorithm>

namespace kcheck::emulator {
namespace {

std::array<uint64_t, 3> Unflatten(uint64_t number, const std::array<uint64_t, 3>& sizes) {
  return {number % sizes[0], number / sizes[0] % sizes[1], number / sizes[0] / sizes[1]};
}

}  // namespace

bool Report::IsNew(Cause cause, uint32_t site, uint32_t detail) {
  if (site >= seen_.size()) seen_.resize(site + 1);
  if (std::ranges::count(seen_[site], std::pair(cause, detail)) > 0) return false;
  seen_[site].emplace_back(cause, detail);
  return true;
}

Finding Report::Describe(Cause cause, std::string summary, const std::vector<Part>& parts) const {
  Finding finding{.cause = cause, .kernel = kernel_, .summary = std::move(summary)};
  for (const auto& [site, what] : parts) finding.sites.emplace_back(locate_(site)).what = what;
  return finding;
}

void Report::Add(Cause cause, std::string summary, const std::vector<Part>& parts, Status status) {
  Finding finding = Describe(cause, std::move(summary), parts);
  finding.status = status;
  AddFinding(finding, findings_);
}

void Report::AddUninitializedUse(uint32_t site, uint32_t region, std::shared_ptr<UninitializedStore> use,
                                 bool stored) {
  uninitialized_reads_.push_back({site, region, std::move(use), stored});
}

// Of the reads of one cell between two barriers, only the first is remembered as a side of the race.
bool Report::FollowsFromRace(const UninitializedRead& read, std::span<const Site> sites) const {
  return std::ranges::any_of(racing_reads_, [&](const std::pair<uint32_t, uint32_t>& racing) {
    const auto [first, last] = std::minmax(read.site, racing.second);
    return racing.first == read.region &&
           std::ranges::count(sites.subspan(first, last - first), Site::Kind::kBarrier, &Site::kind) == 0;
  });
}

LaunchResult Report::Take(std::span<const Site> sites) {
  LaunchResult result;
  for (const UninitializedRead& read : uninitialized_reads_) {
    if (FollowsFromRace(read, sites)) continue;
    read.stored ? result.uninitialized_stores.push_back(read.use)
                : void(AddFinding(read.use->finding, findings_));
  }
  result.findings = std::move(findings_);
  return result;
}

std::string NameWorkItem(const Group& launch, uint64_t group, uint32_t item) {
  const std::array<uint64_t, 3> id = Unflatten(group, launch.group_count);
  std::array<uint64_t, 3> sizes = launch.enqueued_local_size;
  for (int d = 0; d < 3; ++d) sizes[d] = std::min(sizes[d], launch.global_size[d] - id[d] * sizes[d]);
  return fmt::format("work-item ({}) of group ({})", fmt::join(Unflatten(item, sizes), ", "),
                     fmt::join(id, ", "));
}

std::string NameWorkItem(const WorkItem& item) {
  return NameWorkItem(*item.group, item.group->number, item.number);
}

std::string NameRegion(const RegionInfo& region) {
  static constexpr std::string_view kSpaces[] = {"private", "global", "constant", "local"};
  switch (region.kind) {
    case RegionInfo::Kind::kNowhere:
      return "a null or wild pointer";
    case RegionInfo::Kind::kImage:
      return "image " + region.name;
    case RegionInfo::Kind::kArgument:
      return (region.space == AddressSpace::kLocal ? "local argument " : "argument ") + region.name;
    default:
      return fmt::format("{} {} {}", kSpaces[static_cast<int>(region.space)],
                         region.extents.empty() ? "variable" : "array", region.name);
  }
}

std::string NameElement(const RegionInfo& region, int64_t offset) {
  const auto bytes = static_cast<int64_t>(region.element_bytes);
  const bool indexed = region.kind == RegionInfo::Kind::kArgument || !region.extents.empty();
  if (!indexed && offset == 0) return region.name;
  if (!indexed || bytes == 0 || offset % bytes != 0) return fmt::format("{} at byte {}", region.name, offset);
  int64_t index = offset / bytes;
  std::string inner;
  for (size_t d = region.extents.size(); d-- > 1;) {
    const auto extent = static_cast<int64_t>(std::max<uint64_t>(region.extents[d], 1));
    inner.insert(0, fmt::format("[{}]", index % extent));
    index /= extent;
  }
  return fmt::format("{}[{}]{}", region.name, index, inner);
}

std::string_view Verb(const Site& site) {
  switch (site.kind) {
    case Site::Kind::kWrite:
      return "writes";
    case Site::Kind::kAtomicWrite:
      return "atomically updates";
    default:
      return "reads";
  }
}

}  // namespace kcheck::emulator
