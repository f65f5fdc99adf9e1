// Holds results against a baseline.
#pragma once

#include "core/baseline.h"

namespace kcheck {

// Sets its standing, where `expect:` has not, and the time that it is held against.
void ApplyBaseline(const Baseline& baseline, Result& result);
// The same for each result, and notes the drivers that changed and the times that tell nothing.
void ApplyBaseline(const Baseline& baseline, Run& run);
// Takes in the run's failures, findings, gaps, times and drivers, and drops what passed a check that could
// have failed. Flakes, and what did not run, stay.
void UpdateBaseline(const Run& run, Baseline& baseline);

}  // namespace kcheck
