#include "harness/oracles/input_sets.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "harness/oracles/operator_buffers.h"
#include "reference/extremes.h"
#include "reference/precision.h"

namespace kcheck {
namespace {

// From so many terms on, a lost one is hard to tell from rounding.
constexpr int64_t kLongInput = 1024;

bool IsGenerated(const Variant& variant) { return IsBuiltIn(*variant.test); }

bool HasOutput(const Job& job, const auto& is_wanted) {
  return std::ranges::any_of(job.buffers, [&](const Buffer& buffer) {
    return IsOutput(buffer.role) && is_wanted(buffer.type.element);
  });
}

// A stated tolerance was chosen for the usual inputs.
bool IsUnstated(const Variant& variant, size_t index) {
  const std::vector<BufferSpec>& specs = variant.test->buffers;
  return !variant.test->tolerance && index < specs.size() && !specs[index].fill && specs[index].file.empty();
}

// An operator's own choice for an input, such as a variance above zero or an index, stays.
bool IsOpen(const Variant& variant, size_t index) {
  const Buffer& buffer = variant.job.buffers[index];
  Fill usual = DefaultFill(buffer.type.element);
  usual.seed = buffer.fill.seed;
  return IsUnstated(variant, index) && buffer.fill == usual;
}

// One round, unless `change` leaves the fill of every input as it is. `about` takes those that it changed.
Rounds Changed(const UsualInputs& usual, std::string_view about, const auto& change) {
  const Job& job = usual.variant.job;
  Round round = WithoutRanges(usual.round, job);
  std::vector<std::string> changes;
  for (size_t i = 0; i < job.buffers.size(); ++i) {
    Fill& fill = round.fills[i];
    if (IsInput(job.buffers[i].role)) change(i, job.buffers[i].type, fill);
    if (fill == usual.round.fills[i]) continue;
    changes.push_back(job.buffers[i].name +
                      (fill.data ? "" : fmt::format(" in [{}, {}]", fill.low, fill.high)));
  }
  round.about = fmt::format(fmt::runtime(about), Join(changes, " and "));
  return changes.empty() ? Rounds() : Rounds{round};
}

// Gives each open input the range that `range_of` has for its type, if any.
Rounds Reaching(const UsualInputs& usual, const auto& range_of, double step = 0) {
  // A generated kernel has the generator's own tests behind it, and a model's layers must stay quick.
  if (IsGenerated(usual.variant)) return {};
  return Changed(usual, "seen with {}; a `fill` keeps an input within the kernel's domain",
                 [&](size_t i, const TensorType& type, Fill& fill) {
                   const std::optional<std::pair<double, double>> range = range_of(type.element);
                   if (!range || !IsUnstated(usual.variant, i)) return;
                   if (IsOpen(usual.variant, i)) std::tie(fill.low, fill.high) = *range;
                   // Ties can be had within an operator's own range too.
                   if (step > 0 && !fill.data && fill.high - fill.low >= 2) fill.step = step;
                 });
}

Rounds FloatsIn(const UsualInputs& usual, double low, double high, double step = 0) {
  const auto range = [&](ElementType type) {
    return IsFloat(type) ? std::optional(std::pair(low, high)) : std::nullopt;
  };
  return Reaching(usual, range, step);
}

Rounds WideFloats(const UsualInputs& usual) {
  if (usual.origin == Origin::kOperator) {
    const Operation& operation = usual.variant.operation.value();
    if (reference::IsElementwise(operation)) return FloatsIn(usual, -8, 8, 0.25);
    return operation.Text("activation", "none") == "relu6" ? FloatsIn(usual, -8, 8) : Rounds();
  }
  // A logarithm or a root is not finite on the usual inputs.
  if (!usual.is_finite) return FloatsIn(usual, 0.125, 1);
  // OpenCL leaves it to each compiler what a float that is too large becomes as an integer.
  return HasOutput(usual.variant.job, std::not_fn(IsFloat)) ? Rounds() : FloatsIn(usual, -8, 8);
}

Rounds WholeIntegers(const UsualInputs& usual) {
  return Reaching(usual, [](ElementType type) {
    return !IsFloat(type) && SizeOf(type) <= 2 ? std::optional(LimitsOf(type)) : std::nullopt;
  });
}

// They reach a little past where exp overflows in the input's own type.
Rounds LargeExponents(const UsualInputs& usual) {
  const Variant& variant = usual.variant;
  const bool applies =
      usual.origin == Origin::kOperator
          ? variant.operation->name.ends_with("softmax") || variant.operation->name.ends_with("_sum_exp")
          : CallsExp(variant.job) && (!variant.reference_job || CallsExp(*variant.reference_job));
  if (!applies) return {};
  return Reaching(usual, [&](ElementType type) -> std::optional<std::pair<double, double>> {
    if (!IsFloat(type)) return std::nullopt;
    const ElementType working = usual.arithmetic.method.in_half() ? ElementType::kHalf : type;
    const double reach = std::ceil(1.125 * std::log(reference::FormatOf(working).largest));
    return std::pair(-reach, reach);
  });
}

// Each variant of a vote pays for a further set, so a work-group or an output must have so many terms.
bool MaySumLongRows(const UsualInputs& usual, int64_t terms) {
  const Job& job = usual.variant.job;
  if (terms < kLongInput || !HasOutput(job, IsFloat)) return false;
  const auto is_few = [&](int64_t sums) { return terms >= kLongInput * sums; };
  const auto has_few_groups = [&](const Launch& launch) {
    return is_few(ElementCount(launch.global) / ElementCount(launch.local));
  };
  const auto is_small = [&](const Buffer& buffer) {
    return IsOutput(buffer.role) && is_few(buffer.type.count());
  };
  return usual.origin != Origin::kVariants || std::ranges::any_of(job.launches, has_few_groups) ||
         std::ranges::any_of(job.buffers, is_small);
}

Rounds Ends(const UsualInputs& usual, double height) {
  const Variant& variant = usual.variant;
  const bool of_operator = usual.origin == Origin::kOperator;
  if (of_operator &&
      (!reference::SumsRows(*variant.operation) || OperatorBuffers(variant).has_spare_inputs()))
    return {};
  const auto is_long = [&](const Buffer& buffer) {
    return IsInput(buffer.role) && MaySumLongRows(usual, buffer.type.count());
  };
  if (std::ranges::none_of(variant.job.buffers, is_long)) return {};
  return Changed(
      usual,
      fmt::format("seen with {{}} zero but for about {} in the first two and last two elements", height),
      [&](size_t i, const TensorType& type, Fill& fill) {
        if (!IsOpen(variant, i) || !IsFloat(type.element) || type.count() < kLongInput) return;
        if (of_operator && static_cast<int>(i) != variant.operands[0]) return;
        std::vector<double> values(type.count());
        values.front() = height;
        values.back() = height - 1.5;  // So that one of them in the other's place shows.
        values[1] = values[values.size() - 2] = height - 0.5;
        fill = {.data = FromDoubles(type, values).data};
      });
}

// They outweigh millions of zeros in a sum of exponentials.
Rounds TallEnds(const UsualInputs& usual) { return Ends(usual, 20); }

// Products of the tall ones overflow a half.
Rounds LowEnds(const UsualInputs& usual) {
  const auto is_half = [](ElementType type) { return type == ElementType::kHalf; };
  return HasOutput(usual.variant.job, is_half) ? Ends(usual, 2) : Rounds();
}

// They stay within a stated fill. Their sums and products round little or not at all, so the spread is small.
// They are of one sign, so that lost terms cannot cancel.
Rounds CoarseFloats(const UsualInputs& usual) {
  const auto is_long = [&](const Buffer& buffer) {
    return IsInput(buffer.role) && MaySumLongRows(usual, buffer.type.count());
  };
  if (usual.arithmetic.method.in_half() || std::ranges::none_of(usual.variant.job.buffers, is_long))
    return {};
  return Changed(usual, "seen with few distinct values of {}, which add with little rounding",
                 [](size_t /*index*/, const TensorType& type, Fill& fill) {
                   if (type.element < ElementType::kFloat || fill.data || fill.low == fill.high) return;
                   if (fill.low < 0 && fill.high > fill.step) fill.low = 0;
                   fill.step = std::max(fill.step, std::ldexp(1.0, std::ilogb(fill.high / 2 - fill.low / 2)));
                 });
}

// The operands' fills that an operator chooses from. None where it reads a normalised image, whose values
// never add exactly.
std::vector<Fill> OperandFills(const UsualInputs& usual) {
  const Variant& variant = usual.variant;
  std::vector<Fill> fills;
  for (const int operand : variant.operands) {
    const ElementType type = variant.job.buffers[operand].type.element;
    if (type != variant.operation.value().inputs[fills.size()].element) return {};
    Fill& fill = fills.emplace_back(usual.round.fills[operand]);
    // A written kernel may rely on its data, such as a triangular matrix. A generated one cannot.
    if (!IsGenerated(variant)) continue;
    if (fill.seed == 0) fill.seed = operand + 1;
    fill = reference::RangeOf(type, fill);
  }
  return fills;
}

Rounds ExactSums(const UsualInputs& usual) {
  const Operation& operation = usual.variant.operation.value();
  const std::vector<Fill> stated = OperandFills(usual);
  // A written kernel may shift exponentials by any amount, and then none is exact.
  const bool shifts = operation.name.ends_with("softmax") || operation.name.ends_with("_sum_exp");
  if (stated.empty() || (shifts && !IsGenerated(usual.variant))) return {};
  const std::optional<std::vector<Fill>> exact = reference::ExactFills(operation, stated, usual.arithmetic);
  if (!exact) return {};
  const OperatorBuffers placing(usual.variant);
  Round round = WithoutRanges(usual.round, usual.variant.job);
  for (size_t i = 0; i < exact->size(); ++i) {
    const Fill& fill = (*exact)[i];
    round.fills[usual.variant.operands[i]] = fill.data == stated[i].data ? fill : placing.Placed(i, fill);
  }
  round.exact_sums = true;
  return {round};
}

// A round for each fill of the first operand that `choose` gives.
Rounds Winners(const UsualInputs& usual, const auto& choose, std::string_view about) {
  const std::vector<Fill> stated = OperandFills(usual);
  Rounds rounds;
  for (const Fill& fill : stated.empty() ? stated : choose(usual.variant.operation.value(), stated)) {
    Round& round = rounds.emplace_back(WithoutRanges(usual.round, usual.variant.job));
    round.fills[usual.variant.operands[0]] = OperatorBuffers(usual.variant).Placed(0, fill);
    round.about = about;
  }
  return rounds;
}

Rounds WinningEnds(const UsualInputs& usual) {
  Rounds rounds = Winners(usual, reference::WinningFills, "seen with the last term of each row winning");
  if (!rounds.empty())
    rounds.back().about = "seen with the first term of each row winning, and all of one sign";
  for (Round& round : rounds) round.exact_sums = true;
  return rounds;
}

Rounds MovingWinner(const UsualInputs& usual) {
  if (IsGenerated(usual.variant)) return {};
  return Winners(usual, reference::FillsWithInnerWinners,
                 "seen with one winner in each row, which moves from row to row");
}

}  // namespace

std::span<const InputSet> InputSets() {
  using enum Origin;
  using enum Judged;
  static const std::vector<InputSet> sets = {
      {"exact sums", "a lost or repeated term", {kOperator}, kByBound, ExactSums},
      {"winning ends", "a maximum that loses an end, or starts at 0", {kOperator}, kByBound, WinningEnds},
      {"moving winner", "a maximum that loses a lane", {kOperator}, kByBound, MovingWinner},
      {"wide floats", "a wrong clamp or tie", {kOperator, kKernel, kCommand}, kByBound, WideFloats},
      {"whole integers", "a wrong sign or width", {kOperator, kKernel, kCommand}, kByBound, WholeIntegers},
      {"tall ends",
       "a lost end of a long row",
       {kOperator, kKernel, kCommand, kVariants},
       kFewTerms,
       TallEnds},
      {"low ends",
       "the same, or a wrong constant, in half",
       {kOperator, kKernel, kCommand},
       kFewTerms,
       LowEnds},
      {"coarse floats", "a lost term anywhere", {kKernel, kCommand}, kBySpread, CoarseFloats},
      {"large exponents",
       "exp with no shift",
       {kOperator, kKernel, kCommand, kVariants},
       kFinite,
       LargeExponents},
  };
  return sets;
}

Rounds InputSet::RoundsFor(const UsualInputs& usual) const {
  // A layer's own test has the sets for its place in a chain.
  const bool applies = std::ranges::count(origins, usual.origin) > 0 && !usual.variant.passes_on_outputs;
  return applies ? make(usual) : Rounds();
}

bool CallsExp(const Job& job) {
  return Names(job.source, {"exp", "exp2", "exp10", "native_exp", "native_exp2", "native_exp10", "half_exp",
                            "half_exp2", "half_exp10"});
}

}  // namespace kcheck
