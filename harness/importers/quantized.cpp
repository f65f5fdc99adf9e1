#include "harness/importers/quantized.h"

#include "core/error.h"
#include "harness/importers/folding.h"
#include "harness/importers/host_cast.h"
#include "harness/importers/nibbles.h"

namespace kcheck::importers {
namespace {

// The operator takes floats, and divides in the scale's type. `precision` is the type that the node asks for.
void CastForDivision(Step& step, int64_t precision, std::vector<Step>& before) {
  const std::vector<TensorType>& inputs = step.operation.inputs;
  if (inputs.size() < 2 || (precision == 0 && IsFloat(inputs[0].element))) return;
  const std::optional<ElementType> element = precision == 0 ? ElementType::kFloat : HeldType(precision);
  if (!element || !IsFloat(*element))
    throw InputError("kernels do not divide in the type of its 'precision'");
  for (const size_t input : {0, 1}) CastOnHost(step, input, *element, before);
}

}  // namespace

Lowered LowerQuantizing(Step step, const Node& node) {
  Operation& operation = step.operation;
  const bool to_levels = operation.name == "quantize_linear";
  const int64_t wanted = operation.Integer("output_dtype", 0);
  Lowered lowered;
  if (to_levels) CastForDivision(step, operation.Integer("precision", 0), lowered.steps);
  for (const char* key : {"output_dtype", "saturate", "precision"}) operation.attributes.erase(key);
  if (wanted != 0) {
    const std::optional<ElementType> element = HeldType(wanted);
    if (!element) throw InputError("kernels do not take the type of its output");
    operation.attributes["output_dtype"] = std::string(Name(*element));
  }
  if (!node.four_bits) {
    lowered.steps.push_back(step);
    return lowered;
  }

  const Shape shape = operation.inputs[0].shape;
  operation.attributes["bits"] = Shape{4};
  if (!to_levels) operation.attributes["shape"] = shape;
  for (size_t i = to_levels ? 2 : 0; i < step.inputs.size(); i += 2) {
    const std::string packed = node.outputs[0] + (i == 0 ? " packed" : " packed zero point");
    lowered.steps.push_back({.inputs = {step.inputs[i]}, .outputs = {packed}, .on_host = PackedNibbles});
    step.inputs[i] = packed;
    operation.inputs[i].shape = {(operation.inputs[i].count() + 1) / 2};
  }
  if (to_levels) step.outputs = {node.outputs[0] + " packed"};
  lowered.steps.push_back(step);
  if (to_levels) {
    lowered.steps.push_back(
        {.inputs = step.outputs, .outputs = node.outputs, .on_host = [shape](const Tensor& packed) {
           return UnpackedNibbles(*packed.data, {packed.type.element, shape});
         }});
  }
  return lowered;
}

Lowered WithFirstZeroPoint(Step step) {
  const TensorType type = {step.operation.inputs[0].element, {}};
  const std::string name = step.outputs[0] + " zero point";
  const Step zero = {.inputs = {step.inputs.back()}, .outputs = {name}, .on_host = [type](const Tensor&) {
                       return FromDoubles(type, std::array{0.0});
                     }};
  step.inputs.insert(step.inputs.end() - 1, name);
  step.operation.inputs.insert(step.operation.inputs.end() - 1, type);
  return {{zero, step}};
}

Lowered LowerBlockedProduct(const Node& node, const NodeInputs& inputs) {
  const Operation attributes = {node.type, node.attributes};
  const int64_t bits = attributes.Integer("bits", 4);
  const int64_t block = attributes.Integer("block_size", 0);
  const int64_t columns = attributes.Integer("N", 0);
  const int64_t bytes = RequiredInput(inputs, 1).type.count();
  if (bits < 1 || bits > 8 || block < 8 || block > 1 << 20 || columns < 1 || bytes % columns != 0 ||
      bytes / columns % (block * bits / 8) != 0)
    throw InputError("its weights do not suit 'N', 'bits' and 'block_size'");
  Step step = {{"matmul_nbits", {{"bits", Shape{bits}}}}, {}, node.outputs};
  for (size_t i = 0; i < std::max<size_t>(inputs.tensors.size(), 3); ++i) {
    if (i >= 3 && inputs.tensors[i] == nullptr) continue;
    const TensorType& type = RequiredInput(inputs, i).type;
    if (i == 4 || (i == 3 && IsFloat(type.element)))
      throw InputError("reordered blocks, and zero points that are floats, are not supported");
    step.inputs.push_back(node.inputs[i]);
    step.operation.inputs.push_back(type);
  }
  step.operation.inputs[1].shape = {columns, bytes / columns / (block * bits / 8), block * bits / 8};
  return {{step}};
}

bool RoundsToLevels(const Operation& operation) {
  return operation.name == "quantize_linear" || operation.name == "dynamic_quantize_linear" ||
         operation.name.starts_with("qlinear_");
}

}  // namespace kcheck::importers
