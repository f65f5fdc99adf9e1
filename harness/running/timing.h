// `run --time`: times what passed, and the fixes of what did not, once all checking is over.
#pragma once

#include "harness/running/runner.h"

namespace kcheck {

// Call it before the checks, so that the programs which are checked are those that are timed.
void PrepareToTime(const std::vector<Assignment>& assignments, RunSettings& settings);

// Logs the results again, with their times, and notes in `run` what could not be timed. This machine runs one
// job at a time, and so does each board.
void TimeAssignments(const std::vector<Assignment>& assignments, const Baseline& baseline,
                     const RunResources& resources, const RunSettings& settings, ResultLog& log, Run& run);

}  // namespace kcheck
