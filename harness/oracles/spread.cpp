#include "harness/oracles/spread.h"

#include <algorithm>
#include <cmath>

namespace kcheck {
namespace {

// Standard deviations. Few runs give a poor estimate of one, and an output has millions of elements.
constexpr double kDeviations = 16;

// The most that the last rounding to a half adds to a variance. It moves a value by one step and no further,
// so it must not be multiplied by kDeviations.
double VarianceOfStoring(double value) {
  const double step = std::ldexp(1.0, std::max(value == 0 ? -14 : std::ilogb(value), -14) - 10);
  return step * step / 4;
}

void AddSpreadOfOutput(const TensorType& type, const std::vector<double>& usual,
                       const std::vector<Tensor>& runs, Spread& all) {
  const auto count = static_cast<double>(runs.size());
  std::vector<double> deviations(usual.size()), spread(usual.size());
  for (int64_t i = 0; i < std::ssize(usual); ++i) {
    double sum = 0, squares = 0, farthest = 0;
    for (const Tensor& run : runs) {
      const double moved = run.at(i) == usual[i] ? 0 : run.at(i) - usual[i];
      sum += moved;
      squares += moved * moved;
      farthest = std::max(farthest, std::fabs(moved));
    }
    // The runs' mean is the true value, so `usual` is off by its distance from that. An integer only jumps.
    spread[i] = IsFloat(type.element) ? 2 * std::fabs(sum / count) : farthest;
    if (type.element == ElementType::kHalf && std::isfinite(usual[i]))
      squares -= count * VarianceOfStoring(usual[i]);
    if (IsFloat(type.element))
      deviations[i] = std::sqrt(std::max(0.0, squares - sum * sum / count) / (count - 1));
    if (!std::isfinite(spread[i] + deviations[i])) spread[i] = deviations[i] = 0;
  }
  std::vector<double> sorted = deviations;
  std::erase(sorted, 0);
  if (sorted.empty()) sorted = {0};
  const auto decile = sorted.begin() + std::ssize(sorted) / 10;
  std::nth_element(sorted.begin(), decile, sorted.end());
  std::vector<double>&pooled = all.pooled.emplace_back(spread), &own = all.own.emplace_back(spread);
  for (size_t i = 0; i < spread.size(); ++i) {
    pooled[i] += kDeviations * std::max(deviations[i], *decile);
    own[i] += kDeviations * deviations[i];
  }
}

}  // namespace

ElementValues ValuesIn(const std::vector<Buffer>& buffers, const Outputs& outputs) {
  ElementValues values(std::min(buffers.size(), outputs.size()));
  for (size_t i = 0; i < values.size(); ++i) {
    if (outputs[i] && IsOutput(buffers[i].role)) values[i] = ToDoubles({buffers[i].type, outputs[i]});
  }
  return values;
}

Spread SpreadOf(const std::vector<Buffer>& buffers, const ElementValues& usual,
                const std::vector<Outputs>& varied) {
  Spread spread;
  for (size_t i = 0; i < usual.size(); ++i) {
    std::vector<Tensor> runs;
    runs.reserve(varied.size());
    for (const Outputs& outputs : varied) runs.push_back({buffers[i].type, outputs[i]});
    AddSpreadOfOutput(buffers[i].type, usual[i], runs, spread);
  }
  return spread;
}

}  // namespace kcheck
