// Runs a program on a board under kcheck-record, and brings the recording home.
#pragma once

#include "devices/farm/board.h"
#include "devices/farm/shell.h"
#include "devices/recording/recorded_run.h"

namespace kcheck {

// A folder on a board, ready for a program to be recorded into.
class BoardRecording {
 public:
  // Copies the recorder there if need be. Throws ToolError.
  BoardRecording(const Board& board, capture::RecorderSettings settings);

  // The quoted words that run `command` under the recorder, after the words of `wrapper`.
  std::string Invocation(Command command, const std::vector<std::string>& wrapper) const;
  // Copies all that was written there into `recording`, and removes the folder. Throws ToolError.
  void BringHome(const Path& recording) const;

 private:
  const BoardSettings& board_;
  capture::RecorderSettings settings_;
  std::string recorder_, folder_;
};

// The quoted words that run `command` with its environment.
std::string PlainInvocation(const Command& command);

struct WatchedAnswer {
  ShellAnswer answer;  // With no status where the board fell silent or the link dropped.
  bool interrupted = false;
};
// Runs the quoted `words` with no deadline, in the board's folder for programs. What they print goes to our
// standard streams. A signal that asks us to stop stops them instead, so that a hung launch is still
// recorded.
WatchedAnswer WatchOnBoard(const BoardSettings& board, const std::string& words);

struct BoardCapture {
  int status = 0;       // The program's, as a shell gives it.
  std::string trouble;  // Where the board was lost while the program ran. The recording may then be missing.
};
// Throws ToolError.
BoardCapture RecordOnBoard(Board& board, const std::vector<std::string>& program,
                           const capture::RecorderSettings& settings, const Path& recording);

// What to try where a program on this board showed no OpenCL call. Empty where there is nothing to add.
std::string_view WhyNothingWasSeen(const Board& board);

}  // namespace kcheck
