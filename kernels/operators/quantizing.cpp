// Quantising and dequantising.
#include <fmt/core.h>

#include <algorithm>
#include <utility>

#include "kernels/formulas.h"
#include "kernels/levels.h"
#include "kernels/map.h"
#include "kernels/rows.h"

namespace kcheck::kernels::quantizing {
namespace {

ElementType OutputType(const Operation& operation, ElementType usual) {
  const std::optional<ElementType> type = FromName<ElementType>(operation.Text("output_dtype", Name(usual)));
  Require(operation, type.has_value(), "'output_dtype' must name a type, such as char or half");
  return type.value_or(usual);
}

// C for the scale of element `i` of `shape`.
std::string ScaleIndex(const Operation& operation, const Shape& shape) {
  const TensorType& scale = operation.inputs[1];
  const int64_t block = operation.Integer("block_size", 0);
  Require(operation, block >= 0 && block <= 1 << 30, "'block_size' is out of range");
  if (block == 0 && scale.count() == 1) return "0";
  const size_t axis = Axis(operation, operation.Integer("axis", 1), shape.size());
  Shape wanted = block == 0 ? Shape{shape[axis]} : shape;
  if (block > 0) wanted[axis] = CeilDiv(shape[axis], block);
  Require(operation, scale.shape == wanted,
          fmt::format("the scale must have the shape {}", ToString(wanted)));
  if (block == 0) return CoordinateOf("(i)", shape, axis);
  Shape strides = RowMajorStrides(wanted);
  const int64_t stride = std::exchange(strides[axis], 0);
  return fmt::format("{} + {} / {} * {}", StridedIndex("(i)", shape, strides),
                     CoordinateOf("(i)", shape, axis), block, stride);
}

// Declares the inputs, and defines how levels and scales are read. `shape` is that of the real values.
Names DeclareLevels(Program& program, ElementType type, bool packed, const Shape& shape) {
  const Operation& operation = program.operation();
  const int64_t scales = operation.inputs[1].count();
  const bool has_zero = operation.inputs.size() > 2;
  Require(operation,
          IsFloat(operation.inputs[1].element) && !IsFloat(type) && SizeOf(type) <= (packed ? 1 : 4),
          "the scale must be a float, and the levels small integers");
  Require(operation,
          !has_zero || (operation.inputs[2].element == type &&
                        operation.inputs[2].count() == (packed ? CeilDiv(scales, 2) : scales)),
          "there must be a zero point of the levels' type for each scale");
  program.Define("SCALE_OF(i)", "(" + ScaleIndex(operation, shape) + ")");
  program.Define("LEVEL(levels, i)", !packed            ? "levels[i]"
                                     : IsUnsigned(type) ? "field_of(levels[(i) / 2], i, 4)"
                                                        : "((field_of(levels[(i) / 2], i, 4) ^ 8) - 8)");
  program.Define("ZERO_POINT(k)", has_zero ? "LEVEL(zero_point, k)" : "0");
  if (packed) program.Include("quantizing.cl:field_of");
  Names reads = {"x", "scale", "zero_point"};
  reads.resize(operation.inputs.size());
  for (const std::string& name : reads) program.Input(name);
  return reads;
}

bool IsPacked(const Operation& operation) { return operation.Integer("bits", 8) == 4; }

void Quantize(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"axis", "block_size", "bits", "output_dtype"});
  operation.RequireInputs(2, 3);
  const TensorType& x = operation.inputs[0];
  const bool packed = IsPacked(operation);
  TensorType y = {
      OutputType(operation, operation.inputs.size() > 2 ? operation.inputs[2].element : ElementType::kUchar),
      x.shape};
  Require(operation, IsFloat(x.element) && SizeOf(y.element) <= 2, "it takes floats to 4, 8 or 16 bits");
  program.ComputeIn(std::max(x.element, operation.inputs[1].element));
  if (packed && (x.shape.empty() || x.shape.back() % 2 != 0)) y.shape = {x.count()};
  if (packed) y.shape.back() = CeilDiv(y.shape.back(), 2);
  program.Define("PACKED", int64_t{packed});
  program.Define("COUNT", x.count());
  const Names reads = DeclareLevels(program, y.element, packed, x.shape);
  IncludeRounding(program, program.real(), y.element, packed ? 4 : 8 * SizeOf(y.element));
  AddMap(program, {reads, y, "quantizing.cl:quantize_linear"});
}

void Dequantize(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({"axis", "block_size", "bits", "output_dtype", "shape"});
  operation.RequireInputs(2, 3);
  const TensorType& x = operation.inputs[0];
  const bool packed = IsPacked(operation);
  TensorType y = {OutputType(operation, operation.inputs[1].element), x.shape};
  if (packed && !y.shape.empty()) y.shape.back() *= 2;
  if (operation.Has("shape")) y.shape = operation.Integers("shape");
  RequireIndexable(operation, y);
  Require(operation, IsFloat(y.element) && CeilDiv(y.count(), packed ? 2 : 1) == x.count(),
          "the output must be floats, as many as the input holds");
  program.ComputeIn(std::max(y.element, operation.inputs[1].element));
  AddMap(program, {DeclareLevels(program, x.element, packed, y.shape), y, "quantizing.cl:dequantize_linear"});
}

void QuantizeByRange(Program& program) {
  const Operation& operation = program.operation();
  operation.AllowOnly({});
  operation.RequireInputs(1, 1);
  const TensorType& x = operation.inputs[0];
  Require(operation, x.element == ElementType::kFloat, "the input must be float");
  program.Define("COUNT", x.count());
  program.Input("x");
  program.Scratch("chosen", {ElementType::kFloat, {2}});
  IncludeRounding(program, ElementType::kFloat, ElementType::kUchar, 8);
  IncludeCombiner(program, "smaller", "min");
  IncludeCombiner(program, "larger", "max");
  const Shape group = {program.Knob("WG_X")};
  program.Add({"choose_levels", {"quantizing.cl:choose_levels"}, {"x"}, {"chosen"}, group, group});
  AddMap(program, {.reads = {"x", "chosen"},
                   .output = {ElementType::kUchar, x.shape},
                   .element = "level_of(x[i] / chosen[0], (int)chosen[1])"});
  AddMap(program,
         {.reads = {"chosen"}, .output = {ElementType::kFloat, {}}, .element = "chosen[0]", .name = "scale"});
  AddMap(program, {.reads = {"chosen"},
                   .output = {ElementType::kUchar, {}},
                   .element = "chosen[1]",
                   .name = "zero_point"});
}

// Blocks and packed pairs tie the inputs' sizes together.
void Shorten(Operation& operation, const Bindings& schedule) {
  if (!IsPacked(operation) && operation.Integer("block_size", 0) == 0 && !operation.Has("shape"))
    ReduceEveryAxis(operation, schedule);
}

}  // namespace

std::vector<Operator> Operators() {
  return {{"quantize_linear", MapSpace, Quantize, Shorten},
          {"dequantize_linear", MapSpace, Dequantize, Shorten},
          {"dynamic_quantize_linear", MapSpace, QuantizeByRange, ReduceEveryAxis}};
}

}  // namespace kcheck::kernels::quantizing
