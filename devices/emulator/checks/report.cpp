#include "devices/emulator/checks/report.h"

#include <fmt/format.h>

#include <algorithm>

namespace kcheck::emulator {
namespace {

// For each cause, so that a flood of one cannot hide another.
constexpr int kMostFindings = 8;

std::array<uint64_t, 3> Unflatten(uint64_t number, const std::array<uint64_t, 3>& sizes) {
  return {number % sizes[0], number / sizes[0] % sizes[1], number / sizes[0] / sizes[1]};
}

}  // namespace

Group*& ThreadsGroup() {
  thread_local Group* group = nullptr;
  return group;
}

bool Report::IsNew(Cause cause, uint32_t site, uint32_t detail) {
  if (site >= seen_.size()) seen_.resize(site + 1);
  if (std::ranges::count(seen_[site], std::pair(cause, detail)) > 0) return false;
  seen_[site].emplace_back(cause, detail);
  return std::ranges::count(findings_, cause, &Finding::cause) < kMostFindings;
}

bool Report::Has(Cause cause) const { return std::ranges::count(findings_, cause, &Finding::cause) > 0; }

void Report::Add(Cause cause, std::string summary, const std::vector<Part>& parts) {
  Finding finding{.cause = cause, .kernel = kernel_, .summary = std::move(summary)};
  for (const auto& [site, what] : parts) {
    finding.sites.push_back({site.file, site.line, read_line_(site.file, site.line), what});
  }
  // A macro or a built-in makes many sites of one line, and a race is met from both its ends.
  const auto same_line = [](const FindingSite& a, const FindingSite& b) {
    return a.file == b.file && a.line == b.line;
  };
  const auto same_fault = [&](const Finding& other) {
    return other.summary == finding.summary &&
           std::ranges::is_permutation(other.sites, finding.sites, same_line);
  };
  if (std::ranges::none_of(findings_, same_fault)) findings_.push_back(std::move(finding));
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
