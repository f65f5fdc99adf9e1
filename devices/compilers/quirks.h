// What vendors' compilers are reported to refuse or miscompile, and clang lets through.
//
// Each entry of quirks.json is one report. `driver` is a pattern for the device's name, version and driver,
// in that order; without one, the entry holds for every board. `pattern` is looked for in clang's words under
// quirks.cl, where the entry has a `switch` and the source `mentions` that pattern; otherwise in
// the remarks of kcheck-clang and kcheck-inspect, and a line "options: ...". Its group `absent`, if it has
// one, must be an extension that the board lacks, and fills the message's {}.
#pragma once

#include <optional>
#include <string>

#include "core/cause.h"
#include "core/job.h"
#include "core/profile.h"

namespace kcheck {

struct Quirk {
  Cause cause = Cause::kBuildError;
  std::string message;
  std::string place;  // "line 4" or "maths.h, line 4"; empty where it is in the options.
  std::string report;
};

// `options` are those that the user wrote: a job's have lost their -I folders.
std::optional<Quirk> FindQuirk(const Job& job, const Profile& board, const std::string& options,
                               const std::string& remarks);

}  // namespace kcheck
