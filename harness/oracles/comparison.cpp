#include "harness/oracles/comparison.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

namespace kcheck {
namespace {

using tolerance::Pooling;
using tolerance::Widths;

Widths WithSpreads(const Basis& basis, size_t output, Pooling pooling, Widths widths) {
  for (const Measurement* side : {basis.of_reference ? &*basis.of_reference : nullptr, &basis.own}) {
    if (side != nullptr && output < side->spreads.size())
      tolerance::AddSpread(side->spreads[output], pooling, widths);
  }
  return widths;
}

// Empty where all that rounding can do is known.
std::string WhatIsUnknown(const Basis& basis) {
  if (!basis.own.has_spread()) return "its rounding could not be measured: " + basis.own.why_not;
  if (basis.of_reference && !basis.of_reference->has_spread())
    return "the reference's rounding could not be measured: " + basis.of_reference->why_not;
  return basis.unmeasurable;
}

// A mended kernel will round otherwise, so a failure's dump gets widths between these and the fault.
Widths HalfwayToFault(const Tensor& actual, const std::vector<double>& values, Widths widths) {
  constexpr double kMostScale = 64;
  double excess = 1;
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    const double times = std::fabs(actual.at(i) - values[i]) / widths[i];
    if (std::isfinite(times)) excess = std::max(excess, times);
  }
  for (double& width : widths) width *= std::min(kMostScale, std::sqrt(excess));
  return widths;
}

// Whether three in four are alike. A factor of zero or infinity is what cancelling gives.
bool AreOneFactor(std::vector<double> factors) {
  if (factors.size() < tolerance::kFewestOfOneFactor) return false;
  const auto middle = factors.begin() + std::ssize(factors) / 2;
  std::ranges::nth_element(factors, middle);
  const auto is_alike = [&](double each) { return std::fabs(each / *middle - 1) < tolerance::kGrossError; };
  return 4 * std::ranges::count_if(factors, is_alike) >= 3 * std::ssize(factors);
}

// Elements far smaller than the rest fit ranges that the rest have widened, so each is held to its own size.
Comparison::Result CompareSmallElements(const Tensor& actual, size_t output, const Basis& basis,
                                        Accepted& range) {
  const std::vector<double>& values = basis.values[output];
  Widths widths = tolerance::Floor(actual.type.element, values, basis.arithmetic, 0);
  widths = WithSpreads(basis, output, Pooling::kOwn, std::move(widths));
  std::vector<double> factors;
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    widths[i] = 2 * widths[i] + tolerance::kGrossError * std::fabs(values[i]);
    const double error = std::fabs(actual.at(i) - values[i]);
    if (std::isfinite(error) && error > widths[i]) factors.push_back(actual.at(i) / values[i]);
  }
  const bool are_many = factors.size() > values.size() / tolerance::kElementsPerOutlier;
  // Values that no kernel gave may be the side that is off, and halves cancel too often to tell.
  const bool is_known =
      basis.of_reference && actual.type.element != ElementType::kHalf && !basis.arithmetic.method.in_half();
  if (!(are_many && is_known) && !AreOneFactor(std::move(factors)))
    return are_many ? Comparison::Result::kInconclusive : Comparison::Result::kPass;
  range = tolerance::Narrowed(actual.type, range, values, widths);
  return Comparison::Result::kFail;
}

}  // namespace

Comparison Compare(const Job& job, const std::vector<Accepted>& bounds, const Outputs& outputs,
                   const Basis& basis) {
  using Result = Comparison::Result;
  const std::string unknown = WhatIsUnknown(basis);
  Comparison found{.ranges = bounds};
  for (size_t i = 0; i < basis.values.size(); ++i) {
    const std::vector<double>& values = basis.values[i];
    if (values.empty() || !bounds[i] || !IsFloat(job.buffers[i].type.element)) continue;
    const Tensor actual{job.buffers[i].type, outputs[i]};
    const Widths widths = WithSpreads(basis, i, Pooling::kPooled, basis.floor[i]);
    Accepted& range = found.ranges[i] = tolerance::Narrowed(actual.type, bounds[i], values, widths);
    const bool fits = Accepts(actual, range);
    const Result result = !fits                         ? Result::kFail
                          : basis.checks_small_elements ? CompareSmallElements(actual, i, basis, range)
                                                        : Result::kPass;
    if (result == Result::kPass || found.result == Result::kFail) continue;
    const std::string& name = job.buffers[i].name;
    found.result = unknown.empty() ? result : Result::kInconclusive;
    found.reason =
        !unknown.empty() ? fmt::format("{} is off by more than a few ulps, and {}", name, unknown)
        : result == Result::kFail
            ? "the range is from how far rounding moves each element, as measured on the emulator"
            : fmt::format("small elements of {} differ from the reference's, and either side may be off",
                          name);
    if (fits || !unknown.empty()) continue;
    const Accepted between =
        tolerance::Narrowed(actual.type, bounds[i], values, HalfwayToFault(actual, values, widths));
    if (!Accepts(actual, between)) range = between;
  }
  return found;
}

}  // namespace kcheck
