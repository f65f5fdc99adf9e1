#include "harness/importers/folding.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>
#include <cstring>

#include "core/error.h"

namespace kcheck::importers {
namespace {

Tensor FoldConstant(const Node& node, const Operation& attributes) {
  if (node.value) return *node.value;
  for (const std::string key : {"value_int", "value_ints", "value_float", "value_floats"}) {
    if (!attributes.Has(key)) continue;
    const Shape shape = key.ends_with('s') ? Shape{std::ssize(attributes.Reals(key))} : Shape{};
    if (shape.empty()) attributes.Real(key, 0);
    if (key.starts_with("value_int")) return Longs(shape, attributes.Integers(key));
    return FromDoubles({ElementType::kFloat, shape}, attributes.Reals(key));
  }
  throw InputError("kernels do not take its type");
}

Tensor FoldShape(const Operation& attributes, const Shape& shape) {
  const int64_t rank = std::ssize(shape);
  const auto position = [&](const char* key, int64_t fallback) {
    const int64_t given = attributes.Integer(key, fallback);
    return std::clamp<int64_t>(given < 0 ? given + rank : given, 0, rank);
  };
  const int64_t first = position("start", 0);
  const int64_t last = std::max(first, position("end", rank));
  return Longs({last - first}, {shape.begin() + first, shape.begin() + last});
}

Tensor FoldConstantOfShape(const Node& node, const NodeInputs& inputs) {
  if (!node.unreadable.empty()) throw InputError("kernels do not take its type");
  const Operation shape = {node.type, {{"shape", ValuesOf(node, inputs, 0)}}};
  const Tensor value = node.value.value_or(FromDoubles({ElementType::kFloat, {}}, std::array{0.0}));
  const TensorType type = {value.type.element, shape.Integers("shape")};
  if (value.type.count() != 1) throw InputError("its value is not one number");
  if (type.count() > kMaxFoldedElements) throw InputError("its output is too large");
  return Materialize(type, {.data = value.data});
}

Tensor FoldRange(const Node& node, const NodeInputs& inputs) {
  const double start = NumberOf(node, inputs, 0);
  const double limit = NumberOf(node, inputs, 1);
  const double delta = NumberOf(node, inputs, 2);
  const double count = std::ceil((limit - start) / delta);
  if (!(count <= kMaxFoldedElements / 8.0) || std::max(std::fabs(start), std::fabs(limit)) >= 0x1p53)
    throw InputError("its output is too large");
  std::vector<double> values(static_cast<size_t>(std::max(count, 0.0)));
  for (size_t i = 0; i < values.size(); ++i) values[i] = start + static_cast<double>(i) * delta;
  return FromDoubles({inputs.tensors[0]->type.element, {std::ssize(values)}}, values);
}

}  // namespace

Tensor Longs(const Shape& shape, const Shape& values) {
  return {{ElementType::kLong, shape},
          MakeBlob({reinterpret_cast<const char*>(values.data()), values.size() * sizeof(int64_t)})};
}

const Tensor& RequiredInput(const NodeInputs& inputs, size_t input) {
  if (input >= inputs.tensors.size() || inputs.tensors[input] == nullptr)
    throw InputError("it leaves out an input that it needs");
  return *inputs.tensors[input];
}

Attribute ValuesOf(const Node& node, const NodeInputs& inputs, size_t input) {
  const Tensor& tensor = RequiredInput(inputs, input);
  if (inputs.invented[input]) {
    throw InputError(fmt::format("its input '{}' must be known ahead, but depends on the model's inputs",
                                 node.inputs[input]));
  }
  if (tensor.type.count() > 4096)
    throw InputError(fmt::format("its input '{}' is too long", node.inputs[input]));
  if (IsFloat(tensor.type.element)) return ToDoubles(tensor);
  Shape values(tensor.type.count());
  for (int64_t i = 0; i < std::ssize(values); ++i) {
    if (SizeOf(tensor.type.element) == 8) {
      std::memcpy(&values[i], tensor.data->data() + 8 * i, 8);
    } else {
      values[i] = static_cast<int64_t>(tensor.at(i));
    }
    if (IsUnsigned(tensor.type.element) && values[i] < 0)
      throw InputError(fmt::format("its input '{}' is too large", node.inputs[input]));
  }
  return values;
}

double NumberOf(const Node& node, const NodeInputs& inputs, size_t input) {
  return Operation{node.type, {{"input", ValuesOf(node, inputs, input)}}}.Real("input", 0);
}

std::optional<Tensor> Fold(const Node& node, const NodeInputs& inputs) {
  const Operation attributes = {node.type, node.attributes};
  if (node.type == "Constant") return FoldConstant(node, attributes);
  if (node.type == "ConstantOfShape") return FoldConstantOfShape(node, inputs);
  if (node.type == "Shape") return FoldShape(attributes, RequiredInput(inputs, 0).type.shape);
  if (node.type == "Size") return Longs({}, {RequiredInput(inputs, 0).type.count()});
  if (node.type == "Range") return FoldRange(node, inputs);
  return std::nullopt;
}

}  // namespace kcheck::importers
