// What each elementwise operator does to one element, or to two: `x`, then `y`. Attributes are macros.
// Comparisons are written so that a NaN passes through.

//== function
static ${SIGNATURE} {
  ${BODY}
}

//== identity
  return x;
//== relu
  return x < 0 ? 0 : x;
//== relu6
  return x < 0 ? 0 : x > 6 ? 6 : x;
//== leaky_relu
  return x < 0 ? ALPHA * x : x;
//== thresholded_relu
  return x > ALPHA ? x : 0;
//== clip
  const real raised = x < MIN ? MIN : x;
  return raised > MAX ? MAX : raised;
//== sigmoid
  const real e = exp(-fabs(x));
  return (x < 0 ? e : 1) / (1 + e);
//== hard_sigmoid
  const real line = ALPHA * x + BETA;
  return line < 0 ? 0 : line > 1 ? 1 : line;
//== hard_swish
  const real line = x / 6 + (real)0.5f;
  return x * (line < 0 ? 0 : line > 1 ? 1 : line);
//== softplus
  return (x < 0 ? 0 : x) + log1p(exp(-fabs(x)));
//== softsign
  return x / (1 + fabs(x));
//== mish
  return x * tanh((x < 0 ? 0 : x) + log1p(exp(-fabs(x))));
//== elu
  return x < 0 ? ALPHA * expm1(x) : x;
//== selu
  return GAMMA * (x <= 0 ? ALPHA * expm1(x) : x);
//== celu
  return x < 0 ? ALPHA * expm1(x / ALPHA) : x;
//== gelu
  return x / 2 * erfc(-x * SQRT_HALF);
//== gelu_tanh
  return x / 2 * (1 + tanh(SQRT_2_OVER_PI * (x + CUBIC * x * x * x)));
//== shrink
  return x < -LAMBD ? x + BIAS : x > LAMBD ? x - BIAS : 0;
//== abs
  return x <= 0 ? 0 - x : x;
//== neg
  return -x;
//== sign
  return x > 0 ? 1 : x < 0 ? -1 : x;
//== reciprocal
  return 1 / x;
//== round
  return rint(x);
//== exp log sqrt floor ceil erf sin cos tan asin acos atan sinh cosh tanh asinh acosh atanh
  return ${BUILT_IN}(x);
//== is_nan
  return isnan(x);
//== is_inf
  return isinf(x) && (x > 0 ? DETECT_POSITIVE != 0 : DETECT_NEGATIVE != 0);
//== not
  return !x;

//== add sum mean
  return x + y;
//== sub
  return x - y;
//== mul
  return x * y;
//== div
  return x / y;
//== div_integers
  return y == 0 ? 0 : x / y;
//== max
  return x > y || IS_NAN(x) ? x : y;
//== min
  return x < y || IS_NAN(x) ? x : y;
//== pow
  return pow(x, y);
//== pow_integers
  if (y < 0) return x == 1 || x == -1 ? (y % 2 == 0 ? 1 : x) : 0;
  real power = 1;
  for (; y > 0; y /= 2) {
    if (y % 2 != 0) power *= x;
    if (y > 1) x *= x;
  }
  return power;
//== mod
  const real rest = fmod(x, y);
  return FMOD == 0 && rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
//== mod_integers
  const real rest = y == 0 ? 0 : x % y;
  return FMOD == 0 && rest != 0 && (rest < 0) != (y < 0) ? rest + y : rest;
//== prelu
  return x < 0 ? x * y : x;
//== equal
  return x == y;
//== less
  return x < y;
//== greater
  return x > y;
//== less_or_equal
  return x <= y;
//== greater_or_equal
  return x >= y;
//== and
  return x && y;
//== or
  return x || y;
//== xor
  return !x != !y;
