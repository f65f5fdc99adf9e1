// Winograd convolution F(m x m, 3 x 3), with the matrices of Lavin and Gray (2016): y = A' [(G w G') . (B' x B)] A.
// Each matrix is applied to the rows of a tile and then to its columns; `step` parts the elements of one line.

//== f2
#define POINTS 4

static void transform_weights(const real* w, real* u, int step) {
  u[0] = w[0];
  u[step] = (w[0] + w[step] + w[2 * step]) / 2;
  u[2 * step] = (w[0] - w[step] + w[2 * step]) / 2;
  u[3 * step] = w[2 * step];
}

static void transform_input(const real* d, real* v, int step) {
  v[0] = d[0] - d[2 * step];
  v[step] = d[step] + d[2 * step];
  v[2 * step] = d[2 * step] - d[step];
  v[3 * step] = d[step] - d[3 * step];
}

static void transform_output(const real* m, real* y, int step) {
  y[0] = m[0] + m[step] + m[2 * step];
  y[step] = m[step] - m[2 * step] - m[3 * step];
}

//== f4
#define POINTS 6

static void transform_weights(const real* w, real* u, int step) {
  const real sixth = (real)1 / 6;
  const real ends = w[0] / 4 + w[2 * step];
  u[0] = w[0] / 4;
  u[step] = -(w[0] + w[step] + w[2 * step]) * sixth;
  u[2 * step] = -(w[0] - w[step] + w[2 * step]) * sixth;
  u[3 * step] = (ends + w[step] / 2) * sixth;
  u[4 * step] = (ends - w[step] / 2) * sixth;
  u[5 * step] = w[2 * step];
}

static void transform_input(const real* d, real* v, int step) {
  v[0] = 4 * d[0] - 5 * d[2 * step] + d[4 * step];
  v[step] = d[3 * step] + d[4 * step] - 4 * (d[step] + d[2 * step]);
  v[2 * step] = d[4 * step] - d[3 * step] + 4 * (d[step] - d[2 * step]);
  v[3 * step] = d[4 * step] - d[2 * step] + 2 * (d[3 * step] - d[step]);
  v[4 * step] = d[4 * step] - d[2 * step] - 2 * (d[3 * step] - d[step]);
  v[5 * step] = 4 * d[step] - 5 * d[3 * step] + d[5 * step];
}

static void transform_output(const real* m, real* y, int step) {
  y[0] = m[0] + (m[step] + m[2 * step]) + (m[3 * step] + m[4 * step]);
  y[step] = (m[step] - m[2 * step]) + 2 * (m[3 * step] - m[4 * step]);
  y[2 * step] = (m[step] + m[2 * step]) + 4 * (m[3 * step] + m[4 * step]);
  y[3 * step] = (m[step] - m[2 * step]) + 8 * (m[3 * step] - m[4 * step]) + m[5 * step];
}

//== weights
__kernel void ${KERNEL}(${PARAMETERS}) {
  const int filter = (int)get_global_id(0) / X_CHANNELS;
  const int channel = (int)get_global_id(0) % X_CHANNELS;
  if (filter >= Y_CHANNELS) return;
  real tile[POINTS * POINTS];
  real rows[POINTS * POINTS];
  for (int tap = 0; tap < 9; ++tap) tile[tap / 3 * POINTS + tap % 3] = W_AT(filter, channel, tap);
  for (int row = 0; row < 3; ++row) transform_weights(tile + row * POINTS, rows + row * POINTS, 1);
  for (int column = 0; column < POINTS; ++column) transform_weights(rows + column, tile + column, POINTS);
  for (int point = 0; point < POINTS * POINTS; ++point) U_PUT(point * Y_CHANNELS + filter, channel, 0, tile + point);
}

//== input
#define TILES (TILES_HEIGHT * TILES_WIDTH)

__kernel void ${KERNEL}(${PARAMETERS}) {
  const int n = (int)get_global_id(0) / (X_CHANNELS * TILES);
  const int channel = (int)get_global_id(0) / TILES % X_CHANNELS;
  const int t = (int)get_global_id(0) % TILES;
  if (n >= BATCH) return;
  real tile[POINTS * POINTS];
  real rows[POINTS * POINTS];
#pragma unroll 1
  for (int point = 0; point < POINTS * POINTS; ++point) {
    const int iy = t / TILES_WIDTH * WINOGRAD - PAD_TOP + point / POINTS;
    const int ix = t % TILES_WIDTH * WINOGRAD - PAD_LEFT + point % POINTS;
    tile[point] = iy >= 0 && iy < X_HEIGHT && ix >= 0 && ix < X_WIDTH ? X_AT(n, channel, iy * X_WIDTH + ix) : 0;
  }
  for (int row = 0; row < POINTS; ++row) transform_input(tile + row * POINTS, rows + row * POINTS, 1);
  for (int column = 0; column < POINTS; ++column) transform_input(rows + column, tile + column, POINTS);
  for (int point = 0; point < POINTS * POINTS; ++point) V_PUT(n, point * X_CHANNELS + channel, t, tile + point);
}

//== output
#define Y_BLOCKS ((Y_CHANNELS + Y_LANES - 1) / Y_LANES)

__kernel void ${KERNEL}(${PARAMETERS}) {
  const int n = (int)get_global_id(0) / (Y_BLOCKS * TILES);
  const int first = (int)get_global_id(0) / TILES % Y_BLOCKS * Y_LANES;
  const int t = (int)get_global_id(0) % TILES;
  if (n >= BATCH) return;
  real results[WINOGRAD * WINOGRAD][Y_LANES];
#pragma unroll 1
  for (int lane = 0; lane < Y_LANES; ++lane) {
    const int filter = min(first + lane, Y_CHANNELS - 1);
    real tile[POINTS * POINTS];
    real rows[POINTS * POINTS];
    for (int point = 0; point < POINTS * POINTS; ++point) tile[point] = M_AT(n, point * Y_CHANNELS + filter, t);
    for (int row = 0; row < POINTS; ++row) transform_output(tile + row * POINTS, rows + row * POINTS, 1);
    for (int column = 0; column < WINOGRAD; ++column) transform_output(rows + column, tile + column, POINTS);
#pragma unroll 1
    for (int i = 0; i < WINOGRAD * WINOGRAD; ++i) {
      results[i][lane] = activate(tile[i / WINOGRAD * POINTS + i % WINOGRAD]${BIAS});
    }
  }
#pragma unroll 1
  for (int i = 0; i < WINOGRAD * WINOGRAD; ++i) {
    const int oy = t / TILES_WIDTH * WINOGRAD + i / WINOGRAD;
    const int ox = t % TILES_WIDTH * WINOGRAD + i % WINOGRAD;
    if (oy < Y_HEIGHT && ox < Y_WIDTH) Y_PUT(n, first, oy * Y_WIDTH + ox, results[i]);
  }
}
