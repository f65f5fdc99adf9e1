// rotary_embedding, from tables of cosines and sines, or from the positions alone.
#include "reference/heads.h"

namespace kcheck::reference {
namespace {

struct Rotary {
  explicit Rotary(const Operation& operation)
      : x(Checked(operation), 0, "num_heads"),
        has_tables(operation.inputs.size() > 2),
        has_positions(operation.inputs.size() != 3),
        interleaved(operation.Integer("interleaved", 0) != 0),
        base(operation.Real("base", 10000)) {
    const int64_t stated = operation.Integer("rotary_embedding_dim", 0);
    const int64_t turned = stated == 0 ? x.size : stated;
    Require(operation, turned >= 0 && turned <= x.size && turned % 2 == 0,
            "an even number of a head's {} elements must be turned, not {}", x.size, turned);
    Require(operation, base > 0 && !(has_tables && operation.Has("base")),
            "'base' must be above zero, and stands in for the tables");
    pairs = turned / 2;
    const TensorType& last = operation.inputs.back();
    Require(operation, !has_positions || (!IsFloat(last.element) && last.count() == x.batch * x.tokens),
            "the positions must be integers of [{}, {}]", x.batch, x.tokens);
    if (!has_tables) return;
    const TensorType& table = operation.inputs[1];
    Require(operation,
            table == operation.inputs[2] && IsFloat(table.element) && table.shape.size() >= 2 &&
                table.shape.back() == pairs &&
                (has_positions ? table.shape.size() == 2 && table.shape[0] > 0
                               : table.count() == x.batch * x.tokens * pairs),
            "the cosines and the sines must both be floats of [{}, {}]",
            has_positions ? "positions" : "batch, tokens", pairs);
  }
  static const Operation& Checked(const Operation& operation) {
    operation.RequireInputs(2, 4);
    operation.AllowOnly({"interleaved", "rotary_embedding_dim", "num_heads", "base"});
    return operation;  // NOLINT(bugprone-return-const-ref-from-parameter): it is used at once.
  }

  Heads x;
  bool has_tables, has_positions, interleaved;
  double base;
  int64_t pairs;
};

struct Turn {
  double cosine;
  double sine;
  double error = 0;  // Of either.
};

// The angle may come from pow, from exp and log, or from one multiplication for each pair. It is a float,
// whatever the values are.
Turn TurnAt(const Precision& precision, const Rotary& rotary, double position, int64_t pair) {
  const double exponent = static_cast<double>(pair) / static_cast<double>(rotary.pairs);
  const double angle = position * std::pow(rotary.base, -exponent);
  const double relative = static_cast<double>(pair) * (precision.Of(Builtin::kPow) + precision.unit) +
                          exponent * std::fabs(std::log(rotary.base)) * 4 * precision.Of(Builtin::kDivide) +
                          2 * precision.Of(Builtin::kDivide);
  return {std::cos(angle), std::sin(angle),
          std::fabs(angle) * relative + precision.Error(Builtin::kSin, angle, 1)};
}

void ComputeRotary(Call& call) {
  const Rotary rotary(call.operation);
  const Heads& heads = rotary.x;
  const Precision& precision = call.precision;
  const Precision of_angles =
      precision.format.digits < 24 ? Precision(ElementType::kFloat, call.arithmetic) : precision;
  const std::vector<double> x = call.Reals(0);
  Output& y = call.outputs[0];
  for (int64_t i = 0; i < y.count(); ++i) y.Put(i, Exactly(x[i]));
  for (int64_t token = 0; token < heads.batch * heads.tokens; ++token) {
    const double position = rotary.has_positions ? call.inputs.back().at(token) : static_cast<double>(token);
    Require(call.operation,
            !rotary.has_tables || !rotary.has_positions ||
                (position >= 0 && position < static_cast<double>(call.shape(1)[0])),
            "the position {} is outside the tables", position);
    for (int64_t pair = 0; pair < rotary.pairs; ++pair) {
      const auto entry = [&](size_t table) {
        return call.inputs[table].at(static_cast<int64_t>(position) * rotary.pairs + pair);
      };
      const Turn turn =
          rotary.has_tables ? Turn{entry(1), entry(2)} : TurnAt(of_angles, rotary, position, pair);
      const auto mixed = [&](double a, double b) {
        const double sizes = std::fabs(a) + std::fabs(b);
        const double error =
            3 * precision.unit * (std::fabs(a * turn.cosine) + std::fabs(b * turn.sine)) +
            turn.error * sizes +
            precision.underflow * (3 + sizes + std::fabs(turn.cosine) + std::fabs(turn.sine));
        return Near(a * turn.cosine + b * turn.sine, error);
      };
      for (int64_t head = 0; head < heads.count; ++head) {
        const int64_t first = heads.Start(token / heads.tokens, head, token % heads.tokens) +
                              (rotary.interleaved ? 2 * pair : pair);
        const int64_t second = first + (rotary.interleaved ? 1 : rotary.pairs);
        y.Put(first, mixed(x[first], -x[second]));
        y.Put(second, mixed(x[second], x[first]));
      }
    }
  }
}

void RotaryFills(const Operation& operation, std::vector<Fill>& fills) {
  const Rotary rotary(operation);
  if (!rotary.has_positions) return;
  const int64_t most = SizeOf(operation.inputs.back().element) == 1 ? 128 : 512;
  const int64_t count = rotary.has_tables ? operation.inputs[1].shape[0] : most;
  fills.back() = {.low = 0,
                  .high = static_cast<double>(
                      (SizeOf(operation.inputs.back().element) > 2 ? count : std::min(count, most)) - 1)};
}

}  // namespace

void AddRotaryEmbedding(OperatorTable& table) {
  table["rotary_embedding"] = {
      [](const Operation& operation) { return Shaped(operation, Rotary(operation).x.shape()); },
      ComputeRotary, false, nullptr, RotaryFills};
}

}  // namespace kcheck::reference
