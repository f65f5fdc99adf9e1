// sort and top_k. Equal values may come in any order.
#include "reference/indexing.h"
#include "reference/operator.h"

namespace kcheck::reference {
namespace {

size_t OrderedAxis(const Operation& operation) {
  return CheckedAxis(operation, operation.Integer("axis", -1), operation.inputs[0].shape.size());
}

std::vector<TensorType> OrderingTypes(const Operation& operation) {
  operation.RequireInputs(1, 1);
  TensorType values = operation.inputs[0];
  const size_t axis = OrderedAxis(operation);
  if (operation.name == "sort") {
    operation.AllowOnly({"descending"});
    return {values, {ElementType::kInt, values.shape}};
  }
  operation.AllowOnly({"k", "axis", "largest", "sorted", "index_type"});
  const int64_t k = operation.Integer("k", -1);
  Require(operation, k >= 0 && k <= values.shape[axis], "it needs the attribute 'k', from 0 to {}",
          values.shape[axis]);
  values.shape[axis] = k;
  return {values, {IndexType(operation), values.shape}};
}

template <typename Number>
void Order(Call& call) {
  const Operation& operation = call.operation;
  const bool descending =
      (operation.name == "sort" ? operation.Integer("descending", 0) : operation.Integer("largest", 1)) != 0;
  const Lanes from(call.shape(0), OrderedAxis(operation));
  const Lanes to(call.types[0].shape, OrderedAxis(operation));
  const std::vector<Number> x = call.Numbers<Number>(0);
  using Entry = std::pair<Number, int64_t>;
  // NaN is above everything, as in NumPy.
  const auto below = [](Number a, Number b) {
    return a < b || (std::isnan(static_cast<double>(b)) && !std::isnan(static_cast<double>(a)));
  };
  const auto before = [&](const Entry& a, const Entry& b) {
    return descending ? below(b.first, a.first) : below(a.first, b.first);
  };
  std::vector<Entry> row(from.length);
  for (int64_t lane = 0; lane < from.count; ++lane) {
    for (int64_t i = 0, start = from.Start(lane); i < from.length; ++i)
      row[i] = {x[start + i * from.stride], i};
    std::ranges::stable_sort(row, before);
    for (int64_t first = 0, last = 0, i = 0, start = to.Start(lane); i < to.length; ++i) {
      if (i == last) {
        for (first = last++; last < from.length && !before(row[first], row[last]);) ++last;
      }
      const int64_t place = start + i * to.stride;
      if constexpr (std::is_same_v<Number, Wide>) {
        call.outputs[0].PutInteger(place, row[i].first);
      } else {
        call.outputs[0].Put(place, Exactly(row[i].first));
      }
      const auto index = [&](int64_t at) { return static_cast<double>(row[at].second); };
      call.outputs[1].Put(place,
                          call.single_answer ? Exactly(index(i)) : Range{index(first), index(last - 1)});
    }
  }
}

}  // namespace

void AddOrderings(OperatorTable& table) {
  // With no ties there is one right answer, so that a repeated or missing index shows.
  table["sort"] = table["top_k"] = {
      OrderingTypes, [](Call& call) { call.integers ? Order<Wide>(call) : Order<double>(call); }, false,
      nullptr,
      [](const Operation& operation, std::vector<Fill>& fills) {
        fills[0] = DistinctFill(operation.inputs[0], -1, 1);
      }};
}

}  // namespace kcheck::reference
