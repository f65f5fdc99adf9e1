// A built-in operator in fp64 as the reference.
#include <algorithm>
#include <cmath>

#include "harness/oracles/further_rounds.h"
#include "harness/oracles/measured_ranges.h"
#include "harness/oracles/normalized.h"
#include "harness/oracles/operator_buffers.h"
#include "harness/oracles/oracles.h"
#include "harness/oracles/reaching_inputs.h"
#include "harness/oracles/rounds.h"
#include "harness/oracles/tied_indices.h"
#include "reference/extremes.h"

namespace kcheck {
namespace {

// `read_imagef` may be 1.5 ulps off, and the value was rounded to float here too.
constexpr double kReadError = 0x1p-22;

// Right sums of any length are usually this near, and then need not be measured.
constexpr double kUnmeasuredUlps = 128;

// Whether most of its ranges are wide for the size of their values, by `leniency` times more than is usual.
bool IsLoose(const TensorType& type, const Accepted& range, double leniency) {
  if (!IsFloat(type.element) || type.count() == 0) return false;
  const double share = leniency * (type.element == ElementType::kHalf    ? 0x1p-6
                                   : type.element == ElementType::kFloat ? 0x1p-12
                                                                         : 0x1p-40);
  const Tensor low{type, range.low}, high{type, range.high};
  const int64_t count = type.count(), samples = std::min<int64_t>(count, 509);
  int64_t loose = 0, sized = 0;
  for (int64_t sample = 0; sample < samples; ++sample) {
    const int64_t i = sample * count / samples;
    sized += high.at(i) > low.at(i) ? 1 : 0;
    loose +=
        high.at(i) - low.at(i) >= share * std::max(-low.at(i), high.at(i)) && high.at(i) > low.at(i) ? 1 : 0;
  }
  return 2 * loose > sized;
}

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
    const reference::Arithmetic arithmetic = ArithmeticOn(machine, variant_);
    Rounds rounds = AllRounds(arithmetic);
    if (std::optional<Round> reaching = Reaching(rounds[0])) {
      Expect(arithmetic, *reaching);
      rounds.push_back(std::move(*reaching));
    }
    for (Round& round : rounds) {
      placing_.ZeroSparePlaces(round);
      placing_.PoisonOutputs(round);
    }
    Check check = CheckOf(variant_.job, std::move(rounds), ConstantAnswer::kTellsNothing);
    if (!NeedsMeasuring(check)) return WithTiesSettled(std::move(check), variant_);
    std::vector<AnsweredRound> ends = Ends(check.rounds[0], arithmetic);
    return WithMeasuredRanges(std::move(check), variant_, arithmetic,
                              {.values = TrueValues(),
                               .ulps = kUnmeasuredUlps,
                               .constant = ConstantAnswer::kTellsNothing,
                               .ends = std::move(ends),
                               .is_exact = true});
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
    const bool has_exact_sums =
        variant_.passes_on_outputs || std::ranges::any_of(check.rounds, [&](const Round& round) {
          if (!round.exact_sums) return false;
          const Fill& terms = round.fills[variant_.operands.at(0)];
          return terms.data || terms.low != terms.high;
        });
    const bool is_sharp = has_exact_sums && check.blind_because.empty();
    if (is_sharp && variant_.passes_on_outputs) return false;
    // Exact inputs have too few digits to show terms or an accumulator in half, which a bound this wide hides
    // too.
    const double leniency = is_sharp ? 16 : 1;
    for (size_t i = 0; i < buffers_.size(); ++i) {
      if (IsOutput(buffers_[i].role) &&
          (IsLoose(buffers_[i].type, check.rounds[0].accepted[i], leniency) || !check.blind_because.empty()))
        return IsFloat(buffers_[i].type.element);
    }
    return false;
  }

  std::function<ElementValues(const Round&, const Runners&)> TrueValues() const {
    return [operation = operation_, placing = placing_, buffers = buffers_.size()](
               const Round& round, const Runners& /*runners*/) {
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

  // A layer's own test does it for its place in a chain.
  std::vector<AnsweredRound> Ends(const Round& plain, const reference::Arithmetic& arithmetic) const {
    if (!reference::SumsRows(operation_) || variant_.passes_on_outputs || placing_.has_spare_inputs())
      return {};
    return RoundsOfEnds(variant_, plain, {static_cast<size_t>(variant_.operands[0])}, arithmetic,
                        [&](Round& round) { return TrueValues()(round, {}); });
  }

  // Whether ReLU6 has an element at its upper end.
  bool ReachesClamp(const Round& round) const {
    const size_t output =
        std::ranges::find_if(buffers_, [](const Buffer& buffer) { return IsOutput(buffer.role); }) -
        buffers_.begin();
    const Tensor low{buffers_[output].type, round.accepted[output].low};
    for (int64_t i = 0, count = low.type.count(); i < count; ++i) {
      if (low.at(i) == 6) return true;
    }
    return false;
  }

  // A generated kernel has the generator's own tests behind it, and a model's layers must stay quick.
  std::optional<Round> Reaching(const Round& plain) const {
    if (std::holds_alternative<BuiltInOperator>(variant_.test->subject)) return std::nullopt;
    const bool misses_clamp = operation_.Text("activation", "none") == "relu6" && !ReachesClamp(plain);
    return ReachingRound(variant_, plain,
                         reference::IsElementwise(operation_) ? Reach::kWideWithTies
                         : misses_clamp                       ? Reach::kWide
                                                              : Reach::kWholeIntegers);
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
    // It may also shift exponentials by any amount, and then none is exact.
    const bool shifts_freely =
        !any_values && (operation_.name.ends_with("softmax") || operation_.name.ends_with("_sum_exp"));
    if (const auto exact =
            shifts_freely ? std::nullopt : reference::ExactFills(operation_, stated, arithmetic)) {
      for (size_t i = 0; i < exact->size(); ++i) {
        const Fill& fill = (*exact)[i];
        rounds[1].fills[variant_.operands[i]] = fill.data == stated[i].data ? fill : placing_.Placed(i, fill);
      }
      rounds[1].exact_sums = true;
      Expect(arithmetic, rounds[1]);
    }
    const std::vector<Fill> winning = reference::WinningFills(operation_, stated);
    for (size_t i = 0; i < winning.size(); ++i) {
      rounds[1 + i].fills[variant_.operands[0]] = placing_.Placed(0, winning[i]);
      rounds[1 + i].exact_sums = true;
      rounds[1 + i].about = i == 0 ? "seen with the last term of each row winning"
                                   : "seen with the first term of each row winning, and all of one sign";
      Expect(arithmetic, rounds[1 + i]);
    }
    for (const Fill& fill :
         any_values ? std::vector<Fill>() : reference::FillsWithInnerWinners(operation_, stated)) {
      round.fills[variant_.operands[0]] = placing_.Placed(0, fill);
      round.about = "seen with one winner in each row, which moves from row to row";
      Expect(arithmetic, round);
      rounds.push_back(round);
    }
    // The last poison is for what swallows both a NaN and a huge value, as a minimum does. A sum has none.
    if (reference::PropagatesNan(operation_) && (any_values || rounds[1].exact_sums)) rounds.pop_back();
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
