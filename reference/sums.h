// The error of a sum in any order, with or without fma, and when there is none.
#pragma once

#include "reference/precision.h"

namespace kcheck::reference {

// What decides whether values add exactly. The default describes zeros.
struct Spread {
  double grid = kInfinity;  // The largest power of two that divides every finite value.
  double largest = 0;       // Of the finite values.
  bool finite = true;

  double levels() const { return largest / grid; }
};
Spread SpreadOf(double value);
Spread SpreadOf(const Tensor& tensor);
// Of the products of one value from each.
Spread operator*(const Spread& a, const Spread& b);
// Of the values of both.
Spread Merged(const Spread& a, const Spread& b);

// Scaled sums of terms with at most this many levels are held to less than half a term.
inline constexpr double kFewLevels = 4;

// scale * (left[0] * right[0] + left[1] * right[1] + ...) + addend
struct Sum {
  int64_t terms = 0;
  Spread left;
  Spread right = {1, 1};
  Spread addend;
  double scale = 1;
  double scale_error = 0;  // Relative.
};

class SumBound {
 public:
  SumBound(const Precision& precision, const Sum& sum);

  // `magnitude` is the same sum over absolute values.
  double Error(double value, double magnitude) const {
    const double size = std::fabs(value);
    // No partial sum is beyond all the terms of one sign.
    const double peak = (magnitude + size) / 2;
    const double worst = of_magnitude_ * magnitude + of_peak_ * peak + floor_;
    const double on_grid = on_grid_floor_ + on_grid_of_peak_ * peak;
    return (peak <= grid_reach_ && on_grid < worst ? on_grid : worst) + scale_error_ * size;
  }
  // Whether the error is zero whatever the signs are, with no more digits than a float has.
  bool exact_in_float() const { return exact_in_float_; }

 private:
  double of_magnitude_ = 0;
  double of_peak_ = 0;
  double floor_ = 0;
  double scale_error_ = 0;
  double grid_reach_ = -1;  // Up to here, every multiple of the terms' grid is a number of the type.
  double on_grid_floor_ = 0;
  double on_grid_of_peak_ = 0;
  bool exact_in_float_ = false;
};

// The relative error of dividing by a count, or of multiplying by its reciprocal.
inline double MeanError(const Precision& precision) {
  return precision.Of(Builtin::kDivide) + 2 * precision.unit;
}

}  // namespace kcheck::reference
