// `command:` tests on a farm's boards.
#pragma once

#include "harness/running/trial.h"

namespace kcheck {

// One run. It is skipped, with the reason, where the boards do not have the program.
Verdict RunProgramOnBoards(const Test& test, const Command& command, BoardPool& boards);

}  // namespace kcheck
