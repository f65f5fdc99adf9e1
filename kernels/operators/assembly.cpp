// Operators that choose where each element comes from: concat, pad and gather.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "kernels/formulas.h"
#include "kernels/map.h"

namespace kcheck::kernels::assembly {
namespace {

void Concat(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"axis"});
  RequireOneType(operation);
  Shape shape = FirstShape(operation, 1);
  Require(operation, operation.Has("axis"), "'axis' is missing");
  const size_t axis = Axis(operation, operation.Integer("axis", 0), shape.size());
  Names reads;
  std::string choices;
  shape[axis] = 0;
  for (const TensorType& input : operation.inputs) {
    Shape others = input.shape;
    if (others.size() == shape.size()) others[axis] = shape[axis];
    Require(operation, others == shape, "the inputs may differ only along 'axis'");
    const int64_t start = Extent(shape, axis);
    shape[axis] += input.shape[axis];
    reads.push_back(fmt::format("x{}", reads.size()));
    program.Input(reads.back());
    choices += Substitute(SourceOf("assembly.cl:concat_part"), {{"X", MacroPrefix(reads.back())},
                                                                {"START", start},
                                                                {"END", Extent(shape, axis)},
                                                                {"LENGTH", Extent(input.shape, axis)}}) +
               "\n  ";
  }
  program.Define("ROW", std::max<int64_t>(Extent(shape, axis), 1));
  AddMap(program, {.reads = reads,
                   .output = {operation.inputs[0].element, shape},
                   .place = "assembly.cl:concat",
                   .words = {{"PARTS", choices}}});
}

void Pad(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"pads", "mode", "value", "axes"});
  operation.RequireInputs(1, 1);
  const Shape& x = FirstShape(operation);
  const std::vector<size_t> axes = Axes(operation, "axes", x.size(), x.size());
  const Shape pads = operation.Integers("pads", 2 * axes.size(), 0);
  const std::string mode = Choice(operation, "mode", {"constant", "reflect", "edge", "wrap"});
  Shape shape = x;
  Shape before(x.size(), 0);
  Shape kept = x;  // Negative pads cut first, and what is left is padded.
  for (size_t i = 0; i < axes.size(); ++i) {
    for (const int64_t pad : {pads[i], pads[axes.size() + i]}) {
      Require(operation, pad > -INT32_MAX && pad < INT32_MAX, "a pad is out of range");
      shape[axes[i]] += pad;
      kept[axes[i]] += std::min<int64_t>(pad, 0);
    }
    before[axes[i]] = pads[i];
    Require(operation, shape[axes[i]] >= 0 && (mode == "constant" || kept[axes[i]] > 0),
            "the pads cut off too much");
  }
  const TensorType output{operation.inputs[0].element, shape};
  RequireIndexable(operation, output);
  std::string steps;
  for (size_t axis = 0; axis < x.size(); ++axis) {
    steps += Substitute(SourceOf("assembly.cl:pad_axis"), {{"POSITION", CoordinateOf("i", shape, axis)},
                                                           {"BEFORE", std::max<int64_t>(before[axis], 0)},
                                                           {"CUT", std::max<int64_t>(-before[axis], 0)},
                                                           {"SIZE", kept[axis]},
                                                           {"STRIDE", Extent(x, axis + 1)}}) +
             "\n  ";
  }
  program.DefineReal("VALUE", operation.Real("value", 0));
  program.Input("x");
  program.Include("assembly.cl:pad_" + mode);
  AddMap(program, {.reads = {"x"}, .output = output, .place = "assembly.cl:pad", .words = {{"AXES", steps}}});
}

void Gather(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"axis"});
  operation.RequireInputs(2, 2);
  const Shape& x = FirstShape(operation, 1);
  const TensorType& indices = operation.inputs[1];
  Require(operation, !IsFloat(indices.element), "the indices must be integers");
  const size_t axis = Axis(operation, operation.Integer("axis", 0), x.size());
  Require(operation, x[axis] > 0, "the axis is empty");
  Shape shape = x;
  shape.insert(shape.erase(shape.begin() + static_cast<ptrdiff_t>(axis)), indices.shape.begin(),
               indices.shape.end());
  program.Define("SIZE", x[axis]);
  program.Define("PICKS", std::max<int64_t>(indices.count(), 1));
  program.Define("INNER", std::max<int64_t>(Extent(x, axis + 1), 1));
  program.Input("x");
  program.Input("indices");
  AddMap(program, {{"x", "indices"}, {operation.inputs[0].element, shape}, "assembly.cl:gather"});
}

}  // namespace

std::vector<Operator> Operators() {
  return {
      {"concat", MapSpace, Concat, ReduceEveryAxis}, {"pad", MapSpace, Pad}, {"gather", MapSpace, Gather}};
}

}  // namespace kcheck::kernels::assembly
