// The baseline as a YAML file, with a sorted line for each failure so that it is easy to review.
#pragma once

#include "core/baseline.h"
#include "core/files.h"

namespace kcheck {

// Throws InputError.
Baseline ReadBaseline(const Path& path);
std::string FormatBaseline(const Baseline& baseline);
// Keeps the comments of the file that is there.
void WriteBaseline(const Path& path, const Baseline& baseline);

}  // namespace kcheck
