// The screen for overflow: how large the floating-point numbers are that a run stores in global memory.
#pragma once

#include "devices/emulator/lanes.h"

namespace kcheck::emulator {

inline constexpr uint32_t kHalfInfinity = 0x7c00, kHalfMagnitude = 0x7fff, kLowestHalf = 0xfbff;

// It keeps the bits of magnitudes, which are ordered as the numbers are, and each lane its own.
class StoredFloats {
 public:
  // A gang of that width stores values of `size` bytes, whose numbers have `float_bytes` each.
  void Note(const Words* value, unsigned width, LaneMask mask, uint32_t size, uint32_t float_bytes);
  void Join(const StoredFloats& other);

  bool HasNan() const;
  bool HasInfinityOrNan() const;
  // Without infinities, and without the lowest half, which is a mask.
  float LargestHalf() const;

  // Something may have overflowed. The processor's flag tells, and the engine where it rounds by itself.
  void NoteOverflow() { overflows_ = true; }
  bool overflows() const { return overflows_; }

 private:
  // How far the largest lies above infinity: below zero if all are finite, and above it for a NaN.
  int64_t AboveInfinity() const;

  bool overflows_ = false;
  Words finite_halves_ = {}, halves_ = {}, floats_ = {}, doubles_ = {};  // Of a double, the upper word.
};

}  // namespace kcheck::emulator
