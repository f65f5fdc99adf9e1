// The lines under a verdict, which all the reports share: its findings, its details and what kernels printed.
#pragma once

#include <string>
#include <vector>

#include "core/files.h"
#include "core/result.h"

namespace kcheck {

enum class Depth {
  kBrief,  // A line for each fault.
  kFull,   // New faults with their places and stacks.
};

// New faults come first. Dumps are named from `out`.
std::vector<std::string> DetailLines(const Result& result, Depth depth, const Path& out = {});
// The last of those: all that is not a finding.
std::vector<std::string> LinesBesideFindings(const Verdict& verdict);

// For findings as they come, between a program's own lines.
std::string LiveFindings(const std::vector<Finding>& findings);

// The first lines of what kernels printed, each after a bar.
std::vector<std::string> PrintedLines(const Verdict& verdict);
// A program's peak of device memory. DetailLines ends with them.
std::vector<std::string> MemoryLines(const Verdict& verdict);

}  // namespace kcheck
