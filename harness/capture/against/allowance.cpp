#include "harness/capture/against/allowance.h"

#include <algorithm>
#include <cmath>
#include <cstring>

#include "harness/oracles/tolerance.h"

namespace kcheck::capture {
namespace {

// OpenCL asks no precision of a linear filter, and GPUs keep 8 bits of each coordinate's fraction.
constexpr double kShareOfFilter = 0x1p-7;
// A comparison or a conversion turns rounding into a jump, and the runs may miss an element that is near
// one. So an element may be off as far as this many others were seen to move.
constexpr size_t kJumpsPerOutlier = 16;

double Distance(const Tensor& one, const Tensor& other, int64_t i) {
  const int64_t size = SizeOf(one.type.element);
  if (std::memcmp(one.data->data() + i * size, other.data->data() + i * size, size) == 0) return 0;
  const double a = one.at(i), b = other.at(i);
  // A double cannot tell every two longs apart.
  if (!IsFloat(one.type.element)) return std::max(1.0, std::fabs(a - b));
  if (std::isnan(a) && std::isnan(b)) return 0;
  return std::isfinite(a) && std::isfinite(b) ? std::fabs(a - b) : INFINITY;
}

// `errors` fall. Those that are like enough jumps go.
void DropJumps(const std::vector<double>& farthest, std::vector<std::pair<double, int64_t>>& errors) {
  std::vector<double> jumps;
  std::ranges::copy_if(farthest, std::back_inserter(jumps),
                       [](double moved) { return moved > 0 && std::isfinite(moved); });
  std::ranges::sort(jumps, std::greater());
  std::vector<std::pair<double, int64_t>> kept;
  for (size_t i = 0; i < errors.size(); ++i) {
    const size_t needed = (i + 1) * kJumpsPerOutlier;
    if (needed > jumps.size() || 2 * jumps[needed - 1] < errors[i].first) kept.push_back(errors[i]);
  }
  errors = std::move(kept);
}

}  // namespace

Allowance::Allowance(const std::vector<WrittenColumn>& columns, const ColumnValues& values, bool filters) {
  for (size_t c = 0; c < columns.size(); ++c) {
    std::vector<double> numbers = ToDoubles(values[c]);
    Widths& widths = columns_.emplace_back();
    for (double& number : numbers) {
      if (!std::isfinite(number)) number = 0;
      widths.largest = std::max(widths.largest, std::fabs(number));
    }
    widths.fixed = tolerance::Floor(columns[c].type, std::move(numbers), {}, tolerance::kUlpsOfTrueValues);
    // A float may go to either neighbouring level of a normalized image.
    const double more = (columns[c].normalized ? 1 : 0) + (filters ? kShareOfFilter * widths.largest : 0);
    for (double& width : widths.fixed) width += more;
  }
}

void Allowance::AddTraits(const ColumnValues& as_one, const ColumnValues& as_other) {
  for (size_t c = 0; c < columns_.size(); ++c) {
    Widths& widths = columns_[c];
    const double most = tolerance::kShareOfLargest * widths.largest;
    for (int64_t i = 0; i < std::ssize(widths.fixed); ++i)
      widths.fixed[i] += std::min(most, Distance(as_one[c], as_other[c], i));
  }
}

void Allowance::SetSpread(const ColumnValues& usual, const std::vector<ColumnValues>& runs) {
  for (size_t c = 0; c < columns_.size(); ++c) {
    Widths& widths = columns_[c];
    widths.measured.assign(widths.fixed.size(), 0);
    widths.farthest.assign(widths.fixed.size(), 0);
    std::vector<Tensor> column;
    for (const ColumnValues& run : runs) {
      column.push_back(run[c]);
      for (int64_t i = 0; i < std::ssize(widths.fixed); ++i)
        widths.farthest[i] = std::max(widths.farthest[i], Distance(run[c], usual[c], i));
    }
    tolerance::AddSpread(SpreadOf(ToDoubles(usual[c]), column), tolerance::Pooling::kPooled, widths.measured);
  }
}

double Allowance::WidthAt(size_t column, int64_t element) const {
  const Widths& widths = columns_[column];
  if (widths.measured.empty()) return widths.fixed[element];
  return std::max(widths.fixed[element] + widths.measured[element], widths.farthest[element]);
}

std::vector<Mismatch> Allowance::Compare(const ColumnValues& one, const ColumnValues& other) const {
  std::vector<Mismatch> mismatches;
  for (size_t c = 0; c < columns_.size(); ++c) {
    std::vector<std::pair<double, int64_t>> errors;
    for (int64_t i = 0; i < std::ssize(columns_[c].fixed); ++i) {
      const double error = Distance(one[c], other[c], i);
      if (error > WidthAt(c, i)) errors.emplace_back(error, i);
    }
    if (errors.empty()) continue;
    std::ranges::stable_sort(errors, std::greater(), [](const auto& each) { return each.first; });
    DropJumps(columns_[c].farthest, errors);
    if (errors.empty()) continue;
    Mismatch& mismatch = mismatches.emplace_back(Mismatch{c});
    for (const auto& [error, element] : errors) mismatch.wrong.push_back(element);
  }
  return mismatches;
}

}  // namespace kcheck::capture
