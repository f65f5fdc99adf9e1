// Direct convolution, with any number of groups.

// A work-item sums FILTERS output channels over TILE_X vectors of one row.
#define COLUMNS (TILE_X * VECTOR)
#define BLOCK_C (WG_C * FILTERS)
#define BLOCKS_C ((OUT_C + BLOCK_C - 1) / BLOCK_C)
#define TAPS (KERNEL_D * KERNEL_H * KERNEL_W)
// The input that a work-group's outputs depend on.
#define PATCH_H ((WG_Y - 1) * STRIDE_H + (KERNEL_H - 1) * DILATION_H + 1)
#define PATCH_W ((WG_X * COLUMNS - 1) * STRIDE_W + (KERNEL_W - 1) * DILATION_W + 1)
#define GROUP_OF(filter) (min(filter, OUT_C - 1) / GROUP_FILTERS)
// Filters of one group share their input.
#define SEPARATE_INPUTS (GROUPS == 1 ? 1 : GROUP_FILTERS % FILTERS == 0 ? 1 : FILTERS)
#define ROW_INSIDE(iz, iy) (iz >= 0 && iz < IN_D && iy >= 0 && iy < IN_H)

#if !STAGE_INPUT
// What VECTOR neighbouring outputs read at one tap.
static realv load_row(${INPUT_PARAMETERS}, int n, int channel, int iz, int iy, int ix) {
  if (!ROW_INSIDE(iz, iy)) return (realv)0;
  const int row = (iz * IN_H + iy) * IN_W;
#if ${X}_PLAIN && STRIDE_W == 1
  if (ix >= 0 && ix + VECTOR <= IN_W) return VLOAD(${INPUT} + ${X}_INDEX(n, channel, row + ix));
#endif
  real lanes[VECTOR];
  for (int lane = 0; lane < VECTOR; ++lane) {
    const int column = ix + lane * STRIDE_W;
    lanes[lane] = column >= 0 && column < IN_W ? ${X}_AT(n, channel, row + column) : 0;
  }
  return VLOAD(lanes);
}
#endif

__kernel void ${KERNEL}(${PARAMETERS}) {
  const int n = (int)get_group_id(2) / BLOCKS_C / OUT_D;
  const int oz = (int)get_group_id(2) / BLOCKS_C % OUT_D;
  const int oy = get_global_id(1);
  const int ox = (int)get_global_id(0) * COLUMNS;
  const int block = (int)get_group_id(2) % BLOCKS_C * BLOCK_C;
  const int first = block + (int)get_local_id(2) * FILTERS;
#if STAGE_INPUT || STAGE_WEIGHTS
  const int item = (get_local_id(2) * WG_Y + get_local_id(1)) * WG_X + get_local_id(0);
#else
  if (ox >= OUT_W || oy >= OUT_H || first >= OUT_C) return;
#endif
#if STAGE_WEIGHTS
  __local real staged_weights[BLOCK_C][WEIGHT_CHUNK * TAPS];
#endif
#if STAGE_INPUT
  __local real staged_input[BLOCK_GROUPS * INPUT_CHUNK * KERNEL_D][PATCH_H][PATCH_W];
#endif

  realv sums[FILTERS][TILE_X];
  for (int f = 0; f < FILTERS; ++f) {
    for (int t = 0; t < TILE_X; ++t) sums[f][t] = 0;
  }

  for (int outer = 0; outer < GROUP_CHANNELS; outer += WEIGHT_CHUNK) {
    const int outer_end = min(outer + WEIGHT_CHUNK, GROUP_CHANNELS);
#if STAGE_WEIGHTS
    for (int i = item; i < BLOCK_C * WEIGHT_CHUNK * TAPS; i += WG_X * WG_Y * WG_C) {
      const int f = i / (WEIGHT_CHUNK * TAPS);
      const int k = i % (WEIGHT_CHUNK * TAPS);
      const int c = outer + k / TAPS;
      staged_weights[f][k] = block + f < OUT_C && c < outer_end ? ${W}_AT(block + f, c, k % TAPS) : 0;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
    for (int step = 0; step < WEIGHT_CHUNK; step += INPUT_CHUNK) {
      const int inner = outer + step;
      const int inner_end = min(inner + INPUT_CHUNK, outer_end);
#if STAGE_INPUT
      for (int i = item; i < BLOCK_GROUPS * INPUT_CHUNK * KERNEL_D * PATCH_H * PATCH_W; i += WG_X * WG_Y * WG_C) {
        const int plane = i / (PATCH_H * PATCH_W);
        const int group = GROUP_OF(block) + plane / (INPUT_CHUNK * KERNEL_D);
        const int c = inner + plane / KERNEL_D % INPUT_CHUNK;
        const int iz = oz * STRIDE_D - PAD_D + plane % KERNEL_D * DILATION_D;
        const int iy = (int)get_group_id(1) * WG_Y * STRIDE_H - PAD_H + i / PATCH_W % PATCH_H;
        const int ix = (int)get_group_id(0) * WG_X * COLUMNS * STRIDE_W - PAD_W + i % PATCH_W;
        const bool inside = group < GROUPS && c < inner_end && ROW_INSIDE(iz, iy) && ix >= 0 && ix < IN_W;
        staged_input[plane][i / PATCH_W % PATCH_H][i % PATCH_W] =
            inside ? ${X}_AT(n, group * GROUP_CHANNELS + c, (iz * IN_H + iy) * IN_W + ix) : 0;
      }
      barrier(CLK_LOCAL_MEM_FENCE);
#endif
#pragma unroll ${UNROLL_CHANNELS}
      for (int c = inner; c < inner_end; ++c) {
#pragma unroll ${UNROLL_TAPS}
        for (int tap = 0; tap < TAPS; ++tap) {
          const int kz = tap / (KERNEL_H * KERNEL_W);
          const int dy = tap / KERNEL_W % KERNEL_H * DILATION_H;
          const int dx = tap % KERNEL_W * DILATION_W;
          realv values[TILE_X];
#pragma unroll
          for (int f = 0; f < FILTERS; ++f) {
            if (f < SEPARATE_INPUTS) {
              const int group = GROUP_OF(first + f);
#pragma unroll
              for (int t = 0; t < TILE_X; ++t) {
#if STAGE_INPUT
                const int plane = ((group - GROUP_OF(block)) * INPUT_CHUNK + c - inner) * KERNEL_D + kz;
                const int row = (int)get_local_id(1) * STRIDE_H + dy;
                const int column = ((int)get_local_id(0) * COLUMNS + t * VECTOR) * STRIDE_W + dx;
                real lanes[VECTOR];
                for (int lane = 0; lane < VECTOR; ++lane) lanes[lane] = staged_input[plane][row][column + lane * STRIDE_W];
                values[t] = VLOAD(lanes);
#else
                values[t] = load_row(${INPUTS}, n, group * GROUP_CHANNELS + c, oz * STRIDE_D - PAD_D + kz * DILATION_D,
                                     oy * STRIDE_H - PAD_H + dy, (ox + t * VECTOR) * STRIDE_W - PAD_W + dx);
#endif
              }
            }
#if STAGE_WEIGHTS
            const real weight = staged_weights[first - block + f][(c - outer) * TAPS + tap];
#else
            const real weight = ${W}_AT(min(first + f, OUT_C - 1), c, tap);
#endif
#pragma unroll
            for (int t = 0; t < TILE_X; ++t) sums[f][t] += values[t] * weight;
          }
        }
      }
#if STAGE_INPUT
      barrier(CLK_LOCAL_MEM_FENCE);
#endif
    }
#if STAGE_WEIGHTS && !STAGE_INPUT
    barrier(CLK_LOCAL_MEM_FENCE);
#endif
  }

  real results[FILTERS][COLUMNS];
#pragma unroll
  for (int f = 0; f < FILTERS; ++f) {
#pragma unroll
    for (int t = 0; t < TILE_X; ++t) VSTORE(sums[f][t], &results[f][t * VECTOR]);
  }
  const int columns = oy < OUT_H ? min(COLUMNS, OUT_W - ox) : 0;
#pragma unroll 1
  for (int filter = first; filter < min(first + FILTERS, OUT_C); filter += ${Y}_LANES) {
#pragma unroll 1
    for (int column = 0; column < columns; ++column) {
      real channels[${Y}_LANES];
      for (int lane = 0; lane < ${Y}_LANES; ++lane) channels[lane] = ${RESULT};
      ${Y}_PUT(n, filter, (oz * OUT_H + oy) * OUT_W + ox + column, channels);
    }
  }
}
