#include "reference/window.h"

#include "reference/operator.h"

namespace kcheck::reference {

size_t SpatialRank(const Operation& operation) {
  const Shape& shape = operation.inputs[0].shape;
  Require(operation, shape.size() >= 3 && shape.size() <= 5,
          "the input must be [batch, channels] and 1 to 3 spatial axes, not {}", ToString(shape));
  return shape.size() - 2;
}

Window::Window(const Operation& operation, const Shape& kernel, bool transposed)
    : rank(SpatialRank(operation)) {
  const auto read = [&](std::string_view key, size_t count, int64_t least) {
    Shape values = operation.Integers(key, count, least);
    for (const int64_t value : values) {
      Require(operation, value >= least && value <= 1 << 20, "'{}' must be from {} to 1,048,576", key, least);
    }
    return values;
  };
  const Shape strides = read("strides", rank, 1);
  const Shape dilations = read("dilations", rank, 1);
  const Shape pads = read("pads", 2 * rank, 0);
  const Shape extra = read("output_padding", rank, 0);
  const Shape wanted = read("output_shape", rank, 0);
  const bool ceil = operation.Integer("ceil_mode", 0) != 0;
  ElementCount(kernel);
  for (size_t i = 0; i < rank; ++i) {
    WindowAxis& axis = axes[3 - rank + i];
    axis = {
        operation.inputs[0].shape[2 + i], 0, kernel[i], strides[i], dilations[i], pads[i], pads[rank + i]};
    Require(operation, axis.kernel >= 1, "the window {} is empty", ToString(kernel));
    const int64_t padding = axis.pad_before + axis.pad_after;
    if (transposed) {
      const int64_t full = (axis.input - 1) * axis.stride + axis.extent() + extra[i];
      axis.output = wanted[i] > 0 ? wanted[i] : full - padding;
      if (wanted[i] > 0) axis.pad_before = (std::max<int64_t>(full - wanted[i], 0) + 1) / 2;
    } else if (const int64_t room = axis.input + padding - axis.extent(); room > (ceil ? -axis.stride : -1)) {
      axis.output = (room + (ceil ? axis.stride - 1 : 0)) / axis.stride + 1;
      // No window starts in the trailing padding.
      if (ceil && axis.Source(axis.output - 1, 0) >= axis.input) --axis.output;
    }
    Require(operation, axis.output >= 1, "the window {} does not fit the padded input {}", ToString(kernel),
            ToString(operation.inputs[0].shape));
  }
}

Shape Window::OutputShape(int64_t batch, int64_t channels) const {
  Shape shape = {batch, channels};
  for (size_t axis = 3 - rank; axis < 3; ++axis) shape.push_back(axes[axis].output);
  return shape;
}

}  // namespace kcheck::reference
