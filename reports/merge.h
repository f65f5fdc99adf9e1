// Merges the output folders of runs and shards.
#pragma once

#include <vector>

#include "core/files.h"
#include "core/result.h"

namespace kcheck {

// One record for each variant and device, with the dumps copied under `out`; groups are left to the caller.
// A shard that is missing, or a run that was cut short, makes it incomplete, and a note says which.
// Throws InputError before anything is written.
Run MergeRuns(const std::vector<Path>& folders, const Path& out);

}  // namespace kcheck
