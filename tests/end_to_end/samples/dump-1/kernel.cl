#define WG 4
#line 1 "kernel.cl"
kernel void k(global const float* x, global float* y, float floor, int n) {
  if (get_global_id(0) < n) y[get_global_id(0)] = fmax(x[get_global_id(0)], floor);
}
