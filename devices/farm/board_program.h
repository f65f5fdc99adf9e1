// Runs the program of a `command:` test, or of `kcheck run --`, on a board.
#pragma once

#include <memory>

#include "core/files.h"
#include "devices/farm/pool.h"
#include "devices/recording/recorded_run.h"

namespace kcheck {

struct BoardProgram {
  // `command.folder` is the case's, on the host: a file that the command names there must be on the board
  // too.
  Command command;
  capture::RecorderSettings recorder;
  double timeout = 0;
  bool in_foreground = false;  // It has no deadline, and what it prints is shown as it comes.
};

struct BoardProgramRun {
  std::string skipped_because;  // Where the boards do not have the program.
  // kCompleted, kDied with its exit code or signal, kTimedOut, kLost or kTookBoardsDown. The log is its
  // errors.
  Outcome outcome;
  bool interrupted = false;
  // All that the recorder wrote. Null where it cannot run on the board, or a failed program's did not come
  // back.
  std::shared_ptr<TemporaryFolder> recording;
};

// Throws ToolError where a program in the foreground cannot be started under the recorder.
BoardProgramRun RunOnBoards(BoardPool& pool, const std::string& test, const BoardProgram& program);

}  // namespace kcheck
