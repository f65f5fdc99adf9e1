// Runs a `command:` test's program on a board.
#pragma once

#include <memory>

#include "core/files.h"
#include "devices/farm/pool.h"

namespace kcheck {

struct BoardProgramRun {
  std::string skipped_because;  // Where the boards do not have the program.
  // kCompleted, kDied with its exit code or signal, kTimedOut, kLost or kTookBoardsDown. The log is its
  // errors.
  Outcome outcome;
  // How far a program that failed got. Null where the board has no recorder, or it did not come back.
  std::shared_ptr<const TemporaryFolder> recording;
};

// `command.folder` is the case's, on the host: a file that the command names there must be on the board too.
BoardProgramRun RunOnBoards(BoardPool& pool, const std::string& test, const Command& command, double timeout);

}  // namespace kcheck
