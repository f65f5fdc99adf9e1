// Runs a `command:` test's program on a board.
#pragma once

#include "devices/farm/pool.h"

namespace kcheck {

struct BoardProgramRun {
  std::string skipped_because;  // Where the boards do not have the program.
  // kCompleted, kDied with its exit code or signal, kTimedOut, kLost or kTookBoardsDown. The log is its
  // errors.
  Outcome outcome;
};

// `command.folder` is the case's, on the host: a file that the command names there must be on the board too.
BoardProgramRun RunOnBoards(BoardPool& pool, const std::string& test, const Command& command, double timeout);

}  // namespace kcheck
