// Products of quantised tensors. They are the plain kernels, with factors that are decoded as they are read.
#include <fmt/core.h>

#include <algorithm>

#include "kernels/levels.h"
#include "kernels/products.h"

namespace kcheck::kernels::quantized_products {
namespace {

bool IsConv(const Operation& operation) { return operation.name.find("conv") != std::string::npos; }
bool Requantizes(const Operation& operation) { return operation.name.starts_with("qlinear"); }

Names InputNames(const Operation& operation) {
  const bool requantizes = Requantizes(operation);
  operation.RequireInputs(requantizes ? 8 : 2, !requantizes ? 4 : IsConv(operation) ? 9 : 8);
  Names names = requantizes ? Names{"lhs",      "lhs_scale", "lhs_zero", "rhs", "rhs_scale",
                                    "rhs_zero", "y_scale",   "y_zero",   "bias"}
                            : Names{"lhs", "rhs", "lhs_zero", "rhs_zero"};
  names.resize(operation.inputs.size());
  return names;
}

// The place of an input; past the last where it is left out.
size_t PlaceOf(const Operation& operation, std::string_view name) {
  const Names names = InputNames(operation);
  return std::ranges::find(names, name) - names.begin();
}

Operation PlainOfIntegers(const Operation& operation) {
  Require(operation, !operation.Has("activation"), "it has no activation");
  Operation plain = {IsConv(operation) ? "conv" : "matmul", operation.attributes};
  for (const char* name : {"lhs", "rhs", "bias"}) {
    const size_t place = PlaceOf(operation, name);
    if (place < operation.inputs.size())
      plain.inputs.push_back({ElementType::kInt, operation.inputs[place].shape});
  }
  return plain;
}

ScheduleSpace IntegerSpace(const Operation& operation) {
  const Operation plain = PlainOfIntegers(operation);
  return IsConv(operation) ? conv::Space(plain) : matmul::Space(plain);
}

// C for the scale or the zero point `name` that suits element `i` of a matrix of `shape`, or else filter `i`.
std::string Parameter(const Operation& operation, const std::string& name, const Shape& shape) {
  const size_t place = PlaceOf(operation, name);
  if (place == operation.inputs.size()) return "0";
  Shape own = operation.inputs[place].shape;
  if (Extent(own, 0) == 1) own.clear();
  if (own.size() == 1 && name.starts_with("lhs")) own.push_back(1);
  return fmt::format("{}_LOAD({})", MacroPrefix(name), BroadcastIndex(operation, "(i)", own, shape));
}

void DefineMatrixReads(Program& program, const Operation& plain) {
  for (const auto& [macro, name, input] : {std::tuple{"A_LOAD(i)", "lhs", 0}, {"B_LOAD(i)", "rhs", 1}}) {
    program.Define(macro, fmt::format("((int){}[i] - {})", name,
                                      Parameter(program.operation(), name + std::string("_zero"),
                                                plain.inputs[input].shape)));
  }
  program.Define("B_PLAIN", int64_t{0});
}

void DefineConvReads(Program& program, const Operation& plain, const Shape& y) {
  const auto index = [](const Shape& shape) {
    return fmt::format("((i) * {} + (c)) * {} + (s)", shape[1], Extent(shape, 2));
  };
  const Shape& w = plain.inputs[1].shape;
  program.Define("X_AT(i, c, s)", fmt::format("((int)lhs[{}] - {})", index(plain.inputs[0].shape),
                                              Parameter(program.operation(), "lhs_zero", {})));
  program.Define("W_AT(i, c, s)", fmt::format("((int)rhs[{}] - {})", index(w),
                                              Parameter(program.operation(), "rhs_zero", {w[0]})));
  program.Define("Y_PUT(i, c, s, values)", fmt::format("y[{}] = (values)[0]", index(y)));
  program.Define("X_PLAIN", int64_t{0});
  program.Define("Y_LANES", 1);
}

void MultiplyIntegers(Program& program) {
  const Operation& operation = program.operation();
  const Operation plain = PlainOfIntegers(operation);
  const bool is_conv = IsConv(operation);
  const Names reads = InputNames(operation);
  program.ComputeIn(ElementType::kInt);
  for (const std::string& name : reads) {
    const ElementType type = program.NextInput().element;
    Require(operation,
            name.ends_with("scale") ? IsFloat(type)
            : name == "bias"        ? type == ElementType::kInt
                                    : SizeOf(type) == 1,
            "the levels and the zero points must be char or uchar, the scales floats, and the bias int");
    program.Input(name);
  }
  TensorType y = {ElementType::kInt, is_conv ? conv::ResultShape(plain) : matmul::ResultShape(plain)};
  std::string result = "(sum)";
  if (Requantizes(operation)) {
    y.element = program.Find("y_zero").type.element;
    IncludeRounding(program, ElementType::kFloat, y.element, 8);
    result = fmt::format("level_of((float)((sum){}) * (float)({} * {} / {}), {})",
                         reads.back() == "bias" ? " + bias[i]" : "",
                         Parameter(operation, "lhs_scale", is_conv ? Shape{} : y.shape),
                         Parameter(operation, "rhs_scale", is_conv ? Shape{y.shape[1]} : y.shape),
                         Parameter(operation, "y_scale", {}), Parameter(operation, "y_zero", {}));
  }
  program.Define("RESULT(sum, i)", result);
  program.Output("y", y);
  if (is_conv) {
    DefineConvReads(program, plain, y.shape);
    conv::AddKernel(program, plain, reads);
  } else {
    DefineMatrixReads(program, plain);
    matmul::AddKernel(program, plain, reads);
  }
}

void ShortenIntegers(Operation& operation, const Bindings& schedule) {
  Operation plain = PlainOfIntegers(operation);
  IsConv(operation) ? conv::ReduceForward(plain, schedule) : matmul::Reduce(plain, schedule);
  const Names names = InputNames(operation);
  for (size_t i = 0; i < names.size(); ++i) {
    const bool left = names[i].starts_with("lhs");
    const Shape& factor = plain.inputs[left ? 0 : 1].shape;
    Shape& shape = operation.inputs[i].shape;
    if (names[i] == "lhs" || names[i] == "rhs") {
      shape = factor;
    } else if (Extent(shape, 0) > 1 && shape.size() == 1) {
      shape[0] = IsConv(operation) ? factor[0] : factor.end()[left ? -2 : -1];
    } else if (Extent(shape, 0) > 1) {
      for (size_t k = 1; k <= std::min(shape.size(), factor.size()); ++k)
        shape[shape.size() - k] = std::min(shape[shape.size() - k], factor[factor.size() - k]);
    }
  }
  operation.attributes = plain.attributes;
}

struct Blocked {
  explicit Blocked(const Operation& operation) : bits(operation.Integer("bits", 4)) {
    operation.AllowOnly({"bits"});
    operation.RequireInputs(3, 5);
    const Shape& a = FirstShape(operation, 1);
    const TensorType& b = operation.inputs[1];
    Require(operation, bits == 2 || bits == 4 || bits == 8, "'bits' must be 2, 4 or 8");
    Require(operation,
            b.element == ElementType::kUchar && b.shape.size() == 3 && b.count() > 0 && b.count() <= 1 << 28,
            "the weights must be uchar [columns, blocks, bytes in a block], and at most 256 MiB");
    columns = b.shape[0];
    blocks = b.shape[1];
    block = b.shape[2] * 8 / bits;
    Require(operation, CeilDiv(a.back(), block) == blocks, "the blocks do not suit the first input's rows");
    const ElementType type = operation.inputs[0].element;
    plain = {"dense", {}, {{type, {Extent(a, 0, a.size() - 1), a.back()}}, {type, {columns, a.back()}}}};
    names = {"a", "levels", "scales"};
    if (operation.inputs.size() > 3 && !IsFloat(operation.inputs[3].element))
      names.emplace_back("zero_points");
    if (operation.inputs.size() > names.size()) names.emplace_back("bias");
    Require(operation, IsFloat(type) && names.size() == operation.inputs.size(),
            "it takes floats, weights, scales, packed zero points and a bias");
    for (size_t i = 2; i < names.size(); ++i) {
      Require(operation, operation.inputs[i].count() == columns * PerColumn(names[i]),
              fmt::format("the {} must have {} elements for each column", names[i], PerColumn(names[i])));
    }
  }
  int64_t PerColumn(std::string_view name) const {
    return name == "scales" ? blocks : name == "bias" ? 1 : CeilDiv(blocks * bits, 8);
  }
  bool Has(std::string_view name) const { return std::ranges::count(names, name) > 0; }

  int64_t bits, columns, blocks, block;
  Operation plain;
  Names names;
};

ScheduleSpace BlockedSpace(const Operation& operation) {
  ScheduleSpace space = matmul::Space(Blocked(operation).plain);
  std::erase_if(space.knobs, [](const Knob& knob) { return knob.name == "PRECISION"; });
  space.defaults.erase("PRECISION");
  return space;
}

void MultiplyBlocked(Program& program) {
  const Operation& operation = program.operation();
  const Blocked product(operation);
  for (const std::string& name : product.names) program.Input(name);
  TensorType y = operation.inputs[0];
  y.shape.back() = product.columns;
  program.Output("y", y);
  program.Define("BITS", product.bits);
  program.Define("BLOCK", product.block);
  program.Define("BLOCKS", product.blocks);
  program.Define("ZERO_BYTES", product.Has("zero_points") ? product.PerColumn("zero_points") : 0);
  program.Define("B_PLAIN", int64_t{0});
  program.Define("RESULT(sum, i)", product.Has("bias") ? "((sum) + BIAS_LOAD((i) % COLUMNS))" : "(sum)");
  program.Include("quantizing.cl:field_of");
  program.Include("quantizing.cl:blocked_weights");
  matmul::AddKernel(program, product.plain, product.names);
}

void ShortenBlocked(Operation& operation, const Bindings& schedule) {
  Blocked product(operation);
  matmul::Reduce(product.plain, schedule);
  const int64_t depth = KeepingEdge(operation.inputs[0].shape.back(),
                                    std::max(product.block, KnobProduct(schedule, {"STAGE_DEPTH"})));
  product.columns = product.plain.inputs[1].shape[0];
  product.blocks = CeilDiv(depth, product.block);
  operation.inputs[0].shape = {product.plain.inputs[0].shape[0], depth};
  operation.inputs[1].shape = {product.columns, product.blocks, operation.inputs[1].shape[2]};
  for (size_t i = 2; i < product.names.size(); ++i)
    operation.inputs[i].shape = {product.columns * product.PerColumn(product.names[i])};
}

}  // namespace

std::vector<Operator> Operators() {
  std::vector<Operator> operators = {{"matmul_nbits", BlockedSpace, MultiplyBlocked, ShortenBlocked}};
  for (const char* name : {"matmul_integer", "conv_integer", "qlinear_matmul", "qlinear_conv"})
    operators.push_back({name, IntegerSpace, MultiplyIntegers, ShortenIntegers});
  return operators;
}

}  // namespace kcheck::kernels::quantized_products
