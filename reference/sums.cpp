#include "reference/sums.h"

#include <algorithm>
#include <bit>

#include "reference/blas.h"

namespace kcheck::reference {
namespace {

// On the bits, whose order is that of the magnitudes, so that the loop is vectorised.
template <typename Float, typename Bits>
KCHECK_VECTORIZED Spread SpreadOfFloats(const Float* values, int64_t count) {
  constexpr Bits kInfinite = std::bit_cast<Bits>(std::numeric_limits<Float>::infinity());
  constexpr Bits kFraction = (Bits{1} << (std::numeric_limits<Float>::digits - 1)) - 1;
  Bits grid = kInfinite;
  Bits largest = 0;
  Bits largest_of_all = 0;
  for (int64_t i = 0; i < count; ++i) {
    const Bits any = std::bit_cast<Bits>(values[i]) & std::numeric_limits<Bits>::max();
    const Bits bits = any & -static_cast<Bits>(any < kInfinite);
    const Bits rest = bits & (bits - 1) & -static_cast<Bits>((bits & kFraction) != 0);
    const Bits lowest = std::bit_cast<Bits>(std::bit_cast<Float>(bits) - std::bit_cast<Float>(rest));
    const Bits candidate = lowest | (kInfinite & -static_cast<Bits>(bits == 0));
    grid = candidate < grid ? candidate : grid;
    largest = bits > largest ? bits : largest;
    largest_of_all = any > largest_of_all ? any : largest_of_all;
  }
  return {std::bit_cast<Float>(grid), std::bit_cast<Float>(largest), largest_of_all < kInfinite};
}

}  // namespace

Spread SpreadOf(double value) { return SpreadOfFloats<double, int64_t>(&value, 1); }

Spread SpreadOf(const Tensor& tensor) {
  const int64_t count = tensor.type.count();
  if (tensor.type.element == ElementType::kFloat) {
    return SpreadOfFloats<float, int32_t>(reinterpret_cast<const float*>(tensor.data->data()), count);
  }
  return SpreadOfFloats<double, int64_t>(ToDoubles(tensor).data(), count);
}

Spread operator*(const Spread& a, const Spread& b) {
  return {a.grid * b.grid, a.largest * b.largest, a.finite && b.finite};
}

Spread Merged(const Spread& a, const Spread& b) {
  return {std::min(a.grid, b.grid), std::max(a.largest, b.largest), a.finite && b.finite};
}

SumBound::SumBound(const Precision& precision, const Sum& sum) {
  if (precision.ideal()) return;
  const auto terms = static_cast<double>(sum.terms);
  const double scale = std::fabs(sum.scale);
  // Each addition is off by at most a unit of the peak, which itself holds the errors so far. However long
  // the sum, n units of the magnitude also hold (Jeannerod and Rump, 2013).
  const double additions = (terms + (sum.addend.largest > 0 ? 1 : 0)) * precision.unit;
  if (additions < 0.25) {
    of_peak_ = additions / (1 - additions);
    of_magnitude_ = 2 * precision.unit;
  } else {
    of_magnitude_ = additions + precision.unit;
  }
  of_magnitude_ += sum.scale_error;
  scale_error_ = sum.scale_error;
  floor_ = 2 * (terms + 1) * precision.underflow * std::max(scale, 1.0);
  const bool left_flushes = sum.left.grid < precision.flushed;
  const bool right_flushes = sum.right.grid < precision.flushed;
  floor_ += terms * scale * precision.flushed *
            ((left_flushes ? sum.right.largest : 0) + (right_flushes ? sum.left.largest : 0));

  const Spread term = sum.left * sum.right;
  const double grid = scale > 0 ? term.grid * scale : kInfinity;
  if (left_flushes || right_flushes || std::min(term.grid, grid) < precision.underflow) return;
  grid_reach_ = std::ldexp(grid, precision.format.digits);
  if (sum.scale_error > 0) {
    // A kernel may scale each term, which rounds. It is given what it can have while a lost term still shows.
    on_grid_floor_ =
        term.levels() <= kFewLevels ? 0.45 * grid + sum.scale_error * sum.addend.largest : kInfinity;
  }
  const double whole_grid = std::min(grid, sum.addend.grid);
  const double worst_peak = terms * term.largest * scale + sum.addend.largest;
  const auto holds_all = [&](int digits) {
    return worst_peak <= std::ldexp(whole_grid, digits) && whole_grid >= precision.underflow;
  };
  if (sum.addend.grid < grid && !holds_all(precision.format.digits)) {
    // An addend off the grid loses its low digits once in each binade that the sum grows through.
    on_grid_of_peak_ = 4 * precision.unit;
    on_grid_floor_ += precision.underflow;
  }
  exact_in_float_ = sum.scale == 1 && sum.scale_error == 0 && term.finite && sum.addend.finite &&
                    holds_all(std::min(24, precision.format.digits)) && whole_grid > 0x1p-100 &&
                    worst_peak < 0x1p100;
}

}  // namespace kcheck::reference
