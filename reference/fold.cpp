#include "reference/fold.h"

#include <bit>

namespace kcheck::reference {

ExponentialSum::ExponentialSum(const Precision& precision, std::span<const double> x)
    : precision_(precision), overflow_(std::log(precision.format.largest)), terms_(x.size()) {
  for (const double value : x) shift_ = std::max(shift_, value);
  if (!std::isfinite(shift_)) shift_ = 0;
  double weighted_error = 0;
  bool all_zero = true;
  for (size_t i = 0; i < x.size(); ++i) {
    terms_[i] = std::exp(x[i] - shift_);
    sum_ += terms_[i];
    weighted_error += terms_[i] * TermError(x[i]);
    all_zero &= x[i] == 0;
  }
  const auto count = static_cast<double>(x.size());
  // exp(0) is exactly 1, and ones add exactly.
  if (all_zero && !precision.relaxed && count <= std::ldexp(1.0, precision.format.digits)) return;
  // A one-pass kernel rescales its sum whenever the largest value changes.
  const double rescalings =
      static_cast<double>(std::bit_width(x.size())) * (precision.Of(Builtin::kExp) + precision.unit);
  sum_error_ = weighted_error / sum_ + count * (precision.unit + precision.underflow) + rescalings;
}

double ExponentialSum::LogError() const {
  const double size = std::log(sum_) + Unshifted(shift_);
  return -std::log1p(-std::min(sum_error_, 0.999)) + precision_.Error(Builtin::kLog, sum_, size);
}

}  // namespace kcheck::reference
