// Running results over the elements of a window, a row, or several inputs.
#pragma once

#include "reference/output.h"
#include "reference/sums.h"

namespace kcheck::reference {

class Total {
 public:
  void Add(double term) {
    value_ += term;
    magnitude_ += std::fabs(term);
  }
  double value() const { return value_; }
  // `scale` is that of the bound's sum.
  Range Within(const SumBound& bound, double scale = 1) const {
    return Near(value_ * scale, bound.Error(value_ * scale, magnitude_ * scale));
  }

 private:
  double value_ = 0;
  double magnitude_ = 0;
};

// The largest or the least. ONNX passes a NaN on and fmax drops it: both are right.
class Extreme {
 public:
  explicit Extreme(bool largest) : largest_(largest), best_(largest ? -kInfinity : kInfinity) {}

  void Add(double value) {
    saw_nan_ |= std::isnan(value);
    best_ = (largest_ ? value > best_ : value < best_) ? value : best_;
  }
  Range range() const { return {saw_nan_ ? kNan : best_, best_}; }

 private:
  bool largest_;
  double best_;
  bool saw_nan_ = false;
};

// The bound of a mean of `count` values, of which `terms` are added.
inline SumBound MeanBound(const Precision& precision, const Spread& values, int64_t terms, int64_t count) {
  return {precision,
          {.terms = terms,
           .left = values,
           .scale = 1 / static_cast<double>(count),
           .scale_error = MeanError(precision)}};
}

// The error of log(sum(exp(x))) and of what is derived from it, with or without subtracting the largest
// first.
class ExponentialSum {
 public:
  ExponentialSum(const Precision& precision, std::span<const double> x);

  double shift() const { return shift_; }
  // exp(x[i] - shift)
  double term(size_t i) const { return terms_[i]; }
  double sum() const { return sum_; }
  // Relative errors.
  double TermError(double x) const { return precision_.OfExp(std::max(std::fabs(x - shift_), Unshifted(x))); }
  double sum_error() const { return sum_error_; }
  // The absolute error of the logarithm.
  double LogError() const;

 private:
  // Beyond this exp overflows, so a kernel must have subtracted.
  double Unshifted(double x) const { return std::fmin(std::fabs(x), overflow_); }

  const Precision& precision_;
  double overflow_;
  double shift_ = -kInfinity;
  std::vector<double> terms_;
  double sum_ = 0;
  double sum_error_ = 0;
};

}  // namespace kcheck::reference
