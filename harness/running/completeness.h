// Gathers a run's results, and says what it has left out.
#pragma once

#include "harness/running/runner.h"

namespace kcheck {

// Takes over an earlier run's results for devices that cannot be reached now, where their work is the same.
void KeepUnreachable(const std::vector<Assignment>& assignments, const RunSettings& settings, ResultLog& log,
                     Run& run);

// Sets its results, in the plan's order, and clears `complete` where something is missing. A time budget that
// leaves a sample of every test is no gap, unless the run is a shard.
void Gather(const std::vector<Assignment>& assignments, bool interrupted, ResultLog& log, Run& run);

}  // namespace kcheck
