// Holds findings against a baseline's `findings`, one by one.
#pragma once

#include "core/baseline.h"

namespace kcheck {

// Whether an entry accepts a finding of this result.
bool IsKnownFinding(const Baseline& baseline, const Result& result, const Finding& finding);

// Whether the result ran just what an entry was written for, and shows that its fault is gone.
bool ClearsKnownFinding(const Baseline& baseline, const Result& result);

// Makes an entry accept the finding, and gives that entry.
Baseline::KnownFinding& AddKnownFinding(const Result& result, const Finding& finding, Baseline& baseline);

// Drops the entries that the run has cleared, and that none of its findings needs.
void DropClearedFindings(const Run& run, Baseline& baseline);

}  // namespace kcheck
