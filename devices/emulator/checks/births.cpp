#include "devices/emulator/checks/births.h"

#include <fmt/format.h>

#include "devices/emulator/checks/checks.h"

namespace kcheck::emulator {
namespace {

// A loop that waits for an infinity would never end in the twin.
void CountBirth(Group& group) {
  constexpr uint32_t kMostInOneGroup = 1 << 26;
  if (++group.birth_count > kMostInOneGroup) {
    group.Raise(Suspicion::kFault);
    group.mends = false;
  }
}

}  // namespace

void Births::Add(uint32_t site, Birth birth) {
  const std::lock_guard lock(mutex_);
  if (!IsEarliest(site, birth.group, birth.item)) return;
  earliest_[site] = Rank(birth.group, birth.item);
  by_site_[site] = std::move(birth);
}

void Births::NoteStore(uint32_t region, uint32_t float_bytes) {
  const uint8_t bit = std::max(float_bytes, 1U);
  if ((stored_sizes_[region].load(std::memory_order_relaxed) & bit) == 0) stored_sizes_[region] |= bit;
}

uint32_t Births::FloatBytesIn(uint32_t region) const {
  const uint32_t sizes = stored_sizes_[region];
  return std::has_single_bit(sizes) && sizes > 1 ? sizes : 0;
}

void NoteBirths(Gang* gang, LaneMask mask, uint32_t site, const Words* born, const Words* first,
                const Words* second, const Words* third) {
  Group& group = *gang->first.group;
  CountBirth(group);
  const unsigned lane = FirstLane(mask);
  const uint32_t item = gang->first.number + lane;
  if (!group.births->IsEarliest(site, group.number, item)) return;
  const auto word = [&](const Words* value, unsigned component) {
    if (value == nullptr) return 0U;
    return value[component * WordsInRow(group.gang_width) + lane / kUsualWidth][lane % kUsualWidth];
  };
  unsigned component = 0;
  while (word(born, component) == 0) ++component;
  Births::Birth birth{group.number, item};
  for (const Words* operand : {first, second, third}) {
    if (birth.operands.size() < group.sites[site].operand_count)
      birth.operands.push_back(std::bit_cast<float>(word(operand, component)));
  }
  group.births->Add(site, std::move(birth));
}

bool AreFiniteHalves(std::span<const Lane> lanes) {
  return std::ranges::all_of(
      lanes, [](const Lane& lane) { return !lane.active || (lane.value & kHalfMagnitude) < kHalfInfinity; });
}

void NoteCollectiveOverflow(const Gang& first, uint32_t first_item, std::span<Lane> results) {
  Group& group = *first.first.group;
  group.stored.NoteOverflow();
  const uint32_t site = group.sites[first.waits_at].birth;
  if (group.births == nullptr || !group.mends || group.births->mended()[site] == 0) return;
  CountBirth(group);
  for (uint32_t index = 0; index < results.size(); ++index) {
    if (AreFiniteHalves(results.subspan(index, 1))) continue;
    results[index].value = (results[index].value & ~uint64_t{kHalfMagnitude}) | (kHalfInfinity - 1);
    group.births->Add(site, {group.number, first_item + index});
  }
}

Finding DescribeBirth(const Report& report, const Group& launch, const Site& site,
                      const Births::Birth& birth) {
  std::string operation = site.name;
  for (size_t i = 0; i < birth.operands.size(); ++i) {
    const char* before = i == 0 ? " of " : i + 1 == birth.operands.size() ? " and " : ", ";
    operation += fmt::format("{}{:g}", before, birth.operands[i]);
  }
  const bool is_nan = site.kind == Site::Kind::kNan;
  return report.Describe(
      Cause::kOverflow, (is_nan ? "a NaN is born in " : "a half overflows in ") + site.name,
      {{site, fmt::format("in {}, {} {}", NameWorkItem(launch, birth.group, birth.item), operation,
                          is_nan ? "gives NaN" : "is beyond half's limit of 65,504")}});
}

}  // namespace kcheck::emulator
