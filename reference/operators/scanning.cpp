// cum_sum and non_zero: each output rests on all the elements before it.
#include "reference/indexing.h"
#include "reference/operator.h"
#include "reference/sums.h"

namespace kcheck::reference {
namespace {

Lanes ScannedLanes(const Operation& operation) {
  operation.RequireInputs(1, 1);
  operation.AllowOnly({"axis", "exclusive", "reverse"});
  const Shape& shape = operation.inputs[0].shape;
  return {shape, CheckedAxis(operation, operation.Integer("axis", -1), shape.size())};
}

template <typename Number>
void Accumulate(Call& call) {
  const Lanes lanes = ScannedLanes(call.operation);
  const bool exclusive = call.operation.Integer("exclusive", 0) != 0;
  const bool reverse = call.operation.Integer("reverse", 0) != 0;
  const std::vector<Number> x = call.Numbers<Number>(0);
  const SumBound bound(call.precision, {.terms = lanes.length + 1, .left = SpreadOf(call.inputs[0])});
  for (int64_t lane = 0; lane < lanes.count; ++lane) {
    Number sum = 0;
    double magnitude = 0;
    for (int64_t k = 0; k < lanes.length; ++k) {
      const int64_t i = lanes.Start(lane) + (reverse ? lanes.length - 1 - k : k) * lanes.stride;
      const Number value = exclusive ? sum : sum + x[i];
      sum += x[i];
      if constexpr (std::is_same_v<Number, Wide>) {
        call.outputs[0].PutInteger(i, value);
      } else {
        magnitude += std::fabs(x[i]);
        // An exclusive sum may be the inclusive one less its last term.
        call.outputs[0].Put(i,
                            Near(value, bound.Error(value, magnitude + (exclusive ? std::fabs(x[i]) : 0))));
      }
    }
  }
}

std::vector<TensorType> NonZeroTypes(const Operation& operation) {
  operation.RequireInputs(1, 1);
  operation.AllowOnly({"index_type"});
  const TensorType& x = operation.inputs[0];
  return {{IndexType(operation), {std::max<int64_t>(std::ssize(x.shape), 1), x.count()}}};
}

void ComputeNonZero(Call& call) {
  const std::vector<double> x = ToDoubles(call.inputs[0]);
  const Shape shape = call.shape(0).empty() ? Shape{1} : call.shape(0);
  const int64_t count = std::ssize(x);
  // Where a denormal may count as zero, every later place may move.
  const bool certain = std::ranges::none_of(x, [&](double value) { return call.MayFlush(value); });
  for (int64_t i = 0; i < call.outputs[0].count(); ++i)
    call.outputs[0].Put(i, certain ? Exactly(-1) : kAnything);
  for (int64_t i = 0, found = 0; i < count && !call.MayFlush(x[i]); ++i) {
    if (x[i] == 0) continue;
    const Shape place = Coordinates(shape, i);
    for (int64_t axis = 0; axis < std::ssize(shape); ++axis)
      call.outputs[0].PutInteger(axis * count + found, place[axis]);
    ++found;
  }
}

// About half are zero. The ends are not, so that a lost one shows.
void NonZeroFills(const Operation& operation, std::vector<Fill>& fills) {
  const TensorType& type = operation.inputs[0];
  if (type.count() == 0) return;
  std::vector<double> values = ToDoubles(Materialize(type, fills[0]));
  const Tensor kept = Materialize({ElementType::kUchar, type.shape}, {.low = 0, .high = 1, .seed = 1});
  for (int64_t i = 0; i < std::ssize(values); ++i) values[i] *= kept.at(i);
  values.front() = values.back() = 1;
  fills[0] = {.data = FromDoubles(type, values).data};
}

}  // namespace

void AddScans(OperatorTable& table) {
  table["cum_sum"] = {[](const Operation& operation) {
                        ScannedLanes(operation);
                        return operation.inputs;
                      },
                      [](Call& call) { call.integers ? Accumulate<Wide>(call) : Accumulate<double>(call); },
                      false,
                      [](const Operation& operation, const Method&) {
                        return SumShape{.terms = ScannedLanes(operation).length, .factors = {0}};
                      }};
  table["non_zero"] = {NonZeroTypes, ComputeNonZero, false, nullptr, NonZeroFills};
}

}  // namespace kcheck::reference
