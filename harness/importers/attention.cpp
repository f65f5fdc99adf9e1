#include "harness/importers/attention.h"

#include <limits>
#include <utility>

#include "core/error.h"
#include "harness/importers/folding.h"
#include "harness/importers/host_cast.h"

namespace kcheck::importers {
namespace {

constexpr size_t kMaskInput = 3, kLengthsInput = 6;

const Tensor* OptionalInput(const NodeInputs& inputs, size_t input) {
  return input < inputs.tensors.size() ? inputs.tensors[input] : nullptr;
}

// Input 1 or 2 of `attention` becomes the past ones and the new ones, as [batch, heads, tokens, size].
void JoinCache(const Node& node, const NodeInputs& inputs, size_t side, Step& attention,
               std::vector<Step>& steps) {
  const Tensor* past = OptionalInput(inputs, kMaskInput + side);
  const bool wanted = side < node.outputs.size() && !node.outputs[side].empty();
  if (past == nullptr && !wanted) return;
  std::string& name = attention.inputs[side];
  TensorType& type = attention.operation.inputs[side];
  const std::string joined = wanted ? node.outputs[side] : node.outputs[0] + " cache " + std::to_string(side);
  if (type.shape.size() == 3) {
    const int64_t heads = attention.operation.Integer("kv_num_heads", 0);
    if (heads < 1 || type.shape[2] % heads != 0) throw InputError("'kv_num_heads' does not suit its inputs");
    type.shape = {type.shape[0], type.shape[1], heads, type.shape[2] / heads};
    steps.push_back({{"transpose", {{"perm", Shape{0, 2, 1, 3}}}, {type}}, {name}, {joined + " by head"}});
    std::swap(type.shape[1], type.shape[2]);
    name = steps.back().outputs[0];
  }
  if (type.shape.size() != 4 || (past != nullptr && past->type.shape.size() != 4))
    throw InputError("its keys and values must have 3 or 4 axes, and their cache 4");
  Step& join = steps.emplace_back(Step{{"concat", {{"axis", Shape{2}}}, {type}}, {name}, {joined}});
  name = joined;
  if (past == nullptr || past->type.count() == 0) return;
  join.inputs.insert(join.inputs.begin(), node.inputs[kMaskInput + side]);
  join.operation.inputs.insert(join.operation.inputs.begin(), past->type);
  type.shape[2] += past->type.shape[2];
  attention.operation.attributes["past_length"] = Shape{past->type.shape[2]};
}

// The keys past the mask's last entry are hidden.
void PadMask(Step& attention, std::vector<Step>& steps) {
  const Shape& keys = attention.operation.inputs[1].shape;
  TensorType& mask = attention.operation.inputs[kMaskInput];
  if (keys.size() < 2 || mask.shape.empty() || mask.shape.back() >= keys.rbegin()[1]) return;
  const int64_t given = std::exchange(mask.shape.back(), keys.rbegin()[1]);
  const auto pad = [given, padded = mask](const Tensor& entries) {
    std::vector<double> values(padded.count(),
                               IsFloat(padded.element) ? -std::numeric_limits<double>::infinity() : 0);
    for (int64_t i = 0; i < entries.type.count(); ++i)
      values[i / given * padded.shape.back() + i % given] = entries.at(i);
    return FromDoubles(padded, values);
  };
  const std::string name = attention.outputs[0] + " padded mask";
  steps.push_back(
      {.inputs = {std::exchange(attention.inputs[kMaskInput], name)}, .outputs = {name}, .on_host = pad});
}

}  // namespace

Lowered LowerAttention(const Node& node, int64_t opset, const NodeInputs& inputs) {
  Step attention = {{"attention", node.attributes}, {}, node.outputs};
  Operation& operation = attention.operation;
  if (OptionalInput(inputs, kLengthsInput) != nullptr || operation.Integer("left_window_size", -1) != -1 ||
      operation.Integer("right_window_size", -1) != -1)
    throw InputError("a sliding window and 'nonpad_kv_seqlen' are not supported");
  for (const char* key :
       {"softmax_precision", "qk_matmul_output_mode", "left_window_size", "right_window_size"})
    operation.attributes.erase(key);
  for (size_t i = 0; i < kMaskInput + (OptionalInput(inputs, kMaskInput) != nullptr ? 1 : 0); ++i) {
    operation.inputs.push_back(RequiredInput(inputs, i).type);
    attention.inputs.push_back(node.inputs[i]);
  }
  Lowered lowered;
  for (const size_t side : {1, 2}) {
    JoinCache(node, inputs, side, attention, lowered.steps);
    if (side < attention.outputs.size()) attention.outputs[side].clear();
  }
  if (operation.inputs.size() > kMaskInput) {
    // Integers are added to the scores. Booleans, which hide keys, are held as uchar.
    if (const ElementType type = operation.inputs[kMaskInput].element;
        !IsFloat(type) && type != ElementType::kUchar)
      CastOnHost(attention, kMaskInput, operation.inputs[0].element, lowered.steps);
    if (opset >= 24) PadMask(attention, lowered.steps);
  }
  lowered.steps.push_back(attention);
  return lowered;
}

}  // namespace kcheck::importers
