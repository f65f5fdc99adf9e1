// The first and cheapest screen for races. In most kernels no granule that is written is touched again, by
// anyone, before a barrier for local memory or the launch's end for global memory. Then there is no race, and
// who made an access does not matter. So this keeps only three bits for each granule. Where accesses do
// overlap, the launch runs again with the OwnerScreen.
#pragma once

#include <deque>

#include "devices/emulator/checks/gang_access.h"

namespace kcheck::emulator {

// One thread's.
class OverlapScreen {
 public:
  void StartRun(const Group& group);
  // At a group's start, and at a barrier that fences local memory.
  void StartInterval();
  void Note(const GangAccess& access);
  // Compares this thread's marks with the others'. Call it once all have run their groups.
  void EndRun();

 private:
  struct MarkedPage {
    uint64_t number;
    Footprint::Page* shared;  // Null in local memory.
    std::span<Marks> lines;
  };
  static constexpr uint64_t kPageBytes = Footprint::kPageBytes;
  static constexpr unsigned kMostSpannedGranules = 8 * kGranulesInLine;

  // A page's lines once it is touched, and again once it is saved and so may be written.
  std::array<Marks*, 2>& EntryOf(uint64_t page) const {
    return reinterpret_cast<std::array<Marks*, 2>*>(table_.data())[page];
  }
  template <Touch kTouch>
  uint64_t Mark(const Region& region, uint64_t position, uint64_t size);
  Marks* AddPage(const Region& region, uint64_t number, bool writes);
  void Forget();

  const Group* group_ = nullptr;
  Pages table_;
  std::vector<MarkedPage> global_, local_;
  std::deque<std::array<Marks, 4096>> pool_;
  size_t used_ = 0;
};

// Gives some bits if the bytes overlap earlier ones.
template <Touch kTouch>
[[gnu::always_inline]] inline uint64_t OverlapScreen::Mark(const Region& region, uint64_t position,
                                                           uint64_t size) {
  const unsigned shift = region.granule_shift;
  uint64_t overlap = 0;
  ForEachLine(position >> shift, (position + size) >> shift, [&](uint64_t first, uint64_t bits) {
    const uint64_t start = first << shift;
    Marks* page = EntryOf(start / kPageBytes)[kTouch != Touch::kRead];
    if (page == nullptr) [[unlikely]]
      page = AddPage(region, start / kPageBytes, kTouch != Touch::kRead);
    Marks& line = page[start % kPageBytes >> shift >> kLineShift];
    overlap |= bits & (kTouch == Touch::kWrite ? line.any() : line.OtherThan(kTouch));
    line.Of(kTouch) |= bits;
  });
  return overlap;
}

inline void OverlapScreen::Note(const GangAccess& access) {
  const Region& region = access.region;
  const LaneNumbers offsets = access.offsets;
  const unsigned first = FirstLane(access.mask), count = std::countr_one(access.mask >> first);
  // Atomics of a narrower scope race with those of other groups.
  uint64_t overlap = region.memory != nullptr ? access.site.within_group : access.site.within_sub_group;
  access.WithTouch([&](auto touch) {
    if (offsets.each == nullptr && offsets.stride == access.size && access.site.lane_bytes == 0 &&
        access.mask >> first == FirstLanes(count)) {
      overlap |= Mark<touch>(region, region.position + offsets[first], uint64_t{count} * access.size);
      return;
    }
    // What only shares a buffer with an output is mostly far from it, so all between its lanes may count as
    // read.
    if (touch == Touch::kRead && !region.is_written) {
      const auto [least, most] = offsets.Range(access.mask);
      if (most - least <= uint64_t{kMostSpannedGranules} << region.granule_shift) {
        overlap |= Mark<touch>(region, region.position + least, most - least + access.size);
        return;
      }
    }
    const bool is_one_address = offsets.each == nullptr && offsets.stride == 0 && touch != Touch::kWrite;
    access.ForEachPiece([&](uint32_t skip, uint32_t size) {
      const uint64_t start = region.position + skip;
      ForEachLane(is_one_address ? LaneBit(first) : access.mask,
                  [&](unsigned lane) { overlap |= Mark<touch>(region, start + offsets[lane], size); });
    });
  });
  if (overlap != 0)
    group_->Raise(region.memory != nullptr ? Suspicion::kGlobalOverlap : Suspicion::kLocalOverlap);
}

}  // namespace kcheck::emulator
