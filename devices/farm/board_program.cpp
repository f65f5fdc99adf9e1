#include "devices/farm/board_program.h"

#include <fmt/core.h>

#include <cmath>

#include "core/error.h"
#include "core/text.h"
#include "devices/farm/board_capture.h"
#include "devices/farm/shell.h"

namespace kcheck {
namespace {

constexpr std::string_view kLacksLine = "lacks ";

// Runs the quoted `words` until the deadline, if the board has all that the command names.
ShellAnswer RunInBackground(const BoardSettings& board, const BoardProgram& run, const std::string& words) {
  const auto require = [](std::string_view test, const std::string& what) {
    return fmt::format("{} || {{ printf %s {}; exit; }}\n", test, ShellQuote(std::string(kLacksLine) + what));
  };
  const std::string& program = run.command.argv.at(0);
  std::string script = require("enter_programs " + ShellQuote(board.programs), board.programs);
  if (!Contains(program, "/"))
    script += require("command -v -- " + ShellQuote(program) + " >/dev/null", program);
  for (const std::string& word : run.command.argv) {
    std::error_code ignored;
    const bool is_path =
        &word == &program ? Contains(word, "/") : is_regular_file(run.command.folder / word, ignored);
    if (is_path) script += require(fmt::format("[ -e {} ]", ShellQuote(word)), word);
  }
  return AskBoard(board, fmt::format("{}run_program {:.0f}{}", script, std::ceil(run.timeout), words),
                  run.timeout + 1);
}

BoardProgramRun RunOf(const BoardSettings& board, ShellAnswer answer) {
  using End = Outcome::End;
  if (!answer.status)
    return {.outcome = {.end = End::kLost, .log = "the link failed: " + LastWords(answer.errors)}};
  if (answer.output.starts_with(kLacksLine))
    return {fmt::format("board {} {}", board.name, Printable(answer.output))};
  Outcome outcome{.phase = Phase::kLaunch, .call = "the program", .log = std::move(answer.errors)};
  if (answer.status != 0) outcome.end = answer.output.starts_with("timeout") ? End::kTimedOut : End::kDied;
  if (outcome.end == End::kDied) {
    const Exit exit = ExitOfShellStatus(*answer.status);
    outcome.signal = exit.signal;
    outcome.exit_code = exit.code;
  }
  return {.outcome = std::move(outcome)};
}

// False where the recorder did not start the program.
bool TakeRecording(const BoardRecording& remote, BoardProgramRun& run) {
  if (run.outcome.end == Outcome::End::kLost) return true;
  const auto folder = std::make_shared<TemporaryFolder>();
  try {
    remote.BringHome(folder->path());
  } catch (const ToolError& error) {
    // A failure stands without it, and a pass does not.
    if (run.outcome.clean()) run.outcome = {.end = Outcome::End::kLost, .log = error.what()};
    return true;
  }
  run.recording = folder;
  return !run.skipped_because.empty() || capture::ProgramStarted(folder->path());
}

BoardProgramRun RunForTest(const Board& board, const BoardProgram& program) {
  const BoardSettings& settings = board.settings();
  std::optional<BoardRecording> remote;
  try {
    remote.emplace(board, program.recorder);
  } catch (const ToolError&) {
    // The program's own exit is still a verdict.
  }
  if (remote) {
    BoardProgramRun run =
        RunOf(settings, RunInBackground(settings, program, remote->Invocation(program.command, {})));
    if (TakeRecording(*remote, run)) return run;
  }
  return RunOf(settings, RunInBackground(settings, program, PlainInvocation(program.command)));
}

BoardProgramRun RunForUser(const Board& board, const BoardProgram& program) {
  const BoardSettings& settings = board.settings();
  const BoardRecording remote(board, program.recorder);
  WatchedAnswer watched = WatchOnBoard(settings, remote.Invocation(program.command, settings.wrapper));
  BoardProgramRun run = RunOf(settings, std::move(watched.answer));
  if (!TakeRecording(remote, run) && !watched.interrupted)
    throw ToolError(fmt::format("the program was not started on board {}", settings.name));
  // It was we who killed it, so it is no reason to examine the board or to try again.
  if (watched.interrupted) run = {.interrupted = true, .recording = run.recording};
  return run;
}

}  // namespace

BoardProgramRun RunOnBoards(BoardPool& pool, const std::string& test, const BoardProgram& program) {
  for (const Roster::Entry* entry : pool.boards()) {
    const BoardSettings& board = entry->board.settings();
    if (board.programs.empty() && board.in_farm_file && !program.in_foreground)
      return {fmt::format("the farm file gives board {} no `programs:` folder to run it in", board.name)};
  }
  BoardProgramRun run;
  const auto run_in_slot = [&](Roster::Lease& lease) {
    // The program gets the memory of the slot's worker.
    lease.worker.reset();
    run = program.in_foreground ? RunForUser(lease.board(), program) : RunForTest(lease.board(), program);
    return run.outcome;
  };
  const Command& command = program.command;
  Outcome outcome =
      pool.Run({.test = test,
                .identity = [&] { return Exports(command.environment) + QuoteWords(command.argv); },
                .run = run_in_slot});
  run.outcome = std::move(outcome);
  return run;
}

}  // namespace kcheck
