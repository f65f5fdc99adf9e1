// The sliding window of convolutions and poolings, always on three spatial axes.
#pragma once

#include <array>

#include "core/operation.h"

namespace kcheck::reference {

struct WindowAxis {
  int64_t input = 1;
  int64_t output = 1;
  int64_t kernel = 1;
  int64_t stride = 1;
  int64_t dilation = 1;
  int64_t pad_before = 0;
  int64_t pad_after = 0;

  int64_t extent() const { return (kernel - 1) * dilation + 1; }
  // The input that a tap of an output reads; it may lie in the padding.
  int64_t Source(int64_t at, int64_t tap) const { return at * stride + tap * dilation - pad_before; }
  bool Inside(int64_t source) const { return source >= 0 && source < input; }
};

struct Window {
  // Reads and checks strides, dilations, pads, ceil_mode, output_padding and output_shape.
  Window(const Operation& operation, const Shape& kernel, bool transposed = false);

  int64_t inputs() const { return axes[0].input * axes[1].input * axes[2].input; }
  int64_t outputs() const { return axes[0].output * axes[1].output * axes[2].output; }
  int64_t taps() const { return axes[0].kernel * axes[1].kernel * axes[2].kernel; }
  Shape OutputShape(int64_t batch, int64_t channels) const;

  size_t rank;
  std::array<WindowAxis, 3> axes;  // Depth, height, width: the first may be stand-ins of size 1.
};

// The number of the first input's spatial axes. Throws InputError unless it is 1 to 3.
size_t SpatialRank(const Operation& operation);

}  // namespace kcheck::reference
