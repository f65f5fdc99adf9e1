// One output element of pooling or of a transposed convolution.

//== max_pool average_pool
static real element(${INPUT_PARAMETERS}, int i) {
  const int plane = i / (OUT_D * OUT_H * OUT_W);
  const int front = i / (OUT_H * OUT_W) % OUT_D * STRIDE_D - PAD_D;
  const int top = i / OUT_W % OUT_H * STRIDE_H - PAD_H;
  const int left = i % OUT_W * STRIDE_W - PAD_W;
  real result = AVERAGE ? 0 : LOWEST;
  int count = 0;
#pragma unroll ${UNROLL}
  for (int tap = 0; tap < KERNEL_D * KERNEL_H * KERNEL_W; ++tap) {
    const int iz = front + tap / (KERNEL_H * KERNEL_W) * DILATION_D;
    const int iy = top + tap / KERNEL_W % KERNEL_H * DILATION_H;
    const int ix = left + tap % KERNEL_W * DILATION_W;
    const bool inside = iz >= 0 && iz < IN_D && iy >= 0 && iy < IN_H && ix >= 0 && ix < IN_W;
    // With ceil_mode a window can reach past the padding, and that part never counts.
    if (COUNT_PADDING ? iz < IN_D + AFTER_D && iy < IN_H + AFTER_H && ix < IN_W + AFTER_W : inside) ++count;
    if (!inside) continue;
    const real value = X_AT(plane / CHANNELS, plane % CHANNELS, (iz * IN_H + iy) * IN_W + ix);
    result = AVERAGE ? result + value : value > result || IS_NAN(value) ? value : result;
  }
  return AVERAGE ? result / count : result;
}

//== conv_transpose
static real element(${INPUT_PARAMETERS}, int i) {
  const int n = i / (OUT_C * OUT_D * OUT_H * OUT_W);
  const int filter = i / (OUT_D * OUT_H * OUT_W) % OUT_C;
  const int first = filter / GROUP_FILTERS * GROUP_CHANNELS;
  real sum = 0;
#pragma unroll 1
  for (int tap = 0; tap < KERNEL_D * KERNEL_H * KERNEL_W; ++tap) {
    // Positions in the input as it is once spread out by the strides.
    const int sz = i / (OUT_H * OUT_W) % OUT_D + PAD_D - tap / (KERNEL_H * KERNEL_W) * DILATION_D;
    const int sy = i / OUT_W % OUT_H + PAD_H - tap / KERNEL_W % KERNEL_H * DILATION_H;
    const int sx = i % OUT_W + PAD_W - tap % KERNEL_W * DILATION_W;
    if (sz < 0 || sz % STRIDE_D != 0 || sz / STRIDE_D >= IN_D) continue;
    if (sy < 0 || sy % STRIDE_H != 0 || sy / STRIDE_H >= IN_H) continue;
    if (sx < 0 || sx % STRIDE_W != 0 || sx / STRIDE_W >= IN_W) continue;
    const int position = (sz / STRIDE_D * IN_H + sy / STRIDE_H) * IN_W + sx / STRIDE_W;
    for (int c = first; c < first + GROUP_CHANNELS; ++c) sum += X_AT(n, c, position) * W_AT(c, filter % GROUP_FILTERS, tap);
  }
#if BIASED
  sum += BIAS_LOAD(filter);
#endif
  return activate(sum);
}
