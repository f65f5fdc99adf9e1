#include "harness/oracles/tolerance.h"

#include <algorithm>
#include <cmath>

#include "reference/precision.h"

namespace kcheck::tolerance {
namespace {

// Of the magnitudes that are finite and not zero.
double Percentile(std::vector<double> values, int percent) {
  std::erase_if(values, [](double value) { return !std::isfinite(value) || value == 0; });
  if (values.empty()) return 0;
  const auto place = values.begin() + (std::ssize(values) * percent / 100 - (percent == 100 ? 1 : 0));
  std::ranges::nth_element(values, place, {}, [](double value) { return std::fabs(value); });
  return std::fabs(*place);
}

// Calls `join` with each element's range, and the ends of the one round its value.
Accepted Joined(const TensorType& type, const Accepted& bound, const std::vector<double>& values,
                const Widths& widths, const auto& join) {
  std::vector<double> low = bound ? ToDoubles({type, bound.low}) : values;
  std::vector<double> high = bound ? ToDoubles({type, bound.high}) : values;
  const auto [least, most] = LimitsOf(type.element);
  for (size_t i = 0; i < values.size(); ++i) {
    if (!std::isfinite(values[i] + widths[i])) continue;
    const double from = std::max(least, values[i] - widths[i]), to = std::min(most, values[i] + widths[i]);
    // A NaN is where the bound gave up on the element.
    std::tie(low[i], high[i]) = std::isnan(low[i]) ? std::pair(from, to) : join(low[i], high[i], from, to);
  }
  return {FromDoubles(type, low).data, FromDoubles(type, high).data};
}

}  // namespace

Widths Floor(ElementType type, std::vector<double> values, const reference::Arithmetic& arithmetic,
             double further_ulps) {
  if (!IsFloat(type)) return Widths(values.size());
  const ElementType working = arithmetic.method.in_half() ? ElementType::kHalf : type;
  const reference::Precision precision(working, arithmetic);
  const double ulp = std::ldexp(1.0, 1 - precision.format.digits);
  // A half is the last rounding of wider arithmetic, or else has to be measured.
  const double further = further_ulps * std::min(ulp, 0x1p-23);
  const double share = (working == ElementType::kHalf ? kHalfUlps : kUlps) * ulp + further;
  const double least = (further > 0 ? further * Percentile(values, 50) : 0) + precision.underflow;
  for (double& value : values) value = share * std::fabs(value) + least;
  return values;
}

void AddSpread(const Spread& spread, Pooling pooling, Widths& widths) {
  const double least = pooling == Pooling::kPooled ? Percentile(spread.deviation, kPooledPercentile) : 0;
  for (size_t i = 0; i < std::min(widths.size(), spread.bias.size()); ++i)
    widths[i] += kBiases * spread.bias[i] + kDeviations * std::max(spread.deviation[i], least);
}

Accepted Narrowed(const TensorType& type, const Accepted& bound, const std::vector<double>& values,
                  const Widths& widths) {
  if (!bound || values.empty() || !IsFloat(type.element)) return bound;
  return Joined(type, bound, values, widths, [](double low, double high, double from, double to) {
    return from > high || to < low ? std::pair(low, high)
                                   : std::pair(std::max(low, from), std::min(high, to));
  });
}

Accepted Widened(const TensorType& type, const Accepted& bound, const std::vector<double>& values,
                 const Widths& widths) {
  // A double cannot hold every long.
  if (values.empty() || (!IsFloat(type.element) && SizeOf(type.element) == 8)) return bound;
  return Joined(type, bound, values, widths, [](double low, double high, double from, double to) {
    return std::pair(std::min(low, from), std::max(high, to));
  });
}

Widths Gross(ElementType type, std::vector<double> values, const reference::Arithmetic& arithmetic,
             bool has_few_terms) {
  const bool in_half = type == ElementType::kHalf || arithmetic.method.in_half();
  const double share = has_few_terms && !in_half ? kShareOfFewTerms : kGrossShare;
  // A kernel may pass a tiny value through a half.
  const double least_half = arithmetic.half_flushes_denormals ? 0x1p-14 : 0x1p-24;
  const double least = std::max(kShareOfLargest * Percentile(values, 100), kUlps * least_half);
  for (double& value : values) value = share * std::fabs(value) + least;
  return values;
}

Accepted AnyFinite(const TensorType& type) {
  const auto all = [&](double value) { return FromDoubles(type, std::vector(type.count(), value)).data; };
  const double largest = reference::FormatOf(type.element).largest;
  return {all(-largest), all(largest)};
}

bool IsLoose(const TensorType& type, const Accepted& bound, bool has_exact_sums) {
  if (!IsFloat(type.element)) return false;
  const double share = LooseShare(type.element) * (has_exact_sums ? kLooserWithExactSums : 1);
  const Tensor low{type, bound.low}, high{type, bound.high};
  // A prime number of samples lines up with no axis.
  const int64_t count = type.count(), samples = std::min<int64_t>(count, 509);
  int64_t lead = 0;
  for (int64_t sample = 0; sample < samples; ++sample) {
    const double from = low.at(sample * count / samples), to = high.at(sample * count / samples);
    if (to > from) lead += to - from >= share * std::max(-from, to) ? 1 : -1;
  }
  return lead > 0;
}

}  // namespace kcheck::tolerance
