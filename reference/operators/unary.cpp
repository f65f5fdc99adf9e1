// Operators on one element at a time.
#include <numbers>

#include "reference/activation.h"

namespace kcheck::reference {
namespace {

// An operator's real attributes, in the order of its row.
using Parameters = std::array<double, 2>;

struct UnaryRow {
  const char* name;
  Range (*real)(const Precision& p, double x, const Parameters& a);
  double reach = 1;  // The default inputs are in [-reach, reach], where all its branches are met.
  std::vector<std::pair<std::string, double>> parameters;
  Wide (*integer)(Wide x) = nullptr;
  std::optional<double> least;  // Where the default inputs start, if not at -reach.
};

template <Builtin kBuiltin, double (*kFunction)(double)>
Range ByBuiltin(const Precision& p, double x, const Parameters& /*a*/) {
  const double y = kFunction(x);
  return Near(y, p.Error(kBuiltin, x, y));
}

template <double (*kFunction)(double)>
Range ByExactFunction(const Precision& /*p*/, double x, const Parameters& /*a*/) {
  return Exactly(kFunction(x));
}

// The relaxed asinh and acosh may be log(x + sqrt(x * x + kOne)), which cancels below zero or near one.
template <Builtin kBuiltin, double (*kFunction)(double), int kOne>
Range InverseHyperbolic(const Precision& p, double x, const Parameters& a) {
  const Range usual = ByBuiltin<kBuiltin, kFunction>(p, x, a);
  if (!p.relaxed || !std::isfinite(usual.high)) return usual;
  if (x * x > p.format.largest) return kAnything;
  const Range square = Near(x * x + kOne, 2 * p.unit * (x * x + 1));
  const auto end = [&](double radicand, double side) {
    const double root = std::sqrt(std::max(radicand, 0.0)) * (1 + side * p.Of(Builtin::kSqrt));
    const double y = std::log((x + root) * (1 + side * p.unit));
    return Near(y, p.Error(Builtin::kLog, x, y));
  };
  return Hull(usual, Hull(end(square.low, -1), end(square.high, 1)));
}

// Scales a range by a value that is exact, and rounds.
Range TimesExact(const Precision& p, Range range, double factor) {
  const auto at = [&](double end) {
    return Near(end * factor, 2 * p.unit * std::fabs(end * factor) + p.underflow);
  };
  return Hull(at(range.low), at(range.high));
}

// log(1 + exp(x)) as written loses what is below a unit of 1.
Range Softplus(const Precision& p, double x, const Parameters& /*a*/ = {}) {
  const double y = std::max(x, 0.0) + std::log1p(std::exp(-std::fabs(x)));
  return Near(y, p.OfExp(x) / (1 + std::exp(-x)) + p.unit * (2 + y) + p.Error(Builtin::kLog, x, y));
}

// scale * (exp(x) - 1), which cancels near zero.
Range ExponentialUnit(const Precision& p, double x, double scale, double argument_error = 0) {
  const double y = scale * std::expm1(x);
  const double exp_error =
      std::exp(x) * (p.OfExp(x) + argument_error * std::fmin(std::fabs(x), 750) + 2 * p.unit);
  return Near(y,
              std::fabs(scale) * exp_error + (p.Of(Builtin::kExp) + 4 * p.unit) * std::fabs(y) + p.underflow);
}

Range HardSigmoid(const Precision& p, double x, const Parameters& a) {
  const double error = (p.Of(Builtin::kDivide) + 3 * p.unit) * (std::fabs(a[0] * x) + std::fabs(a[1]));
  return Clamped(Near(a[0] * x + a[1], error), 0, 1);
}

Range Gelu(const Precision& p, double x, bool by_tanh) {
  const double inner =
      by_tanh ? std::sqrt(2 / std::numbers::pi) * (x + 0.044715 * x * x * x) : x / std::numbers::sqrt2;
  const double curve = by_tanh ? std::tanh(inner) : std::erf(inner);
  const double error = by_tanh ? Tanh(p, inner).high - curve + p.Of(Builtin::kPow) / 4 : p.Of(Builtin::kErf);
  // Neither curve passes on more than half of its argument's relative error.
  return TimesExact(p, Near((1 + curve) / 2, error / 2 + p.Of(Builtin::kDivide) / 2 + 3 * p.unit), x);
}

Range Mish(const Precision& p, double x, const Parameters& /*a*/) {
  const Range inner = Softplus(p, x);
  return TimesExact(p, Hull(Tanh(p, inner.low), Tanh(p, inner.high)), x);
}

// A kernel holds a threshold in its own type, so an input within its rounding may go either way.
template <typename Rule>
Range AtThreshold(const Precision& p, double threshold, Rule rule) {
  const double as_float = p.format.digits <= 24 ? RoundTo(ElementType::kFloat, threshold) : threshold;
  return Hull(rule(as_float),
              rule(p.format.digits <= 11 ? RoundTo(ElementType::kHalf, threshold) : as_float));
}

Range ThresholdedRelu(const Precision& p, double x, const Parameters& a) {
  return AtThreshold(p, a[0], [&](double limit) {
    return std::isnan(x) ? Range{kNan, 0} : Exactly(x > limit ? x : 0);
  });
}

Range Shrink(const Precision& p, double x, const Parameters& a) {
  return AtThreshold(p, a[0], [&](double limit) {
    if (std::isnan(x)) return Range{kNan, 0};
    const double error = p.unit * (std::fabs(x) + 2 * std::fabs(a[1]));
    return x < -limit ? Near(x + a[1], error) : x > limit ? Near(x - a[1], error) : Exactly(0);
  });
}

Wide ClampInteger(Wide x, Wide least, Wide most) { return std::min(std::max(x, least), most); }

const std::vector<UnaryRow>& UnaryRows() {
  using P = const Precision&;
  using A = const Parameters&;
  using enum Builtin;
  static const std::vector<UnaryRow> rows = {
      {"abs", ByExactFunction<std::fabs>, 1, {}, [](Wide x) { return x < 0 ? -x : x; }},
      {"neg", [](P, double x, A) { return Exactly(-x); }, 1, {}, [](Wide x) { return -x; }},
      {"floor", ByExactFunction<std::floor>, 8, {}, [](Wide x) { return x; }},
      {"ceil", ByExactFunction<std::ceil>, 8, {}, [](Wide x) { return x; }},
      {"round", ByExactFunction<std::rint>, 8, {}, [](Wide x) { return x; }},
      {"sign",
       [](P, double x, A) {
         return std::isnan(x) ? Range{kNan, 0} : Exactly(x > 0 ? 1 : x < 0 ? -1 : 0);
       },
       1,
       {},
       [](Wide x) { return ClampInteger(x, -1, 1); }},
      {"relu",
       [](P, double x, A) { return Clamped(Exactly(x), 0, kInfinity); },
       1,
       {},
       [](Wide x) { return std::max<Wide>(x, 0); }},
      {"relu6",
       [](P, double x, A) { return Clamped(Exactly(x), 0, 6); },
       8,
       {},
       [](Wide x) { return ClampInteger(x, 0, 6); }},
      {"reciprocal",
       [](P p, double x, A) { return Near(1 / x, p.Error(kDivide, x, 1 / x)); },
       4,
       {},
       nullptr,
       0.125},
      {"sqrt", ByBuiltin<kSqrt, std::sqrt>, 4, {}, nullptr, 0x1p-6},
      {"log", ByBuiltin<kLog, std::log>, 4, {}, nullptr, 0x1p-6},
      {"exp", ByBuiltin<kExp, std::exp>, 4},
      {"erf", ByBuiltin<kErf, std::erf>, 3},
      {"sin", ByBuiltin<kSin, std::sin>, 3},
      {"cos", ByBuiltin<kCos, std::cos>, 3},
      {"tan", ByBuiltin<kTan, std::tan>, 1.5},
      {"asin", ByBuiltin<kAsin, std::asin>},
      {"acos", ByBuiltin<kAcos, std::acos>},
      {"atan", ByBuiltin<kAtan, std::atan>, 4},
      {"sinh", ByBuiltin<kSinh, std::sinh>, 4},
      {"cosh", ByBuiltin<kCosh, std::cosh>, 4},
      {"asinh", InverseHyperbolic<kAsinh, std::asinh, 1>, 4},
      {"acosh", InverseHyperbolic<kAcosh, std::acosh, -1>, 4, {}, nullptr, 1},
      {"atanh", ByBuiltin<kAtanh, std::atanh>, 0.9375},
      {"sigmoid", [](P p, double x, A) { return Sigmoid(p, x); }, 4},
      {"tanh", [](P p, double x, A) { return Tanh(p, x); }, 4},
      {"leaky_relu", [](P p, double x, A a) { return LeakyRelu(p, x, a[0]); }, 1, {{"alpha", 0.01}}},
      {"softplus", Softplus, 4},
      {"softsign",
       [](P p, double x, A) {
         return TimesExact(p, Near(1 / (1 + std::fabs(x)), p.Of(kDivide) / (1 + std::fabs(x))), x);
       },
       4},
      {"elu",
       [](P p, double x, A a) { return x > 0 ? Exactly(x) : ExponentialUnit(p, x, a[0]); },
       4,
       {{"alpha", 1}}},
      {"selu",
       [](P p, double x, A a) {
         return x > 0 ? TimesExact(p, Exactly(a[1]), x) : ExponentialUnit(p, x, a[0] * a[1]);
       },
       4,
       {{"alpha", 1.67326319217681884765625}, {"gamma", 1.05070102214813232421875}}},
      {"celu",
       [](P p, double x, A a) {
         return x > 0 ? Near(x, p.unit * x) : ExponentialUnit(p, x / a[0], a[0], p.Of(kDivide));
       },
       4,
       {{"alpha", 1}}},
      {"hard_sigmoid", HardSigmoid, 4, {{"alpha", 0.2}, {"beta", 0.5}}},
      {"hard_swish",
       [](P p, double x, A) {
         return TimesExact(p, TimesExact(p, HardSigmoid(p, x, {1.0 / 6, 0.5}), 1), x);
       },
       4},
      {"thresholded_relu", ThresholdedRelu, 4, {{"alpha", 1}}},
      {"shrink", Shrink, 2, {{"lambd", 0.5}, {"bias", 0}}},
      {"mish", Mish, 4},
  };
  return rows;
}

template <typename Rule>
void MapReals(Call& call, Rule rule) {
  const std::vector<double> x = call.Reals(0);
  for (int64_t i = 0; i < std::ssize(x); ++i) {
    Range range = rule(x[i]);
    if (call.MayFlush(x[i])) range = Hull(range, rule(x[i] * 0));
    // Relaxed maths may lose the sign of a zero.
    if (x[i] == 0 && call.arithmetic.relaxed) range = Hull(range, rule(-x[i]));
    call.outputs[0].Put(i, range);
  }
}

template <typename Rule>
void MapIntegers(Call& call, Rule rule) {
  for (int64_t i = 0; i < call.outputs[0].count(); ++i)
    call.outputs[0].PutInteger(i, rule(IntegerAt(call.inputs[0], i)));
}

auto UnaryTypes(std::vector<std::string> keys, std::optional<ElementType> output = {}) {
  return [keys = std::move(keys), output](const Operation& operation) {
    operation.RequireInputs(1, 1);
    operation.AllowOnly(keys);
    for (const std::string& key : keys) operation.Real(key, 0);
    return std::vector<TensorType>{{output.value_or(operation.inputs[0].element), operation.inputs[0].shape}};
  };
}

auto FloatsIn(double low, double high) {
  return [=](const Operation& operation, std::vector<Fill>& fills) {
    if (IsFloat(operation.inputs[0].element)) fills[0] = {.low = low, .high = high};
  };
}

Operator UnaryOperator(const UnaryRow& row) {
  std::vector<std::string> keys(row.parameters.size());
  for (size_t i = 0; i < keys.size(); ++i) keys[i] = row.parameters[i].first;
  const auto compute = [&row](Call& call) {
    if (call.integers && row.integer != nullptr) return MapIntegers(call, row.integer);
    Parameters values = {};
    for (size_t i = 0; i < row.parameters.size(); ++i) {
      values[i] = call.operation.Real(row.parameters[i].first, row.parameters[i].second);
    }
    MapReals(call, [&](double x) { return row.real(call.precision, x, values); });
  };
  return {UnaryTypes(keys), compute, false, nullptr, FloatsIn(row.least.value_or(-row.reach), row.reach)};
}

void ComputeClip(Call& call) {
  const Operation& operation = call.operation;
  if (!call.integers) {
    return MapReals(
        call, [least = operation.Real("min", -kInfinity), most = operation.Real("max", kInfinity)](double x) {
          return Clamped(Exactly(x), least, most);
        });
  }
  const auto limit = [&](const char* key, double none) -> Wide {
    if (operation.Has(key) && operation.attributes.find(key)->second.index() == 0)
      return operation.Integer(key, 0);
    return static_cast<Wide>(std::fmin(std::fmax(operation.Real(key, none), -0x1p100), 0x1p100));
  };
  MapIntegers(call, [least = limit("min", -kInfinity), most = limit("max", kInfinity)](Wide x) {
    return ClampInteger(x, least, most);
  });
}

// Both limits must be met, and so must the values between.
void ClipFills(const Operation& operation, std::vector<Fill>& fills) {
  double reach = 1;
  for (const char* key : {"min", "max"}) {
    const double limit = std::fabs(operation.Real(key, 0));
    if (limit < 1e4) reach = std::max(reach, 1.5 * limit);
  }
  FloatsIn(-reach, reach)(operation, fills);
}

std::vector<TensorType> CastTypes(const Operation& operation) {
  operation.RequireInputs(1, 1);
  operation.AllowOnly({"to"});
  const std::optional<ElementType> to = FromName<ElementType>(operation.Text("to", ""));
  Require(operation, to.has_value(), "'to' must be a type, such as float, half or int");
  return {{*to, operation.inputs[0].shape}};
}

// Half of the default inputs are special values, or the tests for them would only ever say no.
void SpecialFills(const Operation& operation, std::vector<Fill>& fills) {
  if (!IsFloat(operation.inputs[0].element)) return;
  const std::vector<double> values = {1,    kNan, -kInfinity, 0,         kInfinity, -2.5,
                                      kNan, 3,    65504,      kInfinity, -0.0};
  fills[0].data = FromDoubles({operation.inputs[0].element, {std::ssize(values)}}, values).data;
}

}  // namespace

void AddUnaryOperators(OperatorTable& table) {
  for (const UnaryRow& row : UnaryRows()) table[row.name] = UnaryOperator(row);
  table["clip"] = {UnaryTypes({"min", "max"}), ComputeClip, false, nullptr, ClipFills};
  table["identity"] = {UnaryTypes({}), [](Call& call) { call.outputs[0].PutAll(call.inputs[0]); }, true};
  table["cast"] = {CastTypes, table["identity"].compute, false, nullptr,
                   [](const Operation& operation, std::vector<Fill>& fills) {
                     FloatsIn(IsUnsigned(CastTypes(operation)[0].element) ? 0 : -100, 100)(operation, fills);
                   }};
  table["gelu"] = {[](const Operation& operation) {
                     operation.RequireInputs(1, 1);
                     operation.AllowOnly({"approximate"});
                     const std::string form = operation.Text("approximate", "none");
                     Require(operation, form == "none" || form == "tanh",
                             "'approximate' must be none or tanh");
                     return operation.inputs;
                   },
                   [](Call& call) {
                     const bool by_tanh = call.operation.Text("approximate", "none") == "tanh";
                     MapReals(call, [&](double x) { return Gelu(call.precision, x, by_tanh); });
                   },
                   false, nullptr, FloatsIn(-4, 4)};
  table["not"] = {UnaryTypes({}, ElementType::kUchar),
                  [](Call& call) { MapReals(call, [](double x) { return Exactly(x == 0 ? 1 : 0); }); }, false,
                  nullptr,
                  [](const Operation&, std::vector<Fill>& fills) { fills[0] = {.low = 0, .high = 1}; }};
  // With finite maths only, a compiler may answer no.
  const auto special = [](const Call& call, bool found) {
    return Range{found && !call.arithmetic.finite_only ? 1.0 : 0.0, found ? 1.0 : 0.0};
  };
  table["is_nan"] = {
      UnaryTypes({}, ElementType::kUchar),
      [=](Call& call) { MapReals(call, [&](double x) { return special(call, std::isnan(x)); }); }, false,
      nullptr, SpecialFills};
  table["is_inf"] = {UnaryTypes({"detect_negative", "detect_positive"}, ElementType::kUchar),
                     [=](Call& call) {
                       const bool negative = call.operation.Integer("detect_negative", 1) != 0;
                       const bool positive = call.operation.Integer("detect_positive", 1) != 0;
                       MapReals(call, [&](double x) {
                         return special(call, std::isinf(x) && (x < 0 ? negative : positive));
                       });
                     },
                     false, nullptr, SpecialFills};
}

}  // namespace kcheck::reference
