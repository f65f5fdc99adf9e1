// C = A B for square matrices: slabs of both are staged in local memory, and each item holds a register tile.
#define BLOCK_ROWS (WG_Y * TILE_Y)
#define BLOCK_COLUMNS (WG_X * TILE_X)

kernel void gemm(global float* c, global const float* a, global const float* b, int n) {
  local float slab_a[BLOCK_ROWS][TILE_K], slab_b[TILE_K][BLOCK_COLUMNS];
  const int column = get_local_id(0), row = get_local_id(1), lane = row * WG_X + column;
  const int left = get_group_id(0) * BLOCK_COLUMNS, top = get_group_id(1) * BLOCK_ROWS;
  float sums[TILE_Y][TILE_X] = {{0.0f}};

  for (int depth = 0; depth < n; depth += TILE_K) {
    for (int at = lane; at < BLOCK_ROWS * TILE_K; at += WG_X * WG_Y)
      slab_a[at / TILE_K][at % TILE_K] = a[(top + at / TILE_K) * n + depth + at % TILE_K];
    for (int at = lane; at < TILE_K * BLOCK_COLUMNS; at += WG_X * WG_Y)
      slab_b[at / BLOCK_COLUMNS][at % BLOCK_COLUMNS] = b[(depth + at / BLOCK_COLUMNS) * n + left + at % BLOCK_COLUMNS];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE_K; ++k)
      for (int y = 0; y < TILE_Y; ++y)
        for (int x = 0; x < TILE_X; ++x) sums[y][x] += slab_a[row + y * WG_Y][k] * slab_b[k][column + x * WG_X];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  for (int y = 0; y < TILE_Y; ++y)
    for (int x = 0; x < TILE_X; ++x) c[(top + row + y * WG_Y) * n + left + column + x * WG_X] = sums[y][x];
}
