#include "core/kernel_time.h"

#include <algorithm>

namespace kcheck {

Pace ComparePace(const KernelTime& before, const KernelTime& now) {
  // One night's noise understates that between nights, so the two ranges must lie well apart.
  constexpr double kGap = 1.05, kLeastSlowdown = 1.1, kSlowdownToSee = 1.2;
  if (now.low <= 0) return Pace::kTooNoisy;
  // The median at which `now`, with its own noise, would count as slower.
  const double alarm = std::max(kLeastSlowdown * before.median, kGap * before.high * now.median / now.low);
  if (now.median > alarm) return Pace::kSlower;
  return alarm > kSlowdownToSee * before.median && now.high >= before.low ? Pace::kTooNoisy : Pace::kKept;
}

}  // namespace kcheck
