// Goes before a source, to make clang name what a vendor's compiler refuses. quirks.json chooses a switch.
#define KCHECK_UNLESS(refused, call) ({ _Static_assert(!(refused), "kcheck-quirk"); call; })
#define KCHECK_IS(type, x) _Generic((x), type: 1, default: 0)
#define KCHECK_LANES(type, lanes) type __attribute__((ext_vector_type(lanes))): 1
#define KCHECK_IS_VECTOR(type, x)                                                                \
  _Generic((x), KCHECK_LANES(type, 2), KCHECK_LANES(type, 3), KCHECK_LANES(type, 4), KCHECK_LANES(type, 8), \
           KCHECK_LANES(type, 16), default: 0)

#if defined(KCHECK_HALF_WITH_FLOAT) && defined(cl_khr_fp16)
#define KCHECK_MIXES(vector, x) (KCHECK_IS_VECTOR(half, vector) && KCHECK_IS(float, x))
#define clamp(x, low, high) KCHECK_UNLESS(KCHECK_MIXES(x, low) || KCHECK_MIXES(x, high), clamp(x, low, high))
#define max(x, y) KCHECK_UNLESS(KCHECK_MIXES(x, y), max(x, y))
#define min(x, y) KCHECK_UNLESS(KCHECK_MIXES(x, y), min(x, y))
#define fmax(x, y) KCHECK_UNLESS(KCHECK_MIXES(x, y), fmax(x, y))
#define fmin(x, y) KCHECK_UNLESS(KCHECK_MIXES(x, y), fmin(x, y))
#define mix(x, y, share) KCHECK_UNLESS(KCHECK_MIXES(x, share), mix(x, y, share))
#define step(edge, x) KCHECK_UNLESS(KCHECK_MIXES(x, edge), step(edge, x))
#endif

#ifdef KCHECK_FLOAT_WITH_INT
#define fmax(x, y) KCHECK_UNLESS(KCHECK_IS_VECTOR(float, x) && KCHECK_IS(int, y), fmax(x, y))
#define fmin(x, y) KCHECK_UNLESS(KCHECK_IS_VECTOR(float, x) && KCHECK_IS(int, y), fmin(x, y))
#endif

#ifdef KCHECK_SUB_GROUP_SUMS
#define sub_group_reduce_add(x) KCHECK_UNLESS(1, x)
#define sub_group_reduce_min(x) KCHECK_UNLESS(1, x)
#define sub_group_reduce_max(x) KCHECK_UNLESS(1, x)
#define sub_group_scan_inclusive_add(x) KCHECK_UNLESS(1, x)
#define sub_group_scan_inclusive_min(x) KCHECK_UNLESS(1, x)
#define sub_group_scan_inclusive_max(x) KCHECK_UNLESS(1, x)
#define sub_group_scan_exclusive_add(x) KCHECK_UNLESS(1, x)
#define sub_group_scan_exclusive_min(x) KCHECK_UNLESS(1, x)
#define sub_group_scan_exclusive_max(x) KCHECK_UNLESS(1, x)
#endif

#ifdef KCHECK_PRAGMAS
#pragma clang diagnostic warning "-Wignored-pragmas"
#endif
#line 1 "kernel.cl"
