// Operators on matching elements of several inputs, broadcast as in NumPy.
#include "reference/activation.h"
#include "reference/fold.h"
#include "reference/indexing.h"

namespace kcheck::reference {
namespace {

// Calls action(output, the elements that meet there).
template <typename Number, typename Action>
void ForEachBroadcastElement(const Call& call, Action action) {
  const Shape& result = call.types[0].shape;
  std::vector<Walk> walks;
  std::vector<std::vector<Number>> inputs;
  for (size_t input = 0; input < call.inputs.size(); ++input) {
    walks.emplace_back(result, BroadcastStrides(call.shape(input), result));
    inputs.push_back(call.Numbers<Number>(input));
  }
  std::vector<Number> values(inputs.size());
  for (int64_t i = 0; i < call.outputs[0].count(); ++i) {
    for (size_t input = 0; input < inputs.size(); ++input) values[input] = inputs[input][walks[input].Next()];
    action(i, values);
  }
}

auto BroadcastTypes(size_t least, size_t most, const std::vector<std::string>& keys = {},
                    std::optional<ElementType> output = {}) {
  return [=](const Operation& operation) {
    operation.RequireInputs(least, most);
    operation.AllowOnly(keys);
    const Activation checked(operation);
    Shape shape;
    for (const TensorType& input : operation.inputs) shape = Broadcast(operation, shape, input.shape);
    return std::vector<TensorType>{
        {output.value_or(operation.inputs[operation.name == "where" ? 1 : 0].element), shape}};
  };
}
constexpr size_t kMostInputs = 4096;

// An integer result, or none where OpenCL C leaves it open.
using IntegerResult = std::optional<Wide>;

// A single addition or product needs no error of its own: storing it is its rounding.
template <typename Real, typename Integer>
void ComputeBinary(Call& call, Real real, Integer integer) {
  Output& output = call.outputs[0];
  const Activation activation(call.operation);
  if (call.integers && activation.clamps()) {
    return ForEachBroadcastElement<Wide>(call, [&](int64_t i, const std::vector<Wide>& x) {
      IntegerResult result = integer(x[0], x[1]);
      if (result && activation.least() == 0) result = std::max<Wide>(*result, 0);
      if (result && activation.most() == 6) result = std::min<Wide>(*result, 6);
      result ? output.PutInteger(i, *result) : output.Put(i, kAnything);
    });
  }
  // Unless more arithmetic follows, or the types differ.
  const bool stored_as_computed =
      activation.clamps() && call.inputs[0].type.element == call.inputs[1].type.element &&
      (!IsFloat(output.element()) ||
       FormatOf(output.element()).digits <= FormatOf(call.inputs[0].type.element).digits);
  const double rounding =
      stored_as_computed || call.types[0].element == ElementType::kUchar ? 0 : 2 * call.precision.unit;
  ForEachBroadcastElement<double>(call, [&](int64_t i, const std::vector<double>& x) {
    Range range = real(call.precision, x[0], x[1]);
    if (call.MayFlush(x[0]) || call.MayFlush(x[1])) {
      const double a = call.MayFlush(x[0]) ? x[0] * 0 : x[0];
      const double b = call.MayFlush(x[1]) ? x[1] * 0 : x[1];
      range = Hull(Hull(range, real(call.precision, a, b)),
                   Hull(real(call.precision, a, x[1]), real(call.precision, x[0], b)));
    }
    if (rounding > 0) {
      range = {Near(range.low, rounding * std::fabs(range.low)).low,
               Near(range.high, rounding * std::fabs(range.high)).high};
    }
    output.Put(i, activation(call.precision, range));
  });
}

template <typename Real, typename Integer>
Operator BinaryOperator(Real real, Integer integer, bool propagates_nan = false,
                        const std::vector<std::string>& keys = {}) {
  return {BroadcastTypes(2, 2, keys), [=](Call& call) { ComputeBinary(call, real, integer); },
          propagates_nan};
}

// Few values, so that equal ones meet.
void CoarseFills(const Operation& operation, std::vector<Fill>& fills) {
  for (size_t i = 0; i < fills.size(); ++i) {
    const ElementType type = operation.inputs[i].element;
    fills[i] = IsFloat(type) ? Fill{.step = 0.25} : Fill{.low = IsUnsigned(type) ? 0.0 : -4.0, .high = 4};
  }
}

void TruthFills(const Operation& operation, std::vector<Fill>& fills) {
  for (size_t i = 0; i < (operation.name == "where" ? 1 : fills.size()); ++i)
    fills[i] = {.low = 0, .high = 1};
}

template <typename Test>
Operator Predicate(Test test, void (*fills)(const Operation&, std::vector<Fill>&)) {
  const auto compute = [=](Call& call) {
    ComputeBinary(
        call, [=](const Precision&, double a, double b) { return Exactly(test(a, b)); },
        [=](Wide a, Wide b) { return IntegerResult(test(a, b)); });
  };
  return {BroadcastTypes(2, 2, {}, ElementType::kUchar), compute, false, nullptr, fills};
}

// No output is wider than 64 bits, so products may wrap there.
Wide WrappingProduct(Wide a, Wide b) {
  Wide product = 0;
  __builtin_mul_overflow(a, b, &product);
  return product;
}

IntegerResult IntegerPower(Wide base, Wide exponent) {
  if (exponent < 0 && base == 0) return std::nullopt;
  if (exponent < 0 && base != 1 && base != -1) return 0;
  Wide result = 1;
  for (exponent = exponent < 0 ? -exponent : exponent; exponent > 0; exponent /= 2) {
    if (exponent % 2 == 1) result = WrappingProduct(result, base);
    base = WrappingProduct(base, base);
  }
  return result;
}

void ComputeMod(Call& call) {
  // fmod keeps the sign of the dividend; otherwise it is the divisor's.
  const bool truncates = call.operation.Integer("fmod", 0) != 0;
  const auto adjusts = [=](auto rest, auto b) { return !truncates && rest != 0 && (rest < 0) != (b < 0); };
  ComputeBinary(
      call,
      [=](const Precision&, double a, double b) {
        const double rest = std::fmod(a, b);
        return Exactly(adjusts(rest, b) ? rest + b : rest);
      },
      [=](Wide a, Wide b) { return b == 0 ? IntegerResult() : a % b + (adjusts(a % b, b) ? b : 0); });
}

void DivisorFills(const Operation& operation, std::vector<Fill>& fills) {
  // A step leaves out zero.
  fills[1] = IsFloat(operation.inputs[1].element) ? Fill{.low = 0.25, .high = 2}
                                                  : Fill{.low = fills[1].low / 10, .high = 10, .step = 1};
  if (operation.name == "mod" && IsFloat(operation.inputs[0].element)) fills[0] = {.low = -8, .high = 8};
}

void PowerFills(const Operation& operation, std::vector<Fill>& fills) {
  const bool real_base = IsFloat(operation.inputs[0].element);
  fills[0] = real_base ? Fill{.low = 0.25, .high = 2} : Fill{.low = 1, .high = 4};
  fills[1] = {.low = real_base && !IsUnsigned(operation.inputs[1].element) ? -3.0 : 0.0, .high = 3};
}

void ComputeExtremes(Call& call) {
  const bool largest = call.operation.name == "max";
  if (call.integers) {
    return ForEachBroadcastElement<Wide>(call, [&](int64_t i, const std::vector<Wide>& x) {
      call.outputs[0].PutInteger(i, largest ? std::ranges::max(x) : std::ranges::min(x));
    });
  }
  ForEachBroadcastElement<double>(call, [&](int64_t i, const std::vector<double>& x) {
    Extreme extreme(largest);
    for (const double value : x) extreme.Add(value);
    call.outputs[0].Put(i, extreme.range());
  });
}

void ComputeSumOfInputs(Call& call) {
  const int64_t terms = std::ssize(call.inputs);
  const bool mean = call.operation.name == "mean";
  if (call.integers) {
    return ForEachBroadcastElement<Wide>(call, [&](int64_t i, const std::vector<Wide>& x) {
      Wide sum = 0;
      for (const Wide value : x) sum += value;
      call.outputs[0].PutInteger(i, mean ? sum / terms : sum);
    });
  }
  Spread spread;
  for (const Tensor& input : call.inputs) spread = Merged(spread, SpreadOf(input));
  const SumBound bound =
      mean ? MeanBound(call.precision, spread, terms, terms) : SumBound(call.precision, {terms, spread});
  ForEachBroadcastElement<double>(call, [&](int64_t i, const std::vector<double>& x) {
    Total total;
    for (const double value : x) total.Add(value);
    call.outputs[0].Put(i, total.Within(bound, mean ? 1 / static_cast<double>(terms) : 1));
  });
}

void ComputeWhere(Call& call) {
  if (call.integers) {
    return ForEachBroadcastElement<Wide>(call, [&](int64_t i, const std::vector<Wide>& x) {
      call.outputs[0].PutInteger(i, x[x[0] != 0 ? 1 : 2]);
    });
  }
  ForEachBroadcastElement<double>(call, [&](int64_t i, const std::vector<double>& x) {
    call.outputs[0].Put(i, Exactly(x[x[0] != 0 ? 1 : 2]));
  });
}

}  // namespace

void AddBroadcastingOperators(OperatorTable& table) {
  using P = const Precision&;
  table["add"] =
      BinaryOperator([](P, double a, double b) { return Exactly(a + b); },
                     [](Wide a, Wide b) { return IntegerResult(a + b); }, true, {"activation", "alpha"});
  table["sub"] = BinaryOperator([](P, double a, double b) { return Exactly(a - b); },
                                [](Wide a, Wide b) { return IntegerResult(a - b); }, true);
  table["mul"] = BinaryOperator([](P, double a, double b) { return Exactly(a * b); },
                                [](Wide a, Wide b) { return IntegerResult(WrappingProduct(a, b)); }, true);
  // It may be a product with the reciprocal.
  table["div"] = BinaryOperator(
      [](P p, double a, double b) {
        return Near(a / b, p.Error(Builtin::kDivide, a, a / b) + p.unit * std::fabs(a / b));
      },
      [](Wide a, Wide b) { return b == 0 ? IntegerResult() : a / b; }, true);
  table["pow"] = BinaryOperator(
      [](P p, double a, double b) {
        const double y = std::pow(a, b);
        return Near(y, p.Error(Builtin::kPow, a, y));
      },
      IntegerPower);
  table["prelu"] = BinaryOperator(
      LeakyRelu, [](Wide a, Wide b) { return IntegerResult(a < 0 ? WrappingProduct(a, b) : a); });
  table["mod"] = {BroadcastTypes(2, 2, {"fmod"}), ComputeMod};
  table["div"].fills = table["mod"].fills = DivisorFills;
  table["pow"].fills = PowerFills;

  table["equal"] = Predicate(std::equal_to(), CoarseFills);
  table["less"] = Predicate(std::less(), CoarseFills);
  table["greater"] = Predicate(std::greater(), CoarseFills);
  table["less_or_equal"] = Predicate(std::less_equal(), CoarseFills);
  table["greater_or_equal"] = Predicate(std::greater_equal(), CoarseFills);
  table["and"] = Predicate([](auto a, auto b) { return a != 0 && b != 0; }, TruthFills);
  table["or"] = Predicate([](auto a, auto b) { return a != 0 || b != 0; }, TruthFills);
  table["xor"] = Predicate([](auto a, auto b) { return (a != 0) != (b != 0); }, TruthFills);

  table["max"] = table["min"] = {BroadcastTypes(1, kMostInputs), ComputeExtremes};
  table["sum"] = table["mean"] = {BroadcastTypes(1, kMostInputs), ComputeSumOfInputs, true};
  table["where"] = {BroadcastTypes(3, 3), ComputeWhere, false, nullptr, TruthFills};
}

}  // namespace kcheck::reference
