#include "reference/precision.h"

#include <algorithm>
#include <numbers>

#include "core/build_options.h"
#include "core/text.h"

namespace kcheck::reference {
namespace {

// From the tables of ULP values in the OpenCL specification. Doubles are as `full`.
struct Ulps {
  double full;
  double embedded;
  double half;
  double half_embedded;
  double relaxed;
  double relaxed_absolute;  // Relaxed functions may be built from exp and log, which cancel near a root.
};
constexpr std::array<Ulps, static_cast<size_t>(Builtin::kCount)> kUlps = {{
    {2.5, 3, 1, 1, 2.5, 0},       // x / y
    {3, 4, 1, 1, 3, 0},           // sqrt, rsqrt
    {3, 4, 2, 3, 3, 0},           // exp
    {3, 4, 2, 3, 3, 0x1p-21},     // log
    {16, 16, 4, 5, 8192, 0},      // pow
    {16, 16, 4, 4, 16, 0},        // erf
    {4, 4, 2, 2, 4, 0x1p-11},     // sin
    {4, 4, 2, 2, 4, 0x1p-11},     // cos
    {5, 5, 2, 3, 8192, 0x1p-11},  // tan
    {4, 4, 2, 3, 4096, 0},        // asin
    {4, 4, 2, 3, 4096, 0},        // acos
    {5, 5, 2, 3, 4096, 0},        // atan
    {4, 4, 2, 3, 8192, 0x1p-21},  // sinh
    {4, 4, 2, 3, 8192, 0},        // cosh
    {5, 5, 2, 3, 8192, 0x1p-21},  // tanh
    {4, 4, 2, 3, 8192, 0x1p-20},  // asinh
    {4, 4, 2, 3, 8192, 0x1p-20},  // acosh
    {5, 5, 2, 3, 8192, 0x1p-20},  // atanh
}};

// cl_device_fp_config
constexpr int64_t kHasDenormals = 1;
constexpr int64_t kRoundsToNearest = 4;

}  // namespace

double RoundTo(ElementType type, double value) {
  if (type == ElementType::kFloat) return static_cast<float>(value);
  if (type != ElementType::kHalf) return value;
  uint16_t bits = 0;
  KcStore(KC_HALF, &bits, 0, value);
  return KcLoad(KC_HALF, &bits, 0);
}

Precision::Precision(ElementType type, const Arithmetic& arithmetic) : format(FormatOf(type)) {
  const bool half = type == ElementType::kHalf;
  const bool single = type == ElementType::kFloat;
  const bool truncates = half ? arithmetic.half_rounds_to_zero : single && arithmetic.rounds_to_zero;
  const bool flushes = half ? arithmetic.half_flushes_denormals : arithmetic.flushes_denormals;
  // The reference's own rounding counts too: as much again for doubles, a trifle otherwise.
  const double ulp = std::ldexp(half || single ? 1 + 0x1p-20 : 2, 1 - format.digits);
  // An embedded device's mad may truncate the product.
  unit = truncates || (arithmetic.mad && arithmetic.embedded) ? ulp : ulp / 2;
  flushed = flushes ? format.least_normal : 0;
  underflow = flushes ? format.least_normal : format.least_normal * ulp;
  relaxed = arithmetic.relaxed && single;
  exp_slope = 2 * unit + (relaxed ? 2 * ulp : 0);
  for (size_t i = 0; i < kUlps.size(); ++i) {
    const Ulps& row = kUlps[i];
    const double strict = half ? (arithmetic.embedded ? row.half_embedded : row.half)
                               : (arithmetic.embedded ? row.embedded : row.full);
    relative[i] = ulp * std::max(strict, relaxed ? row.relaxed : 0);
  }
}

double Precision::Error(Builtin builtin, double x, double y) const {
  const double error = (builtin == Builtin::kExp ? OfExp(x) : Of(builtin)) * std::fabs(y);
  if (!relaxed) return error + 4 * underflow;
  double absolute = kUlps[static_cast<size_t>(builtin)].relaxed_absolute;
  if (builtin == Builtin::kSin || builtin == Builtin::kCos || builtin == Builtin::kTan) {
    // The specification is silent beyond pi; this lets the argument be reduced in float.
    absolute *= std::fmax(1, std::fabs(x) / std::numbers::pi);
  }
  if (builtin == Builtin::kTan) {
    const double least_cosine = std::fabs(std::cos(x)) - absolute;
    absolute = least_cosine > 0 ? absolute * (1 + std::fabs(y)) / least_cosine : kInfinity;
  }
  return error + absolute + 4 * underflow;
}

ElementType WorkingType(const Operation& operation, const Method& method, ElementType otherwise) {
  std::optional<ElementType> narrowest;
  for (const TensorType& input : operation.inputs) {
    if (IsFloat(input.element)) narrowest = std::min(narrowest.value_or(input.element), input.element);
  }
  const ElementType type = narrowest.value_or(otherwise);
  if (method.half_arithmetic && IsFloat(type)) return ElementType::kHalf;
  return method.half_storage && type == ElementType::kHalf ? ElementType::kFloat : type;
}

Arithmetic ArithmeticOf(const Profile& device, std::string_view options, const Method& method) {
  const std::vector<std::string> words = SplitOptions(options);
  const auto given = [&](std::string_view option) { return std::ranges::find(words, option) != words.end(); };
  // Where a device does not say, it has what OpenCL guarantees.
  const bool embedded = Contains(device.profile, "EMBEDDED");
  const int64_t single = device.single_fp_config.value_or(embedded ? 0 : kRoundsToNearest);
  // A device with no half arithmetic only converts, and does that in full.
  const int64_t listed_half = device.half_fp_config.value_or(0);
  const int64_t half = listed_half != 0 || !device.is_cpu() ? listed_half : kHasDenormals | kRoundsToNearest;
  const bool fast = given("-cl-fast-relaxed-math");
  const bool relaxed = fast || given("-cl-unsafe-math-optimizations");
  const bool flushes = relaxed || given("-cl-denorms-are-zero");
  return {.embedded = embedded,
          .flushes_denormals = flushes || (single & kHasDenormals) == 0,
          .rounds_to_zero = (single & kRoundsToNearest) == 0,
          .mad = relaxed || given("-cl-mad-enable"),
          .relaxed = relaxed,
          .finite_only = fast || given("-cl-finite-math-only"),
          .half_flushes_denormals = flushes || (half & kHasDenormals) == 0,
          .half_rounds_to_zero = (half & kRoundsToNearest) == 0,
          .method = method};
}

}  // namespace kcheck::reference
