// Runs shell scripts on a board. A script goes down standard input, never through a command line, so it needs
// no second layer of quoting and works alike behind ssh, adb and any prefix.
#pragma once

#include "core/board.h"
#include "core/embedded.h"
#include "core/process.h"

namespace kcheck {

EmbeddedFiles FarmScripts();

// As in board.sh.
inline constexpr int kBadDiskStatus = 4;

struct ShellAnswer {
  std::optional<int> status;  // None where the link failed; `errors` then says how.
  std::string output;
  std::string errors;
};

// A shell gives a death by signal as 128 more than its number.
Exit ExitOfShellStatus(int status);

std::string QuoteWords(const std::vector<std::string>& words);
std::string Exports(const std::map<std::string, std::string>& environment);

Command ShellCommand(const BoardSettings& board);
// What to write to that command: `script`, with the board's environment and the functions of board.sh.
std::string ShellOpening(const BoardSettings& board, std::string_view script);

// A script under way on a board.
class BoardScript {
 public:
  // Returns once it has begun, or the link has failed.
  BoardScript(const BoardSettings& board, std::string_view script);

  // For its input and output. Null where it did not begin.
  Child* streams() { return began_ ? &shell_ : nullptr; }
  std::string TakeErrors();
  // Waits for its end, for `seconds` more than the board's silence. The answer has what was not read yet.
  ShellAnswer Finish(double seconds = 0);

 private:
  const BoardSettings& board_;
  Child shell_;
  Deadline login_;
  bool began_ = false;
};

// The script may take `seconds` more than the board's silence. Without `input`, its input stays open and
// empty.
ShellAnswer AskBoard(const BoardSettings& board, std::string_view script, double seconds = 0,
                     std::optional<std::string_view> input = std::nullopt);

// The next line of a child's output, or none at its end, at the deadline, or past 64 KiB.
std::optional<std::string> ReadLine(Child& child, Deadline deadline);
// One printable line, from the last few that are not blank.
std::string LastWords(std::string_view text);

}  // namespace kcheck
