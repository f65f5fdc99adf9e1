// Clang as a board's front end, and what it finds that each kernel needs.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/job.h"
#include "core/outcome.h"
#include "core/process.h"
#include "core/profile.h"
#include "core/version.h"
#include "devices/front_end/dialect.h"

namespace kcheck {

inline constexpr double kOfflineBuildSeconds = 300;

// Vendors' own options mean nothing to another compiler, and warnings differ from one to the next.
std::vector<std::string> StandardOptions(std::string_view options);

// `target` holds the options that choose the target and what is printed. Warnings are off unless it has a -W,
// and -cl-no-stdinc leaves out OpenCL's declarations. It runs in a process of its own, since a source may
// crash it.
Finished RunClang(const Job& job, const Profile& board, Features features,
                  const std::vector<std::string>& target);

// A compiler's run as a driver's build would be reported.
Outcome AsBuildOutcome(const std::string& compiler, const Exit& exit, std::string log);

// The operations that a launch is sure to do: in its busiest work-item, and in each.
struct LaunchWork {
  double longest = 0;
  double each = 0;
};

struct Inspection {
  Outcome outcome;                // Of a build. It has no registers.
  std::optional<int> first_long;  // The line of the first 64-bit integer, on a board that may have none.
  std::string remarks;            // For FindQuirk.
  std::vector<LaunchWork> work;   // By launch, on a board that has a watchdog.
};
// Safe to call from many threads.
Inspection InspectSource(const Job& job, const Profile& board, Features features);

// Counts of 32-bit registers, from LLVM's allocator for AMD's GPUs.
struct AllocatedRegisters {
  int64_t own = 0;     // Of each work-item.
  int64_t shared = 0;  // For values that are the same in all. A small GPU has few of these, or none.
};
// By kernel; empty where LLVM cannot build it. Safe to call from many threads.
std::map<std::string, AllocatedRegisters> AllocateRegisters(const Job& job, const Profile& board);

}  // namespace kcheck
