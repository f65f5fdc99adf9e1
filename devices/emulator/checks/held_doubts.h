// The shadow memory of doubts, for one work-group's local and private memory. A doubt is the site of an
// operation whose result OpenCL leaves to the compiler, or 0. Few bytes have one, so it is sparse.
#pragma once

#include <array>
#include <cstdint>
#include <unordered_map>

namespace kcheck::emulator {

class HeldDoubts {
 public:
  // A byte. `owner` is the work-item's number in private memory, and else 0.
  struct Place {
    uint32_t region;
    uint32_t owner;
    uint64_t offset;
  };

  uint32_t At(Place place) const {
    const auto found = lines_.find(KeyOf(place));
    return found == lines_.end() ? 0 : found->second[place.offset % kLineBytes];
  }

  void Set(Place place, uint32_t doubt) {
    if (doubt != 0 || lines_.contains(KeyOf(place))) lines_[KeyOf(place)][place.offset % kLineBytes] = doubt;
  }

  void Clear() { lines_.clear(); }

 private:
  static constexpr uint64_t kLineBytes = 16;

  // There are at most 4,096 work-items, and a million regions.
  static uint64_t KeyOf(Place place) {
    return uint64_t{place.region} << 44 | uint64_t{place.owner} << 32 | place.offset / kLineBytes;
  }

  std::unordered_map<uint64_t, std::array<uint32_t, kLineBytes>> lines_;
};

}  // namespace kcheck::emulator
