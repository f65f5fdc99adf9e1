#include "reference/reference.h"

#include <set>

#include "core/text.h"
#include "reference/operator.h"

namespace kcheck::reference {
namespace {

const OperatorTable& AllOperators() {
  static const OperatorTable table = [] {
    OperatorTable all;
    for (const auto add : {AddUnaryOperators,
                           AddBroadcastingOperators,
                           AddMatrixOperators,
                           AddConvolutions,
                           AddPoolings,
                           AddReductions,
                           AddSoftmaxes,
                           AddNormalizations,
                           AddLayoutOperators,
                           AddSelections,
                           AddResize,
                           AddBoxOperators,
                           AddOrderings,
                           AddNms,
                           AddQuantizingOperators,
                           AddQuantizedProducts,
                           AddRotaryEmbedding,
                           AddAttention,
                           AddScans,
                           AddScatters}) {
      add(all);
    }
    return all;
  }();
  return table;
}

// Values too large for a half stay as they are, so that the overflow shows as a wrong result.
Tensor RoundedToHalf(const Tensor& tensor) {
  if (tensor.type.element <= ElementType::kHalf) return tensor;
  std::vector<double> values = ToDoubles(tensor);
  for (double& value : values) {
    const double rounded = RoundTo(ElementType::kHalf, value);
    if (std::isfinite(rounded)) value = rounded;
  }
  return FromDoubles(tensor.type, values);
}

std::vector<Accepted> Compute(const Operation& operation, const std::vector<Tensor>& inputs,
                              const std::vector<ElementType>& elements, const Arithmetic& arithmetic,
                              const std::optional<Tolerance>& tolerance, bool ideal) {
  Call call = {
      .operation = operation, .inputs = inputs, .types = OutputTypes(operation), .arithmetic = arithmetic};
  Require(operation, elements.size() <= call.types.size(), "it gives {}, but the test has {}",
          Counted(std::ssize(call.types), "output"), elements.size());
  for (size_t i = 0; i < operation.inputs.size(); ++i) {
    if (i >= inputs.size() || inputs[i].type.element != operation.inputs[i].element ||
        std::ssize(*inputs[i].data) != operation.inputs[i].bytes()) {
      throw std::logic_error("the inputs are not those of the operation");
    }
    call.inputs[i].type = operation.inputs[i];
    if (!ideal && (arithmetic.method.half_storage || arithmetic.method.half_arithmetic)) {
      call.inputs[i] = RoundedToHalf(call.inputs[i]);
    }
  }
  int64_t total = 0;
  for (size_t i = 0; i < call.types.size(); ++i) {
    call.outputs.emplace_back(i < elements.size() ? elements[i] : call.types[i].element,
                              call.types[i].count(), arithmetic, tolerance);
    total += call.types[i].count();
  }
  const ElementType working = WorkingType(operation, arithmetic.method, call.outputs[0].element());
  call.single_answer = ideal && !tolerance;
  call.integers = !IsFloat(working);
  if (!ideal && !call.integers) call.precision = Precision(working, arithmetic);
  if (total > 0) FindOperator(operation).compute(call);

  std::vector<Accepted> accepted(elements.size());
  for (size_t i = 0; i < elements.size(); ++i) accepted[i] = call.outputs[i].Finish();
  return accepted;
}

// Floats come as doubles, but for those of the type `kept`.
std::vector<Tensor> UnroundedOutputs(const Operation& operation, const std::vector<Tensor>& inputs,
                                     ElementType kept = ElementType::kDouble) {
  std::vector<Tensor> outputs;
  std::vector<ElementType> elements;
  for (TensorType& type : OutputTypes(operation)) {
    if (IsFloat(type.element) && type.element != kept) type.element = ElementType::kDouble;
    outputs.push_back({type});
    elements.push_back(type.element);
  }
  const std::vector<Accepted> accepted = Compute(operation, inputs, elements, {}, std::nullopt, true);
  for (size_t i = 0; i < outputs.size(); ++i) outputs[i].data = accepted[i].low;
  return outputs;
}

// The size of the terms that probably made an output: an element that cancelled to nearly zero still carries
// their rounding. A percentile, so that a few huge elements do not blind the check of the rest.
double TypicalMagnitude(const std::vector<double>& values) {
  std::vector<double> sizes;
  for (const double value : values) {
    if (std::isfinite(value) && value != 0) sizes.push_back(std::fabs(value));
  }
  if (sizes.empty()) return 0;
  const auto percentile = sizes.begin() + std::ssize(sizes) * 9 / 10;
  std::nth_element(sizes.begin(), percentile, sizes.end());
  // All of a few elements may have cancelled.
  return *percentile * std::max(1.0, 16.0 / static_cast<double>(sizes.size()));
}

double UnexplainedShare(ElementType type, const Arithmetic& arithmetic) {
  if (type == ElementType::kHalf || arithmetic.method.half_storage || arithmetic.method.half_arithmetic) {
    return 0x1p-7;
  }
  if (type == ElementType::kDouble) return 0x1p-42;
  return arithmetic.relaxed || arithmetic.rounds_to_zero ? 0x1p-10 : 0x1p-14;
}

}  // namespace

const Operator& FindOperator(const Operation& operation) {
  const auto found = AllOperators().find(operation.name);
  if (found == AllOperators().end())
    throw InputError(UnknownName("operator", operation.name, OperatorNames()));
  return found->second;
}

std::vector<std::string> OperatorNames() {
  std::vector<std::string> names;
  for (const auto& [name, entry] : AllOperators()) names.push_back(name);
  return names;
}

std::vector<TensorType> OutputTypes(const Operation& operation) {
  for (const TensorType& input : operation.inputs) ElementCount(input.shape);
  std::vector<TensorType> types = FindOperator(operation).types(operation);
  for (const TensorType& output : types) ElementCount(output.shape);
  return types;
}

std::vector<Fill> DefaultFills(const Operation& operation) {
  OutputTypes(operation);
  std::vector<Fill> fills(operation.inputs.size());
  for (size_t i = 0; i < fills.size(); ++i) fills[i] = DefaultFill(operation.inputs[i].element);
  if (const auto& suit = FindOperator(operation).fills) suit(operation, fills);
  return fills;
}

bool PropagatesNan(const Operation& operation) {
  return FindOperator(operation).propagates_nan && operation.Text("activation", "none") == "none" &&
         std::ranges::all_of(operation.inputs,
                             [](const TensorType& input) { return IsFloat(input.element); });
}

bool IsElementwise(const Operation& operation) {
  static const OperatorTable table = [] {
    OperatorTable elementwise;
    AddUnaryOperators(elementwise);
    AddBroadcastingOperators(elementwise);
    return elementwise;
  }();
  return table.contains(operation.name);
}

bool SumsRows(const Operation& operation) {
  static const std::set<std::string> names = {"softmax",
                                              "log_softmax",
                                              "instance_normalization",
                                              "layer_normalization",
                                              "group_normalization",
                                              "rms_normalization",
                                              "global_average_pool",
                                              "reduce_sum",
                                              "reduce_mean",
                                              "reduce_l1",
                                              "reduce_l2",
                                              "reduce_sum_square",
                                              "reduce_log_sum",
                                              "reduce_log_sum_exp"};
  return names.contains(operation.name);
}

std::vector<std::vector<double>> Evaluate(const Operation& operation, const std::vector<Tensor>& inputs) {
  std::vector<std::vector<double>> values;
  for (const Tensor& output : UnroundedOutputs(operation, inputs)) values.push_back(ToDoubles(output));
  return values;
}

std::vector<Tensor> Outputs(const Operation& operation, const std::vector<Tensor>& inputs) {
  const std::vector<TensorType> types = OutputTypes(operation);
  std::vector<Tensor> outputs = UnroundedOutputs(operation, inputs, ElementType::kFloat);
  for (size_t i = 0; i < types.size(); ++i) {
    if (outputs[i].type != types[i]) outputs[i] = FromDoubles(types[i], ToDoubles(outputs[i]));
  }
  return outputs;
}

std::vector<Accepted> Expect(const Operation& operation, const std::vector<Tensor>& inputs,
                             const std::vector<ElementType>& outputs, const Arithmetic& arithmetic,
                             const std::optional<Tolerance>& tolerance) {
  return Compute(operation, inputs, outputs, arithmetic, tolerance, tolerance.has_value());
}

Accepted Around(const Tensor& expected, ElementType output, const Arithmetic& arithmetic,
                const std::optional<Tolerance>& tolerance) {
  Output ranges(output, expected.type.count(), arithmetic, tolerance);
  if (tolerance || !IsFloat(output)) {
    ranges.PutAll(expected);
    return ranges.Finish();
  }
  const ElementType type = IsFloat(expected.type.element) ? std::min(output, expected.type.element) : output;
  const std::vector<double> values = ToDoubles(expected);
  const double share = UnexplainedShare(type, arithmetic);
  const double floor = share * TypicalMagnitude(values) + Precision(type, arithmetic).underflow;
  for (int64_t i = 0; i < ranges.count(); ++i) {
    ranges.Put(i, Near(values[i], share * std::fabs(values[i]) + floor));
  }
  return ranges.Finish();
}

}  // namespace kcheck::reference
