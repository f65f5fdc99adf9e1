// How long a variant's kernels take, and how two such times compare.
#pragma once

#include <cstdint>

#include "core/names.h"

namespace kcheck {

// Seconds for one pass over a job's launches. From `low` to `high` is the measured noise.
struct KernelTime {
  double median = 0;
  double low = 0;
  double high = 0;
  int64_t runs = 0;

  bool valid() const { return 0 < low && low <= median && median <= high && high < 1e9 && runs > 0; }
  bool operator==(const KernelTime&) const = default;
};

enum class Pace { kKept, kSlower, kTooNoisy };
constexpr auto NamesOf(Pace /*tag*/) { return NameTable("kept", "slower", "too-noisy"); }

// kTooNoisy where it is not slower, but the noise would hide a slowdown of a fifth.
Pace ComparePace(const KernelTime& before, const KernelTime& now);
// Whether it could not be told from a time like it that is a fifth longer.
inline bool IsNoisy(const KernelTime& time) { return ComparePace(time, time) == Pace::kTooNoisy; }

}  // namespace kcheck
