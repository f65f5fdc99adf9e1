#include "devices/emulator/builtins/host_maths.h"

#include <cmath>

namespace kcheck::emulator::builtins {
namespace {

void* Unary(double (*function)(double)) { return reinterpret_cast<void*>(function); }
void* Binary(double (*function)(double, double)) { return reinterpret_cast<void*>(function); }

// libm's lgamma writes a global variable.
double LogGamma(double x) {
  int sign = 0;
  return lgamma_r(x, &sign);
}

double GammaSign(double x) {
  int sign = 0;
  lgamma_r(x, &sign);
  return x <= 0 && x == std::floor(x) ? 0 : sign;  // OpenCL gives a pole no sign.
}

double Significand(double x) {
  int exponent = 0;
  return std::frexp(x, &exponent);
}

double Exponent(double x) { return std::isfinite(x) && x != 0 ? std::logb(x) + 1 : 0; }

double SignedFraction(double x) {
  double whole = 0;
  return std::modf(x, &whole);
}

double Fraction(double x) { return std::isinf(x) || x == 0 ? std::copysign(0.0, x) : x - std::floor(x); }

// OpenCL asks for seven bits of the quotient, and libm's remquo gives three.
double Quotient(double x, double y) {
  if (!std::isfinite(x) || !std::isfinite(y) || y == 0) return 0;
  const long double divisor = std::fabs(y);
  const long double low = std::fmod(std::fabs(static_cast<long double>(x)), 128 * divisor);
  const long bits = std::lround((low - std::remainder(low, divisor)) / divisor) % 128;
  return static_cast<double>(std::signbit(x) == std::signbit(y) ? bits : -bits);
}

// libclc's powr and rootn are wrong at the ends of the range.
double PowerOfPositive(double x, double y) {
  const bool undefined = x < 0 || std::isnan(x) || std::isnan(y) || (y == 0 && (x == 0 || std::isinf(x))) ||
                         (x == 1 && std::isinf(y));
  return undefined ? NAN : std::pow(std::fabs(x), y);
}

double Root(double x, double degree) {
  const bool odd = static_cast<int>(degree) % 2 != 0;
  if (degree == 0 || (x < 0 && !odd)) return NAN;
  const auto root = static_cast<double>(std::pow(static_cast<long double>(std::fabs(x)), 1.0L / degree));
  return odd ? std::copysign(root, x) : root;
}

double Scale(double x, double exponent) { return std::ldexp(x, static_cast<int>(exponent)); }

}  // namespace

std::span<const HostFunction> HostMaths() {
#define KCHECK_LIBM(name, address) \
  HostFunction { "__kcheck_libm_" #name, address }
#define KCHECK_UNARY(name) KCHECK_LIBM(name, Unary(::name))
#define KCHECK_BINARY(name) KCHECK_LIBM(name, Binary(::name))
  static const HostFunction kFunctions[] = {
      KCHECK_UNARY(acos),
      KCHECK_UNARY(acosh),
      KCHECK_UNARY(asin),
      KCHECK_UNARY(asinh),
      KCHECK_UNARY(atan),
      KCHECK_UNARY(atanh),
      KCHECK_UNARY(cos),
      KCHECK_UNARY(cosh),
      KCHECK_UNARY(erf),
      KCHECK_UNARY(erfc),
      KCHECK_UNARY(exp),
      KCHECK_UNARY(exp2),
      KCHECK_UNARY(exp10),
      KCHECK_UNARY(expm1),
      KCHECK_UNARY(log),
      KCHECK_UNARY(log2),
      KCHECK_UNARY(log10),
      KCHECK_UNARY(log1p),
      KCHECK_UNARY(logb),
      KCHECK_UNARY(sin),
      KCHECK_UNARY(sinh),
      KCHECK_UNARY(tan),
      KCHECK_UNARY(tanh),
      KCHECK_UNARY(tgamma),
      // LLVM's own round is wrong on a board that rounds to zero.
      KCHECK_UNARY(round),
      KCHECK_BINARY(atan2),
      KCHECK_BINARY(fmod),
      KCHECK_BINARY(hypot),
      KCHECK_BINARY(pow),
      KCHECK_BINARY(remainder),
      KCHECK_LIBM(pown, Binary(::pow)),
      KCHECK_LIBM(powr, Binary(PowerOfPositive)),
      KCHECK_LIBM(rootn, Binary(Root)),
      KCHECK_LIBM(ldexp, Binary(Scale)),
      KCHECK_LIBM(lgamma, Unary(LogGamma)),
      // The two results of the built-ins that give one through a pointer.
      KCHECK_LIBM(__gamma_sign, Unary(GammaSign)),
      KCHECK_LIBM(__significand, Unary(Significand)),
      KCHECK_LIBM(__exponent, Unary(Exponent)),
      KCHECK_LIBM(__signed_fraction, Unary(SignedFraction)),
      KCHECK_LIBM(__fraction, Unary(Fraction)),
      KCHECK_LIBM(__quotient, Binary(Quotient)),
  };
#undef KCHECK_BINARY
#undef KCHECK_UNARY
#undef KCHECK_LIBM
  return kFunctions;
}

}  // namespace kcheck::emulator::builtins
