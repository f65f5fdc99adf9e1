// quantize_linear, dequantize_linear and dynamic_quantize_linear.
#include "core/text.h"
#include "reference/indexing.h"
#include "reference/quantization.h"
#include "reference/sums.h"

namespace kcheck::reference {
namespace {

// Which scale and zero point each element has.
struct Quantizing {
  explicit Quantizing(const Operation& operation) : to_levels(operation.name == "quantize_linear") {
    operation.RequireInputs(2, 3);
    operation.AllowOnly(
        to_levels ? std::vector<std::string>{"axis", "block_size", "bits", "output_dtype"}
                  : std::vector<std::string>{"axis", "block_size", "bits", "output_dtype", "shape"});
    const TensorType& x = operation.inputs[0];
    const TensorType& scale = operation.inputs[1];
    const bool has_zero = operation.inputs.size() > 2;
    const ElementType usual = !to_levels ? scale.element
                              : has_zero ? operation.inputs[2].element
                                         : ElementType::kUchar;
    const auto named = FromName<ElementType>(operation.Text("output_dtype", Name(usual)));
    Require(operation, named.has_value(), "'output_dtype' must name a type, such as char or half");
    const ElementType given = named.value_or(usual);
    level_type = to_levels ? given : x.element;
    Require(operation, IsFloat(scale.element) && IsFloat(to_levels ? x.element : given),
            "the scale and the real values must be half, float or double");
    Require(operation, !IsFloat(level_type) && SizeOf(level_type) <= (to_levels ? 2 : 4),
            "the quantised values cannot be {}", Name(level_type));
    bits = operation.Integer("bits", 8 * SizeOf(level_type));
    Require(operation, bits == 8 * SizeOf(level_type) || (packed() && IsByte(level_type)),
            "'bits' must be those of {}, or 4 with char or uchar", Name(level_type));
    Require(operation,
            !has_zero || (operation.inputs[2].element == level_type &&
                          operation.inputs[2].count() == Stored(scale.count())),
            "the zero point must be {} of {}", Counted(Stored(scale.count()), "element"), Name(level_type));

    shape = x.shape;
    if (!to_levels && packed() && !shape.empty()) shape.back() *= 2;
    if (operation.Has("shape")) shape = operation.Integers("shape");
    Require(operation, to_levels || Stored(ElementCount(shape)) == x.count(), "{} does not hold the shape {}",
            ToString(x.shape), ToString(shape));
    result = {given, shape};
    if (to_levels && packed()) {
      if (shape.empty() || shape.back() % 2 != 0) result.shape = {x.count()};
      result.shape.back() = Stored(result.shape.back());
    }
    ReadBlocks(operation);
  }

  void ReadBlocks(const Operation& operation) {
    const TensorType& scale = operation.inputs[1];
    block = operation.Integer("block_size", 0);
    Require(operation, block >= 0 && block <= kMaxTensorBytes, "'block_size' is out of range");
    if (block == 0 && scale.count() == 1) return;
    const size_t axis = CheckedAxis(operation, operation.Integer("axis", 1), shape.size());
    length = shape[axis];
    inner = CountOf(shape, axis + 1, shape.size());
    Shape wanted = block == 0 ? Shape{length} : shape;
    if (block > 0) wanted[axis] = (length + block - 1) / block;
    Require(operation, scale.shape == wanted, "the scale must have the shape {}, not {}", ToString(wanted),
            ToString(scale.shape));
  }

  bool packed() const { return bits == 4; }
  int64_t Stored(int64_t count) const { return packed() ? (count + 1) / 2 : count; }
  int64_t ScaleOf(int64_t i) const {
    const int64_t at = i / inner % length;
    if (block == 0) return at;
    return (i / inner / length * ((length + block - 1) / block) + at / block) * inner + i % inner;
  }
  double LevelAt(const Tensor& levels, int64_t i) const {
    if (!packed()) return levels.at(i);
    const int field = FieldAt(levels.data->data(), i, 4);
    return field >= 8 && !IsUnsigned(level_type) ? field - 16 : field;
  }
  double ZeroOf(const Call& call, int64_t i) const {
    return call.inputs.size() > 2 ? LevelAt(call.inputs[2], ScaleOf(i)) : 0;
  }

  bool to_levels;
  ElementType level_type;
  int64_t bits;
  Shape shape;  // Of the values, however they are packed.
  TensorType result;
  int64_t length = 1;
  int64_t inner = 1;
  int64_t block = 0;
};

// Dividing by a power of two is taken as exact, so that a tie has one right answer.
Range LevelOf(const Call& call, const Levels& levels, double x, double scale, double zero_point) {
  // ONNX's own answer is that of a division in the scale's type.
  const double quotient = call.single_answer ? RoundTo(call.inputs[1].type.element, x / scale) : x / scale;
  if (call.MayFlush(scale)) return {levels.least, levels.most};
  const double relative = SpreadOf(scale).levels() == 1 ? 0 : MeanError(call.precision);
  return levels.Nearest(quotient, std::fabs(quotient) * (call.MayFlush(x) ? 1 : relative), zero_point);
}

// The least and the greatest byte that two ranges of levels pack to.
Range PackedRange(ElementType type, Range first, Range second) {
  Range bytes = {kInfinity, -kInfinity};
  for (auto low = static_cast<int>(first.low); low <= first.high; ++low) {
    for (auto high = static_cast<int>(second.low); high <= second.high; ++high) {
      const int byte = (low & 15) | (high & 15) << 4;
      bytes = Hull(bytes, Exactly(byte >= 128 && !IsUnsigned(type) ? byte - 256 : byte));
    }
  }
  return bytes;
}

void ComputeQuantize(Call& call) {
  const Quantizing form(call.operation);
  Output& output = call.outputs[0];
  // Where nothing else says which levels are meant, the kernel's own buffer does.
  const bool open =
      call.inputs.size() == 2 && !call.operation.Has("output_dtype") && SizeOf(output.element()) == 1;
  const ElementType type = open ? output.element() : form.level_type;
  const Levels levels(type, form.bits);
  const std::vector<double> x = call.Reals(0);
  const auto level = [&](int64_t i) {
    if (i == std::ssize(x)) return Exactly(0);
    return LevelOf(call, levels, x[i], call.inputs[1].at(form.ScaleOf(i)), form.ZeroOf(call, i));
  };
  for (int64_t i = 0; i < output.count(); ++i) {
    output.Put(i, form.packed() ? PackedRange(output.element(), level(2 * i), level(2 * i + 1)) : level(i));
  }
}

// As written, or as x * scale - zero_point * scale.
void ComputeDequantize(Call& call) {
  const Quantizing form(call.operation);
  for (int64_t i = 0; i < call.outputs[0].count(); ++i) {
    const double x = form.LevelAt(call.inputs[0], i);
    const double zero = form.ZeroOf(call, i);
    const double scale = call.inputs[1].at(form.ScaleOf(i));
    const double magnitude = (std::fabs(x) + std::fabs(zero)) * std::fabs(scale);
    const double error =
        magnitude * (call.MayFlush(scale) ? 1 : 3 * call.precision.unit) + call.precision.underflow;
    call.outputs[0].Put(i, Near((x - zero) * scale, error));
  }
}

// Most values fall between the ends of the levels, and some beyond them.
void QuantizingFills(const Operation& operation, std::vector<Fill>& fills) {
  const Quantizing form(operation);
  const Levels stored(form.level_type, std::min<int64_t>(8 * SizeOf(form.level_type), 16));
  const double least_scale = std::max(1 / Levels(form.level_type, form.bits).span(), 0x1p-14);
  if (!form.to_levels) fills[0] = stored.All();
  fills[1] = {.low = least_scale, .high = 4 * least_scale};
  if (fills.size() > 2) fills[2] = form.packed() ? stored.All() : stored.Middle();
}

// Half of the values lie midway between two levels.
std::optional<std::vector<Fill>> TiedFills(const Operation& /*operation*/, std::vector<Fill> fills,
                                           const Arithmetic& /*arithmetic*/) {
  if (fills[0].data || fills[1].data || fills[1].high <= 0) return std::nullopt;
  const double scale = std::ldexp(1.0, std::ilogb(fills[1].high));
  if (scale < fills[1].low || fills[0].high - fills[0].low < scale) return std::nullopt;
  fills[1].low = fills[1].high = scale;
  fills[0].step = std::max(fills[0].step, scale / 2);
  return fills;
}

std::vector<TensorType> DynamicQuantizeTypes(const Operation& operation) {
  operation.RequireInputs(1, 1);
  operation.AllowOnly({});
  const TensorType& x = operation.inputs[0];
  Require(operation, x.element == ElementType::kFloat, "the input must be float, not {}", Name(x.element));
  return {{ElementType::kUchar, x.shape}, {ElementType::kFloat, {}}, {ElementType::kUchar, {}}};
}

void ComputeDynamicQuantize(Call& call) {
  const std::vector<double> x = call.Reals(0);
  const Levels levels(ElementType::kUchar);
  double least = 0;
  double most = 0;
  for (const double value : x) {
    least = std::min(least, value);
    most = std::max(most, value);
  }
  const auto rounded = [&](double value) {
    return call.single_answer ? RoundTo(ElementType::kFloat, value) : value;
  };
  const double scale = most > least ? rounded(rounded(most - least) / 255) : 1;
  if (!call.single_answer && (!SpreadOf(call.inputs[0]).finite || scale < 0x1p-126)) {
    for (Output& output : call.outputs) {
      for (int64_t i = 0; i < output.count(); ++i) output.Put(i, kAnything);
    }
    return;
  }
  const double scale_error = MeanError(call.precision) + call.precision.unit;
  const auto level = [&](double value, double zero_point) {
    const double quotient = rounded(value / scale);
    const double relative = call.MayFlush(value) ? 1 : scale_error + MeanError(call.precision);
    return levels.Nearest(quotient, std::fabs(quotient) * relative, zero_point);
  };
  const Range zero = level(-least, 0);
  for (int64_t i = 0; i < std::ssize(x); ++i)
    call.outputs[0].Put(i, {level(x[i], zero.low).low, level(x[i], zero.high).high});
  // Any scale suits a tensor of zeros, and runtimes differ.
  call.outputs[1].Put(0, most > least || call.single_answer ? Near(scale, scale * scale_error) : Range{0, 1});
  call.outputs[2].Put(0, zero);
}

}  // namespace

void AddQuantizingOperators(OperatorTable& table) {
  const auto types = [](const Operation& operation) { return std::vector{Quantizing(operation).result}; };
  table["quantize_linear"] = {types, ComputeQuantize, false, nullptr, QuantizingFills, TiedFills};
  table["dequantize_linear"] = {types, ComputeDequantize, false, nullptr, QuantizingFills};
  // With ends of one size, the zero point would be a tie.
  table["dynamic_quantize_linear"] = {
      DynamicQuantizeTypes, ComputeDynamicQuantize, false, nullptr,
      [](const Operation&, std::vector<Fill>& fills) { fills[0] = {.low = -1, .high = 2}; }};
}

}  // namespace kcheck::reference
