// reduce_*, the global poolings, arg_max and arg_min.
#include "reference/reduction.h"

#include <numeric>

#include "reference/fold.h"
#include "reference/indexing.h"
#include "reference/operator.h"

namespace kcheck::reference {
namespace {

enum class Reducer {
  kSum,
  kMean,
  kL1,
  kSumSquare,
  kL2,
  kLogSum,
  kLogSumExp,
  kProd,
  kMax,
  kMin,
  kArgMax,
  kArgMin
};

bool Squares(Reducer reducer) { return reducer == Reducer::kSumSquare || reducer == Reducer::kL2; }

Range ReduceProduct(const Precision& precision, const std::vector<double>& row) {
  double product = 1;
  double growth = 1;  // What a partial product that underflowed may yet be multiplied by.
  double least = 1;
  for (const double value : row) {
    product *= value;
    growth *= std::max(1.0, std::fabs(value));
    if (value != 0) least *= std::min(1.0, std::fabs(value));
  }
  const auto count = static_cast<double>(row.size());
  const double lost = least < precision.format.least_normal ? count * precision.underflow * growth : 0;
  return Near(product, std::expm1(count * precision.unit) * std::fabs(product) + lost);
}

// A rising built-in of a sum that cannot be below zero, or is NaN if it is.
Range OfSum(const Precision& precision, Builtin builtin, Range sum) {
  const auto at = [&](double x) {
    const double y = builtin == Builtin::kSqrt ? std::sqrt(std::max(x, 0.0)) : std::log(x);
    return Near(y, precision.Error(builtin, x, y));
  };
  return Hull(at(sum.low), at(sum.high));
}

Range ReduceReals(Reducer reducer, const Precision& precision, const SumBound& bound,
                  const std::vector<double>& row) {
  if (reducer == Reducer::kProd) return ReduceProduct(precision, row);
  if (reducer == Reducer::kMax || reducer == Reducer::kMin) {
    Extreme extreme(reducer == Reducer::kMax);
    for (const double value : row) extreme.Add(value);
    return extreme.range();
  }
  if (reducer == Reducer::kLogSumExp) {
    const ExponentialSum sum(precision, row);
    const double value = sum.shift() + std::log(sum.sum());
    return Near(value, sum.LogError() + precision.unit * std::fabs(value));
  }
  Total total;
  for (const double x : row) total.Add(Squares(reducer) ? x * x : reducer == Reducer::kL1 ? std::fabs(x) : x);
  if (reducer == Reducer::kMean) return total.Within(bound, 1 / static_cast<double>(row.size()));
  if (reducer == Reducer::kL2) return OfSum(precision, Builtin::kSqrt, total.Within(bound));
  if (reducer == Reducer::kLogSum) return OfSum(precision, Builtin::kLog, total.Within(bound));
  return total.Within(bound);
}

Wide ReduceIntegers(Reducer reducer, const std::vector<Wide>& row) {
  if (reducer == Reducer::kMax) return std::ranges::max(row);
  if (reducer == Reducer::kMin) return std::ranges::min(row);
  // No output is wider than 64 bits, so products may wrap there.
  const auto times = [](Wide a, Wide b) { return Wide{static_cast<uint64_t>(a) * static_cast<uint64_t>(b)}; };
  if (reducer == Reducer::kProd) return std::accumulate(row.begin(), row.end(), Wide{1}, times);
  Wide sum = 0;
  for (const Wide x : row) sum += Squares(reducer) ? times(x, x) : reducer == Reducer::kL1 && x < 0 ? -x : x;
  return reducer == Reducer::kMean ? sum / std::ssize(row) : sum;
}

template <typename Number>
void ComputeArgExtreme(Call& call, bool largest) {
  const bool last = call.operation.Integer("select_last_index", 0) != 0;
  Reduction(call.operation).ForEachRow<Number>(call, [&](int64_t output, const std::vector<Number>& row) {
    size_t best = 0;
    for (size_t i = 0; i < row.size(); ++i) {
      // No order puts a NaN anywhere.
      if (std::isnan(static_cast<double>(row[i])))
        return call.outputs[0].Put(output, {0, static_cast<double>(row.size() - 1)});
      if ((largest ? row[i] > row[best] : row[i] < row[best]) || (last && row[i] == row[best])) best = i;
    }
    call.outputs[0].PutInteger(output, best);
  });
}

void ComputeReduction(Reducer reducer, Call& call) {
  if (reducer >= Reducer::kArgMax) {
    const bool largest = reducer == Reducer::kArgMax;
    return IsFloat(call.inputs[0].type.element) ? ComputeArgExtreme<double>(call, largest)
                                                : ComputeArgExtreme<Wide>(call, largest);
  }
  const Reduction reduction(call.operation);
  Output& output = call.outputs[0];
  if (call.integers && reduction.terms > 0 && (reducer < Reducer::kL2 || reducer > Reducer::kLogSumExp)) {
    return reduction.ForEachRow<Wide>(
        call, [&](int64_t i, const auto& row) { output.PutInteger(i, ReduceIntegers(reducer, row)); });
  }
  const Spread spread = SpreadOf(call.inputs[0]);
  const SumBound bound =
      reducer == Reducer::kMean
          ? MeanBound(call.precision, spread, reduction.terms, reduction.terms)
          : SumBound(call.precision, {reduction.terms, spread, Squares(reducer) ? spread : Spread{1, 1}});
  reduction.ForEachRow<double>(call, [&](int64_t i, const auto& row) {
    output.Put(i, ReduceReals(reducer, call.precision, bound, row));
  });
}

std::vector<TensorType> ReductionTypes(const Operation& operation) {
  if (operation.name.starts_with("arg_")) {
    operation.AllowOnly({"axis", "keepdims", "select_last_index", "index_type"});
    const Reduction reduction(operation);
    Require(operation, reduction.terms > 0, "the axis is empty");
    return {{IndexType(operation), reduction.result}};
  }
  operation.AllowOnly(operation.name.starts_with("global_")
                          ? std::vector<std::string>()
                          : std::vector<std::string>{"axis", "axes", "keepdims", "noop_with_empty_axes"});
  return Shaped(operation, Reduction(operation).result);
}

Operator ReductionOperator(Reducer reducer) {
  Operator entry = {ReductionTypes, [=](Call& call) { ComputeReduction(reducer, call); },
                    reducer <= Reducer::kLogSum};
  if (reducer <= Reducer::kLogSumExp) {
    entry.sum = [=](const Operation& operation, const Method&) {
      return SumShape{.terms = Reduction(operation).terms,
                      .factors = std::vector<size_t>(Squares(reducer) ? 2 : 1, 0),
                      .scaled = reducer == Reducer::kMean,
                      .exponential = reducer == Reducer::kLogSumExp,
                      // Nothing cancels in these, and a root or a logarithm blurs the last steps.
                      .growth = reducer == Reducer::kL1   ? 2.0
                                : reducer >= Reducer::kL2 ? 64.0
                                                          : 1.0};
    };
  }
  entry.fills = [=](const Operation& operation, std::vector<Fill>& fills) {
    if (reducer == Reducer::kLogSum) fills[0].low = fills[0].high / 8;
    if (reducer != Reducer::kProd || !IsFloat(operation.inputs[0].element)) return;
    // A long product must neither vanish nor overflow.
    const double reach = std::min(0.5, 2 / std::sqrt(static_cast<double>(Reduction(operation).terms)));
    fills[0] = {.low = 1 - reach, .high = 1 + reach};
  };
  return entry;
}

}  // namespace

void AddReductions(OperatorTable& table) {
  for (const auto& [name, reducer] :
       std::initializer_list<std::pair<const char*, Reducer>>{{"reduce_sum", Reducer::kSum},
                                                              {"reduce_mean", Reducer::kMean},
                                                              {"reduce_l1", Reducer::kL1},
                                                              {"reduce_sum_square", Reducer::kSumSquare},
                                                              {"reduce_l2", Reducer::kL2},
                                                              {"reduce_log_sum", Reducer::kLogSum},
                                                              {"reduce_log_sum_exp", Reducer::kLogSumExp},
                                                              {"reduce_prod", Reducer::kProd},
                                                              {"reduce_max", Reducer::kMax},
                                                              {"reduce_min", Reducer::kMin},
                                                              {"arg_max", Reducer::kArgMax},
                                                              {"arg_min", Reducer::kArgMin},
                                                              {"global_average_pool", Reducer::kMean},
                                                              {"global_max_pool", Reducer::kMax}}) {
    table[name] = ReductionOperator(reducer);
  }
}

}  // namespace kcheck::reference
