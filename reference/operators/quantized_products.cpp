// matmul_integer, conv_integer, qlinear_matmul, qlinear_conv and matmul_nbits.
#include <utility>

#include "reference/blas.h"
#include "reference/indexing.h"
#include "reference/quantization.h"
#include "reference/sums.h"

namespace kcheck::reference {
namespace {

// A product of integers less their zero points, as the plain operator on doubles, which is exact.
struct IntegerProduct {
  explicit IntegerProduct(const Operation& operation)
      : conv(operation.name.find("conv") != std::string::npos),
        requantizes(operation.name.starts_with("qlinear")),
        factors{0, requantizes ? 3U : 1U},
        zeros{2, requantizes ? 5U : 3U} {
    operation.RequireInputs(requantizes ? 8 : 2, !requantizes ? 4 : conv ? 9 : 8);
    operation.AllowOnly(
        conv ? std::vector<std::string>{"strides", "pads", "dilations", "group", "kernel_shape"}
             : std::vector<std::string>{});
    plain = {conv ? "conv" : "matmul", operation.attributes};
    for (const size_t factor : factors) {
      Require(operation, IsByte(operation.inputs[factor].element), "input {} must be char or uchar",
              factor + 1);
      plain.inputs.push_back({ElementType::kDouble, operation.inputs[factor].shape});
    }
    if (operation.inputs.size() > 8) {
      Require(operation, operation.inputs[8].element == ElementType::kInt, "the bias must be int");
      plain.inputs.push_back({ElementType::kDouble, operation.inputs[8].shape});
    }
    result = {ElementType::kInt, OutputTypes(plain)[0].shape};
    for (size_t side = 0; side < 2; ++side) {
      if (requantizes) Spreading(operation, side, factors[side] + 1);
      if (zeros[side] >= operation.inputs.size()) continue;
      Spreading(operation, side, zeros[side]);
      Require(operation, operation.inputs[zeros[side]].element == operation.inputs[factors[side]].element,
              "input {} must have the type of input {}", zeros[side] + 1, factors[side] + 1);
    }
    if (!requantizes) return;
    result.element = operation.inputs[7].element;
    Require(operation,
            IsByte(result.element) && operation.inputs[6].count() == 1 && operation.inputs[7].count() == 1,
            "the output's scale must be one number, and its zero point one char or uchar");
    for (const size_t scale : {1, 4, 6})
      Require(operation, IsFloat(operation.inputs[scale].element), "input {} must be a float", scale + 1);
  }

  // The shape in which a scale or a zero point of one side broadcasts to it: one number for all, or one for
  // each row on the left, and each column or filter on the right.
  Shape Spreading(const Operation& operation, size_t side, size_t input) const {
    Shape shape = operation.inputs[input].shape;
    if (ElementCount(shape) == 1) return {};
    const Shape& factor = plain.inputs[side].shape;
    if (shape.size() == 1 && (conv || side == 0)) shape.resize(conv ? factor.size() : 2, 1);
    const bool suits = conv ? side == 1 && ElementCount(shape) == shape[0]
                            : (plain.inputs[0].shape.size() > 1 || (side == 1 && shape.size() == 1)) &&
                                  plain.inputs[1].shape.size() > 1 &&
                                  (shape.size() <= side || shape.rbegin()[side] == 1);
    Require(operation, suits && Broadcast(operation, factor, shape) == factor,
            "input {}, of {}, does not suit {}", input + 1, ToString(operation.inputs[input].shape),
            ToString(factor));
    return shape;
  }

  // Follows a scale along the result.
  Walk Scales(const Operation& operation, size_t side) const {
    Shape shape = Spreading(operation, side, factors[side] + 1);
    if (conv && !shape.empty()) shape.pop_back();
    return {result.shape, BroadcastStrides(shape, result.shape)};
  }

  bool conv;
  bool requantizes;
  std::array<size_t, 2> factors;
  std::array<size_t, 2> zeros;
  Operation plain;
  TensorType result;
};

std::vector<double> IntegerSums(const Call& call, const IntegerProduct& product) {
  std::vector<Tensor> inputs;
  for (size_t side = 0; side < 2; ++side) {
    const TensorType& type = product.plain.inputs[side];
    std::vector<double> values = ToDoubles(call.inputs[product.factors[side]]);
    if (const size_t zero = product.zeros[side]; zero < call.inputs.size()) {
      const std::vector<double> zeros = ToDoubles(call.inputs[zero]);
      Walk walk(type.shape, BroadcastStrides(product.Spreading(call.operation, side, zero), type.shape));
      for (double& value : values) value -= zeros[walk.Next()];
    }
    inputs.push_back(FromDoubles(type, values));
  }
  if (call.inputs.size() > 8)
    inputs.push_back(FromDoubles(product.plain.inputs[2], ToDoubles(call.inputs[8])));
  return std::move(Evaluate(product.plain, inputs)[0]);
}

void ComputeIntegerProduct(Call& call) {
  const IntegerProduct product(call.operation);
  const std::vector<double> sums = IntegerSums(call, product);
  Output& output = call.outputs[0];
  if (!product.requantizes) {
    for (int64_t i = 0; i < output.count(); ++i) output.PutInteger(i, static_cast<int64_t>(sums[i]));
    return;
  }
  const Levels levels(product.result.element);
  const double zero = call.inputs[7].at(0);
  const auto rounded = [&](ElementType type, double value) {
    return call.single_answer ? RoundTo(type, value) : value;
  };
  // ONNX combines the scales in their own type.
  const bool halves = call.inputs[6].type.element == ElementType::kHalf;
  const ElementType of_scales = halves ? ElementType::kHalf : ElementType::kFloat;
  Walk left = product.Scales(call.operation, 0);
  Walk right = product.Scales(call.operation, 1);
  for (int64_t i = 0; i < output.count(); ++i) {
    const double both = rounded(of_scales, call.inputs[1].at(left.Next()) * call.inputs[4].at(right.Next()));
    const double value =
        rounded(ElementType::kFloat, sums[i] * rounded(of_scales, both / call.inputs[6].at(0)));
    // The zero point may be added before the rounding.
    const double error = std::fabs(value) * (MeanError(call.precision) + 4 * call.precision.unit) +
                         std::fabs(zero) * call.precision.unit;
    output.Put(i, levels.Nearest(value, error, zero));
  }
}

// The scales spread the sums over the output's levels, so that few of them saturate.
void IntegerProductFills(const Operation& operation, std::vector<Fill>& fills) {
  const IntegerProduct product(operation);
  for (size_t side = 0; side < 2; ++side) {
    const Levels levels(operation.inputs[product.factors[side]].element);
    fills[product.factors[side]] = levels.All();
    if (product.zeros[side] >= fills.size()) continue;
    // Zero points far from the middle would add up to more than the terms do.
    const double middle = levels.least + 128;
    fills[product.zeros[side]] =
        product.requantizes ? Fill{.low = middle - 6, .high = middle + 6} : levels.Middle();
  }
  if (!product.requantizes) return;
  const Shape& right = product.plain.inputs[1].shape;
  const int64_t terms = product.conv ? CountOf(right, 1, right.size()) : product.plain.inputs[0].shape.back();
  const double usual_sum = 74 * 74 * std::sqrt(std::max<double>(terms, 1));
  fills[1] = fills[4] = {.low = 0x1p-6, .high = 0x1p-5};
  fills[6] = {.low = usual_sum * 0x1p-16, .high = usual_sum * 0x1.8p-16};
  fills[7] = Levels(product.result.element).Middle();
  if (fills.size() > 8) fills[8] = {.low = -std::floor(usual_sum / 2), .high = std::floor(usual_sum / 2)};
}

// a [..., K] times the transpose of N rows of weights, each in blocks with a scale and a zero point.
struct BlockedProduct {
  explicit BlockedProduct(const Operation& operation) : bits(operation.Integer("bits", 4)) {
    operation.RequireInputs(3, 5);
    operation.AllowOnly({"bits"});
    const std::vector<TensorType>& inputs = operation.inputs;
    const Shape& b = inputs[1].shape;
    Require(operation, bits == 2 || bits == 4 || bits == 8, "'bits' must be 2, 4 or 8");
    Require(operation, IsFloat(inputs[0].element) && IsFloat(inputs[2].element) && !inputs[0].shape.empty(),
            "the first input must be rows of floats, and the scales floats");
    Require(operation, inputs[1].element == ElementType::kUchar && b.size() == 3 && inputs[1].count() > 0,
            "the weights must be uchar [columns, blocks, bytes in a block]");
    result = inputs[0].shape;
    terms = std::exchange(result.back(), b[0]);
    columns = b[0];
    blocks = b[1];
    block = b[2] * 8 / bits;
    Require(operation, (terms + block - 1) / block == blocks, "{} blocks of {} do not suit rows of {}",
            blocks, block, terms);
    Require(operation, inputs[2].count() == columns * blocks, "there must be {} scales, one for each block",
            columns * blocks);
    has_zeros = inputs.size() > 3 && !IsFloat(inputs[3].element);
    has_bias = inputs.size() > (has_zeros ? 4 : 3);
    Require(operation,
            !has_zeros ||
                (inputs[3].element == ElementType::kUchar && inputs[3].count() == columns * zero_bytes()),
            "the zero points must be uchar [{}, {}]", columns, zero_bytes());
    Require(operation,
            !has_bias || (IsFloat(inputs.back().element) && inputs.back().count() == columns &&
                          (has_zeros || inputs.size() == 4)),
            "the scales may be followed by packed zero points, and by a bias of {} floats", columns);
  }
  int64_t zero_bytes() const { return (blocks * bits + 7) / 8; }

  int64_t bits, terms, columns, blocks, block;
  bool has_zeros, has_bias;
  Shape result;
};

// One column's weights. Their magnitudes allow for summing the levels and the zero point apart.
void Dequantize(const Call& call, const BlockedProduct& product, int64_t column, double* weights,
                double* magnitudes) {
  const char* levels =
      call.inputs[1].data->data() + column * product.blocks * product.block * product.bits / 8;
  for (int64_t block = 0; block < product.blocks; ++block) {
    const double scale = call.inputs[2].at(column * product.blocks + block);
    const int zero = product.has_zeros ? FieldAt(call.inputs[3].data->data() + column * product.zero_bytes(),
                                                 block, product.bits)
                                       : 1 << (product.bits - 1);
    const int64_t end = std::min(product.terms, (block + 1) * product.block);
    for (int64_t k = block * product.block; k < end; ++k) {
      const int level = FieldAt(levels, k, product.bits);
      weights[k] = (level - zero) * scale;
      magnitudes[k] = (level + zero) * std::fabs(scale);
    }
  }
}

void ComputeBlockedProduct(Call& call) {
  constexpr int64_t kTileColumns = 32;
  const BlockedProduct product(call.operation);
  const int64_t terms = product.terms;
  const int64_t rows = call.outputs[0].count() / product.columns;
  std::vector<double> a(terms * rows), a_sizes(a.size());
  for (int64_t i = 0; i < std::ssize(a); ++i) {
    a[i] = call.inputs[0].at(i % rows * terms + i / rows);
    a_sizes[i] = std::fabs(a[i]);
  }
  const Spread levels = {1, std::ldexp(1.0, static_cast<int>(product.bits) + 1)};
  const SumBound bound(call.precision,
                       {.terms = terms + product.blocks + 2,
                        .left = SpreadOf(call.inputs[0]),
                        .right = SpreadOf(call.inputs[2]) * levels,
                        .addend = product.has_bias ? SpreadOf(call.inputs.back()) : Spread()});
  std::vector<double> weights(kTileColumns * terms), sizes(weights.size());
  std::vector<double> values(kTileColumns * rows), magnitudes(values.size());
  for (int64_t first = 0; first < product.columns; first += kTileColumns) {
    const int64_t count = std::min(kTileColumns, product.columns - first);
    for (int64_t i = 0; i < count; ++i)
      Dequantize(call, product, first + i, &weights[i * terms], &sizes[i * terms]);
    Multiply(count, rows, terms, weights.data(), a.data(), values.data());
    if (!call.precision.ideal())
      Multiply(count, rows, terms, sizes.data(), a_sizes.data(), magnitudes.data());
    for (int64_t i = 0; i < count * rows; ++i) {
      const double bias = product.has_bias ? call.inputs.back().at(first + i / rows) : 0;
      const double value = values[i] + bias;
      call.outputs[0].Put(i % rows * product.columns + first + i / rows,
                          Near(value, bound.Error(value, magnitudes[i] + std::fabs(bias))));
    }
  }
}

SumShape BlockedProductSum(const Operation& operation, const Method& /*method*/) {
  const BlockedProduct product(operation);
  SumShape sum = {
      .terms = product.terms, .factors = {0, 2}, .growth = std::ldexp(2.0, static_cast<int>(product.bits))};
  if (product.has_bias) sum.addends = {operation.inputs.size() - 1};
  return sum;
}

void BlockedProductFills(const Operation& operation, std::vector<Fill>& fills) {
  const BlockedProduct product(operation);
  const double scale = std::ldexp(0.5, -static_cast<int>(product.bits));
  fills[1] = Levels(ElementType::kUchar).All();
  fills[2] = {.low = -scale, .high = scale};
  if (product.has_zeros) fills[3] = fills[1];
}

}  // namespace

void AddQuantizedProducts(OperatorTable& table) {
  table["matmul_integer"] = table["conv_integer"] = table["qlinear_matmul"] = table["qlinear_conv"] = {
      [](const Operation& operation) { return std::vector{IntegerProduct(operation).result}; },
      ComputeIntegerProduct, false, nullptr, IntegerProductFills};
  table["matmul_nbits"] = {
      [](const Operation& operation) { return Shaped(operation, BlockedProduct(operation).result); },
      ComputeBlockedProduct, true, BlockedProductSum, BlockedProductFills};
}

}  // namespace kcheck::reference
