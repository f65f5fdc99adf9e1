// The sliding window of convolution and pooling, over one to three spatial axes.
#pragma once

#include "kernels/program.h"

namespace kcheck::kernels {

// Each has one entry for each spatial axis.
struct Window {
  Shape input;
  Shape kernel;
  Shape strides;
  Shape dilations;
  Shape before;
  Shape after;
  Shape output;

  int64_t Span(size_t axis) const { return (kernel[axis] - 1) * dilations[axis] + 1; }
  // [batch, channels, output...].
  Shape OutputShape(int64_t batch, int64_t channels) const;
};

// Reads strides, dilations and pads, and leaves `output` empty.
Window ReadWindow(const Operation& operation, const Shape& kernel);
// With `output`, by `ceil_mode` too.
Window SlidingWindow(const Operation& operation, const Shape& kernel);

// IN_W, OUT_W, KERNEL_W, STRIDE_W, DILATION_W and PAD_W, and the same for H and D.
void DefineWindow(Program& program, const Window& window);
// An axis that the tensor lacks gets `absent`.
void DefineAxes(Program& program, std::string_view name, const Shape& values, int64_t absent);

// Shortens one spatial axis of the first input to about two blocks of output.
void ReduceWindowAxis(Operation& operation, const Window& window, size_t axis, int64_t block);

}  // namespace kcheck::kernels
