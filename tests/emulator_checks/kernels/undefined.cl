#define I ((int)get_global_id(0))

kernel void a_remainder_of_nothing(global int* y) {
  y[I] = 7 % I;  // finds undefined-value: undefined value of a division by zero is written to argument y
}

kernel void through_an_array(global int* y) {
  int shares[2] = {0, 0};
  shares[I & 1] = 100 / I;
  y[I] = shares[I & 1];  // finds undefined-value: undefined value of a division by zero is written to argument y
}

kernel void a_guarded_division(global int* y, global int2* z) {
  y[I] = I != 0 ? 100 / I : 0;
  z[I] = select((int2)(100) / I, (int2)(0), (int2)(I) == 0);
}

kernel void a_signed_hash(global int* y) {
  int hash = I;
  for (int i = 0; i < 9; ++i)
    hash = hash * 31 + 7;  // finds risk of undefined-value: the result of a signed overflow is written to argument y
  y[I] = hash;
}

kernel void an_unsigned_hash(global uint* y) { y[I] = I * 2654435761u; }

kernel void an_overflow_that_is_not_chosen(global int* y, int n) {
  const int huge = n * 0x7000000;
  y[I] = n < 8 ? huge : 0;
}

kernel void an_overflow_in_an_index(global int* x, global int* y, int n) {
  const int at = n * 0x7000000;  // finds risk of undefined-value: the result of a signed overflow decides an address in argument x
  y[I] = x[at & 63];
}

kernel void a_cast_in_one_lane(global uchar4* y) {
  uchar4 packed;
  packed.x = I * 5.0f;  // finds risk of undefined-value: the result of a conversion out of range is written to argument y
  packed.yzw = 0;
  y[I] = packed;
}

kernel void conversions_at_their_ends(global int* y, int n) {
  y[I] = (uchar)(n + 191.9f) + (uchar)(n - 64.9f) + convert_char(n - 192.9f) + convert_uchar_sat(n * 9.0f);
  y[I + 64] = (int)(n * -33554432.0f);
}

kernel void a_conversion_that_rounds_out(global uchar* y, int n) {
  y[I] = convert_uchar_rte(n + 191.6f);  // finds risk of undefined-value: the result of a conversion out of range is written to argument y
}

kernel void a_wide_factor(global int* y, int n) {
  y[I] = mad24(n << 17, 1, I);  // finds risk of undefined-value: the result of mad24 beyond 24 bits is written to argument y
}

kernel void a_counter_that_runs_over(global int* y, int n) {
  int offset = 0;
  for (int i = 0; i < n; ++i)
    offset += 0x4000000;  // finds risk of undefined-value: the result of a signed overflow is written to argument y
  y[I] = offset;
}

kernel void lanes_that_are_thrown_away(global int4* y, global int* z, int n) {
  const float4 wide = (float4)(1, 2, 3, 1e30f) * n;
  y[I] = select(convert_int4(wide), (int4)(0), wide > 1e9f) + (wide > 1e9f ? 0 : convert_int4(wide));
  z[I] = convert_int4(wide).zyx.x;
}
