// A built-in operator in fp64 as the reference.
#include <algorithm>
#include <cmath>

#include "harness/oracles/expected.h"
#include "harness/oracles/normalized.h"
#include "harness/oracles/operator_buffers.h"
#include "harness/oracles/oracles.h"
#include "harness/oracles/tied_indices.h"
#include "harness/oracles/tolerance.h"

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
      : variant_(variant),
        operation_(variant.operation.value()),
        buffers_(variant.job.buffers),
        placing_(variant) {}

  Check MakeCheck(const Profile& machine, const Runners& /*runners*/) const override {
    const ValueSource source{Origin::kOperator, ArithmeticOn(machine, variant_)};
    const Round plain = PlainRound(variant_, Poison::kNan);
    const UsualInputs usual{variant_, plain, source.origin, source.arithmetic};
    Check check = CheckOf(variant_.job, BoundedRounds(usual), source.constant());
    if (NeedsMeasuring(check)) {
      check.expected = std::make_shared<Expected>(source, Judged::kAsUsual,
                                                  std::bind_front(TrueValues(), check.rounds[0]));
    }
    const auto ask = [&](Round& round) {
      Lay(round);
      return TrueValues()(round);
    };
    check.further = FurtherRounds(usual, source, ask, [&](Judged judged) {
      return judged == Judged::kFinite || (judged == Judged::kFewTerms && check.expected);
    });
    return WithTiesSettled(std::move(check), variant_);
  }

  std::string Identity() const override {
    Digest digest = DigestOfInputs(variant_)
                        .Add(operation_)
                        .Add(Shape(variant_.operands.begin(), variant_.operands.end()));
    placing_.AddTo(digest);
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
      stored.push_back(placing_.Input(i, round));
      inputs.push_back(IsConverted(i) ? ValuesOf(stored[i], operation_.inputs[i].element) : stored[i]);
    }
    const bool has_floats =
        std::ranges::any_of(inputs, [](const Tensor& input) { return IsFloat(input.type.element); });
    const std::vector<int>& outputs = placing_.results();
    std::vector<ElementType> types;
    types.reserve(outputs.size());
    for (const int i : outputs) {
      types.push_back(has_floats && IsNormalized(buffers_[i]) ? ElementType::kFloat
                                                              : buffers_[i].type.element);
    }
    const auto ranges_of = [&](const std::vector<Tensor>& given) {
      std::vector<Accepted> ranges =
          reference::Expect(operation_, given, types, arithmetic, variant_.test->tolerance);
      for (size_t i = 0; i < ranges.size(); ++i) ranges[i] = placing_.Placed(i, ranges[i], types[i], round);
      return ranges;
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

  // A worst-case bound grows with the length of a sum. A round of exact sums makes up for that, unless its
  // terms are all alike; so does a layer's own test for its place in a chain.
  bool NeedsMeasuring(const Check& check) const {
    const bool is_blind = !check.blind_because.empty();
    if (variant_.test->tolerance || (variant_.passes_on_outputs && !is_blind)) return false;
    const bool has_exact_sums = std::ranges::any_of(check.rounds, [&](const Round& round) {
      if (!round.exact_sums) return false;
      const Fill& terms = round.fills[variant_.operands.at(0)];
      return terms.data || terms.low != terms.high;
    });
    return std::ranges::any_of(placing_.results(), [&](int i) {
      const TensorType& type = buffers_[i].type;
      return is_blind ? IsFloat(type.element)
                      : tolerance::IsLoose(type, check.rounds[0].accepted[i], has_exact_sums);
    });
  }

  std::function<ElementValues(const Round&)> TrueValues() const {
    return [operation = operation_, placing = placing_, buffers = buffers_.size()](const Round& round) {
      std::vector<Tensor> inputs;
      inputs.reserve(operation.inputs.size());
      for (size_t i = 0; i < operation.inputs.size(); ++i) {
        const Tensor stored = placing.Input(i, round);
        const ElementType element = operation.inputs[i].element;
        inputs.push_back(stored.type.element == element ? stored : ValuesOf(stored, element));
      }
      ElementValues results = reference::Evaluate(operation, inputs), values(buffers);
      for (size_t i = 0; i < placing.results().size(); ++i)
        values[placing.results()[i]] = placing.Placed(i, std::move(results.at(i)), round);
      return values;
    };
  }

  void Lay(Round& round) const {
    placing_.ZeroSparePlaces(round);
    placing_.PoisonOutputs(round);
  }

  // The usual inputs, and the sets that the operator's own bound judges.
  Rounds BoundedRounds(const UsualInputs& usual) const {
    Rounds rounds = {usual.round};
    for (const InputSet& set : InputSets()) {
      for (Round& round : set.judged == Judged::kByBound ? set.RoundsFor(usual) : Rounds())
        rounds.push_back(std::move(round));
    }
    for (Round& round : rounds) Expect(usual.arithmetic, round);
    // Exact rounds double as those of the further poisons. The last poison is for what swallows both a NaN
    // and a huge value, as a minimum does. A sum has none.
    const bool is_sum = reference::PropagatesNan(operation_) &&
                        (IsBuiltIn(*variant_.test) || (rounds.size() > 1 && rounds[1].exact_sums));
    const size_t poisons = variant_.passes_on_outputs ? 1 : is_sum ? 2 : 3;
    for (size_t i = 1; i < poisons; ++i) {
      if (i == rounds.size() || !rounds[i].exact_sums)
        rounds.insert(rounds.begin() + static_cast<ptrdiff_t>(i), Round(rounds[0]));
      rounds[i].poison = static_cast<Poison>(i);
    }
    for (Round& round : rounds) Lay(round);
    return rounds;
  }

  const Variant& variant_;
  const Operation& operation_;
  const std::vector<Buffer>& buffers_;
  const OperatorBuffers placing_;
};

}  // namespace

std::unique_ptr<Oracle> MakeOperatorOracle(const Variant& variant) {
  return std::make_unique<OperatorOracle>(variant);
}

}  // namespace kcheck
