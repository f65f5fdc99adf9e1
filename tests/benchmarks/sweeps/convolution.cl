// One plane under a square filter, with no padding.
#define SIDE (N + TAPS - 1)

kernel void convolution(global float* y, global const float* x, global const float* w) {
  const int left = get_global_id(0) * TILE_X, top = get_global_id(1) * TILE_Y;
  float sums[TILE_Y][TILE_X] = {{0.0f}};
  for (int i = 0; i < TAPS; ++i)
    for (int j = 0; j < TAPS; ++j)
      for (int r = 0; r < TILE_Y; ++r)
        for (int c = 0; c < TILE_X; ++c) sums[r][c] += w[i * TAPS + j] * x[(top + r + i) * SIDE + left + c + j];
  for (int r = 0; r < TILE_Y; ++r)
    for (int c = 0; c < TILE_X; ++c) y[(top + r) * N + left + c] = sums[r][c];
}
