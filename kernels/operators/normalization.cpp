// Batch, instance, group, layer, RMS and local response normalization.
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

bool IsRms(const Operation& operation) { return operation.name == "rms_normalization"; }
bool IsLayer(const Operation& operation) {
  return operation.name == "layer_normalization" || IsRms(operation);
}
bool IsGroup(const Operation& operation) { return operation.name == "group_normalization"; }

// The first input's shape, with each group of channels as one row.
Shape RowShape(const Operation& operation) {
  const Shape& x = FirstShape(operation, IsLayer(operation) ? 1 : IsGroup(operation) ? 2 : 3);
  if (!IsGroup(operation)) return x;
  const int64_t groups = operation.Integer("num_groups", 0);
  Require(operation, groups >= 1 && groups <= x[1] && x[1] % groups == 0,
          "'num_groups' must divide the channels");
  return {x[0], groups, Extent(x, 1) / groups};
}

std::vector<size_t> RowAxes(const Operation& operation) {
  const size_t rank = RowShape(operation).size();
  return AxesFrom(IsLayer(operation) ? Axis(operation, operation.Integer("axis", -1), rank) : 2, rank);
}

ScheduleSpace Space(const Operation& operation) { return RowSpace(RowShape(operation), RowAxes(operation)); }

// C for the element of a scale or a bias that goes with element `i`.
std::string ParameterIndex(const Operation& operation, const TensorType& parameter) {
  const Shape& x = FirstShape(operation);
  if (IsLayer(operation)) return BroadcastIndex(operation, "i", parameter.shape, x);
  if (IsGroup(operation) && parameter.count() == RowShape(operation)[1])
    return CoordinateOf("i", RowShape(operation), 1);
  Require(operation, parameter.count() == x[1],
          fmt::format("every input after the first must have {} elements", x[1]));
  return CoordinateOf("i", x, 1);
}

void Standardize(Program& program) {
  const Operation& operation = program.operation();
  const bool rms = IsRms(operation);
  const std::vector<TensorType>& inputs = operation.inputs;
  operation.AllowOnly(IsLayer(operation)   ? Names{"epsilon", "axis", "stash_type"}
                      : IsGroup(operation) ? Names{"epsilon", "num_groups", "stash_type"}
                                           : Names{"epsilon"});
  operation.RequireInputs(rms || IsGroup(operation) ? 1 : IsLayer(operation) ? 2 : 3, rms ? 2 : 3);
  RequireFloats(operation);
  Kernel kernel = RowKernel(program, RowShape(operation), RowAxes(operation));
  program.DefineReal("EPSILON", operation.Real("epsilon", 1e-5));
  program.Define("CENTRED", int64_t{!rms});
  program.Define("SCALE(i)",
                 inputs.size() > 1 ? "SCALE_LOAD(" + ParameterIndex(operation, inputs[1]) + ")" : "1");
  program.Define("SHIFT(i)",
                 inputs.size() > 2 ? "BIAS_LOAD(" + ParameterIndex(operation, inputs[2]) + ")" : "0");
  kernel.places = {"rows.cl:standardize"};
  kernel.reads = {"x", "scale", "bias"};
  kernel.reads.resize(inputs.size());
  kernel.writes = {"y"};
  for (const std::string& name : kernel.reads) program.Input(name);
  program.Output("y", {(rms ? inputs.back() : inputs[0]).element, inputs[0].shape});
  IncludeCombiner(program, "plus", "add");
  program.Add(kernel);
}

// The channels stay, since the groups must divide them.
void ShortenGroups(Operation& operation, const Bindings& schedule) {
  const int64_t channels = operation.inputs[0].shape[1];
  ReduceRows(operation, schedule, AxesFrom(1, operation.inputs[0].shape.size()));
  operation.inputs[0].shape[1] = channels;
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
          {"layer_normalization", Space, Standardize, Shorten},
          {"rms_normalization", Space, Standardize, Shorten},
          {"group_normalization", Space, Standardize, ShortenGroups}};
}

}  // namespace kcheck::kernels::normalization
