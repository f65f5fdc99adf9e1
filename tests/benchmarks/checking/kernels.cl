// The kernels of compare.py. Each reads x and writes y; launch.py fills x with numbers from 0 to 1.
#define X ((int)get_global_id(0))
#define Y ((int)get_global_id(1))
#define WIDTH ((int)get_global_size(0))
#define HEIGHT ((int)get_global_size(1))
#define L ((int)get_local_id(0))

// A 5 x 5 convolution over a tile in local memory. The weights are x's first 25 numbers.
kernel void convolution(global const float* x, global float* y) {
  local float tile[20][20];
  const int column = get_local_id(0), row = get_local_id(1);
  for (int i = row * 16 + column; i < 400; i += 256) {
    const int u = X - column + i % 20 - 2, v = Y - row + i / 20 - 2;
    tile[i / 20][i % 20] = u >= 0 && u < WIDTH && v >= 0 && v < HEIGHT ? x[v * WIDTH + u] : 0.0f;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  float sum = 0.0f;
  for (int v = 0; v < 5; ++v) {
    for (int u = 0; u < 5; ++u) sum += tile[row + v][column + u] * x[v * 5 + u];
  }
  y[Y * WIDTH + X] = sum;
}

kernel void reduction(global const float* x, global float* y) {
  local float sums[256];
  sums[L] = x[X];
  for (int step = 128; step > 0; step /= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    if (L < step) sums[L] += sums[L + step];
  }
  if (L == 0) y[get_group_id(0)] = sums[0];
}

// Hillis and Steele's, between two arrays whose pointers are swapped.
kernel void scan(global const float* x, global float* y) {
  local float first[256], second[256];
  local float *from = first, *to = second;
  from[L] = x[X];
  for (int step = 1; step < 256; step *= 2) {
    barrier(CLK_LOCAL_MEM_FENCE);
    to[L] = L >= step ? from[L] + from[L - step] : from[L];
    local float* was = from;
    from = to;
    to = was;
  }
  y[X] = from[L];
}

kernel void stencil(global const float* x, global float* y) {
  const int left = max(X - 1, 0), right = min(X + 1, WIDTH - 1), up = max(Y - 1, 0), down = min(Y + 1, HEIGHT - 1);
  y[Y * WIDTH + X] = 0.6f * x[Y * WIDTH + X] +
                     0.1f * (x[Y * WIDTH + left] + x[Y * WIDTH + right] + x[up * WIDTH + X] + x[down * WIDTH + X]);
}

// Bitonic, within each group.
kernel void sort(global const float* x, global float* y) {
  local float keys[256];
  keys[L] = x[X];
  for (int run = 2; run <= 256; run *= 2) {
    for (int step = run / 2; step > 0; step /= 2) {
      barrier(CLK_LOCAL_MEM_FENCE);
      const int other = L ^ step;
      if (other < L) continue;
      const float mine = keys[L], theirs = keys[other];
      if ((mine > theirs) == ((L & run) == 0)) {
        keys[L] = theirs;
        keys[other] = mine;
      }
    }
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  y[X] = keys[L];
}

kernel void image_blur(read_only image2d_t x, write_only image2d_t y) {
  const sampler_t edge = CLK_ADDRESS_CLAMP_TO_EDGE | CLK_FILTER_NEAREST;
  float4 sum = 0.0f;
  for (int v = -1; v <= 1; ++v) {
    for (int u = -1; u <= 1; ++u) sum += read_imagef(x, edge, (int2)(X + u, Y + v));
  }
  write_imagef(y, (int2)(X, Y), sum / 9.0f);
}

kernel void histogram(global const float* x, global int* y) {
  local int bins[64];
  if (L < 64) bins[L] = 0;
  barrier(CLK_LOCAL_MEM_FENCE);
  atomic_inc(&bins[(int)(x[X] * 63.0f)]);
  barrier(CLK_LOCAL_MEM_FENCE);
  if (L < 64) atomic_add(&y[L], bins[L]);
}

// The pull of the first 64 bodies on each.
kernel void bodies(global const float4* x, global float4* y) {
  const float4 mine = x[X];
  float4 pull = 0.0f;
  for (int i = 0; i < 64; ++i) {
    const float4 apart = x[i] - mine;
    const float nearness = rsqrt(dot(apart, apart) + 0.01f);
    pull += apart * (nearness * nearness * nearness);
  }
  y[X] = pull;
}

// x times itself, in tiles of 16 x 16.
kernel void product(global const float* x, global float* y) {
  local float left[16][16], right[16][16];
  const int column = get_local_id(0), row = get_local_id(1);
  float sum = 0.0f;
  for (int first = 0; first < WIDTH; first += 16) {
    left[row][column] = x[Y * WIDTH + first + column];
    right[row][column] = x[(first + row) * WIDTH + X];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < 16; ++k) sum += left[row][k] * right[k][column];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  y[Y * WIDTH + X] = sum;
}

kernel void scale(global const float* x, global float* y) { y[X] = 2.0f * x[X] + 1.0f; }

kernel void in_place(global const float* x, global float* y) { y[X] = fmax(0.5f * y[X] + x[X], 0.0f); }

kernel void bytes(global const uchar* x, global uchar* y) { y[X] = add_sat(x[X], (uchar)40); }

kernel void swish(global const float* x, global float* y) { y[X] = x[X] / (1.0f + exp(-x[X])); }

kernel void transpose(global const float* x, global float* y) {
  local float tile[16][17];
  const int column = get_local_id(0), row = get_local_id(1);
  tile[row][column] = x[Y * WIDTH + X];
  barrier(CLK_LOCAL_MEM_FENCE);
  y[(X - column + row) * HEIGHT + Y - row + column] = tile[column][row];
}
