// Uninitialized and undefined values that decide something, or go to memory that outlasts the launch.
// Compiled code follows them (compiler/checks/uninitialized_bits.cpp).
#include <fmt/format.h>

#include <algorithm>
#include <cstring>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/report.h"

namespace kcheck::emulator {
namespace {

uint32_t SiteOf(uint64_t origin) { return static_cast<uint32_t>(origin); }
uint32_t RegionOf(uint64_t origin) { return origin >> 32; }

// Where the bits lie in their region; nothing for those of an access that leads nowhere.
std::optional<size_t> OffsetOf(const std::byte* valid_bits, const Region& region) {
  const size_t offset =
      reinterpret_cast<uintptr_t>(valid_bits) - reinterpret_cast<uintptr_t>(region.valid_bits);
  return region.valid_bits != nullptr && offset < region.size ? std::optional(offset) : std::nullopt;
}

size_t InMemory(size_t offset, const Region& region) { return region.data - region.memory->data() + offset; }

std::shared_ptr<UninitializedStore> NoteUse(const WorkItem& item, uint32_t site, Use use, uint32_t region,
                                            uint64_t origin, bool stored) {
  const Group& group = *item.group;
  const Report::UninitializedTrail& trail = group.report->trail;
  if (trail.undefined_in.contains(RegionOf(origin))) origin = trail.undefined_in.at(RegionOf(origin));
  const Site& source = group.sites[SiteOf(origin)];
  const auto loaded = trail.loaded.find(origin);
  const UninitializedStore* earlier = loaded != trail.loaded.end() ? loaded->second.get() : nullptr;
  const bool undefined = source.kind == Site::Kind::kUndefined ||
                         (earlier != nullptr && earlier->finding.cause == Cause::kUndefinedValue);
  const std::string_view kind = undefined ? "undefined" : "uninitialized";
  const std::string consequence = Consequence(use, group.region_infos[region]);
  std::vector<Report::Part> parts = {
      {group.sites[site], fmt::format("in {}, an {} value {}", NameWorkItem(item), kind, consequence)}};
  const bool apart = source.line != group.sites[site].line;
  std::string from;
  if (source.kind == Site::Kind::kVariable) {
    from = " of " + source.name;
  } else if (source.kind == Site::Kind::kUndefined) {
    from = " of " + source.name;
    if (apart) parts.push_back({source, "it comes from " + source.name + " here"});
  } else if (source.kind == Site::Kind::kCollective) {
    parts.push_back({source, "it comes from an uninitialized or absent work-item's part in this call"});
  } else if (RegionOf(origin) != 0) {
    const std::string name = NameRegion(group.region_infos[RegionOf(origin)]);
    from = " from " + name;
    if (apart) parts.push_back({source, "it is read here from " + name});
  }
  const auto noted = std::make_shared<UninitializedStore>();
  Finding& finding = noted->finding =
      group.report->Describe(undefined ? Cause::kUndefinedValue : Cause::kUninitializedRead,
                             fmt::format("{} value{} {}", kind, from, consequence), parts);
  if (earlier != nullptr) {
    noted->origin = finding.sites.emplace_back(earlier->origin);
  } else {
    noted->origin = finding.sites[0];
    noted->origin.what =
        fmt::format("it was first stored here, by kernel {}: {}", finding.kernel, finding.summary);
  }
  group.report->AddUninitializedUse(SiteOf(origin), RegionOf(origin), noted, stored);
  return noted;
}

// Whether the region can keep a store's bits uninitialized, now or in a second run.
bool FollowsStores(const Region& region, Report::UninitializedTrail& trail) {
  if (region.valid_bits != nullptr || !trail.follows_stores) return true;
  const bool later = trail.may_ask_again && !region.memory->shared();
  trail.asks_again |= later;
  return later;
}

}  // namespace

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

void ReportUninitialized(WorkItem* item, uint32_t site, Use use, uint32_t region, uint64_t origin) {
  // By origin too, or a value that a race left uninitialized would hide one that nothing ever sets.
  if (Suspect(*item->group, Cause::kUninitializedRead, site,
              SiteOf(origin) << 8 | static_cast<uint32_t>(use)))
    NoteUse(*item, site, use, region, origin, /*stored=*/false);
}

void LoadUninitialized(WorkItem* item, uint32_t site, uint32_t index, const std::byte* valid_bits) {
  const Group& group = *item->group;
  const Region& region = group.regions[index];
  const std::optional<size_t> offset = OffsetOf(valid_bits, region);
  if (region.memory == nullptr || !offset || group.report->trail.loaded.contains(Origin(site, index))) return;
  const size_t size = std::max(group.sites[site].size, region.image.layout.pixel_bytes);
  const auto stores = region.memory->UninitializedStoresIn(InMemory(*offset, region), size);
  if (!stores.empty()) group.report->trail.loaded.emplace(Origin(site, index), stores[0]);
}

uint32_t StoreUninitialized(WorkItem* item, uint32_t site, uint32_t index, std::byte* valid_bits,
                            uint32_t size, uint64_t origin) {
  const Group& group = *item->group;
  const Region& region = group.regions[index];
  Report::UninitializedTrail& trail = group.report->trail;
  if (region.memory == nullptr) {
    if (group.sites[SiteOf(origin)].kind == Site::Kind::kUndefined) trail.undefined_in[index] = origin;
    return region.space == AddressSpace::kLocal ? OffsetOf(valid_bits, region).has_value() : index != 0;
  }
  if (!FollowsStores(region, trail)) ReportUninitialized(item, site, Use::kOutput, index, origin);
  const std::optional<size_t> offset = OffsetOf(valid_bits, region);
  if (!offset || !trail.follows_stores) return 0;
  std::shared_ptr<UninitializedStore>& store = trail.stores[{site, index, origin}];
  if (!store) store = NoteUse(*item, site, Use::kOutput, index, origin, /*stored=*/true);
  region.memory->NoteUninitialized(InMemory(*offset, region), size, store);
  return 1;
}

void CopyUninitialized(WorkItem* item, uint32_t site_index, uint32_t index, std::byte* to,
                       const std::byte* from, uint64_t origin) {
  const Group& group = *item->group;
  const Site& site = group.sites[site_index];
  const Region& region = group.regions[index];
  if (region.memory == nullptr) return void(std::memmove(to, from, site.size));
  thread_local std::vector<std::byte> given;
  given.assign(from, from + site.size);
  // Padding is no field.
  if (to != nullptr) std::memset(to, 0xff, site.size);
  for (const auto& [at, size, needs] : site.fields) {
    const std::span<const std::byte> bits(&given[at], size);
    if (std::ranges::count(bits, std::byte{0xff}) == size) continue;
    if (group.report == nullptr) return void(Suspect(group, Cause::kUninitializedRead, site_index, 0));
    std::byte* target = to != nullptr ? to + at : nullptr;
    bool kept = false;
    LoadUninitialized(item, SiteOf(origin), RegionOf(origin), from);
    const bool is_untouched = std::ranges::count(bits, std::byte{0}) == size;
    const bool is_lacking =
        needs == CopiedField::Needs::kEveryBit || is_untouched == (needs == CopiedField::Needs::kSomeBit);
    if (is_lacking || group.report->trail.loaded.contains(origin)) {
      kept = StoreUninitialized(item, site_index, index, target, size, origin) != 0;
    } else if (const std::optional<size_t> offset = OffsetOf(target, region);
               FollowsStores(region, group.report->trail) && offset) {
      // The host may have no use for those bits, so only a kernel's use of them counts.
      kept = group.report->trail.follows_stores;
      region.memory->NoteUninitialized(InMemory(*offset, region), size, nullptr);
    }
    if (kept) std::ranges::copy(bits, target);
  }
}

}  // namespace kcheck::emulator
