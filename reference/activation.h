// The `activation` attribute, applied to a range.
#pragma once

#include "reference/operator.h"

namespace kcheck::reference {

// Either NaN or what fmax and fmin make of it.
inline Range Clamped(Range range, double least, double most) {
  const auto clamp = [&](double x) { return std::min(std::max(x, least), most); };
  if (std::isnan(range.low) && (std::isfinite(least) || std::isfinite(most))) {
    return {kNan, std::isfinite(most) ? most : std::fmax(range.high, least)};
  }
  return {clamp(range.low), clamp(range.high)};
}
Range Sigmoid(const Precision& precision, double x);
Range Tanh(const Precision& precision, double x);
Range LeakyRelu(const Precision& precision, double x, double slope);

class Activation {
 public:
  // Throws InputError for an unknown one.
  explicit Activation(const Operation& operation);

  // Whether it only limits values to [least, most].
  bool clamps() const { return kind_ <= Kind::kRelu6; }
  double least() const { return kind_ == Kind::kNone ? -kInfinity : 0; }
  double most() const { return kind_ == Kind::kRelu6 ? 6 : kInfinity; }

  Range operator()(const Precision& precision, Range range) const {
    if (kind_ == Kind::kNone) return range;
    return clamps() ? Clamped(range, least(), most()) : Curve(precision, range);
  }

 private:
  enum class Kind { kNone, kRelu, kRelu6, kSigmoid, kTanh, kLeakyRelu };
  Range Curve(const Precision& precision, Range range) const;

  Kind kind_ = Kind::kNone;
  double alpha_;
};

}  // namespace kcheck::reference
