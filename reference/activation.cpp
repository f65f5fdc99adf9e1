#include "reference/activation.h"

#include "core/text.h"

namespace kcheck::reference {

// By exp and a division, or as (1 + tanh(x / 2)) / 2, whose error does not shrink with the result.
Range Sigmoid(const Precision& precision, double x) {
  const double y = 1 / (1 + std::exp(-x));
  const double by_exp = y * ((1 - y) * precision.OfExp(x) + precision.Of(Builtin::kExp) +
                             precision.Of(Builtin::kDivide) + 2 * precision.unit);
  return Near(
      y, std::max(by_exp, precision.relaxed ? 0 : precision.Of(Builtin::kTanh) / 2) + precision.underflow);
}

// The built-in, or a quotient of exponentials, which cancels near zero.
Range Tanh(const Precision& precision, double x) {
  const double y = std::tanh(x);
  const double by_exp =
      (1 - y * y) * precision.OfExp(2 * x) + 2 * (precision.Of(Builtin::kDivide) + precision.unit);
  Range range = Near(y, std::max(by_exp, precision.Error(Builtin::kTanh, x, y)));
  // The relaxed built-in may be that quotient, even where both of its parts overflow.
  if (precision.relaxed && std::exp(std::fabs(x)) > precision.format.largest) range.low = kNan;
  return range;
}

Range LeakyRelu(const Precision& precision, double x, double slope) {
  if (x >= 0) return Exactly(x);
  return Near(slope * x, 2 * precision.unit * std::fabs(slope * x) + precision.underflow * (1 - x));
}

Activation::Activation(const Operation& operation) : alpha_(operation.Real("alpha", 0.01)) {
  const std::vector<std::string> names = {"none", "relu", "relu6", "sigmoid", "tanh", "leaky_relu"};
  const std::string name = operation.Text("activation", "none");
  const auto found = std::ranges::find(names, name);
  if (found == names.end()) throw InputError(operation.name + ": " + UnknownName("activation", name, names));
  kind_ = static_cast<Kind>(found - names.begin());
}

Range Activation::Curve(const Precision& precision, Range range) const {
  const auto at = [&](double x) {
    if (kind_ == Kind::kSigmoid) return Sigmoid(precision, x);
    return kind_ == Kind::kTanh ? Tanh(precision, x) : LeakyRelu(precision, x, alpha_);
  };
  if (range.low == range.high) return at(range.low);
  const Range ends = Hull(at(range.low), at(range.high));
  return range.low < 0 && range.high > 0 ? Hull(ends, at(0)) : ends;
}

}  // namespace kcheck::reference
