// One step of heat diffusion over five points; the edge repeats outwards.
float cell(global const float* x, int row, int column) { return x[clamp(row, 0, N - 1) * N + clamp(column, 0, N - 1)]; }

kernel void stencil(global float* y, global const float* x) {
  const int column = get_global_id(0);
  for (int row = get_global_id(1) * TILE_Y, end = row + TILE_Y; row < end; ++row) {
    const float around = cell(x, row - 1, column) + cell(x, row + 1, column) + cell(x, row, column - 1) + cell(x, row, column + 1);
    y[row * N + column] = 0.5f * cell(x, row, column) + 0.125f * around;
  }
}
