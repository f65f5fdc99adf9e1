#include "reference/mismatch.h"

#include <fmt/format.h>

#include <numeric>

#include "core/text.h"
#include "reference/indexing.h"
#include "reference/output.h"

namespace kcheck::reference {
namespace {

// An output beside its ranges.
struct Compared {
  bool Accepts(const void* value, int64_t index) const {
    const int64_t offset = index * SizeOf(actual.type.element);
    return KcAccepts(ToPortable(actual.type.element), value, low.data->data() + offset,
                     high.data->data() + offset, 0) != 0;
  }
  // Whether the element at `from` would be right at `index`.
  bool Fits(int64_t from, int64_t index) const {
    return Accepts(actual.data->data() + from * SizeOf(actual.type.element), index);
  }
  double Expected(int64_t index) const { return std::midpoint(low.at(index), high.at(index)); }
  template <typename Test>
  bool AllWrong(Test test) const {
    return std::ranges::all_of(wrong, test);
  }

  Tensor actual, low, high;
  int64_t count;
  std::vector<int64_t> wrong;
};

std::string ElementText(const Tensor& tensor, int64_t index) {
  if (!IsFloat(tensor.type.element)) return fmt::format("{}", IntegerAt(tensor, index));
  if (tensor.type.element == ElementType::kDouble) return fmt::format("{}", tensor.at(index));
  return fmt::format("{}", static_cast<float>(tensor.at(index)));
}

std::string RangeText(const Compared& compared, int64_t index) {
  const std::string low = ElementText(compared.low, index);
  const std::string high = ElementText(compared.high, index);
  if (std::isnan(compared.high.at(index))) return "NaN";
  if (std::isnan(compared.low.at(index))) return "NaN or at most " + high;
  return low == high ? "exactly " + low : low + " to " + high;
}

// Fewer wrong elements than this fit many patterns by chance.
constexpr size_t kEnoughForPattern = 4;

std::string ValuePattern(const Compared& c) {
  const auto value = [&](int64_t i) { return c.actual.at(i); };
  const double half_limit = FormatOf(ElementType::kHalf).largest;
  const auto beyond_half = [&](int64_t i) { return std::fabs(c.Expected(i)) > half_limit; };
  if (IsFloat(c.actual.type.element) &&
      c.AllWrong([&](int64_t i) { return !(std::fabs(value(i)) < half_limit); }) &&
      std::ranges::any_of(c.wrong,
                          [&](int64_t i) { return beyond_half(i) && std::isfinite(c.Expected(i)); }) &&
      c.AllWrong([&](int64_t i) { return !(std::fabs(value(i)) > half_limit && std::isfinite(value(i))); })) {
    return "overflowed in half: the right values reach beyond 65,504";
  }
  if (c.AllWrong([&](int64_t i) { return std::isnan(value(i)); })) return "every wrong element is NaN";
  if (c.AllWrong([&](int64_t i) { return std::isinf(value(i)); })) return "every wrong element is infinite";
  if (c.wrong.size() < kEnoughForPattern) return "";
  if (c.AllWrong([&](int64_t i) { return value(i) == 0; })) return "every wrong element is 0";
  const int64_t largest = std::ranges::max(c.wrong, {}, [&](int64_t i) { return std::fabs(c.Expected(i)); });
  const double scale = std::fabs(c.Expected(largest));
  if (c.actual.type.element > ElementType::kHalf && c.AllWrong([&](int64_t i) {
        return value(i) == RoundTo(ElementType::kHalf, value(i)) &&
               std::fabs(value(i) - c.Expected(i)) < scale / 128;
      }) &&
      !c.AllWrong([&](int64_t i) { return c.Expected(i) == RoundTo(ElementType::kHalf, c.Expected(i)); })) {
    return "the wrong elements are close, but have only a half's precision";
  }
  const double factor = value(largest) / c.Expected(largest);
  if (std::isfinite(factor) && std::fabs(factor - 1) > 1e-3 && c.AllWrong([&](int64_t i) {
        return std::fabs(value(i) - factor * c.Expected(i)) < 1e-4 * std::fabs(factor) * scale;
      })) {
    return fmt::format("every wrong element is {:.4g} times the right value", factor);
  }
  return "";
}

// Whether the right values are all there, in another order.
std::string OrderPattern(const Compared& c) {
  if (c.wrong.size() < kEnoughForPattern) return "";
  const Shape& shape = c.actual.type.shape;
  // The output holds [outer, b, a] where [outer, a, b] is right.
  const auto swapped = [&](int64_t a, int64_t b) {
    for (int64_t i = 0; i < c.count; ++i) {
      if (!c.Fits(i - i % (a * b) + i % b * a + i / b % a, i)) return false;
    }
    return true;
  };
  const size_t rank = shape.size();
  if (rank >= 2 && swapped(shape[rank - 2], shape[rank - 1]))
    return "transposed: the last two axes are swapped";
  if (rank >= 4 && swapped(shape[1], CountOf(shape, 2, rank)))
    return "transposed: the channels are last (NHWC) and should be second (NCHW)";
  if (rank >= 4 && swapped(CountOf(shape, 1, rank - 1), shape.back()))
    return "transposed: the channels are second (NCHW) and should be last (NHWC)";
  const Shape strides = StridesOf(shape);
  for (size_t axis = 0; axis < rank; ++axis) {
    for (const int64_t step : {1, -1}) {
      size_t matched = 0;
      const bool shifted = c.AllWrong([&](int64_t i) {
        const int64_t next = i / strides[axis] % shape[axis] + step;
        return next < 0 || next >= shape[axis] || (c.Fits(i, i + step * strides[axis]) && ++matched > 0);
      });
      if (shifted && matched >= std::max(kEnoughForPattern, c.wrong.size() / 2)) {
        return fmt::format("shifted: each wrong element holds the value of the {} index on axis {}",
                           step > 0 ? "next" : "previous", axis);
      }
    }
  }
  return "";
}

// `positions` are those along one axis that hold a wrong element, in order.
std::string AxisPattern(const Shape& positions, int64_t size, const std::string& axis) {
  const int64_t count = std::ssize(positions);
  if (count == size) return "";
  const int64_t first = positions.front();
  const int64_t last = positions.back();
  if (count == 1)
    return fmt::format("only index {}{} of {}", first, first == size - 1 ? ", the last," : "", axis);
  if (last - first + 1 == count) {
    if (last != size - 1 || first < count)
      return fmt::format("only indices {} to {} of {}", first, last, axis);
    return fmt::format("only the last tile: indices {} to {} of {}", first, last, axis);
  }
  if (count == 2 && first == 0 && last == size - 1) return "only the two edges of " + axis;
  int64_t period = 0;
  for (const int64_t position : positions) period = std::gcd(period, position - first);
  if (period > 1 && count >= 3 && 2 * count > size / period) {
    return fmt::format("only one lane in {}: indices {}, {}, ... of {}", period, first, positions[1], axis);
  }
  return "";
}

std::vector<std::string> PlacePatterns(const Compared& c) {
  const Shape& shape = c.actual.type.shape;
  const Shape strides = StridesOf(shape);
  std::vector<std::string> patterns;
  for (size_t axis = 0; axis < shape.size() && c.wrong.size() > 1; ++axis) {
    std::vector<bool> hit(shape[axis]);
    for (const int64_t index : c.wrong) hit[index / strides[axis] % shape[axis]] = true;
    Shape positions;
    for (int64_t i = 0; i < shape[axis]; ++i) {
      if (hit[i]) positions.push_back(i);
    }
    const std::string label =
        fmt::format("axis {}{}", axis, shape.size() == 4 && axis == 1 ? " (the channels, in NCHW)" : "");
    if (std::string pattern = AxisPattern(positions, shape[axis], label); !pattern.empty())
      patterns.push_back(std::move(pattern));
  }
  return patterns;
}

// The last axis runs across, and all the others down.
MismatchMap MapOf(const std::string& name, const Compared& c) {
  constexpr int64_t kMostCells = 64;
  const Shape& shape = c.actual.type.shape;
  const int64_t columns = shape.empty() ? 1 : shape.back();
  const int64_t rows = c.count / columns;
  const int64_t width = std::min(columns, kMostCells);
  const int64_t height = std::min(rows, kMostCells);
  std::vector<int64_t> wrong(width * height);
  for (const int64_t i : c.wrong)
    ++wrong[i / columns * height / rows * width + i % columns * width / columns];
  const auto covered = [](int64_t cell, int64_t cells, int64_t size) {
    return ((cell + 1) * size + cells - 1) / cells - (cell * size + cells - 1) / cells;
  };
  MismatchMap map = {name, shape, static_cast<int>(width), static_cast<int>(height), ""};
  for (int64_t cell = 0; cell < width * height; ++cell) {
    const int64_t all = covered(cell / width, height, rows) * covered(cell % width, width, columns);
    map.cells += static_cast<char>('0' + (wrong[cell] == 0 ? 0 : 1 + 8 * wrong[cell] / all));
  }
  return map;
}

}  // namespace

Mismatch DescribeMismatch(const std::string& name, const Tensor& actual, const Accepted& accepted) {
  Compared compared = {
      actual, {actual.type, accepted.low}, {actual.type, accepted.high}, actual.type.count(), {}};
  for (int64_t i = 0; i < compared.count; ++i) {
    if (!compared.Fits(i, i)) compared.wrong.push_back(i);
  }
  if (compared.wrong.empty()) return {};
  const auto worst =
      static_cast<int64_t>(KcCompare(ToPortable(actual.type.element), compared.count, actual.data->data(),
                                     accepted.low->data(), accepted.high->data(), nullptr)
                               .worst);
  Mismatch mismatch = {{fmt::format("worst: {}{} is {}, and should be {}", name,
                                    ToString(Coordinates(actual.type.shape, worst)),
                                    ElementText(actual, worst), RangeText(compared, worst))},
                       MapOf(name, compared)};
  std::vector<std::string> patterns = {OrderPattern(compared)};
  if (patterns[0].empty()) patterns[0] = ValuePattern(compared);
  if (!patterns[0].starts_with("transposed")) patterns.push_back(Join(PlacePatterns(compared), "; "));
  for (const std::string& pattern : patterns) {
    if (!pattern.empty()) mismatch.details.push_back("pattern: " + pattern);
  }
  return mismatch;
}

}  // namespace kcheck::reference
