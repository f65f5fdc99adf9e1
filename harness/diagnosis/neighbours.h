// Walks the schedules round one schedule, nearest first, without listing them.
#pragma once

#include <functional>
#include <vector>

#include "core/schedule.h"

namespace kcheck {

class Neighbours {
 public:
  Neighbours(const Space& space, Schedule centre);

  // Visits each schedule that differs in exactly `changes` knobs, by rising sum of steps, until `visit`
  // returns false. Among those of one sum that change the same knobs, earlier values come first.
  void Walk(int changes, const std::function<bool(const Schedule&)>& visit) const;
  // How many schedules that is; `where` is not applied.
  double Count(int changes) const { return count_[0][changes]; }

  // The positions of the knobs that differ from the centre.
  std::vector<int> Changed(const Schedule& schedule) const;
  int Steps(const Schedule& schedule) const;

 private:
  bool Spend(size_t knob, int changes, int steps, Schedule& schedule,
             const std::function<bool(const Schedule&)>& visit) const;

  Schedule centre_;
  std::vector<int> sizes_;
  // By first knob and number of changes from there on: the most steps they can take, and their number.
  std::vector<std::vector<int>> reach_;
  std::vector<std::vector<double>> count_;
};

}  // namespace kcheck
