// How a run came out, for a person and for a script.
#pragma once

#include <string>

#include "core/files.h"
#include "core/result.h"

namespace kcheck {

// 1 for a failure that was not expected, or a slowdown; else 3 where a device failed, nothing ran or the run
// is not complete.
int ExitCode(const Run& run);

// Leads with what to do next.
std::string ClosingWords(const Run& run, const Path& out, double seconds);

}  // namespace kcheck
