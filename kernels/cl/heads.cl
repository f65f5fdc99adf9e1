// Rotary embedding and attention. Q_START(n, head, token) is where a vector of `q` starts, and so on.

//== rotary_embedding
static real element(${INPUT_PARAMETERS}, int i) {
  const int k = i % HEAD_SIZE;
  if (k >= 2 * PAIRS) return X_LOAD(i);
  const bool second = INTERLEAVED ? k % 2 != 0 : k >= PAIRS;
  const int pair = INTERLEAVED ? k / 2 : second ? k - PAIRS : k;
  const int distance = INTERLEAVED ? 1 : PAIRS;
#if TABLE_ROWS
  // A position out of range is the model's fault, and must not become a stray read.
  const int entry = clamp((int)POSITION(i), 0, TABLE_ROWS - 1) * PAIRS + pair;
  const real cosine = COSINES_LOAD(entry);
  const real sine = SINES_LOAD(entry);
#else
  const real angle = POSITION(i) * pow(BASE, -(real)pair / PAIRS);
  const real cosine = cos(angle);
  const real sine = sin(angle);
#endif
  return X_LOAD(i) * cosine + (second ? X_LOAD(i - distance) : -X_LOAD(i + distance)) * sine;
}

//== attention
// WG_X work-items share a query. Each scores TILE_X keys of a chunk, and sums every WG_X-th element of the
// values. The sums are rescaled whenever the largest score grows, so the scores are never stored whole.
#define CHUNK (WG_X * TILE_X)
#define OWN_ELEMENTS ((VALUE_SIZE + WG_X - 1) / WG_X)

static real score_of(${INPUT_PARAMETERS}, int row, int key) {
  const int n = row / (HEADS * TOKENS);
  const int head = row / TOKENS % HEADS;
  const int token = row % TOKENS;
  if (row >= ROWS || key >= KEYS || (CAUSAL && key > token + PAST_LENGTH)) return -INFINITY;
  real product = 0;
#pragma unroll ${UNROLL}
  for (int i = 0; i < HEAD_SIZE; ++i) {
    product += Q_LOAD(Q_START(n, head, token) + i) * K_LOAD(K_START(n, head / GROUP, key) + i);
  }
  real score = product * SCALE;
#ifdef SOFTCAP
  score = SOFTCAP * tanh(score / SOFTCAP);
#endif
  return MASKED(score, row, key);
}

__kernel void ${KERNEL}(${PARAMETERS}) {
  __local real chunks[WG_Y][CHUNK];
  __local real* scores = chunks[get_local_id(1)];
  const int lane = get_local_id(0);
  const int row = get_global_id(1);
  const int n = row / (HEADS * TOKENS);
  const int head = row / TOKENS % HEADS;
  real peak = -INFINITY;
  real total = 0;
  real sums[OWN_ELEMENTS];
  for (int e = 0; e < OWN_ELEMENTS; ++e) sums[e] = 0;

  for (int start = 0; start < KEYS; start += CHUNK) {
    for (int j = lane; j < CHUNK; j += WG_X) scores[j] = score_of(${INPUTS}, row, start + j);
    barrier(CLK_LOCAL_MEM_FENCE);
    real top = peak;
    for (int j = 0; j < CHUNK; ++j) top = fmax(top, scores[j]);
    const real rescale = top > peak ? exp(peak - top) : 1;
    peak = top;
    total *= rescale;
    for (int e = 0; e < OWN_ELEMENTS; ++e) sums[e] *= rescale;
    for (int j = 0; j < CHUNK; ++j) {
      if (scores[j] == -INFINITY) continue;
      const real weight = exp(scores[j] - peak);
      const int first = V_START(n, head / GROUP, start + j);
      total += weight;
      for (int e = 0; e < OWN_ELEMENTS; ++e) sums[e] += weight * V_LOAD(first + min(e * WG_X + lane, VALUE_SIZE - 1));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
  }

  for (int e = 0; row < ROWS && e * WG_X + lane < VALUE_SIZE; ++e) {
    Y_STORE(Y_START(n, head, row % TOKENS) + e * WG_X + lane, total == 0 ? 0 : sums[e] / total);
  }
}
