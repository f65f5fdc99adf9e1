// Chooses inputs, from within the stated ones, on which sums are exact in any order.
#include <algorithm>
#include <bit>
#include <random>

#include "reference/operator.h"
#include "reference/sums.h"

namespace kcheck::reference {
namespace {

// Below this, the ordinary bound on a sum of exponentials, and a half's rounding, are less than one term.
constexpr int64_t kLongExponentialSum = 64;

// An input on a grid that can be made coarser, unless its values are given.
class GriddedFill {
 public:
  GriddedFill(ElementType type, const Fill& fill, int digits) : fill_(fill) {
    if (fill.data || fill.low == fill.high) {
      const int64_t count = fill.data ? std::ssize(*fill.data) / SizeOf(type) : 1;
      given_ = SpreadOf(Materialize({type, {count}}, fill));
      return;
    }
    const double largest = std::max(std::fabs(fill.low), std::fabs(fill.high));
    const int held = std::min(digits, FormatOf(type).digits);
    fill_.step =
        std::max({fill.step, std::ldexp(1.0, std::ilogb(largest) + 1 - held), IsFloat(type) ? 0.0 : 1.0});
    // A narrow range may hold no value of so few digits.
    while (Largest(fill_.step) == 0 && fill_.step > fill.step) fill_.step /= 2;
  }

  const Fill& fill() const { return fill_; }
  Spread spread() const { return given_.value_or(Spread{fill_.step, Largest(fill_.step)}); }
  bool CanCoarsen() const { return !given_ && Largest(2 * fill_.step) > 0; }
  void Coarsen() { fill_.step *= 2; }
  bool HoldsZero() const { return !given_ && fill_.low <= 0 && fill_.high >= 0; }
  bool HasBothSigns() const { return !given_ && fill_.low <= -fill_.step && fill_.high >= fill_.step; }

 private:
  // Of the multiples of `step` in the range.
  double Largest(double step) const {
    const double first = std::ceil(fill_.low / step);
    const double last = std::floor(fill_.high / step);
    return first <= last ? std::max(std::fabs(first), std::fabs(last)) * step : 0;
  }

  Fill fill_;
  std::optional<Spread> given_;
};

// Keeps one value in `period`. The pattern's length is prime, so that it lines up with no axis.
Fill Thinned(ElementType type, const Fill& fill, uint64_t period) {
  const TensorType pattern = {type, {65521}};
  std::vector<double> values = ToDoubles(Materialize(pattern, fill));
  std::mt19937_64 random(fill.seed);
  for (double& value : values) {
    if (random() % period != 0) value = 0;
  }
  return {.data = FromDoubles(pattern, values).data};
}

std::optional<std::vector<Fill>> ZeroExponents(const SumShape& sum, std::vector<Fill> fills) {
  Fill& fill = fills[sum.factors[0]];
  if (sum.terms < kLongExponentialSum || fill.data || fill.low > 0 || fill.high < 0) return std::nullopt;
  fill = {.low = 0, .high = 0};
  return fills;
}

}  // namespace

Fill RangeOf(ElementType type, const Fill& fill) {
  if (!fill.data || !IsFloat(type)) return fill;
  const Tensor data = {{type, {std::ssize(*fill.data) / SizeOf(type)}}, fill.data};
  if (data.type.count() < 2 || !SpreadOf(data).finite) return fill;
  const auto [low, high] = std::ranges::minmax(ToDoubles(data));
  return low < high ? Fill{.low = low, .high = high, .seed = fill.seed} : fill;
}

std::optional<std::vector<Fill>> ExactFills(const Operation& operation, const std::vector<Fill>& fills,
                                            const Arithmetic& arithmetic) {
  const Operator& entry = FindOperator(operation);
  if (entry.telling_fills) {
    if (auto telling = entry.telling_fills(operation, fills, arithmetic)) return telling;
  }
  const ElementType working = WorkingType(operation, arithmetic.method, ElementType::kInt);
  if (!entry.sum || !IsFloat(working)) return std::nullopt;
  OutputTypes(operation);
  const SumShape sum = entry.sum(operation, arithmetic.method);
  if (sum.terms < 2) return std::nullopt;
  if (sum.exponential) return ZeroExponents(sum, fills);

  // A result that is stored as a half must keep its last term too.
  const int digits = FormatOf(arithmetic.method.half_storage ? ElementType::kHalf : working).digits;
  std::vector<GriddedFill> inputs;
  inputs.reserve(fills.size());
  for (size_t i = 0; i < fills.size(); ++i)
    inputs.emplace_back(operation.inputs[i].element, fills[i], digits);
  const auto term = [&] {
    Spread product = {1, 1};
    for (const size_t factor : sum.factors) product = product * inputs[factor].spread();
    return product;
  };
  const auto terms = static_cast<double>(sum.terms);
  const double steps = std::ldexp(1.0, FormatOf(working).digits) / sum.growth;
  // As many digits as fit, so that a narrower accumulator shows too. Half is left for the addends.
  double levels = steps / terms / (sum.addends.empty() ? 1 : 2);
  if (sum.scaled) levels = std::min(levels, std::max(kFewLevels, levels / terms / 4));
  if (arithmetic.method.half_storage) levels = std::min(levels, std::max(1.0, 512 / std::sqrt(terms)));
  while (term().levels() > levels) {
    GriddedFill* finest = nullptr;
    for (const size_t factor : sum.factors) {
      GriddedFill& input = inputs[factor];
      if (input.CanCoarsen() && (finest == nullptr || input.spread().levels() > finest->spread().levels())) {
        finest = &input;
      }
    }
    if (finest == nullptr) break;
    finest->Coarsen();
  }
  for (const size_t addend : sum.addends) {
    GriddedFill& input = inputs[addend];
    while (input.spread().grid < term().grid && input.CanCoarsen()) input.Coarsen();
  }

  std::vector<Fill> exact = fills;
  for (const auto& group : {sum.factors, sum.addends}) {
    for (const size_t input : group) exact[input] = inputs[input].fill();
  }
  // Where signs are mixed, the terms of one sign are about half of them. Expect decides from the data.
  const bool mixed = std::ranges::any_of(sum.factors, [&](size_t i) { return inputs[i].HasBothSigns(); }) &&
                     sum.factors != std::vector<size_t>{0, 0};
  const double excess = terms * term().levels() * (mixed && terms > 1000 ? 0.6 : 1) / steps;
  if (excess > 1) {
    // Too many terms for the type: most must be zero, and each output then sees a different few.
    const size_t last = sum.factors.back();
    if (!inputs[last].HoldsZero() || excess > 1024) return std::nullopt;
    exact[last] =
        Thinned(operation.inputs[last].element, exact[last], static_cast<uint64_t>(excess * 1.25) + 1);
  }
  if (exact == fills) return std::nullopt;
  return exact;
}

}  // namespace kcheck::reference
