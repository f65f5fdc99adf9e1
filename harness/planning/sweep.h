// Chooses the schedules of a space that a run covers.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/schedule.h"

namespace kcheck {

inline constexpr int64_t kMaxListedSchedules = int64_t{1} << 18;

struct SweepSettings {
  bool pairwise = false;  // Every pair of values of two knobs at least once.
  int64_t sample = 0;     // How many more schedules are drawn at random; 0 for none.
  bool shuffled = false;  // In random order, so that any first part is a fair sample.
  uint64_t seed = 1;
};

struct Sweep {
  std::vector<Schedule> schedules;
  std::string coverage;  // What was left out, for the summary; empty where nothing was.
};

// `pinned` has a value's index for each knob that is not swept. Throws InputError, without a place, where all
// of a space is asked for and it has over kMaxListedSchedules.
Sweep ChooseSchedules(const Space& space, const std::vector<std::optional<int>>& pinned,
                      const SweepSettings& settings);

}  // namespace kcheck
