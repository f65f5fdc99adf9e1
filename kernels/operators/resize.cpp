// Nearest and linear resizing. As a tensor compiler would, the generator works out each axis's source
// positions ahead: in float, a position near a tie could round to the wrong neighbour.
#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/text.h"
#include "kernels/formulas.h"
#include "kernels/map.h"

namespace kcheck::kernels::resize {
namespace {

constexpr int64_t kMaxPositions = 1 << 20;

struct Scaling {
  int64_t input;
  int64_t output;
  double scale = 1;
};

std::vector<Scaling> ReadScalings(const Operation& operation) {
  const Shape& x = FirstShape(operation, 1);
  Require(operation, Extent(x, 0) > 0, "the input is empty");
  Require(operation, operation.Has("scales") != operation.Has("sizes"), "give either 'scales' or 'sizes'");
  const std::vector<size_t> axes = Axes(operation, "axes", x.size(), x.size());
  std::vector<double> scales = operation.Reals(operation.Has("sizes") ? "sizes" : "scales");
  Require(operation, scales.size() == axes.size(), "'scales' or 'sizes' needs a number for each axis");
  for (size_t i = 0; i < axes.size() && operation.Has("sizes"); ++i)
    scales[i] /= static_cast<double>(x[axes[i]]);
  std::vector<Scaling> scalings;
  for (const int64_t size : x) scalings.push_back({size, size});
  for (size_t i = 0; i < axes.size(); ++i) {
    const double exact = scales[i] * static_cast<double>(x[axes[i]]);
    const double size = operation.Has("sizes") ? std::round(exact) : std::floor(exact);
    Require(operation, size >= 1 && (scales[i] == 1 || size <= kMaxPositions),
            fmt::format("a resized axis must have 1 to {} elements", WithCommas(kMaxPositions)));
    scalings[axes[i]] = {x[axes[i]], static_cast<int64_t>(size), scales[i]};
  }
  return scalings;
}

double SourcePosition(std::string_view mode, const Scaling& axis, double position) {
  const auto input = static_cast<double>(axis.input);
  if (mode == "asymmetric") return position / axis.scale;
  if (mode == "tf_half_pixel_for_nn") return (position + 0.5) / axis.scale;
  if (mode == "align_corners")
    return axis.output == 1 ? 0 : position * (input - 1) / static_cast<double>(axis.output - 1);
  if (mode == "pytorch_half_pixel" && axis.output == 1) return 0;
  const double shift =
      mode == "half_pixel_symmetric" ? (input - static_cast<double>(axis.output) / axis.scale) / 2 : 0;
  return shift + (position + 0.5) / axis.scale - 0.5;
}

double Nearest(std::string_view mode, const Scaling& axis, double position) {
  if (mode == "simple") mode = axis.scale < 1 ? "ceil" : "floor";
  if (mode == "floor") return std::floor(position);
  if (mode == "ceil") return std::ceil(position);
  return mode == "round_prefer_ceil" ? std::floor(position + 0.5) : std::ceil(position - 0.5);
}

// The numbers of an initialiser, a few to a line.
std::string Table(const Names& entries) {
  std::string text;
  for (size_t i = 0; i < entries.size(); ++i) text += (i % 8 == 0 ? "\n    " : " ") + entries[i] + ",";
  return entries.empty() ? "0" : text;
}

void Resize(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"mode", "scales", "sizes", "axes", "coordinate_transformation_mode", "nearest_mode"});
  operation.RequireInputs(1, 1);
  const bool linear = Choice(operation, "mode", {"nearest", "linear"}) == "linear";
  if (linear) RequireFloats(operation);
  const std::string coordinates = Choice(operation, "coordinate_transformation_mode",
                                         {"half_pixel", "half_pixel_symmetric", "pytorch_half_pixel",
                                          "align_corners", "asymmetric", "tf_half_pixel_for_nn"});
  const std::string rounding = Choice(operation, "nearest_mode",
                                      {"round_prefer_floor", "round_prefer_ceil", "floor", "ceil", "simple"});
  const std::vector<Scaling> scalings = ReadScalings(operation);
  TensorType output{operation.inputs[0].element};
  for (const Scaling& axis : scalings) output.shape.push_back(axis.output);
  RequireIndexable(operation, output);

  Shape strides = RowMajorStrides(operation.inputs[0].shape);
  Names offsets;
  Names weights;
  Names entries;
  Names steps;
  for (size_t axis = 0; axis < scalings.size(); ++axis) {
    const Scaling& scaling = scalings[axis];
    if (scaling.scale == 1 && coordinates != "tf_half_pixel_for_nn") continue;
    entries.push_back(fmt::format("{} + {}", offsets.size(), CoordinateOf("i", output.shape, axis)));
    steps.push_back(std::to_string(strides[axis]));
    for (int64_t position = 0; position < scaling.output; ++position) {
      const double source = std::clamp(SourcePosition(coordinates, scaling, static_cast<double>(position)),
                                       0.0, static_cast<double>(scaling.input - 1));
      const double index = linear ? std::floor(source) : Nearest(rounding, scaling, source);
      offsets.push_back(std::to_string(static_cast<int64_t>(index) * strides[axis]));
      // Both weights are stated: 1 - w in float would lose a small weight's precision.
      if (linear)
        weights.insert(weights.end(), {program.Literal(index + 1 - source), program.Literal(source - index)});
    }
    strides[axis] = 0;
  }
  program.Define("RESIZED_AXES", static_cast<int64_t>(entries.size()));
  program.Define("LINEAR", int64_t{linear});
  program.Input("x");
  AddMap(program, {.reads = {"x"},
                   .output = output,
                   .place = "resize.cl",
                   .words = {{"OFFSETS", Table(offsets)},
                             {"WEIGHTS", Table(weights)},
                             {"ENTRIES", Table(entries)},
                             {"STEPS", Table(steps)},
                             {"UNRESIZED", StridedIndex("i", output.shape, strides)}}});
}

void Shorten(Operation& operation, const Bindings& /*schedule*/) {
  const std::vector<Scaling> scalings = ReadScalings(operation);
  const std::vector<size_t> axes = Axes(operation, "axes", scalings.size(), scalings.size());
  Shape& x = operation.inputs[0].shape;
  for (size_t axis = 0; axis < x.size(); ++axis) {
    if (scalings[axis].scale == 1) x[axis] = KeepingEdge(x[axis], 2);
  }
  if (!operation.Has("sizes")) return;
  Shape sizes = operation.Integers("sizes");
  for (size_t i = 0; i < axes.size(); ++i) {
    if (scalings[axes[i]].scale == 1) sizes[i] = x[axes[i]];
  }
  operation.attributes["sizes"] = sizes;
}

}  // namespace

std::vector<Operator> Operators() { return {{"resize", MapSpace, Resize, Shorten}}; }

}  // namespace kcheck::kernels::resize
