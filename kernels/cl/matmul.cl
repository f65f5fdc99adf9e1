// A batch of matrix products.

// A work-item sums TILE_Y rows over TILE_X vectors.
#define ITEM_COLUMNS (TILE_X * VECTOR)
#define BLOCK_COLUMNS (WG_X * ITEM_COLUMNS)
#define BLOCK_ROWS (WG_Y * TILE_Y)
#define CHUNK (STAGE_DEPTH ? STAGE_DEPTH : DEPTH)
#define A_ELEMENT(row, k) A_LOAD(a_start + (A_TRANSPOSED ? (k) * ROWS + (row) : (row) * DEPTH + (k)))
#ifndef B_ELEMENT
#define B_ELEMENT(k, column) B_LOAD(b_start + (B_TRANSPOSED ? (column) * DEPTH + (k) : (k) * COLUMNS + (column)))
#endif

__kernel void ${KERNEL}(${PARAMETERS}) {
  const int batch = get_global_id(2);
  const int top = (int)get_global_id(1) * TILE_Y;
  const int left = (int)get_global_id(0) * ITEM_COLUMNS;
  const int a_start = A_MATRIX(batch) * ROWS * DEPTH;
  const int b_start = B_MATRIX(batch) * DEPTH * COLUMNS;
#if STAGE_DEPTH
  __local real staged_a[BLOCK_ROWS][STAGE_DEPTH];
  __local real staged_b[STAGE_DEPTH][BLOCK_COLUMNS];
  const int item = get_local_id(1) * WG_X + get_local_id(0);
#else
  if (top >= ROWS || left >= COLUMNS) return;
#endif

  realv sums[TILE_Y][TILE_X];
  for (int r = 0; r < TILE_Y; ++r) {
    for (int t = 0; t < TILE_X; ++t) sums[r][t] = 0;
  }

  for (int start = 0; start < (BATCH ? DEPTH : 0); start += CHUNK) {
#if STAGE_DEPTH
    for (int i = item; i < BLOCK_ROWS * STAGE_DEPTH; i += WG_X * WG_Y) {
      const int row = (int)get_group_id(1) * BLOCK_ROWS + i / STAGE_DEPTH;
      const int k = start + i % STAGE_DEPTH;
      staged_a[i / STAGE_DEPTH][i % STAGE_DEPTH] = row < ROWS && k < DEPTH ? A_ELEMENT(row, k) : 0;
    }
    for (int i = item; i < STAGE_DEPTH * BLOCK_COLUMNS; i += WG_X * WG_Y) {
      const int k = start + i / BLOCK_COLUMNS;
      const int column = (int)get_group_id(0) * BLOCK_COLUMNS + i % BLOCK_COLUMNS;
      staged_b[i / BLOCK_COLUMNS][i % BLOCK_COLUMNS] = k < DEPTH && column < COLUMNS ? B_ELEMENT(k, column) : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
#pragma unroll ${UNROLL}
    for (int k = 0; k < CHUNK; ++k) {
      realv values[TILE_X];
#pragma unroll
      for (int t = 0; t < TILE_X; ++t) {
#if STAGE_DEPTH
        values[t] = VLOAD(&staged_b[k][(int)get_local_id(0) * ITEM_COLUMNS + t * VECTOR]);
#else
        const int column = left + t * VECTOR;
#if B_PLAIN && !B_TRANSPOSED
        if (column + VECTOR <= COLUMNS) {
          values[t] = VLOAD(b + b_start + k * COLUMNS + column);
          continue;
        }
#endif
        real lanes[VECTOR];
        for (int lane = 0; lane < VECTOR; ++lane) lanes[lane] = B_ELEMENT(k, min(column + lane, COLUMNS - 1));
        values[t] = VLOAD(lanes);
#endif
      }
#pragma unroll
      for (int r = 0; r < TILE_Y; ++r) {
#if STAGE_DEPTH
        const real factor = staged_a[(int)get_local_id(1) * TILE_Y + r][k];
#else
        const real factor = A_ELEMENT(min(top + r, ROWS - 1), k);
#endif
#pragma unroll
        for (int t = 0; t < TILE_X; ++t) sums[r][t] += factor * values[t];
      }
    }
#if STAGE_DEPTH
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }

  real results[TILE_Y][ITEM_COLUMNS];
#pragma unroll
  for (int r = 0; r < TILE_Y; ++r) {
#pragma unroll
    for (int t = 0; t < TILE_X; ++t) VSTORE(sums[r][t], &results[r][t * VECTOR]);
  }
#pragma unroll 1
  for (int r = 0; r < min(TILE_Y, ROWS - top) && batch < BATCH; ++r) {
    const real* lanes = results[r];
#pragma unroll 1
    for (int lane = 0; lane < min(ITEM_COLUMNS, COLUMNS - left); ++lane) {
      const int i = (batch * ROWS + top + r) * COLUMNS + left + lane;
      ${STORE};
    }
  }
}
