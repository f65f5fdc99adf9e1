// Sorting. The keys stay where they are, and their positions are put in order.

//== precedes
#define KEY(row, position) KEYS_LOAD(((row) / INNER * LENGTH + (position)) * INNER + (row) % INNER)

// A total order: a NaN is the largest key, and the lower position goes first on a tie.
static bool precedes(real key, int position, real other_key, int other_position) {
  if (key == other_key || (IS_NAN(key) && IS_NAN(other_key))) return position < other_position;
  const bool smaller = key < other_key || IS_NAN(other_key);
  return DESCENDING ? !smaller : smaller;
}

//== merge
// Joins sorted runs in pairs. An element's new place is its place in its own run, plus the number of
// elements of the other run that precede it. The first pass, with runs of one, does not read `from`.
__kernel void ${KERNEL}(__global const ${KEYS}* keys, __global const int* from, __global int* to, int run) {
  const int row = get_global_id(1);
  from += row * LENGTH;
#pragma unroll
  for (int thread = 0; thread < VIRTUAL_THREADS; ++thread) {
    const int place = ((int)get_group_id(0) * VIRTUAL_THREADS + thread) * WG_X + (int)get_local_id(0);
    if (place >= LENGTH) return;
    const int position = run == 1 ? place : from[place];
    const real key = KEY(row, position);
    const int other_run = min((place ^ run) & -run, LENGTH);
    int low = other_run;
    int high = min(other_run + run, LENGTH);
    while (low < high) {
      const int middle = low + (high - low) / 2;
      const int other = run == 1 ? middle : from[middle];
      if (precedes(KEY(row, other), other, key, position)) {
        low = middle + 1;
      } else {
        high = middle;
      }
    }
    to[row * LENGTH + (place & ~run) + low - other_run] = position;
  }
}

//== odd_even
// One work-group sorts a row. A work-item holds the pairs of VIRTUAL_THREADS threads in registers at once.
__kernel void ${KERNEL}(${PARAMETERS}) {
  const int row = get_global_id(1);
  __global int* line = order + row * LENGTH;
  for (int place = get_local_id(0); place < LENGTH; place += WG_X) line[place] = place;
  barrier(CLK_GLOBAL_MEM_FENCE);
  for (int pass = 0; pass < LENGTH; ++pass) {
    for (int pair = get_local_id(0); pair < LENGTH / 2; pair += WG_X * VIRTUAL_THREADS) {
      int left[VIRTUAL_THREADS];
      int right[VIRTUAL_THREADS];
      bool crossed[VIRTUAL_THREADS];
#pragma unroll
      for (int thread = 0; thread < VIRTUAL_THREADS; ++thread) {
        const int place = 2 * (pair + thread * WG_X) + pass % 2;
        left[thread] = place + 1 < LENGTH ? line[place] : 0;
        right[thread] = place + 1 < LENGTH ? line[place + 1] : 0;
        crossed[thread] = precedes(KEY(row, right[thread]), right[thread], KEY(row, left[thread]), left[thread]);
      }
#pragma unroll
      for (int thread = 0; thread < VIRTUAL_THREADS; ++thread) {
        const int place = 2 * (pair + thread * WG_X) + pass % 2;
        if (crossed[thread]) {
          line[place] = right[thread];
          line[place + 1] = left[thread];
        }
      }
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}

//== write
__kernel void ${KERNEL}(${PARAMETERS}) {
  const int i = get_global_id(0);
  if (i >= ROWS * KEPT) return;
  const int row = i / (KEPT * INNER) * INNER + i % INNER;
  const int position = ${ORDER}[row * LENGTH + i / INNER % KEPT];
  VALUES_STORE(i, KEY(row, position));
  INDICES_STORE(i, position);
}

//== suppress
#define CORNER(position, k) BOXES_LOAD((row * LENGTH + (position)) * 4 + (k))

static real area_of(real left, real top, real right, real bottom) {
  return fmax(right - left, (real)0) * fmax(bottom - top, (real)0);
}

// One work-group takes a row. Each round keeps the best box that is left, and drops those that overlap it.
__kernel void ${KERNEL}(${PARAMETERS}) {
  const int row = get_global_id(1);
  __global const int* line = ${ORDER} + row * LENGTH;
  __global int* open = alive + row * LENGTH;
  for (int place = get_local_id(0); place < CANDIDATES; place += WG_X) open[place] = KEY(row, line[place]) > SCORE_THRESHOLD;
  barrier(CLK_GLOBAL_MEM_FENCE);
  int next = 0;
  for (int slot = 0; slot < MAX_OUTPUT; ++slot) {
    while (next < CANDIDATES && !open[next]) ++next;
    const int best = next < CANDIDATES ? line[next] : -1;
    if (get_local_id(0) == 0) KEPT_STORE(row * MAX_OUTPUT + slot, best);
    ++next;
    for (int place = next + (int)get_local_id(0); place < CANDIDATES; place += WG_X) {
      const int other = line[place];
      const real both = area_of(fmax(CORNER(best, 0), CORNER(other, 0)), fmax(CORNER(best, 1), CORNER(other, 1)),
                                fmin(CORNER(best, 2), CORNER(other, 2)), fmin(CORNER(best, 3), CORNER(other, 3)));
      const real either = area_of(CORNER(best, 0), CORNER(best, 1), CORNER(best, 2), CORNER(best, 3)) +
                          area_of(CORNER(other, 0), CORNER(other, 1), CORNER(other, 2), CORNER(other, 3)) - both;
      if (both > IOU_THRESHOLD * either) open[place] = 0;
    }
    barrier(CLK_GLOBAL_MEM_FENCE);
  }
}
