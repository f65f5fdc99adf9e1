// Rotary embedding and attention.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "kernels/map.h"

namespace kcheck::kernels::heads {
namespace {

// [batch, heads, tokens, size], or [batch, tokens, heads * size] with an attribute that counts the heads.
struct HeadShape {
  HeadShape(const Operation& operation, size_t input, std::string_view key) {
    const Shape& shape = operation.inputs[input].shape;
    flat = shape.size() == 3;
    Require(operation,
            IsFloat(operation.inputs[input].element) && (flat || shape.size() == 4) && Extent(shape, 0) > 0,
            "the heads must be floats of 3 or 4 axes, none empty");
    heads = flat ? operation.Integer(key, 0) : shape[1];
    Require(operation, !flat || (heads >= 1 && shape[2] % heads == 0),
            fmt::format("'{}' must divide the last axis", key));
    batch = shape[0];
    tokens = shape[flat ? 1 : 2];
    size = shape.back() / (flat ? heads : 1);
  }
  Shape shape() const {
    return flat ? Shape{batch, tokens, heads * size} : Shape{batch, heads, tokens, size};
  }
  void DefineStart(Program& program, std::string_view prefix) const {
    program.Define(fmt::format("{}_START(n, head, token)", prefix),
                   fmt::format("((n) * {} + (head) * {} + (token) * {})", heads * tokens * size,
                               flat ? size : tokens * size, flat ? heads * size : size));
  }

  bool flat;
  int64_t batch, heads, tokens, size;
};

void Rotate(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"interleaved", "rotary_embedding_dim", "num_heads", "base"});
  operation.RequireInputs(2, 4);
  const HeadShape x(operation, 0, "num_heads");
  const int64_t stated = operation.Integer("rotary_embedding_dim", 0);
  const int64_t turned = stated == 0 ? x.size : stated;
  Require(operation, turned > 0 && turned <= x.size && turned % 2 == 0,
          "an even part of each head must be turned");
  Names reads = {"x"};
  if (operation.inputs.size() > 2) reads.insert(reads.end(), {"cosines", "sines"});
  if (operation.inputs.size() != 3) reads.emplace_back("positions");
  const bool has_positions = reads.back() == "positions";
  const int64_t rows = reads.size() > 2 ? operation.inputs[1].count() / (turned / 2) : 0;
  Require(operation, reads.size() == 2 || (operation.inputs[1] == operation.inputs[2] && rows > 0),
          "the cosines and the sines must have one type, and an entry for each pair");
  Require(operation, (has_positions ? operation.inputs.back().count() : rows) == x.batch * x.tokens,
          "there must be a position, or a row of the tables, for each token");
  const std::string token =
      StridedIndex("(i)", x.shape(), x.flat ? Shape{x.tokens, 1, 0} : Shape{x.tokens, 0, 1, 0});
  program.Define("POSITION(i)", (has_positions ? "POSITIONS_LOAD(" : "(") + token + ")");
  program.Define("HEAD_SIZE", x.size);
  program.Define("PAIRS", turned / 2);
  program.Define("INTERLEAVED", int64_t{operation.Integer("interleaved", 0) != 0});
  program.Define("TABLE_ROWS", rows);
  if (rows == 0) program.DefineReal("BASE", operation.Real("base", 10000));
  for (const std::string& name : reads) program.Input(name);
  AddMap(program, {reads, operation.inputs[0], "heads.cl:rotary_embedding"});
}

void ShortenRotation(Operation& operation, const Bindings& /*schedule*/) {
  HeadShape x(operation, 0, "num_heads");
  x.tokens = KeepingEdge(x.tokens, 4);
  operation.inputs[0].shape = x.shape();
  if (operation.inputs.size() != 3) {
    operation.inputs.back().shape = {x.batch, x.tokens};
  } else {
    operation.inputs[1].shape =
        operation.inputs[2].shape = {x.batch, x.tokens, operation.inputs[1].shape.back()};
  }
}

struct Problem {
  explicit Problem(const Operation& operation)
      : q(Checked(operation), 0, "q_num_heads"),
        k(operation, 1, "kv_num_heads"),
        v(operation, 2, "kv_num_heads") {
    Require(operation,
            k.batch == q.batch && v.batch == q.batch && k.size == q.size && v.tokens == k.tokens &&
                v.heads == k.heads && q.heads % k.heads == 0,
            "the keys and the values do not suit the queries");
  }
  static const Operation& Checked(const Operation& operation) {
    operation.AllowOnly({"scale", "is_causal", "softcap", "q_num_heads", "kv_num_heads", "past_length"});
    operation.RequireInputs(3, 4);
    return operation;  // NOLINT(bugprone-return-const-ref-from-parameter): it is used at once.
  }
  int64_t rows() const { return q.batch * q.heads * q.tokens; }

  HeadShape q, k, v;
};

ScheduleSpace Space(const Operation& operation) {
  const Problem problem(operation);
  ScheduleSpace space;
  AddKnob(space, "WG_X", {1, 2, 4, 8, 16, 32, 64}, Covering(problem.v.size / 8, 8));
  AddKnob(space, "WG_Y", {1, 2, 4, 8, 16}, Covering(problem.rows(), 4));
  AddKnob(space, "TILE_X", {1, 2, 4, 8}, 1);
  AddKnob(space, "UNROLL", {1, 2, 4, 8}, 1);
  return space;
}

// C that applies the mask to a score.
std::string Masked(const Operation& operation, const Problem& problem) {
  if (operation.inputs.size() < 4) return "(score)";
  Shape shape = operation.inputs[3].shape;
  const int64_t keys = shape.empty() ? 1 : shape.back();
  Require(operation, keys == 1 || keys == problem.k.tokens, "the mask must have an entry for each key");
  if (!shape.empty()) shape.pop_back();
  const std::string entry = fmt::format(
      "MASK_LOAD(({}) * {} + {})",
      BroadcastIndex(operation, "(row)", shape, {problem.q.batch, problem.q.heads, problem.q.tokens}), keys,
      keys == 1 ? "0" : "(key)");
  return IsFloat(operation.inputs[3].element) ? "((score) + " + entry + ")"
                                              : "(" + entry + " != 0 ? (score) : -INFINITY)";
}

void Attend(Program& program) {
  const Operation& operation = program.operation();
  const Problem problem(operation);
  const auto& [q, k, v] = problem;
  HeadShape y = q;
  y.size = v.size;
  const int64_t past = operation.Integer("past_length", 0);
  Require(operation, past >= 0 && past <= k.tokens, "'past_length' must be from 0 to the number of keys");
  program.Define("ROWS", problem.rows());
  program.Define("HEADS", q.heads);
  program.Define("GROUP", q.heads / k.heads);
  program.Define("TOKENS", q.tokens);
  program.Define("KEYS", k.tokens);
  program.Define("HEAD_SIZE", q.size);
  program.Define("VALUE_SIZE", v.size);
  program.Define("CAUSAL", int64_t{operation.Integer("is_causal", 0) != 0});
  program.Define("PAST_LENGTH", past);
  program.Define("MASKED(score, row, key)", Masked(operation, problem));
  program.DefineReal("SCALE", operation.Real("scale", 1 / std::sqrt(static_cast<double>(q.size))));
  if (operation.Real("softcap", 0) > 0) program.DefineReal("SOFTCAP", operation.Real("softcap", 0));
  q.DefineStart(program, "Q");
  k.DefineStart(program, "K");
  v.DefineStart(program, "V");
  y.DefineStart(program, "Y");
  Names reads = {"q", "k", "v", "mask"};
  reads.resize(operation.inputs.size());
  for (const std::string& name : reads) program.Input(name);
  program.Output("y", {operation.inputs[0].element, y.shape()});
  program.Add({"attention_kernel",
               {"heads.cl:attention"},
               reads,
               {"y"},
               {program.Knob("WG_X"), problem.rows()},
               {program.Knob("WG_X"), program.Knob("WG_Y")}});
}

void ShortenAttention(Operation& operation, const Bindings& schedule) {
  auto [q, k, v] = Problem(operation);
  const int64_t group = KeepingEdge(q.heads / k.heads, 1);
  q.batch = k.batch = v.batch = KeepingEdge(q.batch, 1);
  k.heads = v.heads = KeepingEdge(k.heads, 1);
  q.heads = group * k.heads;
  q.tokens = KeepingEdge(q.tokens, std::max<int64_t>(2, KnobProduct(schedule, {"WG_Y"})));
  k.tokens = v.tokens =
      KeepingEdge(k.tokens, std::max<int64_t>(8, KnobProduct(schedule, {"WG_X", "TILE_X"})));
  operation.inputs[0].shape = q.shape();
  operation.inputs[1].shape = k.shape();
  operation.inputs[2].shape = v.shape();
  const int64_t past = std::max<int64_t>(k.tokens - q.tokens, 0);
  for (const auto& [key, size] :
       {std::pair{"q_num_heads", q.heads}, {"kv_num_heads", k.heads}, {"past_length", past}}) {
    if (operation.Has(key)) operation.attributes[key] = Shape{std::min(size, operation.Integer(key, 0))};
  }
  if (operation.inputs.size() < 4) return;
  const Shape scores = {q.batch, q.heads, q.tokens, k.tokens};
  Shape& mask = operation.inputs[3].shape;
  for (size_t axis = 0; axis < mask.size(); ++axis)
    mask[axis] = std::min(mask[axis], scores[4 - mask.size() + axis]);
}

}  // namespace

std::vector<Operator> Operators() {
  return {{"rotary_embedding", MapSpace, Rotate, ShortenRotation},
          {"attention", Space, Attend, ShortenAttention}};
}

}  // namespace kcheck::kernels::heads
