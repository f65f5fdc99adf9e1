// Splits a run into equal parts.
#pragma once

#include <vector>

#include "harness/planning/plan.h"

namespace kcheck {

// Keeps the `shard`th of `shards` parts, counted from 1. A test with no variant in it is left out. The parts
// do not depend on the order in which the variants run.
void KeepShard(std::vector<PlannedTest>& tests, int shard, int shards);

}  // namespace kcheck
