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

kernel void an_overflow_in_a_private_array(global int* y, int n) {
  int kept[2] = {0, 0};
  kept[I & 1] = n * 0x7000000;  // finds risk of undefined-value: the result of a signed overflow is written to argument y
  y[I] = kept[1];
}

kernel void an_overflow_that_is_overwritten_or_never_read(global int* y, int n) {
  int kept[3] = {0, 0, 0};
  for (int i = 0; i < 2; ++i) kept[i] = n * 0x7000000;
  kept[n - 64] = 1;
  y[I] = kept[0] + kept[2];
}

kernel void a_conversion_through_local_memory(global int* x, global int* y) {
  local uchar levels[32];
  levels[I % 32] = I * 5.0f;  // finds risk of undefined-value: the result of a conversion out of range decides an address in argument x
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = x[levels[31 - I % 32]];
}

kernel void an_overflow_of_another_work_item_or_group(global int* y) {
  local int shared[32];
  int own[1];
  shared[I % 32] = own[0] = (I == 3 ? 64 : 1) * 0x7000000;
  barrier(CLK_LOCAL_MEM_FENCE);
  if (I != 3) y[I] = own[0] + (I < 32 ? 0 : shared[3]);
}

kernel void an_overflow_in_a_local_atomic(global int* y, int n) {
  local int sum;
  if (I % 32 == 0) sum = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_add(&sum, I == 1 ? n * 0x7000000 : 1);  // finds risk of undefined-value: the result of a signed overflow is written to argument y
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = sum;
}

typedef struct { int fine, huge; } Pair;
kernel void an_overflow_in_a_copied_structure(global Pair* y, global int* z, int n) {
  Pair first, second;
  first.fine = 1;
  first.huge = n * 0x7000000;  // finds risk of undefined-value: the result of a signed overflow is written to argument y
  second = first;
  z[I] = second.fine;
  y[I] = second;
}

kernel void overflows_in_vectors(global int4* y, global short2* z, global long2* w, int n) {
  y[I] = (int4)(1, 2, 3, 0x7000000) * n;  // finds risk of undefined-value: the result of a signed overflow is written to argument y
  short2 most = (short2)(0, 32703 + n);
  z[I] = ++most;  // finds risk of undefined-value: the result of a signed overflow is written to argument z
  w[I] = -(long2)(0, -1L << (n - 1));  // finds risk of undefined-value: the result of a signed overflow is written to argument w
}

kernel void only_the_lane_that_overflows(global int* y, int n) {
  int4 kept[1];
  kept[n - 64] = (int4)(1, 2, 3, 0x7000000) * n;
  y[I] = kept[0].z;
}

#define MIX(u, s) (as_int4(u * 2654435761u) ^ s * 2)
kernel void unsigned_vectors_wrap(global uint4* y, global int4* z, int n) {
  y[I] = (uint4)(I) * 2654435761u + (uint)n;
  z[I] = MIX((uint4)(I), (int4)(n));
}

#define SCALED(v) ((v) * 0x7000000)
kernel void signed_vectors_in_macros(global int4* y, global uint4* z, int n) {
  y[I] = SCALED((int4)(n));  // finds risk of undefined-value: the result of a signed overflow is written to argument y
  z[I] = as_uint4((int4)(n) * 0x7000000);  // finds risk of undefined-value: the result of a signed overflow is written to argument z
}
