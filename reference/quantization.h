// What the quantised operators share: levels, their packing, and rounding to them.
#pragma once

#include "reference/operator.h"

namespace kcheck::reference {

// The whole numbers that a quantised tensor may hold.
struct Levels {
  Levels(ElementType type, int64_t bits)
      : least(IsUnsigned(type) ? 0 : -std::ldexp(1.0, static_cast<int>(bits) - 1)),
        most(least + std::ldexp(1.0, static_cast<int>(bits)) - 1) {}
  explicit Levels(ElementType type) : Levels(type, 8 * SizeOf(type)) {}

  double span() const { return most - least + 1; }
  Fill All() const { return {.low = least, .high = most}; }
  // The middle quarter, which suits a zero point.
  Fill Middle() const { return {.low = least + span() * 3 / 8, .high = least + span() * 5 / 8}; }
  // The levels that `value`, which may be off by `error`, rounds to with ties to even.
  Range Nearest(double value, double error, double zero_point) const {
    if (std::isnan(value)) return {least, most};
    const Range near = Near(value, error);
    return {std::clamp(std::rint(near.low) + zero_point, least, most),
            std::clamp(std::rint(near.high) + zero_point, least, most)};
  }

  double least;
  double most;
};

// Field `index` of bytes that hold fields of `bits`, the lowest first.
inline int FieldAt(const char* bytes, int64_t index, int64_t bits) {
  return static_cast<uint8_t>(bytes[index * bits / 8]) >> (index * bits % 8) & ((1 << bits) - 1);
}

inline bool IsByte(ElementType type) { return SizeOf(type) == 1; }

}  // namespace kcheck::reference
