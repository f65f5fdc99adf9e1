// From what happened to what it means.
#pragma once

#include <functional>

#include "core/job.h"
#include "core/outcome.h"
#include "core/profile.h"
#include "core/result.h"

namespace kcheck {

// Runs a changed job alone, in a fresh worker, on the device that gave the outcome.
using Experiment = std::function<Outcome(const Job&)>;

// Gives pass (built, where the job launches nothing), fail or error. Experiments are made only where a bare
// error code leaves the cause open, and only where `experiment` is set. Leaves `numerics` and the description
// of wrong elements to the caller.
Verdict Judge(const Job& job, const Outcome& outcome, const Profile& device,
              const Experiment& experiment = {});

// The meaning of Outcome::End::kTookBoardsDown, for a kernel or a whole program.
Verdict TookBoardsDown();
// The board has `feature`, and the emulator has not.
Verdict SkipForLack(const std::string& feature);
// For a source that is only built, where the compiler saw none of its kernels.
Verdict SkipForNoKernel();
// For a launch that names no kernel, where only the compiler could tell that there are several.
Verdict KernelNotNamed();

}  // namespace kcheck
