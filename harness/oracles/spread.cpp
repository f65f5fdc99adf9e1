#include "harness/oracles/spread.h"

#include <algorithm>
#include <cmath>

namespace kcheck {
namespace {

// Standard deviations. Few runs give a poor estimate of one, and an output has millions of elements.
constexpr double kDeviations = 16;

std::vector<double> SpreadOfOutput(const TensorType& type, const std::vector<double>& usual,
                                   const std::vector<Tensor>& runs) {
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
    if (IsFloat(type.element))
      deviations[i] = std::sqrt(std::max(0.0, squares - sum * sum / count) / (count - 1));
    if (!std::isfinite(spread[i] + deviations[i])) spread[i] = deviations[i] = 0;
  }
  // Where the elements are alike, the lowest estimates are low by chance.
  std::vector<double> sorted = deviations;
  std::erase(sorted, 0);
  if (sorted.empty()) return spread;
  const auto decile = sorted.begin() + std::ssize(sorted) / 10;
  std::nth_element(sorted.begin(), decile, sorted.end());
  for (size_t i = 0; i < spread.size(); ++i) spread[i] += kDeviations * std::max(deviations[i], *decile);
  return spread;
}

}  // namespace

ElementValues ValuesIn(const std::vector<Buffer>& buffers, const Outputs& outputs) {
  ElementValues values(std::min(buffers.size(), outputs.size()));
  for (size_t i = 0; i < values.size(); ++i) {
    if (outputs[i] && IsOutput(buffers[i].role)) values[i] = ToDoubles({buffers[i].type, outputs[i]});
  }
  return values;
}

ElementValues SpreadOf(const std::vector<Buffer>& buffers, const ElementValues& usual,
                       const std::vector<Outputs>& varied) {
  ElementValues spread(usual.size());
  for (size_t i = 0; i < usual.size(); ++i) {
    if (usual[i].empty()) continue;
    std::vector<Tensor> runs;
    runs.reserve(varied.size());
    for (const Outputs& outputs : varied) runs.push_back({buffers[i].type, outputs[i]});
    spread[i] = SpreadOfOutput(buffers[i].type, usual[i], runs);
  }
  return spread;
}

}  // namespace kcheck
