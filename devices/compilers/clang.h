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

namespace kcheck {

inline constexpr double kOfflineBuildSeconds = 300;

// Which extensions a build may use.
enum class Features {
  kKnown,     // Those that the board is known to have.
  kPossible,  // Also those of which its profile says nothing.
  kAll,
};

// `target` holds the options that choose the target and what is printed.
Finished RunClang(const Job& job, const Profile& board, Features features,
                  const std::vector<std::string>& target);

// A compiler's run as a driver's build would be reported.
Outcome AsBuildOutcome(const std::string& compiler, const Exit& exit, std::string log);

struct Inspection {
  Outcome outcome;                // Of a build; its registers are estimates.
  std::optional<int> first_long;  // The line of the first 64-bit integer, on a board that may have none.
};
// Safe to call from many threads.
Inspection InspectSource(const Job& job, const Profile& board, Features features);

}  // namespace kcheck
