#include "harness/models/network.h"

#include <fmt/format.h>

#include <algorithm>
#include <cctype>
#include <cmath>
#include <set>

#include "core/available_memory.h"
#include "core/process.h"
#include "core/text.h"
#include "harness/importers/inference.h"
#include "harness/importers/quantized.h"
#include "kernels/generator.h"
#include "reference/mismatch.h"
#include "reference/reference.h"

namespace kcheck {
namespace {

using importers::Node;
using importers::Step;

// How far two right runs of a quantised model may end apart: a share of a float output's usual size, or
// levels.
constexpr double kQuantizedShare = 0.25, kQuantizedLevels = 2;

// A fault of the whole model, where any other InputError only makes one node unsupported.
class ModelTooLarge : public InputError {
 public:
  using InputError::InputError;
};

// The reference works in doubles, and keeps two ends of a range.
void RequireRoom(const std::string& name, const TensorType& type) {
  const int64_t needed = 32 * type.count();
  if (needed < (int64_t{64} << 20) || needed < AvailableMemory()) return;
  throw ModelTooLarge(fmt::format(
      "'{}' has the shape {}; checking it takes about {} MiB, and this machine has {} MiB free",
      Printable(name), ToString(type.shape), WithCommas(needed >> 20), WithCommas(AvailableMemory() >> 20)));
}

std::string OperationKey(const Operation& operation) {
  std::string key = operation.name;
  for (const TensorType& input : operation.inputs)
    key += fmt::format(" {}{}", Name(input.element), ToString(input.shape));
  for (const auto& attribute : operation.attributes) {
    key += std::visit(
        [&](const auto& values) { return fmt::format(" {}={}", attribute.first, fmt::join(values, ",")); },
        attribute.second);
  }
  return key;
}

// Empty where it has a kernel.
std::string WhyNoKernel(const Operation& operation) {
  try {
    kernels::Generate(operation, kernels::SpaceOf(operation).defaults);
    return "";
  } catch (const InputError& error) {
    return error.what();
  }
}

class Tracer {
 public:
  Tracer(const importers::Graph& graph, const std::vector<NetworkInput>& inputs) : graph_(graph) {
    for (const auto& [name, tensor] : graph.weights) Define(name, tensor, Origin::kConstant);
    for (const NetworkInput& input : inputs)
      Define(input.name, input.values, input.invented ? Origin::kInvented : Origin::kStated);
    for (const importers::Declaration& input : graph.inputs) LearnSizes(input);
    CountReaders(graph);
    for (const std::string& name : graph.outputs) ++readers_[name];
  }

  Network Run() {
    for (size_t index = 0; index < graph_.nodes.size(); ++index) {
      ThrowIfInterrupted();
      Visit(graph_.nodes[index], index);
    }
    for (const std::string& name : graph_.outputs) {
      const Known& output = Find(name, "the list of outputs");
      if (output.tensor) network_.output_shapes[name] = output.tensor->type.shape;
      if (output.tensor && !output.after_gap) network_.outputs[name] = *output.tensor;
    }
    return std::move(network_);
  }

 private:
  // A result's is the last of its inputs'.
  enum class Origin { kConstant, kStated, kInvented };
  struct Known {
    std::optional<Tensor> tensor;
    Origin origin = Origin::kConstant;
    std::string why_missing;
    bool in_chain = false;   // The chain works it out for itself.
    bool after_gap = false;  // It rests on values that stand in for an unsupported node's.
  };

  void Define(const std::string& name, const std::optional<Tensor>& tensor, Origin origin) {
    values_[name] = {tensor, origin, "has a type that kernels do not take"};
  }

  void CountReaders(const importers::Graph& graph) {
    for (const Node& node : graph.nodes) {
      for (const std::string& name : node.inputs) ++readers_[name];
    }
  }

  void Release(const Node& node) {
    for (const std::string& input : node.inputs) {
      if (!input.empty() && --readers_[input] == 0) values_[input].tensor.reset();
    }
  }

  // An If whose condition is known ahead, as one on a shape is, is the branch that it takes.
  bool FollowBranch(const Node& node, size_t index) {
    if (node.branches.size() != 2 || node.inputs.empty()) return false;
    const Known& condition = Find(node.inputs[0], "an If");
    if (condition.origin != Origin::kConstant || !condition.tensor || condition.tensor->type.count() != 1)
      return false;
    const importers::Graph& branch = node.branches[condition.tensor->at(0) != 0 ? 1 : 0];
    for (const auto& [name, tensor] : branch.weights) Define(name, tensor, Origin::kConstant);
    CountReaders(branch);
    for (const Node& inner : branch.nodes) Visit(inner, index);
    Release(node);
    return true;
  }

  void LearnSizes(const importers::Declaration& input) {
    const auto known = values_.find(input.name);
    if (known == values_.end() || !known->second.tensor || !input.shape) return;
    const Shape& shape = known->second.tensor->type.shape;
    for (size_t axis = 0; axis < std::min(shape.size(), input.shape->size()); ++axis) {
      const std::string& name = (*input.shape)[axis].name;
      if (IsIdentifier(name) && name != "None") sizes_[name] = shape[axis];
    }
  }

  const Known& Find(const std::string& name, const std::string& reader) const {
    const auto found = values_.find(name);
    if (found != values_.end()) return found->second;
    throw InputError(fmt::format("it is damaged: {} needs '{:.200}', which nothing before it gives", reader,
                                 Printable(name)));
  }

  // Node names may be empty, repeated, or hold anything.
  std::string UniqueName(const Node& node, size_t index) {
    std::string base = node.name.empty() ? fmt::format("{}_{}", node.type, index) : node.name;
    base.resize(std::min<size_t>(base.size(), 200));
    std::ranges::replace_if(
        base, [](unsigned char letter) { return std::isgraph(letter) == 0; }, '_');
    std::string name = base;
    while (!names_.insert(name).second) name = fmt::format("{}#{}", base, ++repeats_[base] + 1);
    return name;
  }

  void Visit(const Node& node, size_t index) {
    if (FollowBranch(node, index)) return;
    const std::string name = UniqueName(node, index);
    importers::NodeInputs inputs;
    std::string reason;
    for (const std::string& input : node.inputs) {
      const Known* known = input.empty() ? nullptr : &Find(input, "the node " + name);
      inputs.tensors.push_back(known != nullptr && known->tensor ? &*known->tensor : nullptr);
      inputs.invented.push_back(known != nullptr && known->origin == Origin::kInvented);
      if (known != nullptr && !known->tensor)
        reason = fmt::format("its input '{}' {}", input, known->why_missing);
    }
    for (const std::string& output : node.outputs) {
      if (values_.contains(output))
        throw InputError(fmt::format("it is damaged: '{:.200}' is written twice", Printable(output)));
    }
    const bool has_inputs = reason.empty();
    try {
      if (has_inputs) Apply(node, index, name, inputs);
    } catch (const ModelTooLarge&) {
      throw;
    } catch (const InputError& error) {
      reason = error.what();
    }
    if (!reason.empty()) LeaveGap(node, name, reason, has_inputs ? &inputs : nullptr);
    Release(node);
  }

  void Apply(const Node& node, size_t index, const std::string& name, const importers::NodeInputs& inputs) {
    const importers::Lowered lowered = importers::Lower(node, graph_.opset, inputs, operators_);
    if (lowered.constant) {
      RequireRoom(name, lowered.constant->type);
      Define(node.outputs[0], lowered.constant, Origin::kConstant);
    }
    // The node's name goes to its last kernel.
    const Step* named = nullptr;
    for (const Step& step : lowered.steps) named = step.on_host ? named : &step;
    for (const Step& step : lowered.steps) {
      if (step.on_host) {
        AddHostStep({name, step});
        continue;
      }
      const std::vector<TensorType> types = reference::OutputTypes(step.operation);
      if (&step == &lowered.steps.back())
        RequireAsInferred(node, inputs, {types[0].element, step.output_shape.value_or(types[0].shape)});
      AddLayer({&step == named ? name : UniqueName({.name = name + "/" + step.operation.name}, index), step},
               types);
    }
  }

  // A second opinion on how the node was read. The library is behind ONNX's text on ceil_mode and SAME
  // padding.
  void RequireAsInferred(const Node& node, const importers::NodeInputs& inputs,
                         const TensorType& ours) const {
    if (Operation{node.type, node.attributes}.Integer("ceil_mode", 0) != 0 ||
        node.attributes.contains("auto_pad") || graph_.opset > importers::NewestKnownOpset())
      return;
    const std::optional<TensorType> inferred = importers::InferOutputs(node, graph_.opset, inputs.tensors)[0];
    if (inferred && inferred->shape != ours.shape) {
      throw InputError(fmt::format("ONNX gives it the shape {}, and kcheck {}", ToString(inferred->shape),
                                   ToString(ours.shape)));
    }
  }

  void AddHostStep(Layer layer) {
    const std::string& input = layer.step.inputs[0];
    Known known = values_.at(input);
    const bool folded = known.origin == Origin::kConstant;
    if (!folded && !known.in_chain) network_.given[input] = *known.tensor;
    known.tensor = layer.step.on_host(*known.tensor);
    known.in_chain = !folded;
    layer.host_output = *known.tensor;
    values_[layer.step.outputs[0]] = known;
    if (!folded) network_.layers.push_back(std::move(layer));
  }

  void AddLayer(Layer layer, const std::vector<TensorType>& types) {
    const Step& step = layer.step;
    for (size_t i = types.size(); i < step.outputs.size(); ++i) {
      if (!step.outputs[i].empty() && readers_.contains(step.outputs[i]))
        throw InputError(fmt::format("its output '{}' is not supported", step.outputs[i]));
    }
    Known result;
    std::vector<Tensor> inputs;
    for (size_t i = 0; i < step.inputs.size(); ++i) {
      const Known& input = values_.at(step.inputs[i]);
      inputs.push_back({step.operation.inputs[i], input.tensor->data});
      result.origin = std::max(result.origin, input.origin);
      result.after_gap |= input.after_gap;
    }
    for (const TensorType& type : types) RequireRoom(layer.name, type);
    std::vector<Tensor> outputs = reference::Outputs(step.operation, inputs);
    if (step.output_shape) outputs[0].type.shape = *step.output_shape;
    const bool folded = result.origin == Origin::kConstant ||
                        std::ranges::all_of(types, [](const TensorType& type) { return type.count() == 0; });
    if (!folded) {
      const auto [entry, first] = kernels_.try_emplace(OperationKey(step.operation));
      if (first) entry->second = WhyNoKernel(step.operation);
      if (first) layer.inputs = inputs;
      layer.unsupported = entry->second;
      if (importers::RoundsToLevels(step.operation)) network_.quantized_values += types[0].count();
      result.in_chain = layer.unsupported.empty();
      for (const std::string& name : step.inputs) {
        if (result.in_chain && !values_[name].in_chain) network_.given[name] = *values_[name].tensor;
      }
    }
    for (size_t i = 0; i < std::min(outputs.size(), step.outputs.size()); ++i) {
      result.tensor = outputs[i];
      if (!step.outputs[i].empty()) values_[step.outputs[i]] = result;
    }
    if (!folded) network_.layers.push_back(std::move(layer));
  }

  // Random values stand in for its outputs, where their shapes can be told.
  void LeaveGap(const Node& node, const std::string& name, const std::string& reason,
                const importers::NodeInputs* inputs) {
    network_.layers.push_back(
        {.name = name, .unsupported = Printable(fmt::format("{:.200}: {:.400}", node.type, reason))});
    std::vector<std::optional<TensorType>> types(node.outputs.size());
    if (inputs != nullptr) types = inference_.Infer(node, graph_.opset, inputs->tensors);
    for (size_t i = 0; i < types.size(); ++i) {
      const std::string& output = node.outputs[i];
      if (output.empty()) continue;
      if (const auto declared = graph_.declared.find(output); !types[i] && declared != graph_.declared.end())
        types[i] = declared->second.FixedType(sizes_);
      values_[output] = {types[i] ? std::optional(Invent(output, *types[i])) : std::nullopt,
                         Origin::kInvented, fmt::format("comes from {}, and its shape is not known", name),
                         false, true};
    }
  }

  const importers::Graph& graph_;
  const std::vector<std::string> operators_ = reference::OperatorNames();
  std::map<std::string, Known> values_;
  std::map<std::string, int64_t> readers_;      // Those still to come.
  std::map<std::string, std::string> kernels_;  // Each operation so far, and why it has no kernel.
  std::map<std::string, int64_t> sizes_;        // The dynamic ones of the inputs.
  std::set<std::string> names_ = {"chain"};
  std::map<std::string, int> repeats_;
  importers::InferenceProcess inference_;
  Network network_;
};

}  // namespace

Network Trace(const importers::Graph& graph, const std::vector<NetworkInput>& inputs) {
  return Tracer(graph, inputs).Run();
}

Tensor Invent(const std::string& name, const TensorType& type,
              std::optional<std::pair<double, double>> range) {
  RequireRoom(name, type);
  // Integers are mostly indices or masks, for which only 0 and 1 are safe.
  if (!range) range = {IsFloat(type.element) ? -1 : 0, 1};
  return Materialize(type, {.low = range->first, .high = range->second, .seed = HashNumber(name)});
}

Test LayerTest(const Layer& layer, const std::vector<Tensor>& inputs, const Bindings& schedule,
               const Location& where) {
  const Operation& operation = layer.step.operation;
  Test test = {.where = where,
               .name = layer.name,
               .subject = BuiltInOperator{{operation.name, operation.attributes}},
               .schedule_where = where,
               .reference_where = where};
  for (size_t i = 0; i < inputs.size(); ++i) {
    const TensorType& type = operation.inputs[i];
    test.buffers.push_back({.where = where,
                            .name = fmt::format("x{}", i),
                            .element = type.element,
                            .shape = std::vector<Expression>(type.shape.begin(), type.shape.end()),
                            .fill = Fill{.data = inputs[i].data}});
  }
  for (const Knob& knob : kernels::SpaceOf(operation).knobs) {
    if (const auto value = schedule.find(knob.name); value != schedule.end())
      test.schedule.emplace_back(*value);
  }
  return test;
}

// ONNX's own tests allow a thousandth; a little of the output's size is added for elements that cancel.
std::optional<std::string> DifferenceFromStored(const std::string& name, const Tensor& actual,
                                                const Tensor& stored, bool coarse) {
  if (actual.type.count() != stored.type.count()) {
    return fmt::format("{} has the shape {}, and the stored one {}", name, ToString(actual.type.shape),
                       ToString(stored.type.shape));
  }
  std::optional<Tolerance> tolerance;
  if (IsFloat(actual.type.element)) {
    double squares = 0;
    for (const double value : ToDoubles(stored)) squares += std::isfinite(value) ? value * value : 0;
    const double share = actual.type.element == ElementType::kHalf ? 1e-2 : 1e-3;
    const double size = std::min(1e30, std::sqrt(squares / std::max<double>(stored.type.count(), 1)));
    tolerance = {size * (coarse ? kQuantizedShare : share / 10) + 1e-7, share};
  } else if (coarse) {
    tolerance = {.absolute = kQuantizedLevels};
  }
  const std::vector<std::string> details =
      reference::DescribeMismatch(name, actual, reference::Around(stored, actual.type.element, {}, tolerance))
          .details;
  return details.empty() ? std::nullopt : std::optional(details[0]);
}

}  // namespace kcheck
