// Operators that read one input through strides: changes of shape, transposes and slices.
#include <fmt/core.h>

#include <algorithm>

#include "kernels/map.h"

namespace kcheck::kernels::movement {
namespace {

const Shape& OnlyInput(const Operation& operation, const Names& attributes) {
  operation.AllowOnly(attributes);
  operation.RequireInputs(1, 1);
  return operation.inputs[0].shape;
}

// Element i of the output, counted through `walk`, is the input's at `strides` from `start`.
struct View {
  Shape output;
  Shape walk;
  Shape strides;
  int64_t start = 0;
};

void AddView(Program& program, const View& view, const std::string& name = "y") {
  const TensorType output{program.operation().inputs[0].element, view.output};
  RequireIndexable(program.operation(), output);
  const std::string start = view.start == 0 ? "" : fmt::format("{} + ", view.start);
  AddMap(program, {.reads = {"x"},
                   .output = output,
                   .element = "X_LOAD(" + start + StridedIndex("i", view.walk, view.strides) + ")",
                   .name = name});
}

template <View (*Read)(const Operation&)>
void Copy(Program& program) {
  const View view = Read(program.operation());
  program.Input("x");
  AddView(program, view);
}

View InOrder(const Operation& operation, const Shape& shape) {
  const int64_t count = operation.inputs[0].count();
  Require(operation, ElementCount(shape) == count,
          fmt::format("{} cannot become {}", ToString(operation.inputs[0].shape), ToString(shape)));
  return {shape, {count}, {1}};
}

View Permuted(const Shape& shape, const std::vector<size_t>& order) {
  View view;
  for (const size_t axis : order) {
    view.walk.push_back(shape[axis]);
    view.strides.push_back(Extent(shape, axis + 1));
  }
  view.output = view.walk;
  return view;
}

View Reshape(const Operation& operation) {
  const Shape& x = OnlyInput(operation, {"shape", "allowzero"});
  Require(operation, operation.Has("shape"), "'shape' is missing");
  Shape shape = operation.Integers("shape");
  for (size_t axis = 0; axis < std::min(shape.size(), x.size()); ++axis) {
    if (shape[axis] == 0 && operation.Integer("allowzero", 0) == 0) shape[axis] = x[axis];
  }
  if (const auto open = std::find(shape.begin(), shape.end(), -1); open != shape.end()) {
    *open = 1;
    *open = Extent(x, 0) / std::max<int64_t>(ElementCount(shape), 1);
  }
  return InOrder(operation, shape);
}

View Flatten(const Operation& operation) {
  const Shape& x = OnlyInput(operation, {"axis"});
  const int64_t given = operation.Integer("axis", 1);
  const size_t axis = Axis(operation, given, x.size() + (given < 0 ? 0 : 1));
  return InOrder(operation, {Extent(x, 0, axis), Extent(x, axis)});
}

View Squeeze(const Operation& operation) {
  const Shape& x = OnlyInput(operation, {"axes"});
  const std::vector<size_t> axes = Axes(operation, "axes", x.size(), 0);
  Shape shape;
  for (size_t axis = 0; axis < x.size(); ++axis) {
    if (axes.empty() ? x[axis] != 1 : std::count(axes.begin(), axes.end(), axis) == 0)
      shape.push_back(x[axis]);
  }
  return InOrder(operation, shape);
}

View Unsqueeze(const Operation& operation) {
  Shape shape = OnlyInput(operation, {"axes"});
  std::vector<size_t> axes = Axes(operation, "axes", shape.size() + operation.Integers("axes").size(), 0);
  std::sort(axes.begin(), axes.end());
  for (const size_t axis : axes) shape.insert(shape.begin() + static_cast<ptrdiff_t>(axis), 1);
  return InOrder(operation, shape);
}

View Transpose(const Operation& operation) {
  const Shape& x = OnlyInput(operation, {"perm"});
  std::vector<size_t> order = Axes(operation, "perm", x.size(), x.size());
  Require(operation, order.size() == x.size(), "'perm' must name every axis");
  if (operation.Integers("perm").empty()) std::reverse(order.begin(), order.end());
  return Permuted(x, order);
}

View Slice(const Operation& operation) {
  const Shape& x = OnlyInput(operation, {"starts", "ends", "axes", "steps"});
  Require(operation, operation.Has("starts") && operation.Has("ends"), "'starts' and 'ends' are needed");
  const std::vector<size_t> axes = Axes(operation, "axes", x.size(), operation.Integers("starts").size());
  const Shape starts = operation.Integers("starts", axes.size(), 0);
  const Shape ends = operation.Integers("ends", axes.size(), 0);
  const Shape steps = operation.Integers("steps", axes.size(), 1);
  View view{.walk = x, .strides = RowMajorStrides(x)};
  for (size_t i = 0; i < axes.size(); ++i) {
    const int64_t size = x[axes[i]];
    Require(operation, steps[i] != 0, "a step cannot be 0");
    if (size == 0) continue;
    const int64_t step = std::clamp(steps[i], -size, size);
    const int64_t last = step > 0 ? size : size - 1;
    const int64_t start = std::clamp<int64_t>(starts[i] < 0 ? starts[i] + size : starts[i], 0, last);
    const int64_t end = std::clamp<int64_t>(ends[i] < 0 ? ends[i] + size : ends[i], step > 0 ? 0 : -1, last);
    view.walk[axes[i]] = CeilDiv(std::max<int64_t>(step > 0 ? end - start : start - end, 0), std::abs(step));
    view.start += start * view.strides[axes[i]];
    view.strides[axes[i]] *= step;
  }
  view.output = view.walk;
  return view;
}

View Expand(const Operation& operation) {
  Shape x = OnlyInput(operation, {"shape"});
  const Shape shape = Broadcast(operation, x, operation.Integers("shape"));
  x.insert(x.begin(), shape.size() - x.size(), 1);
  View view{shape, shape, RowMajorStrides(x)};
  for (size_t axis = 0; axis < x.size(); ++axis) {
    if (x[axis] == 1) view.strides[axis] = 0;
  }
  return view;
}

View Tile(const Operation& operation) {
  const Shape& x = OnlyInput(operation, {"repeats"});
  const Shape repeats = operation.Integers("repeats", x.size(), 1);
  View view;
  for (size_t axis = 0; axis < x.size(); ++axis) {
    view.output.push_back(ElementCount({repeats[axis], x[axis]}));
    view.walk.insert(view.walk.end(), {repeats[axis], x[axis]});
    view.strides.insert(view.strides.end(), {0, Extent(x, axis + 1)});
  }
  return view;
}

int64_t BlockSize(const Operation& operation) {
  FirstShape(operation, 4, 4);
  const int64_t block = operation.Integer("blocksize", 0);
  Require(operation, block >= 1 && block <= 1 << 15, "'blocksize' must be from 1 to 32768");
  return block;
}

View DepthToSpace(const Operation& operation) {
  const Shape& x = OnlyInput(operation, {"blocksize", "mode"});
  const int64_t block = BlockSize(operation);
  Require(operation, x[1] % (block * block) == 0, "the square of 'blocksize' must divide the channels");
  const int64_t channels = x[1] / (block * block);
  const std::string mode = Choice(operation, "mode", {"DCR", "CRD", "dcr", "crd"});
  View view = mode == "DCR" || mode == "dcr"
                  ? Permuted({x[0], block, block, channels, x[2], x[3]}, {0, 3, 4, 1, 5, 2})
                  : Permuted({x[0], channels, block, block, x[2], x[3]}, {0, 1, 4, 2, 5, 3});
  view.output = {x[0], channels, x[2] * block, x[3] * block};
  return view;
}

View SpaceToDepth(const Operation& operation) {
  const Shape& x = OnlyInput(operation, {"blocksize"});
  const int64_t block = BlockSize(operation);
  Require(operation, x[2] % block == 0 && x[3] % block == 0,
          "'blocksize' must divide the height and the width");
  View view = Permuted({x[0], x[1], x[2] / block, block, x[3] / block, block}, {0, 3, 5, 1, 2, 4});
  view.output = {x[0], x[1] * block * block, x[2] / block, x[3] / block};
  return view;
}

void Split(Program& program) {
  const Operation& operation = program.operation();
  const Shape& x = OnlyInput(operation, {"axis", "split", "num_outputs"});
  const size_t axis = Axis(operation, operation.Integer("axis", 0), x.size());
  Shape sizes = operation.Integers("split");
  if (sizes.empty()) {
    const int64_t parts = operation.Integer("num_outputs", 0);
    Require(operation, parts >= 1 && parts <= 4096, "give 'split', or 'num_outputs' from 1 to 4096");
    sizes.assign(parts, CeilDiv(x[axis], parts));
    sizes.back() = x[axis] - (parts - 1) * sizes[0];
  }
  program.Input("x");
  int64_t start = 0;
  for (size_t part = 0; part < sizes.size(); ++part) {
    Require(operation, sizes[part] >= 0 && sizes[part] <= x[axis] - start, "the parts do not fit the axis");
    Shape shape = x;
    shape[axis] = sizes[part];
    AddView(program, {shape, shape, RowMajorStrides(x), start * Extent(x, axis + 1)},
            fmt::format("y{}", part));
    start += sizes[part];
  }
  Require(operation, start == x[axis], "the parts do not fill the axis");
}

// The kernel is a flat copy, whatever the shapes.
void ShortenReshape(Operation& operation, const Bindings& schedule) {
  const Shape before = operation.inputs[0].shape;
  ReduceEveryAxis(operation, schedule);
  if (operation.inputs[0].shape != before) operation.attributes["shape"] = Shape{-1};
}

}  // namespace

std::vector<Operator> Operators() {
  return {{"reshape", MapSpace, Copy<Reshape>, ShortenReshape},
          {"flatten", MapSpace, Copy<Flatten>, ReduceEveryAxis},
          {"squeeze", MapSpace, Copy<Squeeze>, ReduceEveryAxis},
          {"unsqueeze", MapSpace, Copy<Unsqueeze>, ReduceEveryAxis},
          {"transpose", MapSpace, Copy<Transpose>, ReduceEveryAxis},
          {"tile", MapSpace, Copy<Tile>, ReduceEveryAxis},
          {"slice", MapSpace, Copy<Slice>},
          {"expand", MapSpace, Copy<Expand>},
          {"depth_to_space", MapSpace, Copy<DepthToSpace>},
          {"space_to_depth", MapSpace, Copy<SpaceToDepth>},
          {"split", MapSpace, Split}};
}

}  // namespace kcheck::kernels::movement
