// Kernels in which an element's result rests on all those before it.

//== cum_sum
// Each work-item of a row takes one stretch of it, and starts from the totals of the stretches before.
#define STRETCH ((LENGTH + WG_X - 1) / WG_X)
#define PLACE(row, k) ELEMENT(row, (REVERSE ? LENGTH - 1 - (k) : (k)))

__kernel void ${KERNEL}(${PARAMETERS}) {
  const int row = get_global_id(1);
  const int first = (int)get_local_id(0) * STRETCH;
  const int end = row < ROWS ? min(first + STRETCH, LENGTH) : 0;
  real sum = 0;
#if WG_X > 1
  __local real totals[WG_Y][WG_X];
#pragma unroll ${UNROLL}
  for (int k = first; k < end; ++k) sum += X_LOAD(PLACE(row, k));
  totals[get_local_id(1)][get_local_id(0)] = sum;
  barrier(CLK_LOCAL_MEM_FENCE);
  sum = 0;
  for (int lane = 0; lane < (int)get_local_id(0); ++lane) sum += totals[get_local_id(1)][lane];
#endif
#pragma unroll ${UNROLL}
  for (int k = first; k < end; ++k) {
    const real before = sum;
    sum += X_LOAD(PLACE(row, k));
    Y_STORE(PLACE(row, k), EXCLUSIVE ? before : sum);
  }
}

//== count_non_zero
__kernel void ${KERNEL}(${PARAMETERS}) {
  const int stretch = get_global_id(0);
  if (stretch >= STRETCHES) return;
  int count = 0;
  for (int i = stretch * STRETCH; i < min((stretch + 1) * STRETCH, COUNT); ++i) count += X_LOAD(i) != 0 ? 1 : 0;
  counts[stretch] = count;
}

//== add_counts
__kernel void ${KERNEL}(${PARAMETERS}) {
  int sum = 0;
  for (int stretch = 0; stretch < STRETCHES; ++stretch) {
    starts[stretch] = sum;
    sum += counts[stretch];
  }
  starts[STRETCHES] = sum;
}

//== non_zero
// Each zero takes one of the columns after those of the others, and pads it.
__kernel void ${KERNEL}(${PARAMETERS}) {
  const int stretch = get_global_id(0);
  if (stretch >= STRETCHES) return;
  int found = starts[stretch];
  int unused = starts[STRETCHES] + stretch * STRETCH - found;
  for (int i = stretch * STRETCH; i < min((stretch + 1) * STRETCH, COUNT); ++i) {
    const bool counted = X_LOAD(i) != 0;
    const int column = counted ? found++ : unused++;
    const int place[] = {${PLACE}};
    for (int axis = 0; axis < RANK; ++axis) Y_STORE(axis * COUNT + column, counted ? place[axis] : -1);
  }
}
