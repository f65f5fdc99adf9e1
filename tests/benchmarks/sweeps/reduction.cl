// The sum of each row: strided partial sums, then a tree in local memory.
kernel void reduction(global float* y, global const float* x) {
  local float partial[WG_Y][WG_X];
  const int lane = get_local_id(0), slot = get_local_id(1), row = get_global_id(1);
  float sum = 0.0f;
  for (int start = lane * UNROLL; start < COLUMNS; start += WG_X * UNROLL)
    for (int u = 0; u < UNROLL; ++u) sum += x[row * COLUMNS + start + u];
  partial[slot][lane] = sum;
  for (int width = WG_X / 2; width > 0; width /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (lane < width) partial[slot][lane] += partial[slot][lane + width];
  }
  if (lane == 0) y[row] = partial[slot][0];
}
