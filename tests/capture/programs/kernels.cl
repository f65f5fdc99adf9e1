// The kernels of scenarios.c.
#include <scale.h>

typedef float real;
typedef struct { int id; float weight; long big; } Item;
typedef struct { int count; float gain; } Settings;

kernel void scale(global real* x, global real* y, real factor) {
  y[get_global_id(0)] = SCALE(x[get_global_id(0)], factor);
}

kernel void add(global float* a, global float* b, global float* c) {
  c[get_global_id(0)] = a[get_global_id(0)] + b[get_global_id(0)];
}

// As in OpenCV, the pointer's declared type says nothing.
kernel void every_other(global uchar* y, global float* unused, Settings settings) {
  ((global float*)y)[2 * get_global_id(0)] = sin(settings.gain * (get_global_id(0) + settings.count));
}

kernel void block_sum(global const float* x, global float* y, local float* partial) {
  partial[get_local_id(0)] = x[get_global_id(0)];
  barrier(CLK_LOCAL_MEM_FENCE);
  if (get_local_id(0) != 0) return;
  float sum = 0;
  for (int i = 0; i < get_local_size(0); ++i) sum += partial[i];
  y[get_group_id(0)] = sum;
}

kernel void structs(global const float* x, global Item* items, global float3* points) {
  const int i = get_global_id(0);
  items[i] = (Item){-i, exp(x[i]) - 2, 1L << 60 | i};
  points[i] = (float3)(x[i], 1, 2);
}

kernel void histogram(global const float* x, global int* bins) { atomic_inc(bins + (int)(x[get_global_id(0)] * 4)); }

kernel void compact(global const float* x, global float* kept, global int* count) {
  if (x[get_global_id(0)] > 0.5f) kept[atomic_inc(count)] = x[get_global_id(0)];
}

kernel void shift(read_only image2d_t from, write_only image2d_t to, sampler_t sampler) {
  const int2 at = (int2)(get_global_id(0), get_global_id(1));
  write_imagef(to, at, read_imagef(from, sampler, at + 1));
}
