// Convolution: direct, 1x1, depthwise and grouped, by Winograd's method, and transposed.
#include <fmt/core.h>

#include <algorithm>

#include "kernels/formulas.h"
#include "kernels/map.h"
#include "kernels/products.h"
#include "kernels/storage.h"
#include "kernels/window.h"

namespace kcheck::kernels::conv {
namespace {

struct Convolution {
  Window window;
  int64_t batch;
  int64_t channels;
  int64_t filters;
  int64_t groups;
};

// The checks that both directions share; gives the kernel's sizes.
Shape KernelSizes(const Operation& operation, Names attributes) {
  attributes.insert(attributes.end(),
                    {"strides", "pads", "dilations", "group", "kernel_shape", "activation", "alpha"});
  operation.AllowOnly(attributes);
  operation.RequireInputs(2, 3);
  RequireOneType(operation);
  const Shape& w = operation.inputs[1].shape;
  Require(operation, w.size() == FirstShape(operation, 3, 5).size() && Extent(w, 0) > 0,
          "the weights must have as many axes as the input, and none empty");
  Shape kernel(w.begin() + 2, w.end());
  Require(operation,
          !operation.Has("kernel_shape") || operation.Integers("kernel_shape", kernel.size(), 1) == kernel,
          "kernel_shape differs from the weights' shape");
  const int64_t groups = operation.Integer("group", 1);
  Require(operation, groups >= 1 && w[0] % groups == 0, "group must divide the weights' first axis");
  return kernel;
}

void CheckChannels(const Operation& operation, const Convolution& conv) {
  const int64_t given = operation.inputs[0].shape[1];
  Require(operation, given == conv.channels,
          fmt::format("the input has {} channels, but the weights are for {}", given, conv.channels));
  Require(operation, operation.inputs.size() < 3 || operation.inputs[2].shape == Shape{conv.filters},
          fmt::format("the bias must have the shape [{}]", conv.filters));
}

Convolution Read(const Operation& operation) {
  const Window window = SlidingWindow(operation, KernelSizes(operation, {}));
  const Shape& w = operation.inputs[1].shape;
  const int64_t groups = operation.Integer("group", 1);
  Convolution conv{window, operation.inputs[0].shape[0], w[1] * groups, w[0], groups};
  CheckChannels(operation, conv);
  return conv;
}

// The buffers of one run of conv.cl.
struct Operands {
  std::string input;
  std::string weights;
  std::string output;
  bool finishes;  // It applies RESULT(sum, filter), and writes the stored output.
  Names reads = {input, weights};
};

void AddDirect(Program& program, const Convolution& conv, const Operands& operands) {
  const Window& window = conv.window;
  const int64_t group_channels = conv.channels / conv.groups;
  const int64_t group_filters = conv.filters / conv.groups;
  const int64_t tile = RoundUp(program.Knob("TILE_C"), operands.finishes ? StoredLanes(program) : 1);
  const int64_t block = tile * program.Knob("WG_C");
  const auto chunk = [&](std::string_view knob, int64_t most) {
    return program.Knob(knob) == 0 ? most : std::min(program.Knob(knob), most);
  };
  DefineWindow(program, window);
  DefineVectors(program);
  program.Define("OUT_C", conv.filters);
  program.Define("GROUPS", conv.groups);
  program.Define("GROUP_CHANNELS", group_channels);
  program.Define("GROUP_FILTERS", group_filters);
  program.Define("FILTERS", tile);
  program.Define("BLOCK_GROUPS", group_filters % block == 0
                                     ? 1
                                     : std::min({conv.groups, block, (block - 1) / group_filters + 2}));
  program.Define("WEIGHT_CHUNK", chunk("STAGE_WEIGHTS", group_channels));
  program.Define("INPUT_CHUNK", chunk("STAGE_INPUT", chunk("STAGE_WEIGHTS", group_channels)));

  const std::string sum = "results[filter - first + lane][column]";
  const std::string result = operands.finishes ? "RESULT(" + sum + ", min(filter + lane, OUT_C - 1))" : sum;
  Shape output = window.output;
  output.insert(output.begin(), 3 - output.size(), 1);
  const int64_t unroll = program.Knob("UNROLL");
  program.Add({.name = operands.finishes ? "conv_kernel" : "winograd_multiply",
               .places = {"conv.cl"},
               .reads = operands.reads,
               .writes = {operands.output},
               .items = {CeilDiv(output[2], program.Knob("TILE_X") * program.Knob("VECTOR")), output[1],
                         conv.batch * output[0] * CeilDiv(conv.filters, block) * program.Knob("WG_C")},
               .group = {program.Knob("WG_X"), program.Knob("WG_Y"), program.Knob("WG_C")},
               .words = {{"X", MacroPrefix(operands.input)},
                         {"W", MacroPrefix(operands.weights)},
                         {"Y", MacroPrefix(operands.output)},
                         {"INPUT", operands.input},
                         {"RESULT", result},
                         {"UNROLL_CHANNELS", group_channels > 1 ? unroll : 1},
                         {"UNROLL_TAPS", group_channels > 1 ? 1 : unroll}}});
}

// Between the transforms, the products at each point of a tile are one group of a 1x1 convolution.
void AddWinograd(Program& program, const Convolution& conv, int64_t tile) {
  const Window& window = conv.window;
  const int64_t points = (tile + 2) * (tile + 2);
  const Shape tiles = {CeilDiv(window.output[0], tile), CeilDiv(window.output[1], tile)};
  const int64_t tile_count = conv.batch * tiles[0] * tiles[1];
  program.method().winograd = static_cast<int>(tile);
  PlainScratch(program, "u", {points * conv.filters, conv.channels, 1, 1});
  PlainScratch(program, "v", {conv.batch, points * conv.channels, tiles[0], tiles[1]});
  PlainScratch(program, "m", {conv.batch, points * conv.filters, tiles[0], tiles[1]});
  program.Define("BATCH", conv.batch);
  program.Define("X_CHANNELS", conv.channels);
  program.Define("Y_CHANNELS", conv.filters);
  for (size_t axis = 0; axis < 2; ++axis) {
    const std::string side = axis == 0 ? "HEIGHT" : "WIDTH";
    program.Define("X_" + side, window.input[axis]);
    program.Define("Y_" + side, window.output[axis]);
    program.Define("TILES_" + side, tiles[axis]);
    program.Define(axis == 0 ? "PAD_TOP" : "PAD_LEFT", window.before[axis]);
  }
  program.Include(fmt::format("winograd.cl:f{}", tile));

  const Shape group = {program.Knob("WG_X") * program.Knob("WG_Y")};
  program.Add(
      {"winograd_weights", {"winograd.cl:weights"}, {"w"}, {"u"}, {conv.filters * conv.channels}, group});
  program.Add({"winograd_input", {"winograd.cl:input"}, {"x"}, {"v"}, {tile_count * conv.channels}, group});
  const Window pointwise{tiles, {1, 1}, {1, 1}, {1, 1}, {0, 0}, {0, 0}, tiles};
  AddDirect(program, {pointwise, conv.batch, points * conv.channels, points * conv.filters, points},
            {"v", "u", "m", false});
  const bool biased = program.operation().inputs.size() > 2;
  program.Add({.name = "winograd_output",
               .places = {"winograd.cl:output"},
               .reads = biased ? Names{"m", "bias"} : Names{"m"},
               .writes = {"y"},
               .items = {tile_count * CeilDiv(conv.filters, StoredLanes(program))},
               .group = group,
               .words = {{"BIAS", biased ? " + BIAS_LOAD(filter)" : ""}}});
}

Names DeclareInputs(Program& program) {
  Names names = {"x", "w", "bias"};
  names.resize(program.operation().inputs.size());
  for (const std::string& name : names) StoredInput(program, name);
  IncludeActivation(program);
  return names;
}

void Forward(Program& program) {
  const Operation& operation = program.operation();
  const Convolution conv = Read(operation);
  const Names reads = DeclareInputs(program);
  StoredOutput(program, "y", {operation.inputs[0].element, ResultShape(operation)});
  if (const int64_t tile = program.Knob("WINOGRAD", 0); tile != 0) return AddWinograd(program, conv, tile);
  program.Define("RESULT(sum, filter)",
                 reads.size() > 2 ? "activate(sum + BIAS_LOAD(filter))" : "activate(sum)");
  AddKernel(program, operation, reads);
}

Convolution ReadTransposed(const Operation& operation) {
  Window window = ReadWindow(operation, KernelSizes(operation, {"output_padding", "output_shape"}));
  const size_t rank = window.input.size();
  const Shape extra = operation.Integers("output_padding", rank, 0);
  const Shape wanted = operation.Integers("output_shape", rank, 0);
  for (size_t axis = 0; axis < rank; ++axis) {
    Require(operation,
            extra[axis] >= 0 && extra[axis] < INT32_MAX && wanted[axis] >= 0 && wanted[axis] < INT32_MAX,
            "output_padding or output_shape is out of range");
    const int64_t full = (window.input[axis] - 1) * window.strides[axis] + window.Span(axis) + extra[axis];
    if (operation.Has("output_shape")) {
      const int64_t cut = std::max<int64_t>(full - wanted[axis], 0);
      window.before[axis] = cut - cut / 2;
      window.after[axis] = full - wanted[axis] - window.before[axis];
    }
    window.output.push_back(full - window.before[axis] - window.after[axis]);
    Require(operation, window.output.back() > 0, "the pads leave no output");
  }
  const Shape& w = operation.inputs[1].shape;
  const int64_t groups = operation.Integer("group", 1);
  Convolution conv{window, operation.inputs[0].shape[0], w[0], w[1] * groups, groups};
  CheckChannels(operation, conv);
  return conv;
}

void Transposed(Program& program) {
  const Operation& operation = program.operation();
  const Convolution conv = ReadTransposed(operation);
  const Names reads = DeclareInputs(program);
  DefineWindow(program, conv.window);
  program.Define("OUT_C", conv.filters);
  program.Define("GROUP_CHANNELS", conv.channels / conv.groups);
  program.Define("GROUP_FILTERS", conv.filters / conv.groups);
  program.Define("BIASED", int64_t{reads.size() > 2});
  AddMap(program, {reads,
                   {operation.inputs[0].element, conv.window.OutputShape(conv.batch, conv.filters)},
                   "windows.cl:conv_transpose"});
}

void ReduceTransposed(Operation& operation, const Bindings& /*schedule*/) {
  const Convolution conv = ReadTransposed(operation);
  Shape& x = operation.inputs[0].shape;
  Shape& w = operation.inputs[1].shape;
  x[1] = w[0] = KeepingEdge(conv.channels / conv.groups, 2) * conv.groups;
  w[1] = KeepingEdge(w[1], 4);
  if (operation.inputs.size() > 2) operation.inputs[2].shape = {w[1] * conv.groups};
  if (operation.Has("output_shape")) return;
  for (size_t axis = 2; axis < x.size(); ++axis) {
    x[axis] = KeepingEdge(x[axis],
                          std::max<int64_t>(8, conv.window.before[axis - 2] + conv.window.after[axis - 2]));
  }
}

}  // namespace

ScheduleSpace Space(const Operation& operation) {
  const Convolution conv = Read(operation);
  const Window& window = conv.window;
  const int64_t width = window.output.back();
  const int64_t height = window.output.size() > 1 ? window.output.end()[-2] : 1;
  const int64_t vector = Covering(width, 8);
  const int64_t across = Covering(CeilDiv(width, vector), 8);
  const int64_t group_filters = conv.filters / conv.groups;
  ScheduleSpace space;
  AddKnob(space, "WG_X", {1, 2, 4, 8, 16, 32, 64}, across);
  AddKnob(space, "WG_Y", {1, 2, 4, 8, 16}, Covering(height, 4));
  AddKnob(space, "WG_C", {1, 2, 4, 8}, 1);
  AddKnob(space, "TILE_X", {1, 2, 4}, 1);
  AddKnob(space, "TILE_C", {1, 2, 4, 8, 16}, Covering(group_filters, 8));
  AddKnob(space, "VECTOR", {1, 2, 4, 8, 16}, vector);
  AddKnob(space, "STAGE_INPUT", {0, 1, 2, 4, 8}, 0);
  AddKnob(space, "STAGE_WEIGHTS", {0, 1, 2, 4, 8, 16}, 0);
  AddKnob(space, "UNROLL", {1, 2, 4, 8}, 1);
  AddLayoutKnob(space, operation);
  AddPrecisionKnob(space, operation);
  if (IsFloat(operation.inputs[0].element) && conv.groups == 1 && window.kernel == Shape{3, 3} &&
      window.strides == Shape{1, 1} && window.dilations == Shape{1, 1}) {
    AddKnob(space, "WINOGRAD", {0, 2, 4}, 0);
  }
  return space;
}

Shape ResultShape(const Operation& plain) {
  const Convolution conv = Read(plain);
  return conv.window.OutputShape(conv.batch, conv.filters);
}

void AddKernel(Program& program, const Operation& plain, const Names& reads) {
  AddDirect(program, Read(plain), {"x", "w", "y", true, reads});
}

void ReduceForward(Operation& operation, const Bindings& schedule) {
  const Convolution conv = Read(operation);
  const int64_t tile = schedule.contains("WINOGRAD") ? KnobProduct(schedule, {"WINOGRAD"}) : 1;
  const size_t rank = conv.window.input.size();
  const Shape blocks = {1, tile * KnobProduct(schedule, {"WG_Y"}),
                        tile * KnobProduct(schedule, {"WG_X", "TILE_X", "VECTOR"})};
  for (size_t axis = 0; axis < rank; ++axis)
    ReduceWindowAxis(operation, conv.window, axis, blocks[3 - rank + axis]);
  const int64_t block = KnobProduct(schedule, {"WG_C", "TILE_C"});
  const int64_t chunk =
      std::max({KnobProduct(schedule, {"STAGE_INPUT"}), KnobProduct(schedule, {"STAGE_WEIGHTS"}),
                KnobProduct(schedule, {"UNROLL"}), int64_t{2}});
  const int64_t groups = KeepingEdge(conv.groups, block);
  const int64_t channels = KeepingEdge(conv.channels / conv.groups, chunk);
  const int64_t filters = KeepingEdge(conv.filters / conv.groups, block) * groups;
  if (groups != conv.groups) operation.attributes["group"] = Shape{groups};
  operation.inputs[0].shape[0] = KeepingEdge(conv.batch, 1);
  operation.inputs[0].shape[1] = channels * groups;
  operation.inputs[1].shape[0] = filters;
  operation.inputs[1].shape[1] = channels;
  if (operation.inputs.size() > 2) operation.inputs[2].shape = {filters};
}

std::vector<Operator> Operators() {
  return {{"conv", Space, Forward, ReduceForward},
          {"conv_transpose", StoredMapSpace, Transposed, ReduceTransposed}};
}

}  // namespace kcheck::kernels::conv
