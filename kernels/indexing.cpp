// Shapes, axes and the index expressions that walk them.
#include "kernels/indexing.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/text.h"

namespace kcheck::kernels {

void Require(const Operation& operation, bool condition, std::string_view message) {
  if (!condition) throw InputError(fmt::format("{}: {}", operation.name, message));
}

void RequireIndexable(const Operation& operation, const TensorType& type) {
  constexpr int64_t kMaxElements = int64_t{1} << 30;
  Shape sizes = type.shape;
  std::replace(sizes.begin(), sizes.end(), 0, 1);
  if (ElementCount(sizes) <= kMaxElements) return;
  throw InputError(fmt::format("{}: a tensor of {} is too large; generated kernels index up to {} elements",
                               operation.name, ToString(type.shape), WithCommas(kMaxElements)));
}

const Shape& FirstShape(const Operation& operation, size_t least_rank, size_t most_rank) {
  operation.RequireInputs(1, SIZE_MAX);
  const Shape& shape = operation.inputs[0].shape;
  Require(
      operation, shape.size() >= least_rank && shape.size() <= most_rank,
      fmt::format("the first input must have {} to {} axes, not {}", least_rank, most_rank, shape.size()));
  return shape;
}

std::string Choice(const Operation& operation, std::string_view key,
                   const std::vector<std::string>& choices) {
  std::string word = operation.Text(key, choices.front());
  if (std::find(choices.begin(), choices.end(), word) != choices.end()) return word;
  throw InputError(operation.name + ": " + UnknownName(key, word, choices));
}

size_t Axis(const Operation& operation, int64_t axis, size_t rank) {
  const auto count = static_cast<int64_t>(rank);
  Require(operation, axis >= -count && axis < count, fmt::format("there is no axis {} among {}", axis, rank));
  return axis < 0 ? axis + count : axis;
}

std::vector<size_t> Axes(const Operation& operation, std::string_view key, size_t rank, size_t fallback) {
  std::vector<int64_t> given = operation.Integers(key);
  if (given.empty()) {
    given.resize(fallback);
    std::iota(given.begin(), given.end(), 0);
  }
  std::vector<size_t> axes;
  for (const int64_t entry : given) {
    const size_t axis = Axis(operation, entry, rank);
    Require(operation, std::count(axes.begin(), axes.end(), axis) == 0,
            fmt::format("'{}' names axis {} twice", key, axis));
    axes.push_back(axis);
  }
  return axes;
}

int64_t Extent(const Shape& shape, size_t begin, size_t end) {
  int64_t product = 1;
  for (size_t axis = begin; axis < std::min(end, shape.size()); ++axis) product *= shape[axis];
  return product;
}

Shape RowMajorStrides(const Shape& shape) {
  Shape strides(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) strides[axis] = Extent(shape, axis + 1);
  return strides;
}

Shape Broadcast(const Operation& operation, const Shape& left, const Shape& right) {
  Shape result = left.size() >= right.size() ? left : right;
  const Shape& shorter = left.size() >= right.size() ? right : left;
  for (size_t i = 0; i < shorter.size(); ++i) {
    int64_t& size = result[result.size() - shorter.size() + i];
    Require(operation, size == shorter[i] || size == 1 || shorter[i] == 1,
            fmt::format("{} and {} do not broadcast", ToString(left), ToString(right)));
    if (size == 1) size = shorter[i];
  }
  return result;
}

std::string CoordinateOf(std::string_view variable, const Shape& shape, size_t axis) {
  if (shape[axis] == 1 || Extent(shape, 0) == 0) return "0";
  std::string text(variable);
  if (Extent(shape, axis + 1) > 1) text += fmt::format(" / {}", Extent(shape, axis + 1));
  if (Extent(shape, 0, axis) > 1) text += fmt::format(" % {}", shape[axis]);
  return text;
}

std::string StridedIndex(std::string_view variable, const Shape& shape, const Shape& strides) {
  // Neighbouring axes that are walked as one are joined, which saves divisions.
  Shape sizes;
  Shape steps;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) continue;
    if (!sizes.empty() && steps.back() == strides[axis] * shape[axis]) {
      sizes.back() *= shape[axis];
      steps.back() = strides[axis];
    } else {
      sizes.push_back(shape[axis]);
      steps.push_back(strides[axis]);
    }
  }
  std::vector<std::string> terms;
  for (size_t axis = 0; axis < sizes.size(); ++axis) {
    if (steps[axis] == 0) continue;
    terms.push_back(CoordinateOf(variable, sizes, axis) +
                    (steps[axis] == 1 ? "" : fmt::format(" * {}", steps[axis])));
  }
  return terms.empty() ? "0" : Join(terms, " + ");
}

std::string BroadcastIndex(const Operation& operation, std::string_view variable, const Shape& from,
                           const Shape& to) {
  Require(operation, Broadcast(operation, from, to) == to,
          fmt::format("{} does not broadcast to {}", ToString(from), ToString(to)));
  Shape strides(to.size(), 0);
  for (size_t axis = 0; axis < from.size(); ++axis) {
    if (from[axis] != 1) strides[to.size() - from.size() + axis] = Extent(from, axis + 1);
  }
  return StridedIndex(variable, to, strides);
}

ElementType IndexType(const Operation& operation) {
  return Choice(operation, "index_type", {"long", "int"}) == "int" ? ElementType::kInt : ElementType::kLong;
}

}  // namespace kcheck::kernels
