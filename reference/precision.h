// How far one operation, or one call of a built-in function, may be from its true result.
#pragma once

#include <array>
#include <cmath>
#include <limits>

#include "reference/reference.h"

namespace kcheck::reference {

inline constexpr double kInfinity = std::numeric_limits<double>::infinity();
inline constexpr double kNan = std::numeric_limits<double>::quiet_NaN();

struct FloatFormat {
  int digits;
  double least_normal;
  double largest;
};
constexpr FloatFormat FormatOf(ElementType type) {
  if (type == ElementType::kHalf) return {11, 0x1p-14, 65504};
  if (type == ElementType::kDouble) return {53, 0x1p-1022, std::numeric_limits<double>::max()};
  return {24, 0x1p-126, std::numeric_limits<float>::max()};
}
// The nearest value of a float type.
double RoundTo(ElementType type, double value);

enum class Builtin {
  kDivide,
  kSqrt,
  kExp,
  kLog,
  kPow,
  kErf,
  kSin,
  kCos,
  kTan,
  kAsin,
  kAcos,
  kAtan,
  kSinh,
  kCosh,
  kTanh,
  kAsinh,
  kAcosh,
  kAtanh,
  kCount
};

// The default is ideal arithmetic, which makes no errors.
struct Precision {
  Precision() = default;
  Precision(ElementType type, const Arithmetic& arithmetic);

  bool ideal() const { return unit == 0; }
  // The relative error of a built-in, less any part that depends on its argument.
  double Of(Builtin builtin) const { return relative[static_cast<size_t>(builtin)]; }
  // The relative error of exp(x), where x may have been rounded twice, as for exp2(x * log2(e)).
  double OfExp(double x) const { return Of(Builtin::kExp) + std::fmin(std::fabs(x), 750) * exp_slope; }
  // The whole error of `y`, the true result of a built-in at `x`.
  double Error(Builtin builtin, double x, double y) const;

  FloatFormat format = FormatOf(ElementType::kDouble);
  double unit = 0;       // The relative error of a sum, a product or a constant.
  double underflow = 0;  // The absolute error of a tiny result.
  double flushed = 0;    // Operands smaller than this may be read as zero.
  double exp_slope = 0;
  bool relaxed = false;
  std::array<double, static_cast<size_t>(Builtin::kCount)> relative = {};
};

// The narrowest float type among the operation's inputs, or `otherwise`, unless the method says which.
ElementType WorkingType(const Operation& operation, const Method& method, ElementType otherwise);

}  // namespace kcheck::reference
