#include "harness/oracles/normalized.h"

#include <algorithm>
#include <cmath>

namespace kcheck {
namespace {

// The specification's limit on the error of storing a value, in levels.
constexpr double kStoreError = 0.6;

double TopLevel(ElementType type) {
  return std::ldexp(1.0, 8 * static_cast<int>(SizeOf(type)) - (IsUnsigned(type) ? 0 : 1)) - 1;
}

}  // namespace

bool HoldsValues(const Tensor& expected) {
  const std::vector<double> values =
      IsFloat(expected.type.element) ? ToDoubles(expected) : std::vector<double>();
  const auto is_whole = [](double value) { return value == std::floor(value); };
  const auto is_unit = [](double value) { return std::fabs(value) <= 1; };
  // Levels that NumPy has made floats of are whole, and pass 1.
  return !values.empty() && (!std::ranges::all_of(values, is_whole) || std::ranges::all_of(values, is_unit));
}

Tensor ValuesOf(const Tensor& levels, ElementType into, double scale) {
  std::vector<double> values = ToDoubles(levels);
  for (double& value : values) value = scale * std::max(-1.0, value / TopLevel(levels.type.element));
  return FromDoubles({into, levels.type.shape}, values);
}

Accepted LevelsOf(const Accepted& values, const Buffer& image) {
  const TensorType floats{ElementType::kFloat, image.type.shape};
  const double top = TopLevel(image.type.element), bottom = IsUnsigned(image.type.element) ? 0 : -top;
  std::vector<double> low = ToDoubles({floats, values.low}), high = ToDoubles({floats, values.high});
  for (size_t i = 0; i < low.size(); ++i) {
    // A NaN should be stored as 0, but need not be.
    const bool any = std::isnan(low[i]);
    low[i] = any ? bottom : std::clamp(std::ceil(low[i] * top - kStoreError), bottom, top);
    high[i] = any ? top : std::clamp(std::floor(high[i] * top + kStoreError), bottom, top);
    if (low[i] == -top) low[i] -= 1;  // The two lowest signed levels are both -1.
  }
  return {FromDoubles(image.type, low).data, FromDoubles(image.type, high).data};
}

}  // namespace kcheck
