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

  static constexpr uint32_t kLineBytes = 64;

  // Those from that byte to the end of its line. Null where none has been made.
  uint32_t* Find(Place place, bool make) {
    // There are at most 4,096 work-items.
    const uint64_t key =
        uint64_t{place.region} << 44 | uint64_t{place.owner} << 32 | place.offset / kLineBytes;
    const auto found = make ? lines_.try_emplace(key).first : lines_.find(key);
    return found == lines_.end() ? nullptr : &found->second[place.offset % kLineBytes];
  }

  void Clear() { lines_.clear(); }

 private:
  std::unordered_map<uint64_t, std::array<uint32_t, kLineBytes>> lines_;
};

}  // namespace kcheck::emulator
