#include "devices/emulator/checks/stored_floats.h"

#include <CL/cl_half.h>

namespace kcheck::emulator {
namespace {

void KeepLarger(Words& kept, const Words& more) {
  for (unsigned lane = 0; lane < kUsualWidth; ++lane) kept[lane] = std::max(kept[lane], more[lane]);
}

// Those bits of each lane that takes part.
Words Masked(const Words& words, uint32_t lanes, uint32_t bits) {
  static constexpr Words kLaneBits = [] {
    Words each;
    for (unsigned lane = 0; lane < kUsualWidth; ++lane) each[lane] = LaneBit(lane);
    return each;
  }();
  Words masked;
  for (unsigned lane = 0; lane < kUsualWidth; ++lane)
    masked[lane] = words[lane] & ((lanes & kLaneBits[lane]) != 0 ? bits : 0);
  return masked;
}

}  // namespace

KCHECK_FOR_WIDE_VECTORS void StoredFloats::Note(const Words* value, unsigned width, LaneMask mask,
                                                uint32_t size, uint32_t float_bytes) {
  for (uint32_t at = 0; at < size; at += 4) {
    for (unsigned first = 0; first < width; first += kUsualWidth, ++value) {
      const auto lanes = static_cast<uint32_t>(mask >> first);
      if (float_bytes == 4) KeepLarger(floats_, Masked(*value, lanes, INT32_MAX));
      if (float_bytes == 8 && at % 8 != 0) KeepLarger(doubles_, Masked(*value, lanes, INT32_MAX));
      if (float_bytes != 2) continue;
      const Words pairs = Masked(*value, lanes, size - at == 2 ? UINT16_MAX : UINT32_MAX);
      for (const int shift : {0, 16}) {
        Words all, finite;
        for (unsigned lane = 0; lane < kUsualWidth; ++lane) {
          const uint32_t half = pairs[lane] >> shift & UINT16_MAX;
          all[lane] = half & kHalfMagnitude;
          finite[lane] = all[lane] < (half == kLowestHalf ? 0 : kHalfInfinity) ? all[lane] : 0;
        }
        KeepLarger(halves_, all);
        KeepLarger(finite_halves_, finite);
      }
    }
  }
}

void StoredFloats::Join(const StoredFloats& other) {
  overflows_ |= other.overflows_;
  for (const auto part : {&StoredFloats::finite_halves_, &StoredFloats::halves_, &StoredFloats::floats_,
                          &StoredFloats::doubles_})
    KeepLarger(this->*part, other.*part);
}

int64_t StoredFloats::AboveInfinity() const {
  const auto largest = [](const Words& words) { return int64_t{std::ranges::max(words)}; };
  return std::max(
      {largest(halves_) - kHalfInfinity, largest(floats_) - 0x7f800000, largest(doubles_) - 0x7ff00000});
}

bool StoredFloats::HasNan() const { return AboveInfinity() > 0; }

bool StoredFloats::HasInfinityOrNan() const { return AboveInfinity() >= 0; }

float StoredFloats::LargestHalf() const { return cl_half_to_float(std::ranges::max(finite_halves_)); }

}  // namespace kcheck::emulator
