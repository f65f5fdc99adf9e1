// Batch, instance, layer and local response normalization.
#include <fmt/core.h>

#include <algorithm>

#include "kernels/formulas.h"
#include "kernels/map.h"
#include "kernels/rows.h"
#include "kernels/storage.h"

namespace kcheck::kernels::normalization {
namespace {

void RequireChannelVectors(const Operation& operation) {
  const int64_t channels = FirstShape(operation, 2)[1];
  for (size_t i = 1; i < operation.inputs.size(); ++i) {
    Require(operation, operation.inputs[i].shape == Shape{channels},
            fmt::format("every input after the first must have the shape [{}]", channels));
  }
}

void Batch(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"epsilon", "momentum", "activation", "alpha"});
  operation.RequireInputs(5, 5);
  RequireFloats(operation);
  RequireChannelVectors(operation);
  program.DefineReal("EPSILON", operation.Real("epsilon", 1e-5));
  program.Define("CHANNEL_OF(i)", "(" + CoordinateOf("i", FirstShape(operation), 1) + ")");
  const Names reads = {"x", "scale", "bias", "mean", "variance"};
  for (const std::string& name : reads) StoredInput(program, name);
  IncludeActivation(program);
  AddMap(program, {reads, operation.inputs[0], "normalization.cl:batch"});
}

void LocalResponse(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"size", "alpha", "beta", "bias"});
  operation.RequireInputs(1, 1);
  RequireFloats(operation);
  const Shape& x = FirstShape(operation, 2);
  const int64_t size = operation.Integer("size", 0);
  Require(operation, size >= 1 && size <= 1 << 20, "'size' must be from 1 to 1048576");
  program.Define("CHANNELS", x[1]);
  program.Define("PLANE", Extent(x, 2));
  program.Define("SIZE", size);
  program.DefineReal("ALPHA_OVER_SIZE", operation.Real("alpha", 1e-4) / static_cast<double>(size));
  program.DefineReal("BETA", operation.Real("beta", 0.75));
  program.DefineReal("BIAS", operation.Real("bias", 1));
  program.Input("x");
  AddMap(program, {{"x"}, operation.inputs[0], "normalization.cl:lrn"});
}

bool IsLayer(const Operation& operation) { return operation.name == "layer_normalization"; }

std::vector<size_t> RowAxes(const Operation& operation) {
  const size_t rank = FirstShape(operation, IsLayer(operation) ? 1 : 3).size();
  return AxesFrom(IsLayer(operation) ? Axis(operation, operation.Integer("axis", -1), rank) : 2, rank);
}

ScheduleSpace Space(const Operation& operation) {
  return RowSpace(FirstShape(operation), RowAxes(operation));
}

void Standardize(Program& program) {
  const Operation& operation = program.operation();
  const bool layer = IsLayer(operation);
  operation.AllowOnly(layer ? Names{"epsilon", "axis", "stash_type"} : Names{"epsilon"});
  operation.RequireInputs(layer ? 2 : 3, 3);
  RequireFloats(operation);
  if (!layer) RequireChannelVectors(operation);
  const Shape& x = FirstShape(operation);
  const auto index = [&](size_t input) {
    return layer ? BroadcastIndex(operation, "i", operation.inputs[input].shape, x) : CoordinateOf("i", x, 1);
  };
  program.DefineReal("EPSILON", operation.Real("epsilon", 1e-5));
  program.Define("SCALE(i)", "SCALE_LOAD(" + index(1) + ")");
  program.Define("SHIFT(i)", operation.inputs.size() > 2 ? "BIAS_LOAD(" + index(2) + ")" : "0");
  Kernel kernel = RowKernel(program, RowAxes(operation));
  kernel.places = {"rows.cl:standardize"};
  kernel.reads = {"x", "scale", "bias"};
  kernel.reads.resize(operation.inputs.size());
  kernel.writes = {"y"};
  for (const std::string& name : kernel.reads) program.Input(name);
  program.Output("y", operation.inputs[0]);
  IncludeCombiner(program, "plus", "add");
  program.Add(kernel);
}

void Shorten(Operation& operation, const Bindings& schedule) {
  ReduceRows(operation, schedule, RowAxes(operation));
  const Shape& x = operation.inputs[0].shape;
  for (size_t i = 1; i < operation.inputs.size(); ++i) {
    Shape& shape = operation.inputs[i].shape;
    const size_t first = IsLayer(operation) ? x.size() - shape.size() : 1;
    for (size_t axis = 0; axis < shape.size(); ++axis) shape[axis] = std::min(shape[axis], x[first + axis]);
  }
}

}  // namespace

std::vector<Operator> Operators() {
  return {{"batch_normalization", StoredMapSpace, Batch, ReduceEveryAxis},
          {"lrn", MapSpace, LocalResponse, ReduceEveryAxis},
          {"instance_normalization", Space, Standardize, Shorten},
          {"layer_normalization", Space, Standardize, Shorten}};
}

}  // namespace kcheck::kernels::normalization
