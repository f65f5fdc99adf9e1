#include "harness/planning/shards.h"

#include <algorithm>
#include <set>

namespace kcheck {

// Variants are dealt round like cards. Those that are compared with each other stay together.
void KeepShard(std::vector<PlannedTest>& tests, int shard, int shards) {
  if (shards == 1) return;
  int64_t dealt = 0;
  const auto is_ours = [&] { return dealt++ % shards == shard - 1; };
  for (PlannedTest& planned : tests) {
    if (LacksReference(planned.test)) {
      if (!is_ours()) planned.variants.clear();
      continue;
    }
    std::set<Schedule> ours;
    for (const Schedule& schedule : std::set(planned.variants.begin(), planned.variants.end())) {
      if (is_ours()) ours.insert(schedule);
    }
    std::erase_if(planned.variants, [&](const Schedule& schedule) { return !ours.contains(schedule); });
  }
  std::erase_if(tests, [](const PlannedTest& planned) { return planned.variants.empty(); });
}

}  // namespace kcheck
