// A box of bytes in memory: every read, write, copy, fill and map is of one.
#pragma once

#include <array>

#include "devices/emulator/byte_set.h"

namespace kcheck::emulator {

using Extent = std::array<size_t, 3>;  // Bytes in a row, rows, and slices.

struct Rows {
  std::byte* start = nullptr;
  Extent extent{};
  size_t row_pitch = 0;
  size_t slice_pitch = 0;

  static Rows Packed(std::byte* start, const Extent& extent) {
    return {start, extent, extent[0], extent[0] * extent[1]};
  }

  size_t count() const { return extent[1] * extent[2]; }
  std::byte* Row(size_t row) const {
    return start + row / extent[1] * slice_pitch + row % extent[1] * row_pitch;
  }
  // Past the last byte.
  std::byte* end() const { return Row(count() - 1) + extent[0]; }
  // Counted from `base`.
  ByteSet Bytes(const std::byte* base = nullptr) const;
  // The two have one extent.
  void CopyFrom(const Rows& from) const;
  std::string Hash() const;
};

// What the host gets for bytes that have no value yet: NaN as half, float or double, and in integers far from
// any index. It repeats every 8 addresses.
inline constexpr uint64_t kHostPoison = 0xfff7feadfff7fead;
void Poison(std::byte* start, size_t size);
void Poison(const Rows& rows);

}  // namespace kcheck::emulator
