// Layers of a language model and of ResNet. WG, ORDER and FUSED choose among right ways to compute each; FAULT seeds a
// fault. With PLAIN, one work-item does a whole row in order: that is the reference kernel. With
// PLAIN_FAULT too, it has that fault.
#define LAST_TERM 1
#define FIRST_TERM 2
#define TAIL 3
#define OFF_BY_ONE 4
#define NO_BARRIER 5
#define NARROW 6
#define FORMULA 7

#if HALF
typedef half stored;
#define LOAD(from, i) vload_half(i, from)
#define STORE(to, i, value) vstore_half(value, i, to)
#else
typedef float stored;
#define LOAD(from, i) from[i]
#define STORE(to, i, value) to[i] = (value)
#endif

#ifdef PLAIN
#define GROUP 1
#define ME 0
#define ROW ((int)get_global_id(0))
#ifndef PLAIN_FAULT
#define PLAIN_FAULT 0
#endif
#define SEEDED(fault) (PLAIN_FAULT == fault)
#define BACKWARDS 0
#define IN_BLOCKS 0
#define MULTIPLY_ADD(a, b, c) ((a) * (b) + (c))
#else
#define GROUP WG
#define ME ((int)get_local_id(0))
#define ROW ((int)get_group_id(0))
#define SEEDED(fault) (FAULT == fault)
#define BACKWARDS (ORDER == 1)
#define IN_BLOCKS (ORDER == 2)
#define MULTIPLY_ADD(a, b, c) (FUSED ? fma(a, b, c) : mad(a, b, c))
#endif

#define SHARE ((N + GROUP - 1) / GROUP)

float kept(float value) {
  if (!SEEDED(NARROW)) return value;
  ushort bits;
  vstore_half(value, 0, (half*)&bits);
  return vload_half(0, (const half*)&bits);
}

int term_at(int step) {
  if (BACKWARDS) step = SHARE - 1 - step;
  return IN_BLOCKS ? ME * SHARE + step : step * GROUP + ME;
}

bool counts(int i) {
  const int end = SEEDED(LAST_TERM) ? N - 1 : SEEDED(TAIL) ? (N - 1) / 64 * 64 : N;
  return i >= SEEDED(FIRST_TERM) && i < end;
}

// Adds a * b over the row, both in terms of i.
#define SUM(total, a, b)                                                \
  float total = 0;                                                      \
  for (int step = 0; step < SHARE; ++step) {                            \
    const int i = min(term_at(step) + SEEDED(OFF_BY_ONE), N - 1);       \
    if (counts(term_at(step))) total = kept(MULTIPLY_ADD(a, b, total)); \
  }                                                                     \
  total = over_group(total, parts)

float over_group(float value, local float* parts) {
  if (GROUP == 1) return value;
  barrier(CLK_LOCAL_MEM_FENCE);
  parts[ME] = value;
  for (int width = GROUP / 2; width > 0; width /= 2) {
    if (!SEEDED(NO_BARRIER)) barrier(CLK_LOCAL_MEM_FENCE);
    if (ME < width) parts[ME] += parts[ME + width];
  }
  barrier(CLK_LOCAL_MEM_FENCE);
  return parts[0];
}

#define X(i) LOAD(x, ROW * N + (i))
#define FOR_OWN(i) for (int i = ME; i < N; i += GROUP)
#define LENGTH (SEEDED(FORMULA) ? N - 1.0f : (float)N)

#if defined(SOFTMAX)
kernel void layer(global const stored* x, global stored* y) {
  local float parts[GROUP];
  float top = X(0);
  FOR_OWN(i) top = fmax(top, X(i));
  if (GROUP > 1) {
    parts[ME] = top;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int i = 0; i < GROUP; ++i) top = fmax(top, parts[i]);
  }
  SUM(sum, exp(X(i) - top), 1.0f);
  FOR_OWN(i) STORE(y, ROW * N + i, exp(X(i) - top) / (sum + SEEDED(FORMULA)));
}
#elif defined(LAYER_NORM)
kernel void layer(global const stored* x, global const stored* gain, global const stored* bias, global stored* y) {
  local float parts[GROUP];
  SUM(sum, X(i), 1.0f);
  const float mean = sum / N;
  SUM(squares, X(i) - mean, X(i) - mean);
  const float scale = rsqrt(squares / LENGTH + 1e-5f);
  FOR_OWN(i) STORE(y, ROW * N + i, MULTIPLY_ADD((X(i) - mean) * scale, LOAD(gain, i), LOAD(bias, i)));
}
#elif defined(RMS_NORM)
kernel void layer(global const stored* x, global const stored* gain, global stored* y) {
  local float parts[GROUP];
  SUM(squares, X(i), X(i));
  FOR_OWN(i) STORE(y, ROW * N + i, X(i) / sqrt(squares / LENGTH + 1e-6f) * LOAD(gain, i));
}
#elif defined(MEAN)
kernel void layer(global const stored* x, global stored* y) {
  local float parts[GROUP];
  SUM(sum, X(i), 1.0f);
  if (ME == 0) STORE(y, ROW, sum / LENGTH);
}
#elif defined(L2_NORM)
kernel void layer(global const stored* x, global stored* y) {
  local float parts[GROUP];
  SUM(squares, X(i), X(i));
  if (ME == 0) STORE(y, ROW, sqrt(squares + SEEDED(FORMULA)));
}
#elif defined(PROJECTION)
kernel void layer(global const stored* x, global const stored* v, global stored* y) {
  local float parts[GROUP];
  SUM(sum, X(i), LOAD(v, i));
  if (ME == 0) STORE(y, ROW, SEEDED(FORMULA) && ROW == ROWS - 1 ? -sum : sum);
}
#elif defined(GATE)
// SwiGLU's first half: silu(x v) times (u v).
kernel void layer(global const stored* x, global const stored* u, global const stored* v, global stored* y) {
  local float parts[GROUP];
  SUM(gate, X(i), LOAD(v, i));
  SUM(up, LOAD(u, ROW * N + i), LOAD(v, i));
  if (ME == 0) STORE(y, ROW, gate / (1 + exp(SEEDED(FORMULA) ? -1.702f * gate : -gate)) * up);
}
#elif defined(CONVOLUTION)
// 3 by 3, from N / 9 channels of SIDE by SIDE. A row is one output.
#define TAP_Y(i) (ROW / SIDE % SIDE + (i) / 3 % 3 - 1)
#define TAP_X(i) (ROW % SIDE + (i) % 3 - 1)
#define INSIDE(at) ((at) >= 0 && (at) < SIDE - SEEDED(FORMULA))
#define PIXEL(i) (INSIDE(TAP_Y(i)) && INSIDE(TAP_X(i)) ? LOAD(x, ((i) / 9 * SIDE + TAP_Y(i)) * SIDE + TAP_X(i)) : 0.0f)
kernel void layer(global const stored* x, global const stored* w, global stored* y) {
  local float parts[GROUP];
  SUM(sum, PIXEL(i), LOAD(w, ROW / (SIDE * SIDE) * N + i));
  if (ME == 0) STORE(y, ROW, sum);
}
#endif
