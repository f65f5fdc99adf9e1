// Axes, strides and walks over them.
#pragma once

#include <cstring>

#include "core/operation.h"

namespace kcheck::reference {

// Counts a negative axis from the end. Throws InputError outside the rank.
size_t CheckedAxis(const Operation& operation, int64_t axis, size_t rank);
// The same for a list, which must not repeat an axis.
std::vector<size_t> CheckedAxes(const Operation& operation, const std::vector<int64_t>& axes, size_t rank);

// The elements in the axes [first, last).
int64_t CountOf(const Shape& shape, size_t first, size_t last);
Shape StridesOf(const Shape& shape);

// NumPy's rule. Throws InputError.
Shape Broadcast(const Operation& operation, const Shape& a, const Shape& b);
// The strides with which `shape` is read along the axes of `result`.
Shape BroadcastStrides(const Shape& shape, const Shape& result);

// Visits a shape in row-major order, and follows the offset that the strides give.
class Walk {
 public:
  Walk(const Shape& shape, const Shape& strides);

  // The current offset; then moves on. After the last it starts again.
  int64_t Next() {
    const int64_t current = offset_;
    for (Axis& axis : axes_) {
      offset_ += axis.stride;
      if (++axis.at < axis.size) break;
      offset_ -= axis.stride * axis.size;
      axis.at = 0;
    }
    return current;
  }

 private:
  struct Axis {
    int64_t size;
    int64_t stride;
    int64_t at;
  };
  std::vector<Axis> axes_;  // Innermost first.
  int64_t offset_ = 0;
};

// A tensor of the elements of `source` that `next()` names in turn. A negative index stands for `filler`.
template <typename Next>
Tensor Picked(const Tensor& source, const Shape& shape, Next next, const char* filler = nullptr) {
  const TensorType type = {source.type.element, shape};
  const int64_t size = SizeOf(type.element);
  std::string bytes(type.bytes(), '\0');
  for (char* to = bytes.data(); to != bytes.data() + bytes.size(); to += size) {
    const int64_t index = next();
    const char* from = index < 0 && filler != nullptr ? filler : source.data->data() + index * size;
    // A constant size makes the usual copy one instruction.
    size == 4 ? std::memcpy(to, from, 4) : std::memcpy(to, from, size);
  }
  return {type, MakeBlob(std::move(bytes))};
}

// The rows of a tensor along one axis.
struct Lanes {
  Lanes(const Shape& shape, size_t axis)
      : length(shape[axis]),
        stride(CountOf(shape, axis + 1, shape.size())),
        count(CountOf(shape, 0, axis) * stride) {}
  int64_t Start(int64_t lane) const { return lane / stride * stride * length + lane % stride; }

  int64_t length;
  int64_t stride;
  int64_t count;
};

}  // namespace kcheck::reference
