#include "reference/extremes.h"

#include <algorithm>
#include <numeric>

#include "reference/reduction.h"

namespace kcheck::reference {
namespace {

// The most work-items that share a row.
constexpr int64_t kMostLanes = 1024;
constexpr int64_t kMostWinnerRounds = 32, kMostWinnerElements = 1 << 21;

// 1 for a maximum, -1 for a minimum, and 0 where there is nothing to do.
int DirectionOf(const Operation& operation, const std::vector<Fill>& fills) {
  const std::string& name = operation.name;
  const bool is_maximum =
      name.ends_with("_max") || name.ends_with("max_pool") || name == "dynamic_quantize_linear";
  if (!is_maximum && !name.ends_with("_min")) return 0;
  const Fill& fill = fills.at(0);
  return fill.data || fill.step != 0 || fill.low == fill.high ? 0 : is_maximum ? 1 : -1;
}

// The part of the fill that loses to `bound`, if it has values on both sides.
Fill LosingTo(double bound, int direction, ElementType element, Fill fill) {
  const double gap = IsFloat(element) ? (fill.high - fill.low) / 64 : 1;
  if (fill.low < bound - gap && fill.high > bound + gap)
    (direction > 0 ? fill.high : fill.low) = bound - direction * gap;
  return fill;
}

// First where trees and tiles begin and end, then one for each lane.
std::vector<int64_t> PlacesToWin(int64_t terms) {
  std::vector<int64_t> places = {1, terms - 2};
  for (int64_t power = 2; power < terms; power *= 2) places.insert(places.end(), {power, 2 * power - 1});
  for (int64_t lane = 0; lane < std::min(terms, kMostLanes); ++lane)
    places.push_back(lane + kMostLanes * (lane % std::max<int64_t>(terms / kMostLanes, 1)));
  std::erase_if(places, [&](int64_t place) { return place >= terms; });
  return places;
}

}  // namespace

std::vector<Fill> WinningFills(const Operation& operation, const std::vector<Fill>& fills) {
  const int direction = DirectionOf(operation, fills);
  if (direction == 0) return {};
  const TensorType& type = operation.inputs[0];
  const auto in_order = [&](const Fill& fill, bool rising) {
    std::vector<double> values = ToDoubles(Materialize(type, fill));
    std::ranges::sort(values);
    if (!rising) std::ranges::reverse(values);
    return Fill{.data = FromDoubles(type, values).data};
  };
  return {in_order(fills[0], direction > 0),
          in_order(LosingTo(0, direction, type.element, fills[0]), direction < 0)};
}

std::vector<Fill> FillsWithInnerWinners(const Operation& operation, const std::vector<Fill>& fills) {
  const int direction = DirectionOf(operation, fills);
  if (direction == 0 || operation.name == "max_pool" || operation.name == "dynamic_quantize_linear")
    return {};
  const Reduction reduction(operation);
  const int64_t rows = ElementCount(reduction.outer);
  if (reduction.terms < 3 || rows == 0 || rows >= 8 * std::min(reduction.terms, kMostLanes)) return {};

  const TensorType& type = operation.inputs[0];
  const Fill& fill = fills[0];
  const std::vector<double> losers = ToDoubles(
      Materialize(type, LosingTo(std::midpoint(fill.low, fill.high), direction, type.element, fill)));
  std::vector<int64_t> offsets(reduction.terms);
  std::ranges::generate(
      offsets, [walk = Walk(reduction.inner, reduction.inner_strides)]() mutable { return walk.Next(); });
  const std::vector<int64_t> places = PlacesToWin(reduction.terms);
  const int64_t most = std::clamp<int64_t>(kMostWinnerElements / type.count(), 1, kMostWinnerRounds);
  std::vector<Fill> rounds;
  for (size_t next = 0; next < places.size() && std::ssize(rounds) < most;) {
    std::vector<double> values = losers;
    Walk starts(reduction.outer, reduction.outer_strides);
    for (int64_t row = 0; row < rows; ++row)
      values[starts.Next() + offsets[places[next++ % places.size()]]] = direction > 0 ? fill.high : fill.low;
    rounds.push_back({.data = FromDoubles(type, values).data});
  }
  return rounds;
}

}  // namespace kcheck::reference
