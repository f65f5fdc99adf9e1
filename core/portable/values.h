/* Element values: seeded inputs, poison, and the comparison with an accepted range.
   Plain C, because the host, the worker and every repro.c use this same text. */
#ifndef KCHECK_VALUES_H_
#define KCHECK_VALUES_H_

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
extern "C" {
#endif

enum KcType {
  KC_CHAR,
  KC_UCHAR,
  KC_SHORT,
  KC_USHORT,
  KC_INT,
  KC_UINT,
  KC_LONG,
  KC_ULONG,
  KC_HALF,
  KC_FLOAT,
  KC_DOUBLE
};

/* fmax and fmin swallow a NaN, so a job is also run over huge values of each sign. */
enum KcPoison { KC_POISON_NAN, KC_POISON_HIGH, KC_POISON_LOW };

struct KcComparison {
  uint64_t wrong;     /* Elements outside their range, the unwritten ones among them. */
  uint64_t worst;     /* The index of the one that is farthest out. */
  uint64_t unwritten; /* Elements that still hold the poison. */
  uint64_t first_unwritten;
};

size_t KcSizeOf(enum KcType type);
double KcLoad(enum KcType type, const void* data, size_t index);
/* Floats round to nearest; integers wrap. */
void KcStore(enum KcType type, void* data, size_t index, double value);

/* Seeded multiples of `step`, a power of two, in [low, high]; never 0 while there is another. With a step of
   0: every integer, or the finest grid that a float type holds exactly. Every machine gets the same bits. */
void KcFillUniform(enum KcType type, void* data, size_t count, double low, double high, double step,
                   uint64_t seed);

/* Each buffer (`salt`) has its own poison, so that copying one margin into another shows. */
void KcFillPoison(enum KcType type, void* data, size_t count, enum KcPoison poison, unsigned salt);

/* A value is right in [low, high]. A NaN as `low` also admits NaN and has no lower end; as both, only NaN. */
int KcAccepts(enum KcType type, const void* actual, const void* low, const void* high, size_t index);

/* `low` and `high` may be NULL: no range is known. `poison` is one element, or NULL where the buffer began
   with real data. */
struct KcComparison KcCompare(enum KcType type, size_t count, const void* actual, const void* low,
                              const void* high, const void* poison);

#ifdef __cplusplus
}
#endif

#endif
