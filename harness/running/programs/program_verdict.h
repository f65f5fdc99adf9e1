// What a whole program's end means, from its exit and from what the recorder saw it do.
#pragma once

#include "core/process.h"
#include "core/profile.h"
#include "core/result.h"
#include "harness/running/capture/journals.h"

namespace kcheck {

// `seen` is null where the program was not watched.
Verdict JudgeProgram(const Exit& exit, std::string log, const capture::Recording* seen,
                     const Profile& device);

// Holds each launch of a program that passed on the CPU against the board's profile.
Verdict PredictProgram(const capture::Recording& seen, const Profile& board);

}  // namespace kcheck
