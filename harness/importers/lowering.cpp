#include "harness/importers/lowering.h"

#include <fmt/core.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <utility>

#include "core/error.h"
#include "harness/importers/attention.h"
#include "harness/importers/folding.h"
#include "harness/importers/gathering.h"
#include "harness/importers/quantized.h"
#include "harness/importers/suppression.h"

namespace kcheck::importers {
namespace {

std::string OperatorName(const std::string& type) {
  static const std::map<std::string, std::string> irregular = {
      {"MatMul", "matmul"},
      {"PRelu", "prelu"},
      {"LRN", "lrn"},
      {"IsNaN", "is_nan"},
      {"Upsample", "resize"},
      {"Dropout", "identity"},
      {"CastLike", "cast"},
      {"RMSNormalization", "rms_normalization"},
      {"SimplifiedLayerNormalization", "rms_normalization"},
      {"MatMulInteger", "matmul_integer"},
      {"QLinearMatMul", "qlinear_matmul"},
      {"QLinearConv", "qlinear_conv"},
      {"Scatter", "scatter_elements"},
      {"ScatterND", "scatter_nd"},
      {"com.microsoft.QuantizeLinear", "quantize_linear"},
      {"com.microsoft.DequantizeLinear", "dequantize_linear"}};
  if (irregular.contains(type)) return irregular.at(type);
  std::string name;
  for (const unsigned char letter : type) {
    if (std::isupper(letter) != 0 && !name.empty()) name += '_';
    name += static_cast<char>(std::tolower(letter));
  }
  return name;
}

// The attributes that a node's inputs after the first stand for. None where they are all data.
std::vector<std::string> ConstantInputs(const std::string& type, int64_t opset) {
  static const std::map<std::string, std::vector<std::string>> table = {
      {"Reshape", {"shape"}},
      {"Expand", {"shape"}},
      {"Squeeze", {"axes"}},
      {"Unsqueeze", {"axes"}},
      {"Split", {"split"}},
      {"Tile", {"repeats"}},
      {"TopK", {"k"}},
      {"CumSum", {"axis"}},
      {"Clip", {"min", "max"}},
      {"Pad", {"pads", "value", "axes"}},
      {"Upsample", {"scales"}},
      {"CastLike", {""}},
      {"Dropout", {"", "training_mode"}},
      {"Resize", {"", "scales", "sizes"}},
      {"Slice", {"starts", "ends", "axes", "steps"}}};
  if (type.starts_with("Reduce")) return {"axes"};
  if (type == "Resize" && opset < 11) return {"scales"};
  return table.contains(type) ? table.at(type) : std::vector<std::string>();
}

void Refuse(bool unsupported, const std::string& reason) {
  if (unsupported) throw InputError(reason);
}

void Rename(Operation& operation, const std::string& from, const std::string& to) {
  if (auto attribute = operation.attributes.extract(from))
    operation.attributes[to] = std::move(attribute.mapped());
}

// Takes out an attribute that only has a meaning here with one value.
void RequireAndDrop(Operation& operation, const std::string& key, int64_t value) {
  Refuse(operation.Integer(key, value) != value, fmt::format("only {} is supported for '{}'", value, key));
  operation.attributes.erase(key);
}

// auto_pad and output_shape become pads.
void LowerWindow(Operation& operation) {
  const std::string mode = operation.Text("auto_pad", "NOTSET");
  const Shape wanted = operation.Integers("output_shape");
  operation.attributes.erase("auto_pad");
  operation.attributes.erase("output_shape");
  const bool same = mode == "SAME_UPPER" || mode == "SAME_LOWER";
  Refuse(!same && mode != "VALID" && mode != "NOTSET" && !mode.empty(), "its auto_pad is unknown");
  if (same || mode == "VALID") {
    operation.attributes.erase("pads");
    operation.attributes.erase("ceil_mode");
  }
  if (!same && wanted.empty()) return;

  const Shape& x = operation.inputs.at(0).shape;
  const size_t weights = operation.name == "qlinear_conv" ? 3 : 1;
  const Shape kernel = operation.inputs.size() > weights ? operation.inputs[weights].shape
                                                         : operation.Integers("kernel_shape");
  const size_t rank = std::max<size_t>(x.size(), 2) - 2;
  Refuse(kernel.size() < rank || (!wanted.empty() && wanted.size() < rank),
         "its window does not suit its input");
  const Shape strides = operation.Integers("strides", rank, 1);
  const Shape dilations = operation.Integers("dilations", rank, 1);
  const bool transposed = operation.name == "conv_transpose";
  Shape extra = operation.Integers("output_padding", rank, 0);
  Shape pads(2 * rank);
  for (size_t axis = 0; axis < rank; ++axis) {
    const int64_t size = x[2 + axis];
    const int64_t taps = kernel[kernel.size() - rank + axis];
    const int64_t goal = wanted.empty() ? 0 : wanted[wanted.size() - rank + axis];
    Refuse(std::min({strides[axis], dilations[axis], taps, extra[axis] + 1, goal + 1}) < 1 ||
               std::max({strides[axis], dilations[axis], taps, extra[axis], goal}) > 1 << 20,
           "its window is out of range");
    const int64_t extent = (taps - 1) * dilations[axis] + 1;
    int64_t total = (size - 1) / strides[axis] * strides[axis] + extent - size;
    if (transposed) {
      total =
          (size - 1) * strides[axis] + extra[axis] + extent - (wanted.empty() ? size * strides[axis] : goal);
      extra[axis] += std::max<int64_t>(-total, 0);
    }
    total = std::max<int64_t>(total, 0);
    pads[axis] = mode == "SAME_UPPER" ? total / 2 : total - total / 2;
    pads[rank + axis] = total - pads[axis];
  }
  operation.attributes["pads"] = pads;
  if (transposed) operation.attributes["output_padding"] = extra;
}

// Runtimes multiply a size by its scale in float, where 10 * 1.9f is 19 and not just under it.
void RoundScalesAsFloats(Operation& operation) {
  std::vector<double> scales = operation.Reals("scales");
  const Shape& shape = operation.inputs[0].shape;
  if (scales.empty() || scales.size() != shape.size() || operation.Has("axes")) return;
  for (size_t axis = 0; axis < shape.size(); ++axis) {
    const auto size = static_cast<double>(shape[axis]);
    const double length = std::floor(static_cast<float>(size * scales[axis]));
    if (size * scales[axis] >= length) continue;
    scales[axis] = length / size;
    if (size * scales[axis] < length) scales[axis] = std::nextafter(scales[axis], length);
  }
  operation.attributes["scales"] = scales;
}

void LowerResize(Operation& operation, int64_t opset) {
  RequireAndDrop(operation, "antialias", 0);
  Refuse(operation.Text("keep_aspect_ratio_policy", "stretch") != "stretch",
         "keeping the aspect ratio is not supported");
  for (const char* key :
       {"cubic_coeff_a", "exclude_outside", "extrapolation_value", "keep_aspect_ratio_policy"})
    operation.attributes.erase(key);
  if (operation.Has("height_scale")) {
    operation.attributes["scales"] =
        std::vector{1.0, 1.0, operation.Real("height_scale", 1), operation.Real("width_scale", 1)};
    operation.attributes.erase("height_scale");
    operation.attributes.erase("width_scale");
  }
  if (operation.Text("mode", "") == "bilinear") operation.attributes["mode"] = "linear";
  RoundScalesAsFloats(operation);
  if (opset >= 11) return;
  operation.attributes["coordinate_transformation_mode"] = "asymmetric";
  operation.attributes["nearest_mode"] = "simple";
}

// Before opset 7, the second input lines up from an axis, not from the end.
void LowerOldBroadcast(Operation& operation) {
  if (operation.inputs.size() == 2 &&
      (operation.name == "prelu" || (operation.Has("broadcast") && operation.Has("axis")))) {
    const int64_t rank = std::ssize(operation.inputs[0].shape);
    const int64_t axis = operation.Integer("axis", 1);
    Shape& shape = operation.inputs[1].shape;
    Refuse(axis < -rank || axis > rank, "its axis is out of range");
    shape.resize(std::max(std::ssize(shape), rank - (axis < 0 ? axis + rank : axis)), 1);
    operation.attributes.erase("axis");
  }
  operation.attributes.erase("broadcast");
}

// Before opset 13, all the axes from `axis` on are one row.
void LowerOldSoftmax(Step& step) {
  Shape& shape = step.operation.inputs.at(0).shape;
  const int64_t given = step.operation.Integer("axis", 1);
  const int64_t axis = given < 0 ? given + std::ssize(shape) : given;
  Refuse(axis < 0 || axis > std::ssize(shape), "its axis is out of range");
  step.output_shape = shape;
  shape = {ElementCount({shape.begin(), shape.begin() + axis}),
           ElementCount({shape.begin() + axis, shape.end()})};
  step.operation.attributes["axis"] = Shape{1};
}

std::vector<Step> LowerCast(Step step, const Node& node, const NodeInputs& inputs) {
  Operation& operation = step.operation;
  const int64_t to = operation.Integer("to", 0);
  const bool like = node.type == "CastLike" && inputs.tensors.size() == 2 && inputs.tensors[1] != nullptr;
  const std::optional<ElementType> element = like ? inputs.tensors[1]->type.element : ElementOfOnnxType(to);
  Refuse(!element, "kernels do not take the type that it casts to");
  // Booleans are held as uchar, and the two casts differ.
  Refuse(like && element == ElementType::kUchar, "it is not known whether it casts to bool or to uint8");
  operation.attributes = {{"to", std::string(Name(*element))}};
  if (to != kOnnxBool) return {step};
  const std::string is_zero = step.outputs.at(0) + " is zero";
  return {{{"not", {}, operation.inputs}, step.inputs, {is_zero}},
          {{"not", {}, {{ElementType::kUchar, operation.inputs.at(0).shape}}}, {is_zero}, step.outputs}};
}

// The kernel's output has a column for every element, and those that it does not need hold -1.
std::vector<Step> LowerNonZero(Step step) {
  const auto trim = [](const Tensor& padded) {
    const int64_t width = padded.type.shape[1];
    int64_t found = 0;
    while (found < width && padded.at(found) >= 0) ++found;
    Shape places(padded.type.shape[0] * found);
    for (int64_t i = 0; i < std::ssize(places); ++i)
      places[i] = std::llround(padded.at(i / found * width + i % found));
    return Longs({padded.type.shape[0], found}, places);
  };
  const std::vector<std::string> outputs = std::exchange(step.outputs, {step.outputs[0] + " padded"});
  return {step, {.inputs = step.outputs, .outputs = outputs, .on_host = trim}};
}

Step PlainStep(const Node& node, int64_t opset, const NodeInputs& inputs) {
  Step step = {{OperatorName(node.type), node.attributes}, {}, node.outputs};
  const std::vector<std::string> constants = ConstantInputs(node.type, opset);
  for (size_t i = 0; i < inputs.tensors.size(); ++i) {
    const Tensor* tensor = inputs.tensors[i];
    if (i == 0 || constants.empty()) {
      const bool is_zero_point = i == 2 && node.type.ends_with("Integer");
      Refuse(tensor == nullptr && i + 1 < inputs.tensors.size() && !is_zero_point,
             "it leaves out an input that it needs");
      if (tensor == nullptr) continue;
      step.inputs.push_back(node.inputs[i]);
      step.operation.inputs.push_back(tensor->type);
    } else if (tensor != nullptr) {
      Refuse(i > constants.size(), "it has too many inputs");
      const std::string& key = constants[i - 1];
      // An empty tensor stands for none, but an empty shape is a scalar's.
      if (!key.empty() && (tensor->type.count() > 0 || key == "shape"))
        step.operation.attributes[key] = ValuesOf(node, inputs, i);
    }
  }
  Refuse(step.inputs.empty(), "it has no input");
  return step;
}

}  // namespace

Lowered Lower(const Node& node, int64_t opset, const NodeInputs& inputs,
              const std::vector<std::string>& operators) {
  Refuse(node.outputs.empty(), "it has no output");
  if (std::optional<Tensor> constant = Fold(node, inputs)) return {{}, std::move(constant)};
  if (node.type == "NonMaxSuppression") return LowerSuppression(node, inputs);
  if (node.type == "GatherElements" || node.type == "GatherND") return LowerGathering(node, inputs);
  if (node.type == "Attention") return LowerAttention(node, opset, inputs);
  if (node.type == "com.microsoft.MatMulNBits") return LowerBlockedProduct(node, inputs);
  Refuse(node.type == "If", "which branch it takes depends on the model's inputs");
  Refuse(std::ranges::count(operators, OperatorName(node.type)) == 0, kNoOperator);
  Refuse(!node.unreadable.empty(),
         fmt::format("its attribute '{}' is of a kind that is not supported", node.unreadable));

  Step step = PlainStep(node, opset, inputs);
  Operation& operation = step.operation;
  const std::string& name = operation.name;
  for (const char* key : {"consumed_inputs", "is_test", "momentum", "stash_type", "storage_order"})
    operation.attributes.erase(key);
  RequireAndDrop(operation, "training_mode", 0);
  // MXNet's exporter wrote 0 for what has one number for each channel all the same.
  if (operation.inputs.back().shape.size() == 1) operation.attributes.erase("spatial");
  RequireAndDrop(operation, "spatial", 1);
  Rename(operation, "transA", "trans_a");
  Rename(operation, "transB", "trans_b");
  Rename(operation, "paddings", "pads");
  if (opset < 7) LowerOldBroadcast(operation);

  if (name == "cast") return {LowerCast(step, node, inputs)};
  if (name == "non_zero") return {LowerNonZero(step)};
  if (name == "quantize_linear" || name == "dequantize_linear") return LowerQuantizing(step, node);
  if (name.starts_with("conv") || name == "qlinear_conv" || name.ends_with("_pool")) LowerWindow(operation);
  if (name == "resize") LowerResize(operation, opset);
  if (name == "identity") operation.attributes.clear();
  if (name == "batch_normalization") Refuse(node.outputs.size() > 1 && opset < 14, "it is in training mode");
  if (name == "concat" && opset < 4) operation.attributes.try_emplace("axis", Shape{1});
  if (name == "split" && !operation.Has("split"))
    operation.attributes["num_outputs"] = Shape{std::ssize(node.outputs)};
  if ((name.ends_with("softmax") || name == "hardmax") && opset < 13) LowerOldSoftmax(step);
  if (name.ends_with("_integer") && step.inputs.size() == 3 && inputs.tensors[2] == nullptr)
    return WithFirstZeroPoint(step);
  return {{step}};
}

}  // namespace kcheck::importers
