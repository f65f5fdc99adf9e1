#include "values.h"

#include <math.h>
#include <string.h>

size_t KcSizeOf(enum KcType type) {
  static const size_t kSizes[] = {1, 1, 2, 2, 4, 4, 8, 8, 2, 4, 8};
  return kSizes[type];
}

static double KcFromHalf(uint16_t bits) {
  const int exponent = (bits >> 10) & 31, fraction = bits & 1023;
  double size = fraction ? NAN : INFINITY;
  if (exponent < 31) size = exponent ? (1024 + fraction) * 0x1p-25 * (1 << exponent) : fraction * 0x1p-24;
  return bits >> 15 ? -size : size;
}

static uint16_t KcToHalf(double value) {
  const int sign = signbit(value) ? 0x8000 : 0;
  const double size = fabs(value);
  if (isnan(value)) return 0x7e00;
  if (size >= 65520.0) return (uint16_t)(sign | 0x7c00);
  const int exponent = size < 0x1p-14 ? -14 : ilogb(size);
  /* The leading bit, and a fraction that rounds up to the next power of two, carry into the exponent. */
  return (uint16_t)(sign | (((exponent + 14) << 10) + (int)rint(ldexp(size, 10 - exponent))));
}

static void KcStoreBits(size_t size, void* data, size_t index, uint64_t bits) {
  if (size == 1) ((uint8_t*)data)[index] = (uint8_t)bits;
  if (size == 2) ((uint16_t*)data)[index] = (uint16_t)bits;
  if (size == 4) ((uint32_t*)data)[index] = (uint32_t)bits;
  if (size == 8) ((uint64_t*)data)[index] = bits;
}

double KcLoad(enum KcType type, const void* data, size_t index) {
  switch (type) {
    case KC_CHAR:
      return ((const int8_t*)data)[index];
    case KC_UCHAR:
      return ((const uint8_t*)data)[index];
    case KC_SHORT:
      return ((const int16_t*)data)[index];
    case KC_USHORT:
      return ((const uint16_t*)data)[index];
    case KC_INT:
      return ((const int32_t*)data)[index];
    case KC_UINT:
      return ((const uint32_t*)data)[index];
    case KC_LONG:
      return (double)((const int64_t*)data)[index];
    case KC_ULONG:
      return (double)((const uint64_t*)data)[index];
    case KC_HALF:
      return KcFromHalf(((const uint16_t*)data)[index]);
    case KC_FLOAT:
      return ((const float*)data)[index];
    default:
      return ((const double*)data)[index];
  }
}

void KcStore(enum KcType type, void* data, size_t index, double value) {
  if (type == KC_FLOAT) {
    ((float*)data)[index] = (float)value;
  } else if (type == KC_DOUBLE) {
    ((double*)data)[index] = value;
  } else if (type == KC_HALF) {
    ((uint16_t*)data)[index] = KcToHalf(value);
  } else {
    const uint64_t size = isfinite(value) ? (uint64_t)fmod(fabs(value), 0x1p64) : 0;
    KcStoreBits(KcSizeOf(type), data, index, value < 0 ? 0 - size : size);
  }
}

/* SplitMix64's output function over a counter. */
static uint64_t KcRandom(uint64_t seed, uint64_t index) {
  uint64_t bits = seed + (index + 1) * 0x9e3779b97f4a7c15ULL;
  bits = (bits ^ (bits >> 30)) * 0xbf58476d1ce4e5b9ULL;
  bits = (bits ^ (bits >> 27)) * 0x94d049bb133111ebULL;
  return bits ^ (bits >> 31);
}

static double KcFinestStep(enum KcType type, double largest) {
  const int digits = type == KC_HALF ? 11 : type == KC_FLOAT ? 24 : 53;
  const double least = type == KC_HALF     ? 0x1p-24
                       : type == KC_FLOAT  ? 0x1p-149
                       : type == KC_DOUBLE ? 0x1p-1074
                                           : 1;
  return largest > 0 ? fmax(least, ldexp(1.0, ilogb(nextafter(largest, 0) + 0x1p-1074) + 1 - digits)) : 1;
}

void KcFillUniform(enum KcType type, void* data, size_t count, double low, double high, double step,
                   uint64_t seed) {
  const double grid = fmax(step, KcFinestStep(type, fmax(fabs(low), fabs(high))));
  const int64_t first = (int64_t)ceil(low / grid), last = (int64_t)floor(high / grid);
  const int skips_zero = step > 0 && first <= 0 && last >= 0 && first < last;
  const uint64_t choices = (uint64_t)(last - first + 1 - skips_zero);
  const uint64_t stream = KcRandom(seed, 0);
  for (size_t i = 0; i < count; ++i) {
    const uint64_t bits = KcRandom(stream, i);
    int64_t multiple = first + (int64_t)(choices >> 32 ? bits % choices : (bits >> 32) * choices >> 32);
    multiple += skips_zero && multiple >= 0;
    KcStore(type, data, i, last < first ? low : (double)multiple * grid);
  }
}

void KcFillPoison(enum KcType type, void* data, size_t count, enum KcPoison poison, unsigned salt) {
  /* Signalling NaNs: arithmetic makes them quiet, which tells "read" from "never written". */
  static const uint64_t kFloats[3][3] = {{0x7d00, 0x7b00, 0xfb00},
                                         {0x7fa5a500, 0x7e5a5a00, 0xfe5a5a00},
                                         {0x7ff5a5a5a5a5a500, 0x7e5a5a5a5a5a5a00, 0xfe5a5a5a5a5a5a00}};
  static const uint64_t kIntegers[3] = {0xa5a5a5a5a5a5a5a5, 0x7f5a5a5a5a5a5a5a, 0x805a5a5a5a5a5a5a};
  const size_t size = KcSizeOf(type);
  const uint64_t bits =
      type >= KC_HALF ? kFloats[type - KC_HALF][poison] : kIntegers[poison] >> (64 - 8 * size);
  if (count == 0) return;
  KcStoreBits(size, data, 0, bits ^ (salt % (size == 1 ? 32 : 256)));
  for (size_t done = 1; done < count; done *= 2) {
    memcpy((char*)data + done * size, data, (done < count - done ? done : count - done) * size);
  }
}

int KcAccepts(enum KcType type, const void* actual, const void* low, const void* high, size_t index) {
  if (type == KC_LONG) {
    const int64_t value = ((const int64_t*)actual)[index];
    return ((const int64_t*)low)[index] <= value && value <= ((const int64_t*)high)[index];
  }
  if (type == KC_ULONG) {
    const uint64_t value = ((const uint64_t*)actual)[index];
    return ((const uint64_t*)low)[index] <= value && value <= ((const uint64_t*)high)[index];
  }
  const double value = KcLoad(type, actual, index), least = KcLoad(type, low, index);
  return isnan(value) ? isnan(least) != 0 : !(value < least) && value <= KcLoad(type, high, index);
}

/* The usual case, in a loop that compilers vectorise. */
static int KcFloatsAllRight(size_t count, const float* actual, const float* low, const float* high,
                            const void* poison) {
  float unwritten = NAN;
  int right = 1;
  if (poison) memcpy(&unwritten, poison, sizeof unwritten);
  for (size_t i = 0; i < count; ++i) {
    right &= (low[i] <= actual[i]) & (actual[i] <= high[i]) & (actual[i] != unwritten);
  }
  return right;
}

struct KcComparison KcCompare(enum KcType type, size_t count, const void* actual, const void* low,
                              const void* high, const void* poison) {
  struct KcComparison found = {0, 0, 0, 0};
  const size_t size = KcSizeOf(type);
  double farthest = -1;
  if (low && type == KC_FLOAT &&
      KcFloatsAllRight(count, (const float*)actual, (const float*)low, (const float*)high, poison)) {
    return found;
  }
  for (size_t i = 0; i < count; ++i) {
    const int accepted = !low || KcAccepts(type, actual, low, high, i);
    /* An integer may equal the poison by right; the other poisons decide then. */
    if (poison && (type >= KC_HALF || !accepted) &&
        memcmp((const char*)actual + i * size, poison, size) == 0) {
      if (found.unwritten++ == 0) found.first_unwritten = i;
    }
    if (accepted) continue;
    const double value = KcLoad(type, actual, i);
    double distance = fmax(KcLoad(type, low, i) - value, value - KcLoad(type, high, i));
    if (isnan(distance)) distance = INFINITY;
    ++found.wrong;
    if (distance > farthest) {
      farthest = distance;
      found.worst = i;
    }
  }
  return found;
}
