// scatter_elements and scatter_nd.
#include <numeric>

#include "reference/fold.h"
#include "reference/indexing.h"
#include "reference/operator.h"

namespace kcheck::reference {
namespace {

struct Scatter {
  explicit Scatter(const Operation& operation)
      : by_element(operation.name == "scatter_elements"), reduction(operation.Text("reduction", "none")) {
    operation.RequireInputs(3, 3);
    operation.AllowOnly(by_element ? std::vector<std::string>{"axis", "reduction"}
                                   : std::vector<std::string>{"reduction"});
    Require(operation,
            reduction == "none" || reduction == "add" || reduction == "mul" || reduction == "max" ||
                reduction == "min",
            "'reduction' must be none, add, mul, max or min");
    Require(operation, !IsFloat(operation.inputs[1].element), "the indices must be of an integer type");
    data = operation.inputs[0].shape;
    indices = operation.inputs[1].shape;
    Shape updates = indices;
    if (by_element) {
      first_axis = CheckedAxis(operation, operation.Integer("axis", 0), data.size());
      bool fits = indices.size() == data.size();
      for (size_t axis = 0; fits && axis < data.size(); ++axis)
        fits = axis == first_axis || indices[axis] <= data[axis];
      Require(operation, fits, "the indices {} do not suit the data {}", ToString(indices), ToString(data));
    } else {
      Require(operation, !indices.empty() && indices.back() >= 1 && indices.back() <= std::ssize(data),
              "the indices {} do not suit the data {}", ToString(indices), ToString(data));
      axes = indices.back();
      updates.pop_back();
      updates.insert(updates.end(), data.begin() + axes, data.end());
    }
    Require(operation, operation.inputs[2] == TensorType{operation.inputs[0].element, updates},
            "the updates must have the data's type and the shape {}", ToString(updates));
  }

  // How many updates could meet in one element.
  int64_t rivals() const {
    return by_element ? indices[first_axis] : CountOf(indices, 0, indices.size() - 1);
  }
  Shape indexed() const { return {data.begin() + first_axis, data.begin() + first_axis + axes}; }

  bool by_element;
  std::string reduction;
  Shape data, indices;
  size_t first_axis = 0;  // An index names a place along `axes` axes from here.
  int64_t axes = 1;
};

// For each update, the element that it goes to, and its own number; in order of both.
std::vector<std::pair<int64_t, int64_t>> ScatterTargets(const Call& call, const Scatter& scatter) {
  const std::vector<Wide> indices = call.Integers(1);
  Shape strides = StridesOf(scatter.data);
  const Shape steps = strides;
  if (scatter.by_element) strides[scatter.first_axis] = 0;
  Walk lanes(scatter.by_element ? scatter.indices : Shape(), strides);
  const int64_t slice = scatter.by_element ? 1 : steps[scatter.axes - 1];
  std::vector<std::pair<int64_t, int64_t>> targets;
  for (int64_t pick = 0; pick * scatter.axes < std::ssize(indices); ++pick) {
    int64_t start = lanes.Next();
    for (int64_t k = 0; k < scatter.axes; ++k) {
      const Wide index = indices[pick * scatter.axes + k];
      const int64_t size = scatter.data[scatter.first_axis + k];
      Require(call.operation, index >= -size && index < size, "the index {} is outside an axis of {}",
              static_cast<int64_t>(index), size);
      start += static_cast<int64_t>(index < 0 ? index + size : index) * steps[scatter.first_axis + k];
    }
    for (int64_t i = 0; i < slice; ++i) targets.emplace_back(start + i, pick * slice + i);
  }
  std::ranges::sort(targets);
  return targets;
}

// `values` is the element and then its updates. Without a reduction any of the updates may win.
void PutScattered(Call& call, const std::string& reduction, const Spread& /*spread*/, int64_t i,
                  const std::vector<Wide>& values) {
  const auto [least, most] = std::ranges::minmax(std::span(values).subspan(values.size() > 1 ? 1 : 0));
  if (reduction == "none" && least != most && !call.single_answer)
    return call.outputs[0].Put(i, {static_cast<double>(least), static_cast<double>(most)});
  const auto combine = [&](Wide a, Wide b) {
    if (reduction == "mul") return Wide{static_cast<uint64_t>(a) * static_cast<uint64_t>(b)};
    return reduction == "add"   ? a + b
           : reduction == "max" ? std::max(a, b)
           : reduction == "min" ? std::min(a, b)
                                : b;
  };
  call.outputs[0].PutInteger(i, std::accumulate(values.begin() + 1, values.end(), values[0], combine));
}

Range ScatteredReals(const Call& call, const std::string& reduction, const Spread& spread,
                     const std::vector<double>& values) {
  const Precision& precision = call.precision;
  if (values.size() == 1 || (reduction == "none" && call.single_answer)) return Exactly(values.back());
  Total total;
  Extreme extreme(reduction == "max");
  Range any = Exactly(values.back());
  double product = 1;
  double growth = 1;
  for (size_t k = 0; k < values.size(); ++k) {
    total.Add(values[k]);
    extreme.Add(values[k]);
    if (k > 0) any = Hull(any, Exactly(values[k]));
    product *= values[k];
    growth *= std::max(1.0, std::fabs(values[k]));
  }
  if (reduction == "add")
    return total.Within(SumBound(precision, {.terms = std::ssize(values), .left = spread}));
  if (reduction != "mul") return reduction == "none" ? any : extreme.range();
  const auto steps = static_cast<double>(values.size());
  return Near(product,
              std::expm1(steps * precision.unit) * std::fabs(product) + steps * growth * precision.underflow);
}

void PutScattered(Call& call, const std::string& reduction, const Spread& spread, int64_t i,
                  const std::vector<double>& values) {
  call.outputs[0].Put(i, ScatteredReals(call, reduction, spread, values));
}

template <typename Number>
void ComputeScatter(Call& call) {
  const Scatter scatter(call.operation);
  const std::vector<std::pair<int64_t, int64_t>> targets = ScatterTargets(call, scatter);
  const std::vector<Number> data = call.Numbers<Number>(0);
  const std::vector<Number> updates = call.Numbers<Number>(2);
  const Spread spread = Merged(SpreadOf(call.inputs[0]), SpreadOf(call.inputs[2]));
  std::vector<Number> values;
  auto next = targets.begin();
  for (int64_t i = 0; i < std::ssize(data); ++i) {
    values.assign(1, data[i]);
    for (; next != targets.end() && next->first == i; ++next) values.push_back(updates[next->second]);
    PutScattered(call, scatter.reduction, spread, i, values);
  }
}

// Without a reduction no two updates meet, so that there is one right answer. With one, they meet in threes.
void ScatterFills(const Operation& operation, std::vector<Fill>& fills) {
  const Scatter scatter(operation);
  const Shape indexed = scatter.indexed();
  const TensorType& type = operation.inputs[1];
  const int64_t places = std::min(ElementCount(indexed), int64_t{1} << (SizeOf(type.element) == 1   ? 7
                                                                        : SizeOf(type.element) == 2 ? 15
                                                                                                    : 23));
  if (places == 0 || type.count() == 0) return;
  const TensorType order_type = {ElementType::kUint, {places}};
  const Tensor order = {order_type, DistinctFill(order_type, 0, 0).data};
  const int64_t period = scatter.reduction == "none" ? places : (scatter.rivals() + 2) / 3;
  const int64_t inner =
      scatter.by_element ? CountOf(type.shape, scatter.first_axis + 1, type.shape.size()) : 1;
  std::vector<double> values;
  for (int64_t pick = 0; pick < type.count() / scatter.axes; ++pick) {
    const int64_t lane = pick / inner / scatter.rivals() * inner + pick % inner;
    const double place = order.at((pick / inner % scatter.rivals() % period + lane) % places);
    for (const int64_t index : Coordinates(indexed, static_cast<int64_t>(place)))
      values.push_back(static_cast<double>(index));
  }
  fills[1] = {.data = FromDoubles(type, values).data};
}

SumShape ScatterSum(const Operation& operation, const Method& /*method*/) {
  const Scatter scatter(operation);
  return {.terms = scatter.reduction == "add" ? scatter.rivals() : 0, .factors = {2}, .addends = {0}};
}

}  // namespace

void AddScatters(OperatorTable& table) {
  table["scatter_elements"] = table["scatter_nd"] = {
      [](const Operation& operation) { return Shaped(operation, Scatter(operation).data); },
      [](Call& call) { call.integers ? ComputeScatter<Wide>(call) : ComputeScatter<double>(call); }, false,
      ScatterSum, ScatterFills};
}

}  // namespace kcheck::reference
