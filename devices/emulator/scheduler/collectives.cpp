#include "devices/emulator/scheduler/collectives.h"

#include "devices/emulator/builtins/collective.h"
#include "devices/emulator/checks/checks.h"

namespace kcheck::emulator {
namespace {

// In place: a copy of its narrow fields would stall.
[[gnu::always_inline]] inline void TakePart(const Gang& gang, unsigned lane, const Site& site, Lane& part) {
  const auto number = [&](const Words* words) {
    return words == nullptr ? 0 : words[0][lane] | (site.size == 8 ? uint64_t{words[1][lane]} << 32 : 0);
  };
  part.value = number(gang.value);
  part.uninitialized = number(gang.uninitialized);
  part.operand = gang.operands[lane];
  part.active = true;
}

[[gnu::always_inline]] inline void GiveResult(const Lane& result, Gang& gang, unsigned lane,
                                              const Site& site) {
  if (result.uninitialized != 0 && !site.follows_uninitialized) gang.first.group->Raise(Suspicion::kFault);
  Words* word = gang.result;
  for (const uint64_t number : {result.value, result.uninitialized}) {
    (*word++)[lane] = number;
    if (site.size == 8) (*word++)[lane] = number >> 32;
  }
}

// Matrix products broadcast in their inner loops, so where all is well, no other lane is looked at.
bool BroadcastAtOnce(const Gang& first, std::span<Gang> gangs, const Site& site) {
  if (builtins::Collective::Unpack(first.operation).operation != builtins::Operation::kBroadcast)
    return false;
  const uint64_t source = gangs[0].first.number + first.operands.first;
  const Gang* giver = nullptr;
  for (const Gang& gang : gangs) {
    if (gang.waits_at != first.waits_at || gang.operands.each != nullptr || gang.operands.stride != 0 ||
        gang.operands.first != first.operands.first)
      return false;
    if (source - gang.first.number <= LastLane(gang.lanes)) giver = &gang;
  }
  if (giver == nullptr) return false;
  Lane result;
  TakePart(*giver, source - giver->first.number, site, result);
  for (Gang& gang : gangs) GiveResult(result, gang, 0, site);
  return true;
}

bool AddsOrMultipliesHalves(uint32_t operation) {
  const auto how = builtins::Collective::Unpack(operation);
  return how.kind == builtins::Kind::kFloat && how.bits == 16 &&
         (how.operation == builtins::Operation::kAdd || how.operation == builtins::Operation::kMultiply);
}

}  // namespace

void RunCollective(const Gang& first, std::span<Gang> gangs, std::vector<Lane>& lanes) {
  const Site& site = first.first.group->sites[first.waits_at];
  if (BroadcastAtOnce(first, gangs, site)) return;
  const auto index = [&](const Gang& gang, unsigned lane) {
    return gang.first.number - gangs[0].first.number + lane;
  };
  const auto present = [&](const Gang& gang) { return gang.waits_at == first.waits_at ? gang.waiting : 0; };
  lanes.resize(index(gangs.back(), LastLane(gangs.back().lanes)) + 1);
  for (Lane& lane : lanes) lane.active = false;
  for (const Gang& gang : gangs)
    ForEachLane(present(gang), [&](unsigned lane) { TakePart(gang, lane, site, lanes[index(gang, lane)]); });
  const bool may_overflow = AddsOrMultipliesHalves(first.operation) && AreFiniteHalves(lanes);
  const std::string_view fault = Combine(first.operation, lanes);
  if (may_overflow && !AreFiniteHalves(lanes)) NoteCollectiveOverflow(first, gangs[0].first.number, lanes);
  if (!fault.empty()) ReportDisagreement(first, fault);
  for (Gang& gang : gangs) {
    // Compiled code takes a uniform result from the first lane.
    const LaneMask mask = present(gang);
    ForEachLane(site.uniform ? mask & -mask : mask, [&](unsigned lane) {
      GiveResult(lanes[index(gang, lane)], gang, site.uniform ? 0 : lane, site);
    });
  }
}

}  // namespace kcheck::emulator
