// How far one output may be from its expected values: pure functions of a bound and of spreads, and every
// constant that they use. The bounds themselves are the references' (reference/reference.h).
#pragma once

#include "harness/oracles/spread.h"

namespace kcheck::tolerance {

// Runs for a spread. The few are enough to pass most kernels; only the many can fail one.
inline constexpr int kFewRuns = 4, kManyRuns = 12;
// Standard deviations. Few runs give a poor estimate of one, and an output has millions of elements.
inline constexpr double kDeviations = 16;
// The runs' mean is the true value, and another order of operations may be as far off on its other side.
inline constexpr double kBiases = 2;
// An element's own deviation may be low by chance, so none counts as less than this percentile of them all.
inline constexpr int kPooledPercentile = 10;

// Two right kernels may round a last step or a constant differently, whatever was measured.
inline constexpr double kUlps = 4, kHalfUlps = 2;
// Further ulps, of an element and of its output's median, for values whose own rounding is not known.
inline constexpr double kUlpsOfUnknownOrigin = 16;
// The same for an operator's true values. Right sums of any length are usually this near, which saves
// measuring them.
inline constexpr double kUlpsOfTrueValues = 128;

// On inputs that kcheck chose, a kernel may be ill-conditioned. So a range there is at least a share of the
// element, and another of the output's largest. Where few terms count, a float's first share is smaller.
inline constexpr double kGrossShare = 0x1p-5, kShareOfFewTerms = 0x1p-8, kShareOfLargest = 0x1p-8;

// An element that is off by this share of itself, beyond its own spread, got through on the others' rounding.
inline constexpr double kGrossError = 1.0 / 16;
// Tolerate one such outlier in 1,000: the spread of an element that cancels is easily missed.
inline constexpr size_t kElementsPerOutlier = 1000;
// Rounding scatters, so this many outliers that are off by one factor are a fault.
inline constexpr size_t kFewestOfOneFactor = 8;

// An operator's bound is worth narrowing where it is this share of most values: about 2,000 ulps of a float.
constexpr double LooseShare(ElementType type) {
  return type == ElementType::kHalf ? 0x1p-6 : type == ElementType::kFloat ? 0x1p-12 : 0x1p-40;
}
// A round of exact sums shows lost terms, but not an accumulator in half. That takes a bound so much looser.
inline constexpr double kLooserWithExactSums = 16;

// By element.
using Widths = std::vector<double>;

// What is allowed with nothing measured: kUlps, and `further_ulps`.
Widths Floor(ElementType type, std::vector<double> values, const reference::Arithmetic& arithmetic,
             double further_ulps);

enum class Pooling { kPooled, kOwn };
void AddSpread(const Spread& spread, Pooling pooling, Widths& widths);

// The part of `bound` within `widths` of the values. So a kernel never gains by its own spread.
Accepted Narrowed(const TensorType& type, const Accepted& bound, const std::vector<double>& values,
                  const Widths& widths);
// `bound`, which may be empty, and all that is within `widths` of the values.
Accepted Widened(const TensorType& type, const Accepted& bound, const std::vector<double>& values,
                 const Widths& widths);

// For inputs that kcheck chose.
Widths Gross(ElementType type, std::vector<double> values, const reference::Arithmetic& arithmetic,
             bool has_few_terms);
Accepted AnyFinite(const TensorType& type);

bool IsLoose(const TensorType& type, const Accepted& bound, bool has_exact_sums);

}  // namespace kcheck::tolerance
