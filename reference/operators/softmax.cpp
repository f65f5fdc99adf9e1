// softmax, log_softmax and hardmax.
#include "reference/fold.h"
#include "reference/indexing.h"
#include "reference/operator.h"

namespace kcheck::reference {
namespace {

Lanes SoftmaxLanes(const Operation& operation) {
  const Shape& shape = operation.inputs[0].shape;
  return {shape, CheckedAxis(operation, operation.Integer("axis", -1), shape.size())};
}

std::vector<TensorType> SoftmaxTypes(const Operation& operation) {
  operation.RequireInputs(1, 1);
  operation.AllowOnly({"axis"});
  SoftmaxLanes(operation);
  return operation.inputs;
}

using LaneRule = void (*)(const Precision&, const std::vector<double>&, std::vector<Range>&);

// By a division, by a reciprocal, or as exp(x - log(sum)).
void SoftmaxLane(const Precision& precision, const std::vector<double>& x, std::vector<Range>& y) {
  const ExponentialSum sum(precision, x);
  const double shared =
      std::expm1(sum.LogError()) + MeanError(precision) + precision.exp_slope * std::log(sum.sum());
  for (size_t i = 0; i < x.size(); ++i) {
    const double value = sum.term(i) / sum.sum();
    y[i] = std::isinf(sum.sum())
               ? Range{kNan, 1}
               : Near(value, value * (shared + sum.TermError(x[i])) + 4 * precision.underflow);
  }
}

// As x - log(sum), or as the logarithm of a softmax.
void LogSoftmaxLane(const Precision& precision, const std::vector<double>& x, std::vector<Range>& y) {
  const ExponentialSum sum(precision, x);
  const double shared = sum.LogError() + MeanError(precision) + precision.unit * std::fabs(sum.shift());
  const double log_sum = std::log(sum.sum());
  for (size_t i = 0; i < x.size(); ++i) {
    const double value = x[i] - sum.shift() - log_sum;
    y[i] = std::isinf(log_sum)
               ? Range{kNan, 0}
               : Near(value, shared + sum.TermError(x[i]) + precision.Of(Builtin::kLog) * std::fabs(value));
  }
}

void HardmaxLane(const Precision& /*precision*/, const std::vector<double>& x, std::vector<Range>& y) {
  const bool ordered = std::ranges::none_of(x, [](double value) { return std::isnan(value); });
  std::ranges::fill(y, Range{0, ordered ? 0.0 : 1.0});
  if (ordered) y[std::ranges::max_element(x) - x.begin()] = Exactly(1);
}

Operator LaneOperator(LaneRule rule) {
  const auto compute = [rule](Call& call) {
    const Lanes lanes = SoftmaxLanes(call.operation);
    const std::vector<double> all = call.Reals(0);
    std::vector<double> x(lanes.length);
    std::vector<Range> y(lanes.length);
    for (int64_t lane = 0; lane < lanes.count; ++lane) {
      const int64_t start = lanes.Start(lane);
      for (int64_t i = 0; i < lanes.length; ++i) x[i] = all[start + i * lanes.stride];
      rule(call.precision, x, y);
      for (int64_t i = 0; i < lanes.length; ++i) call.outputs[0].Put(start + i * lanes.stride, y[i]);
    }
  };
  if (rule == HardmaxLane) return {SoftmaxTypes, compute};
  return {SoftmaxTypes, compute, false, [](const Operation& operation, const Method&) {
            return SumShape{.terms = SoftmaxLanes(operation).length, .factors = {0}, .exponential = true};
          }};
}

}  // namespace

void AddSoftmaxes(OperatorTable& table) {
  table["softmax"] = LaneOperator(SoftmaxLane);
  table["log_softmax"] = LaneOperator(LogSoftmaxLane);
  table["hardmax"] = LaneOperator(HardmaxLane);
}

}  // namespace kcheck::reference
