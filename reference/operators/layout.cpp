// Operators that keep every element, and only change where it lies.
#include <numeric>

#include "core/text.h"
#include "reference/indexing.h"
#include "reference/operator.h"

namespace kcheck::reference {
namespace {

// The output is the input read with these sizes and strides, and then has the shape `result`.
struct View {
  Shape sizes;
  Shape strides;
  Shape result;
};

View Permuted(const Shape& shape, const std::vector<size_t>& order) {
  const Shape strides = StridesOf(shape);
  View view;
  for (const size_t axis : order) {
    view.sizes.push_back(shape[axis]);
    view.strides.push_back(strides[axis]);
  }
  view.result = view.sizes;
  return view;
}

View TransposeView(const Operation& operation, const Shape& x) {
  operation.AllowOnly({"perm"});
  std::vector<size_t> order = CheckedAxes(operation, operation.Integers("perm"), x.size());
  if (!operation.Has("perm")) {
    order.resize(x.size());
    std::iota(order.rbegin(), order.rend(), 0);
  }
  Require(operation, order.size() == x.size(), "'perm' must list all {} axes", x.size());
  return Permuted(x, order);
}

View ExpandView(const Operation& operation, const Shape& x) {
  operation.AllowOnly({"shape"});
  const Shape result = Broadcast(operation, x, operation.Integers("shape"));
  return {result, BroadcastStrides(x, result), result};
}

View TileView(const Operation& operation, const Shape& x) {
  operation.AllowOnly({"repeats"});
  const Shape repeats = operation.Integers("repeats", x.size(), 1);
  const Shape strides = StridesOf(x);
  View view;
  for (size_t axis = 0; axis < x.size(); ++axis) {
    view.sizes.insert(view.sizes.end(), {repeats[axis], x[axis]});
    view.strides.insert(view.strides.end(), {0, strides[axis]});
    view.result.push_back(ElementCount({repeats[axis], x[axis]}));
  }
  return view;
}

int64_t BlockSize(const Operation& operation, const Shape& x) {
  const int64_t block = operation.Integer("blocksize", 0);
  Require(operation, x.size() == 4, "the input must be [N, C, H, W], not {}", ToString(x));
  Require(operation, block >= 1 && block <= 1 << 20,
          "it needs the attribute 'blocksize', from 1 to 1,048,576");
  return block;
}

View DepthToSpaceView(const Operation& operation, const Shape& x) {
  operation.AllowOnly({"blocksize", "mode"});
  const int64_t block = BlockSize(operation, x);
  const std::string mode = Lowercase(operation.Text("mode", "DCR"));
  Require(operation, mode == "dcr" || mode == "crd", "'mode' must be DCR or CRD");
  Require(operation, x[1] % (block * block) == 0, "{} channels do not fill blocks of {} x {}", x[1], block,
          block);
  const int64_t channels = x[1] / (block * block);
  View view = mode == "dcr" ? Permuted({x[0], block, block, channels, x[2], x[3]}, {0, 3, 4, 1, 5, 2})
                            : Permuted({x[0], channels, block, block, x[2], x[3]}, {0, 1, 4, 2, 5, 3});
  view.result = {x[0], channels, x[2] * block, x[3] * block};
  return view;
}

View SpaceToDepthView(const Operation& operation, const Shape& x) {
  operation.AllowOnly({"blocksize"});
  const int64_t block = BlockSize(operation, x);
  Require(operation, x[2] % block == 0 && x[3] % block == 0, "blocks of {} do not divide {}", block,
          ToString(x));
  View view = Permuted({x[0], x[1], x[2] / block, block, x[3] / block, block}, {0, 3, 5, 1, 2, 4});
  view.result = {x[0], ElementCount({x[1], block, block}), x[2] / block, x[3] / block};
  return view;
}

Operator ViewOperator(View (*view_of)(const Operation&, const Shape&)) {
  const auto types = [=](const Operation& operation) {
    operation.RequireInputs(1, 1);
    return Shaped(operation, view_of(operation, operation.inputs[0].shape).result);
  };
  const auto compute = [=](Call& call) {
    const View view = view_of(call.operation, call.shape(0));
    Walk walk(view.sizes, view.strides);
    call.outputs[0].PutAll(Picked(call.inputs[0], call.types[0].shape, [&] { return walk.Next(); }));
  };
  return {types, compute, true};
}

Shape ReshapeShape(const Operation& operation, const Shape& x) {
  operation.AllowOnly({"shape", "allowzero"});
  Require(operation, operation.Has("shape"), "it needs the attribute 'shape'");
  Shape shape = operation.Integers("shape");
  for (size_t axis = 0; axis < std::min(shape.size(), x.size()); ++axis) {
    if (shape[axis] == 0 && operation.Integer("allowzero", 0) == 0) shape[axis] = x[axis];
  }
  if (const auto open = std::ranges::find(shape, -1); open != shape.end()) {
    *open = 1;
    *open = ElementCount(x) / std::max<int64_t>(ElementCount(shape), 1);
  }
  Require(operation, ElementCount(shape) == ElementCount(x), "{} cannot become {}", ToString(x),
          ToString(operation.Integers("shape")));
  return shape;
}

Shape FlattenShape(const Operation& operation, const Shape& x) {
  operation.AllowOnly({"axis"});
  const int64_t given = operation.Integer("axis", 1);
  const size_t axis = given == std::ssize(x) ? x.size() : CheckedAxis(operation, given, x.size());
  return {CountOf(x, 0, axis), CountOf(x, axis, x.size())};
}

Shape SqueezeShape(const Operation& operation, const Shape& x) {
  operation.AllowOnly({"axes"});
  const std::vector<size_t> axes = CheckedAxes(operation, operation.Integers("axes"), x.size());
  Shape shape;
  for (size_t axis = 0; axis < x.size(); ++axis) {
    const bool dropped = axes.empty() ? x[axis] == 1 : std::ranges::count(axes, axis) > 0;
    Require(operation, !dropped || x[axis] == 1, "the axis {} of {} is not of size 1", axis, ToString(x));
    if (!dropped) shape.push_back(x[axis]);
  }
  return shape;
}

Shape UnsqueezeShape(const Operation& operation, const Shape& x) {
  operation.AllowOnly({"axes"});
  const Shape given = operation.Integers("axes");
  std::vector<size_t> axes = CheckedAxes(operation, given, x.size() + given.size());
  std::ranges::sort(axes);
  Shape shape = x;
  for (const size_t axis : axes) shape.insert(shape.begin() + axis, 1);
  return shape;
}

Operator ReshapingOperator(Shape (*shape_of)(const Operation&, const Shape&)) {
  const auto types = [=](const Operation& operation) {
    operation.RequireInputs(1, 1);
    return Shaped(operation, shape_of(operation, operation.inputs[0].shape));
  };
  return {types, [](Call& call) { call.outputs[0].PutAll(call.inputs[0]); }, true};
}

std::vector<TensorType> ConcatTypes(const Operation& operation) {
  operation.RequireInputs(1, 4096);
  operation.AllowOnly({"axis"});
  Require(operation, operation.Has("axis"), "it needs the attribute 'axis'");
  TensorType result = operation.inputs[0];
  const size_t axis = CheckedAxis(operation, operation.Integer("axis", 0), result.shape.size());
  result.shape[axis] = 0;
  for (const TensorType& input : operation.inputs) {
    TensorType expected = result;
    if (input.shape.size() > axis) expected.shape[axis] = input.shape[axis];
    Require(operation, input == expected, "{} of {} and {} of {} differ in more than axis {}",
            ToString(operation.inputs[0].shape), Name(result.element), ToString(input.shape),
            Name(input.element), axis);
    result.shape[axis] += input.shape[axis];
  }
  return {result};
}

void ComputeConcat(Call& call) {
  const TensorType& type = call.types[0];
  const int64_t rows = CountOf(
      type.shape, 0, CheckedAxis(call.operation, call.operation.Integer("axis", 0), type.shape.size()));
  std::string bytes;
  bytes.reserve(type.bytes());
  for (int64_t row = 0; row < rows; ++row) {
    for (const Tensor& input : call.inputs) {
      const size_t size = input.data->size() / rows;
      bytes.append(*input.data, row * size, size);
    }
  }
  call.outputs[0].PutAll({type, MakeBlob(std::move(bytes))});
}

}  // namespace

void AddLayoutOperators(OperatorTable& table) {
  table["transpose"] = ViewOperator(TransposeView);
  table["expand"] = ViewOperator(ExpandView);
  table["tile"] = ViewOperator(TileView);
  table["depth_to_space"] = ViewOperator(DepthToSpaceView);
  table["space_to_depth"] = ViewOperator(SpaceToDepthView);
  table["reshape"] = ReshapingOperator(ReshapeShape);
  table["flatten"] = ReshapingOperator(FlattenShape);
  table["squeeze"] = ReshapingOperator(SqueezeShape);
  table["unsqueeze"] = ReshapingOperator(UnsqueezeShape);
  table["concat"] = {ConcatTypes, ComputeConcat, true};
}

}  // namespace kcheck::reference
