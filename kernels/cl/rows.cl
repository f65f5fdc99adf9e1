// Kernels that combine the elements of each row. Work-items past the last row get an empty one, so that
// they still reach every barrier.

//== across
// Every work-item of the row gets the result. Two steps and not a tree, since pocl 7.1 miscompiles the
// tree's barrier in a loop.
static real ${COMBINE}_across(__local real* shared, real value) {
#if WG_X > 1
  const int lane = get_local_id(0);
  const int leaders = WG_X < 8 ? WG_X : 8;
  shared[lane] = value;
  barrier(CLK_LOCAL_MEM_FENCE);
#if WG_X > 8
  if (lane < leaders) {
    for (int other = lane + leaders; other < WG_X; other += leaders) value = ${COMBINE}(value, shared[other]);
    shared[lane] = value;
  }
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  value = shared[0];
  for (int other = 1; other < leaders; ++other) value = ${COMBINE}(value, shared[other]);
  barrier(CLK_LOCAL_MEM_FENCE);
#endif
  return value;
}

//== reduce
__kernel void ${KERNEL}(${PARAMETERS}) {
  __local real partial[WG_Y][WG_X];
  const int row = get_global_id(1);
  const int end = row < ROWS ? LENGTH : 0;
  real total = START;
#pragma unroll ${UNROLL}
  for (int k = get_local_id(0); k < end; k += WG_X) {
    const real value = X_LOAD(ELEMENT(row, k));
    total = combine(total, TERM(value));
  }
  total = combine_across(partial[get_local_id(1)], total);
  if (row < ROWS && get_local_id(0) == 0) ${STORE};
}

//== softmax log_softmax reduce_log_sum_exp
__kernel void ${KERNEL}(${PARAMETERS}) {
  __local real partial[WG_Y][WG_X];
  const int row = get_global_id(1);
  const int end = row < ROWS ? LENGTH : 0;
  real peak = -INFINITY;
#pragma unroll ${UNROLL}
  for (int k = get_local_id(0); k < end; k += WG_X) peak = larger(peak, X_LOAD(ELEMENT(row, k)));
  peak = larger_across(partial[get_local_id(1)], peak);
#if REDUCES
  if (isinf(peak)) peak = 0;
#endif
  real total = 0;
#pragma unroll ${UNROLL}
  for (int k = get_local_id(0); k < end; k += WG_X) total += exp(X_LOAD(ELEMENT(row, k)) - peak);
  total = plus_across(partial[get_local_id(1)], total);
#if REDUCES
  if (row < ROWS && get_local_id(0) == 0) Y_STORE(row, peak + log(total));
#else
#pragma unroll ${UNROLL}
  for (int k = get_local_id(0); k < end; k += WG_X) {
    const real shifted = X_LOAD(ELEMENT(row, k)) - peak;
    Y_STORE(ELEMENT(row, k), LOGARITHM ? shifted - log(total) : exp(shifted) / total);
  }
#endif
}

//== arg_max arg_min hardmax
// Whether element `k` is a better answer than element `best`; -1 stands for none. A NaN beats every number.
static bool beats(${INPUT_PARAMETERS}, int row, int k, int best) {
  if (k < 0 || best < 0) return best < 0;
  const real value = X_LOAD(ELEMENT(row, k));
  const real other = X_LOAD(ELEMENT(row, best));
  if (value == other || (IS_NAN(value) && IS_NAN(other))) return LAST_INDEX ? k > best : k < best;
  return IS_NAN(value) || (SMALLEST ? value < other : value > other);
}

__kernel void ${KERNEL}(${PARAMETERS}) {
  const int row = get_global_id(1);
  const int end = row < ROWS ? LENGTH : 0;
  int best = -1;
#pragma unroll ${UNROLL}
  for (int k = get_local_id(0); k < end; k += WG_X) best = beats(x, row, k, best) ? k : best;
#if WG_X > 1
  __local int partial[WG_Y][WG_X];
  partial[get_local_id(1)][get_local_id(0)] = best;
  barrier(CLK_LOCAL_MEM_FENCE);
  for (int lane = 0; lane < WG_X; ++lane) {
    const int k = partial[get_local_id(1)][lane];
    best = beats(x, row, k, best) ? k : best;
  }
#endif
#if ONE_HOT
  for (int k = get_local_id(0); k < end; k += WG_X) Y_STORE(ELEMENT(row, k), k == best ? 1 : 0);
#else
  if (row < ROWS && get_local_id(0) == 0) Y_STORE(row, best);
#endif
}

//== standardize
__kernel void ${KERNEL}(${PARAMETERS}) {
  __local real partial[WG_Y][WG_X];
  const int row = get_global_id(1);
  const int end = row < ROWS ? LENGTH : 0;
#if CENTRED
  real sum = 0;
#pragma unroll ${UNROLL}
  for (int k = get_local_id(0); k < end; k += WG_X) sum += X_LOAD(ELEMENT(row, k));
  const real mean = plus_across(partial[get_local_id(1)], sum) / LENGTH;
#else
  const real mean = 0;
#endif
  real squares = 0;
#pragma unroll ${UNROLL}
  for (int k = get_local_id(0); k < end; k += WG_X) {
    const real deviation = X_LOAD(ELEMENT(row, k)) - mean;
    squares += deviation * deviation;
  }
  const real spread = sqrt(plus_across(partial[get_local_id(1)], squares) / LENGTH + EPSILON);
#pragma unroll ${UNROLL}
  for (int k = get_local_id(0); k < end; k += WG_X) {
    const int i = ELEMENT(row, k);
    Y_STORE(i, (X_LOAD(i) - mean) / spread * SCALE(i) + SHIFT(i));
  }
}
