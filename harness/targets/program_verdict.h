// What a whole program's end means, from its exit and from what the recorder saw it do.
#pragma once

#include "core/process.h"
#include "core/profile.h"
#include "core/result.h"
#include "devices/recording/journals.h"

namespace kcheck {

// `seen` is null where the program was not watched.
Verdict JudgeProgram(const Exit& exit, std::string log, const capture::Recording* seen,
                     const Profile& device);

// For a kernel or a program whose work-groups were still ending when its time was up.
Verdict TooSlowToEmulate(double timeout);

}  // namespace kcheck
