// What a whole program's end means, from its exit and from what the recorder saw it do.
#pragma once

#include "core/process.h"
#include "core/profile.h"
#include "core/result.h"
#include "devices/recording/journals.h"
#include "devices/recording/recorded_run.h"

namespace kcheck {

inline constexpr std::string_view kCaptureAdvice =
    "for that kernel's own diagnosis and reproducer, use `kcheck capture`";

// `seen` is null where the program was not watched.
Verdict JudgeProgram(const Exit& exit, std::string log, const capture::Recording* seen,
                     const Profile& device);

// For a kernel or a program whose work-groups were still ending when its time was up.
Verdict TooSlowToEmulate(double timeout);

// Runs the program on this machine under the recorder, which keeps it to `device` and sees how far it gets.
// `recording` must be empty. Throws ToolError where it cannot be started.
Verdict RunWatched(Command command, double timeout, const Profile& device, capture::RecorderSettings settings,
                   const Path& recording);

}  // namespace kcheck
