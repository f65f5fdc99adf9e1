// A built-in operator in fp64 as the reference.
#include <algorithm>

#include "harness/oracles/blindness.h"
#include "harness/oracles/normalized.h"
#include "harness/oracles/oracles.h"
#include "harness/oracles/rounds.h"
#include "reference/extremes.h"

namespace kcheck {
namespace {

// `read_imagef` may be 1.5 ulps off, and the value was rounded to float here too.
constexpr double kReadError = 0x1p-22;

// Widens `range` by as much as `moved` lies outside `plain`.
void AddDeviation(const TensorType& type, const Accepted& plain, const Accepted& moved, Accepted& range) {
  const auto widened = [&](Blob Accepted::*end, double direction) {
    std::vector<double> values = ToDoubles({type, range.*end});
    const Tensor from{type, plain.*end}, to{type, moved.*end};
    for (int64_t i = 0; i < std::ssize(values); ++i) {
      if (direction * (to.at(i) - from.at(i)) > 0) values[i] += to.at(i) - from.at(i);
    }
    return FromDoubles(type, values).data;
  };
  range = {widened(&Accepted::low, -1), widened(&Accepted::high, 1)};
}

class OperatorOracle : public Oracle {
 public:
  explicit OperatorOracle(const Variant& variant)
      : variant_(variant), operation_(variant.operation.value()), buffers_(variant.job.buffers) {}

  Check MakeCheck(const Profile& machine, const RunReference& /*run_reference*/) const override {
    return CheckOf(variant_.job, AllRounds(ArithmeticOn(machine, variant_)), ConstantAnswer::kTellsNothing);
  }

  std::string Identity() const override {
    Digest digest = DigestOfInputs(variant_)
                        .Add(operation_.name)
                        .Add(Shape(variant_.operands.begin(), variant_.operands.end()));
    for (const TensorType& input : operation_.inputs) digest.Add(input.shape);
    for (const auto& [key, attribute] : operation_.attributes) {
      digest.Add(key);
      if (const auto* word = std::get_if<std::string>(&attribute)) digest.Add(*word);
      if (const auto* integers = std::get_if<Shape>(&attribute)) digest.Add(*integers);
      if (const auto* reals = std::get_if<std::vector<double>>(&attribute)) {
        for (const double real : *reals) digest.Add(real);
      }
    }
    return digest.Add(variant_.passes_on_outputs ? "once" : "").Hex();
  }

 private:
  // The operand is a normalised image, which the operator takes by its values.
  bool IsConverted(size_t operand) const {
    return operation_.inputs[operand].element != buffers_[variant_.operands[operand]].type.element;
  }

  void Expect(const reference::Arithmetic& arithmetic, Round& round) const {
    std::vector<Tensor> stored, inputs;
    for (size_t i = 0; i < variant_.operands.size(); ++i) {
      const int index = variant_.operands[i];
      stored.push_back(
          Materialize({buffers_[index].type.element, operation_.inputs[i].shape}, round.fills[index]));
      inputs.push_back(IsConverted(i) ? ValuesOf(stored[i], operation_.inputs[i].element) : stored[i]);
    }
    const bool has_floats =
        std::ranges::any_of(inputs, [](const Tensor& input) { return IsFloat(input.type.element); });
    std::vector<size_t> outputs;
    std::vector<ElementType> types;
    for (size_t i = 0; i < buffers_.size(); ++i) {
      if (!IsOutput(buffers_[i].role)) continue;
      outputs.push_back(i);
      types.push_back(has_floats && IsNormalized(buffers_[i]) ? ElementType::kFloat
                                                              : buffers_[i].type.element);
    }
    const auto ranges_of = [&](const std::vector<Tensor>& given) {
      return reference::Expect(operation_, given, types, arithmetic, variant_.test->tolerance);
    };
    const std::vector<Accepted> plain = ranges_of(inputs);
    std::vector<Accepted> ranges = plain;
    for (size_t operand = 0; operand < inputs.size(); ++operand) {
      if (!IsConverted(operand)) continue;
      for (const double scale : {1 - kReadError, 1 + kReadError}) {
        std::vector<Tensor> moved = inputs;
        moved[operand] = ValuesOf(stored[operand], inputs[operand].type.element, scale);
        const std::vector<Accepted> other = ranges_of(moved);
        for (size_t i = 0; i < outputs.size(); ++i)
          AddDeviation({types[i], buffers_[outputs[i]].type.shape}, plain[i], other[i], ranges[i]);
      }
    }
    for (size_t i = 0; i < outputs.size(); ++i) {
      const Buffer& buffer = buffers_[outputs[i]];
      round.accepted[outputs[i]] = types[i] == buffer.type.element ? ranges[i] : LevelsOf(ranges[i], buffer);
    }
  }

  Rounds AllRounds(const reference::Arithmetic& arithmetic) const {
    Round round = PlainRound(variant_, Poison::kNan);
    Expect(arithmetic, round);
    if (variant_.passes_on_outputs) return {round};
    Rounds rounds = UnderEachPoison(round);
    // A written kernel may rely on its data, such as a triangular matrix. A generated one cannot.
    const bool any_values = std::holds_alternative<BuiltInOperator>(variant_.test->subject);
    std::vector<Fill> stated;
    for (const int operand : variant_.operands) {
      if (IsConverted(stated.size())) return rounds;  // No sum of such values is exact.
      Fill fill = round.fills[operand];
      if (any_values && fill.seed == 0) fill.seed = operand + 1;
      stated.push_back(any_values ? reference::RangeOf(buffers_[operand].type.element, fill) : fill);
    }
    if (const auto exact = reference::ExactFills(operation_, stated, arithmetic)) {
      for (size_t i = 0; i < exact->size(); ++i) rounds[1].fills[variant_.operands[i]] = (*exact)[i];
      rounds[1].exact_sums = true;
      Expect(arithmetic, rounds[1]);
    }
    const std::vector<Fill> winning = reference::WinningFills(operation_, stated);
    for (size_t i = 0; i < winning.size(); ++i) {
      rounds[1 + i].fills[variant_.operands[0]] = winning[i];
      rounds[1 + i].exact_sums = true;
      Expect(arithmetic, rounds[1 + i]);
    }
    // The last poison is for what swallows both a NaN and a huge value, as a minimum does. A sum has none.
    if (reference::PropagatesNan(operation_) && (any_values || rounds[1].exact_sums)) rounds.pop_back();
    return rounds;
  }

  const Variant& variant_;
  const Operation& operation_;
  const std::vector<Buffer>& buffers_;
};

}  // namespace

std::unique_ptr<Oracle> MakeOperatorOracle(const Variant& variant) {
  return std::make_unique<OperatorOracle>(variant);
}

}  // namespace kcheck
