// Walks the schedules round one schedule in shells of equal distance.
#include "harness/diagnosis/neighbours.h"

#include <algorithm>
#include <cstdlib>

namespace kcheck {

Neighbours::Neighbours(const Space& space, Schedule centre) : centre_(std::move(centre)) {
  for (const Knob& knob : space.knobs) sizes_.push_back(static_cast<int>(knob.values.size()));
  const size_t knobs = sizes_.size();
  reach_.assign(knobs + 1, std::vector<int>(knobs + 1));
  count_.assign(knobs + 1, std::vector<double>(knobs + 1));
  count_[knobs][0] = 1;
  for (size_t knob = knobs; knob-- > 0;) {
    reach_[knob] = reach_[knob + 1];
    count_[knob] = count_[knob + 1];
    const int farthest = std::max(centre_[knob], sizes_[knob] - 1 - centre_[knob]);
    for (size_t changes = 1; changes <= knobs && count_[knob + 1][changes - 1] > 0; ++changes) {
      count_[knob][changes] += (sizes_[knob] - 1) * count_[knob + 1][changes - 1];
      reach_[knob][changes] = std::max(reach_[knob][changes], farthest + reach_[knob + 1][changes - 1]);
    }
  }
}

void Neighbours::Walk(int changes, const std::function<bool(const Schedule&)>& visit) const {
  Schedule schedule = centre_;
  for (int steps = changes; steps <= reach_[0][changes]; ++steps) {
    if (!Spend(0, changes, steps, schedule, visit)) return;
  }
}

bool Neighbours::Spend(size_t knob, int changes, int steps, Schedule& schedule,
                       const std::function<bool(const Schedule&)>& visit) const {
  if (count_[knob][changes] == 0 || steps > reach_[knob][changes]) return true;
  if (changes == 0) return visit(schedule);
  const int from = centre_[knob];
  const int fewest = std::max(1, steps - reach_[knob + 1][changes - 1]);
  const int most = steps - (changes - 1);
  const auto move_through = [&](int first, int last) {
    for (int value = std::max(first, 0); value <= std::min(last, sizes_[knob] - 1); ++value) {
      schedule[knob] = value;
      if (!Spend(knob + 1, changes - 1, steps - std::abs(value - from), schedule, visit)) return false;
    }
    return true;
  };
  if (!move_through(from - most, from - fewest) || !move_through(from + fewest, from + most)) return false;
  schedule[knob] = from;
  return Spend(knob + 1, changes, steps, schedule, visit);
}

std::vector<int> Neighbours::Changed(const Schedule& schedule) const {
  std::vector<int> changed;
  for (size_t knob = 0; knob < centre_.size(); ++knob) {
    if (schedule[knob] != centre_[knob]) changed.push_back(static_cast<int>(knob));
  }
  return changed;
}

int Neighbours::Steps(const Schedule& schedule) const {
  int steps = 0;
  for (size_t knob = 0; knob < centre_.size(); ++knob) steps += std::abs(schedule[knob] - centre_[knob]);
  return steps;
}

}  // namespace kcheck
