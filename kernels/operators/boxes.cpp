// SSD's anchor boxes, and the decoding of predicted offsets against them.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "kernels/formulas.h"
#include "kernels/map.h"

namespace kcheck::kernels::boxes {
namespace {

std::string LiteralList(const Program& program, const std::vector<double>& values) {
  Names literals;
  for (const double value : values) literals.push_back(program.Literal(value));
  return Join(literals, ", ");
}

void Priors(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"feature", "sizes", "ratios", "clip"});
  operation.RequireInputs(0, 0);
  const Shape feature = operation.Integers("feature", 2, 0);
  const std::vector<double> sizes = operation.Reals("sizes");
  const std::vector<double> ratios =
      operation.Has("ratios") ? operation.Reals("ratios") : std::vector<double>{1};
  Require(operation, feature[0] > 0 && feature[1] > 0, "'feature' must give a height and a width above 0");
  Require(operation, !sizes.empty() && !ratios.empty(), "'sizes' and 'ratios' need at least one number each");
  const double aspect = static_cast<double>(feature[0]) / static_cast<double>(feature[1]);
  std::vector<double> halves;
  for (const double size : sizes) halves.insert(halves.end(), {size * aspect / 2, size / 2});
  for (size_t i = 1; i < ratios.size(); ++i) {
    const double root = std::sqrt(ratios[i]);
    halves.insert(halves.end(), {sizes[0] * root * aspect / 2, sizes[0] / root / 2});
  }
  const auto anchors = static_cast<int64_t>(halves.size() / 2);
  program.Define("HEIGHT", feature[0]);
  program.Define("WIDTH", feature[1]);
  program.Define("ANCHORS", anchors);
  program.Define("HALF_SIZES", LiteralList(program, halves));
  program.Define("CLIP", int64_t{operation.Integer("clip", 0) != 0});
  AddMap(program, {{},
                   {ElementType::kFloat, {1, ElementCount({feature[0], feature[1], anchors}), 4}},
                   "boxes.cl:prior_box"});
}

void ShortenPriors(Operation& operation, const Bindings& /*schedule*/) {
  const Shape feature = operation.Integers("feature", 2, 0);
  const Shape fewer = {KeepingEdge(feature[0], 8), KeepingEdge(feature[1], 8)};
  if (fewer != feature) operation.attributes["feature"] = fewer;
}

void Decode(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"variances", "clip"});
  operation.RequireInputs(2, 2);
  RequireFloats(operation);
  const Shape& offsets = FirstShape(operation, 3, 3);
  Require(operation, offsets[2] == 4 && operation.inputs[1].shape == Shape{1, offsets[1], 4},
          "the inputs must be offsets [B, N, 4] and priors [1, N, 4]");
  const std::vector<double> variances =
      operation.Has("variances") ? operation.Reals("variances") : std::vector<double>{0.1, 0.1, 0.2, 0.2};
  Require(operation, variances.size() == 4, "'variances' must be 4 numbers");
  program.Define("BOXES", std::max<int64_t>(offsets[1], 1));
  program.Define("VARIANCES", LiteralList(program, variances));
  program.Define("CLIP", int64_t{operation.Integer("clip", 0) != 0});
  program.Input("offsets");
  program.Input("priors");
  AddMap(program, {{"offsets", "priors"}, operation.inputs[0], "boxes.cl:box_decode"});
}

}  // namespace

std::vector<Operator> Operators() {
  return {{"prior_box", MapSpace, Priors, ShortenPriors}, {"box_decode", MapSpace, Decode, ReduceEveryAxis}};
}

}  // namespace kcheck::kernels::boxes
