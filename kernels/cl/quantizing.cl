// Between real values and the levels of quantised tensors.

//== field_of
// Field `i` of a byte that holds fields of `bits`, the lowest first.
static int field_of(int byte, int i, int bits) { return byte >> (i % (8 / bits) * bits) & ((1 << bits) - 1); }

//== level_of
// Ties go to the even level. The limits come first, since not every real value is an int.
static int level_of(${REAL} quotient, int zero_point) {
  return (int)clamp(rint(quotient), (${REAL})(LEAST - zero_point), (${REAL})(MOST - zero_point)) + zero_point;
}

//== quantize_linear
static int quantized(${INPUT_PARAMETERS}, int i) {
  const int k = SCALE_OF(i);
  return level_of(X_LOAD(i) / SCALE_LOAD(k), ZERO_POINT(k));
}

static int element(${INPUT_PARAMETERS}, int i) {
#if PACKED
  const int second = 2 * i + 1 < COUNT ? quantized(${INPUTS}, 2 * i + 1) : 0;
  return (quantized(${INPUTS}, 2 * i) & 15) + 16 * second;
#else
  return quantized(${INPUTS}, i);
#endif
}

//== dequantize_linear
static real element(${INPUT_PARAMETERS}, int i) {
  const int k = SCALE_OF(i);
  return ((real)LEVEL(x, i) - (real)ZERO_POINT(k)) * SCALE_LOAD(k);
}

//== choose_levels
// One work-group finds the range, which always holds zero.
__kernel void ${KERNEL}(${PARAMETERS}) {
  __local real partial[WG_X];
  real least = 0;
  real most = 0;
  for (int i = get_local_id(0); i < COUNT; i += WG_X) {
    least = smaller(least, X_LOAD(i));
    most = larger(most, X_LOAD(i));
  }
  least = smaller_across(partial, least);
  most = larger_across(partial, most);
  if (get_local_id(0) != 0) return;
  const real step = most > least ? (most - least) / MOST : 1;
  chosen[0] = step;
  chosen[1] = level_of(-least / step, 0);
}

//== blocked_weights
// Each column's weights lie in BLOCKS blocks, each with a scale and a zero point.
#if ZERO_BYTES
#define ZERO_POINT(column, block) field_of(zero_points[(column) * ZERO_BYTES + (block) * BITS / 8], block, BITS)
#else
#define ZERO_POINT(column, block) (1 << (BITS - 1))
#endif
#define LEVEL(k, column) field_of(levels[(column) * (BLOCKS * BLOCK * BITS / 8) + (k) / (8 / BITS)], k, BITS)
#define B_ELEMENT(k, column) \
  ((LEVEL(k, column) - ZERO_POINT(column, (k) / BLOCK)) * SCALES_LOAD((column) * BLOCKS + (k) / BLOCK))
