// The sliding window of convolution and pooling, over one to three spatial axes.
#include "kernels/window.h"

#include <fmt/core.h>

#include <algorithm>

#include "kernels/operator.h"

namespace kcheck::kernels {

Shape Window::OutputShape(int64_t batch, int64_t channels) const {
  Shape shape = {batch, channels};
  shape.insert(shape.end(), output.begin(), output.end());
  return shape;
}

Window ReadWindow(const Operation& operation, const Shape& kernel) {
  constexpr int64_t kMost = 1 << 20;
  const Shape& x = FirstShape(operation, 3, 5);
  const size_t rank = x.size() - 2;
  const Shape pads = operation.Integers("pads", 2 * rank, 0);
  const auto middle = pads.begin() + static_cast<ptrdiff_t>(rank);
  Window window{.input = {x.begin() + 2, x.end()},
                .kernel = kernel,
                .strides = operation.Integers("strides", rank, 1),
                .dilations = operation.Integers("dilations", rank, 1),
                .before = {pads.begin(), middle},
                .after = {middle, pads.end()}};
  const auto require_within = [&](const Shape& values, int64_t least, std::string_view what) {
    Require(operation,
            std::all_of(values.begin(), values.end(), [&](int64_t v) { return v >= least && v <= kMost; }),
            fmt::format("{} must be from {} to {}", what, least, kMost));
  };
  Require(operation, Extent(x, 0) > 0, "the input is empty");
  require_within(window.kernel, 1, "the kernel's sizes");
  require_within(window.strides, 1, "strides");
  require_within(window.dilations, 1, "dilations");
  require_within(pads, operation.name == "conv_transpose" ? -kMost : 0, "pads");
  return window;
}

Window SlidingWindow(const Operation& operation, const Shape& kernel) {
  Window window = ReadWindow(operation, kernel);
  const bool ceil_mode = operation.Integer("ceil_mode", 0) != 0;
  for (size_t axis = 0; axis < kernel.size(); ++axis) {
    const int64_t stride = window.strides[axis];
    const int64_t room = window.input[axis] + window.before[axis] + window.after[axis] - window.Span(axis);
    Require(operation, room > (ceil_mode ? -stride : -1), "the window is larger than the padded input");
    int64_t steps = ceil_mode ? CeilDiv(room, stride) : room / stride;
    // ONNX drops a window that would start in the trailing padding.
    if (ceil_mode && steps * stride >= window.input[axis] + window.before[axis]) --steps;
    window.output.push_back(steps + 1);
  }
  return window;
}

void DefineAxes(Program& program, std::string_view name, const Shape& values, int64_t absent) {
  Shape all = values;
  all.insert(all.begin(), 3 - values.size(), absent);
  for (size_t axis = 0; axis < 3; ++axis) program.Define(fmt::format("{}_{}", name, "DHW"[axis]), all[axis]);
}

void DefineWindow(Program& program, const Window& window) {
  DefineAxes(program, "IN", window.input, 1);
  DefineAxes(program, "OUT", window.output, 1);
  DefineAxes(program, "KERNEL", window.kernel, 1);
  DefineAxes(program, "STRIDE", window.strides, 1);
  DefineAxes(program, "DILATION", window.dilations, 1);
  DefineAxes(program, "PAD", window.before, 0);
}

void ReduceWindowAxis(Operation& operation, const Window& window, size_t axis, int64_t block) {
  const int64_t dropped = window.output[axis] - KeepingEdge(window.output[axis], block);
  // Wide padding can make most of the output; some input must stay.
  const int64_t blocks = std::min(dropped, (window.input[axis] - 1) / window.strides[axis]) / block;
  operation.inputs[0].shape[axis + 2] -= blocks * block * window.strides[axis];
}

}  // namespace kcheck::kernels
