// Ranges of right values, and their rounding into an output's own type.
#pragma once

#include <algorithm>
#include <span>

#include "reference/precision.h"

namespace kcheck::reference {

// Holds every value of every integer type.
__extension__ using Wide = __int128;

// As in KcAccepts: a NaN as `low` also admits NaN; as both ends, only NaN.
struct Range {
  double low = 0;
  double high = 0;
};
inline constexpr Range kAnything = {kNan, kInfinity};

inline Range Exactly(double value) { return {value, value}; }
// Infinities and NaN are exact.
inline Range Near(double value, double error) {
  return std::isfinite(value) && error > 0 ? Range{value - error, value + error} : Exactly(value);
}
inline Range Hull(Range a, Range b) {
  return {std::isnan(a.low) || std::isnan(b.low) ? kNan : std::min(a.low, b.low), std::fmax(a.high, b.high)};
}

class Output {
 public:
  Output(ElementType element, int64_t count, const Arithmetic& arithmetic,
         const std::optional<Tolerance>& tolerance);

  ElementType element() const { return element_; }
  int64_t count() const { return count_; }

  // The range of a result before it is stored. Storing it in an integer truncates.
  void Put(int64_t index, Range range) {
    if (!plain_float_) return PutRounded(index, range);
    reinterpret_cast<float*>(Low())[index] = static_cast<float>(range.low);
    reinterpret_cast<float*>(High())[index] = static_cast<float>(range.high);
  }
  void Put(int64_t first, std::span<const double> low, std::span<const double> high);
  // Results that are exact. While an output holds nothing else, it takes half the memory.
  void PutExact(int64_t first, std::span<const float> values);
  // Wraps round.
  void PutInteger(int64_t index, Wide value);
  // The whole output, where no arithmetic was done.
  void PutAll(const Tensor& values);

  Accepted Finish();

 private:
  char* Low() {
    if (low_.empty()) low_.resize(count_ * SizeOf(element_));
    return low_.data();
  }
  char* High() {
    if (high_.empty()) SplitEnds();
    return high_.data();
  }
  void SplitEnds();
  void PutRounded(int64_t index, Range range);
  void PutIntegers(int64_t index, Wide low, Wide high);
  Range Stored(Range range, ElementType type) const;

  ElementType element_;
  int64_t count_;
  Arithmetic arithmetic_;
  std::optional<Tolerance> tolerance_;
  bool plain_;  // Storing only rounds to nearest.
  bool plain_float_;
  std::string low_;
  std::string high_;  // Empty while it equals `low_`.
  Blob whole_;
};

Wide IntegerAt(const Tensor& tensor, int64_t index);

}  // namespace kcheck::reference
