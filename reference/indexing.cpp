#include "reference/indexing.h"

#include "reference/operator.h"

namespace kcheck::reference {

size_t CheckedAxis(const Operation& operation, int64_t axis, size_t rank) {
  const auto axes = static_cast<int64_t>(rank);
  Require(operation, axis >= -axes && axis < axes, "there is no axis {} in a shape of rank {}", axis, rank);
  return axis < 0 ? axis + axes : axis;
}

std::vector<size_t> CheckedAxes(const Operation& operation, const std::vector<int64_t>& axes, size_t rank) {
  std::vector<size_t> checked;
  for (const int64_t axis : axes) {
    const size_t index = CheckedAxis(operation, axis, rank);
    Require(operation, std::ranges::count(checked, index) == 0, "the axis {} is given twice", axis);
    checked.push_back(index);
  }
  return checked;
}

int64_t CountOf(const Shape& shape, size_t first, size_t last) {
  return ElementCount(Shape(shape.begin() + first, shape.begin() + last));
}

Shape StridesOf(const Shape& shape) {
  Shape strides(shape.size());
  for (size_t axis = 0; axis < shape.size(); ++axis) strides[axis] = CountOf(shape, axis + 1, shape.size());
  return strides;
}

Shape Broadcast(const Operation& operation, const Shape& a, const Shape& b) {
  Shape result = a.size() >= b.size() ? a : b;
  const Shape& shorter = a.size() >= b.size() ? b : a;
  for (size_t axis = 0; axis < shorter.size(); ++axis) {
    int64_t& size = result[result.size() - shorter.size() + axis];
    Require(operation, size == shorter[axis] || size == 1 || shorter[axis] == 1,
            "the shapes {} and {} do not broadcast", ToString(a), ToString(b));
    if (size == 1) size = shorter[axis];
  }
  return result;
}

Shape BroadcastStrides(const Shape& shape, const Shape& result) {
  Shape strides = StridesOf(shape);
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    if (shape[axis] == 1) strides[axis] = 0;
  }
  strides.insert(strides.begin(), result.size() - shape.size(), 0);
  return strides;
}

Walk::Walk(const Shape& shape, const Shape& strides) {
  for (size_t axis = shape.size(); axis-- > 0;) {
    if (shape[axis] != 1) axes_.push_back({shape[axis], strides[axis], 0});
  }
}

}  // namespace kcheck::reference
