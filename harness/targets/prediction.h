// What a board that is not here would make of a job: its compilers' word, held against its profile.
#pragma once

#include <optional>
#include <string>

#include "core/job.h"
#include "core/profile.h"
#include "core/result.h"
#include "harness/diagnosis/causes.h"

namespace kcheck {

// Whether jobs are only compiled for it. Throws ToolError, saying how to install it, where a compiler that it
// cannot do without is missing.
bool IsCompileOnly(const Profile& board);

// Gives fail, risk, error, or else pass (built, on a compile-only device), with `evidence` and `usage`.
// Gives skip where a compile-only device's compiler cannot be asked. Launches nothing. Safe to call from many
// threads.
// `emulator` builds what clang refuses: it knows vendors' functions too. `options` are the user's own,
// with their -I folders.
Verdict Predict(const Job& job, const Profile& board, const Experiment& emulator = nullptr,
                const std::string& options = {});

// The failure that follows from the job's sizes alone, if any. Calls no compiler.
std::optional<Verdict> PredictFromSizes(const Job& job, const Profile& board);

// The job as `cpu` must build it to take the paths that the board would: feature macros are the board's.
Job AsOnBoard(const Job& job, const Profile& board, const Profile& cpu);

}  // namespace kcheck
