#pragma OPENCL EXTENSION cl_khr_fp16 : enable
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
#define I ((int)get_global_id(0))

kernel void a_product(global half* y) {
  y[I] = (half)(I * 10) * (half)(I * 10);  // finds overflow: a half overflows in a product
}

kernel void the_largest_half(global half* y) { y[I] = (half)(65504 - I % 2 * 32) + (half)(I % 16); }

kernel void zeros_after_a_norm(global const int* x, global float* y) {
  half sum = 0;
  for (int i = 0; i < 128; ++i) sum += (half)x[i] * (half)x[i];  // finds overflow: a half overflows in a multiply-add
  y[I] = x[I] * rsqrt((float)sum);
}

kernel void only_the_first_of_a_chain(global half4* y) {
  const half4 v = (half4)(1, 2, 1 + I / 32 * 300, 4);
  const half4 square = v * v;  // finds overflow: a half overflows in a product
  const half4 twice = square + square;
  y[I] = twice / square;
}

kernel void two_faults(global half* y, global half* z) {
  y[I] = I * 2000;  // finds overflow: a half overflows in a conversion
  z[I] = (half)(I * 1000) + (half)(I * 1000);  // finds overflow: a half overflows in a sum
}

kernel void a_store_as_half(global half* y) {
  vstore_half4((float4)(1, -2000.0f * I, 3, 4), I, y);  // finds overflow: a half overflows in a conversion
}

kernel void a_conversion(global float2* y) {
  const half2 narrow = convert_half2((float2)(I * 2000, 1));  // finds overflow: a half overflows in a conversion
  y[I] = convert_float2(narrow);
}

kernel void a_built_in(global half* y) {
  y[I] = dot((half4)(I * 3), (half4)(I * 3));  // finds overflow: a half overflows in dot's result
}

kernel void through_local_memory(global float* y) {
  local half squares[32];
  squares[I % 32] = (half)(I * 10) * (half)(I * 10);  // finds overflow: a half overflows in a product
  barrier(CLK_LOCAL_MEM_FENCE);
  y[I] = 1000 / (1 + (float)squares[31 - I % 32]);
}

kernel void a_sub_groups_sum(global float* y) {
  const half sum = sub_group_reduce_add((half)(I * 500));  // finds overflow: a half overflows in a group function
  y[I] = 1000 / (float)sum;
}

kernel void into_integers(global int* y) {
  const half square = (half)(I * 10) * (half)(I * 10);  // finds overflow: a half overflows in a product
  y[I] = 1e6f / (1 + (float)square);
}

kernel void in_place(global half* y) {
  y[I] = (y[I] + (half)(I * 10)) * (half)200;  // finds overflow: a half overflows in a product
}

kernel void a_softmax_with_no_maximum(global half4* y) {
  const half4 e = exp((half4)(1, 2, I * 100, 4));  // finds overflow: a half overflows in exp
  y[I] = e / (e.x + e.y + e.z + e.w);
}

kernel void a_nan(global float* y) {
  const float length = sqrt((float)I);
  const float unit = I / length;  // finds overflow: a NaN is born in a quotient
  y[I] = unit * 2;
}

kernel void a_row_that_is_all_masked(global half* y) {
  const half score = I == 5 ? -INFINITY : I;
  y[I] = exp(score - score);  // finds overflow: a NaN is born in a difference
}

kernel void a_nan_that_is_tested_for(global float* y) {
  const float unit = I / sqrt((float)I);
  y[I] = I == 1 ? NAN : isnan(unit) ? 7 : unit;
}

kernel void sigmoids(global half4* y) {
  const half x = (I - 32) * 3.9f;
  const half cube = x * x * x;
  y[I] = (half4)((half)1 / ((half)1 + exp(x)), (half)100 * x / ((half)1 + exp(-x)), tanh(cube),
                 x / ((half)1 + exp2(-cube)));
}

kernel void a_sigmoid_beside_a_fault(global half* y) {
  const half gate = (half)1 / ((half)1 + exp((half)(I % 2 * 20)));
  y[I] = gate * (half)(I * 10) * (half)1000;  // finds overflow: a half overflows in a product
}

kernel void masks(global half4* y) {
  const float wide = I % 2 ? -FLT_MAX : -1e9f * (I % 4);
  y[I] = (half4)(wide, (half)-I + (half)-65504, I % 2 ? -INFINITY : 0, exp((half)(I * -2000.0f)));
}

kernel void a_mask_from_a_buffer(global float* wide_scratch, global half2* y) {
  wide_scratch[I] = I % 2 ? -FLT_MAX : 0;
  y[I] = convert_half2((float2)(wide_scratch[I], 1));
}

kernel void a_sum_that_passes_the_lowest_half(global const int* x, global half* y) {
  half sum = 0;
  for (int i = 0; i < 2100; ++i) sum += (half)-x[32];  // finds overflow: a half overflows in a sum
  y[I] = sum;
}

kernel void a_pole(global half2* y) { y[I] = (half2)((half)1 / (half)I, log((half)I)); }

kernel void a_clamp(global half* y) { y[I] = clamp((half)(I * 10) * (half)(I * 10), (half)0, (half)6); }

kernel void a_lane_that_is_not_used(global half2* y) {
  const half4 v = (half4)(1, 2, I * 100, 0);
  y[I] = (v * v / v).xy;
}

kernel void what_the_host_never_reads(global half* y_scratch) { y_scratch[I] = I * 2000; }

kernel void a_loop_that_waits_for_infinity(global int* y) {
  half x = I + 1;
  while (!isinf(x)) x *= (half)2;
  y[I] = 1;
}

kernel void beside_another_fault(global const int* x, global half* y) {
  const int next = x[I + 193];  // finds out-of-bounds: read outside argument x
  y[I] = next * 1000;  // finds overflow: a half overflows in a conversion
}
