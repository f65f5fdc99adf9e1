// The reports of a run, in their folder. Each ends with a stamp, so that one which a user edited is not
// replaced.
#pragma once

#include "core/files.h"
#include "core/result.h"

namespace kcheck {

// Call it before running. Throws InputError where a report's name is taken by a file that kcheck did not
// write, or that has been edited. Reports of a release with no stamps may have been edited too, so they are
// kept as NAME.old.
void ClaimReports(const Path& folder);

// Writes results.json and every report that stands beside it. Dumps come first: report.html shows their
// source.
void WriteRun(const Run& run, const Path& folder);

}  // namespace kcheck
