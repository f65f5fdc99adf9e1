#include "devices/farm/board_program.h"

#include <fmt/core.h>

#include <cmath>

#include "core/text.h"
#include "devices/farm/board_capture.h"
#include "devices/farm/shell.h"
#include "devices/recording/recorded_run.h"

namespace kcheck {
namespace {

constexpr std::string_view kLacksLine = "lacks ";

// `recorder` is the words that go before the program's, if any.
std::string ProgramScript(const BoardSettings& board, const Command& command, double timeout,
                          const std::vector<std::string>& recorder) {
  const auto require = [](std::string_view test, const std::string& what) {
    return fmt::format("{} || {{ printf %s {}; exit; }}\n", test, ShellQuote(std::string(kLacksLine) + what));
  };
  const std::string& program = command.argv.at(0);
  std::string script =
      require(fmt::format("cd \"$(from_home {})\"", ShellQuote(board.programs)), board.programs);
  if (!Contains(program, "/"))
    script += require("command -v -- " + ShellQuote(program) + " >/dev/null", program);
  for (const std::string& word : command.argv) {
    std::error_code ignored;
    const bool is_path =
        &word == &program ? Contains(word, "/") : is_regular_file(command.folder / word, ignored);
    if (is_path) script += require(fmt::format("[ -e {} ]", ShellQuote(word)), word);
  }
  // Through env, so that a knob cannot change a variable of the script.
  std::vector<std::string> words = {fmt::format("{:.0f}", std::ceil(timeout)), "env"};
  for (const auto& [name, value] : command.environment) words.push_back(fmt::format("{}={}", name, value));
  words.insert(words.end(), {"sh", "-c", "exec \"$@\"", "sh"});
  return script + "run_program" + QuoteWords(words) + QuoteWords(recorder) + QuoteWords(command.argv);
}

Outcome OutcomeOf(ShellAnswer answer) {
  using End = Outcome::End;
  if (!answer.status) return {.end = End::kLost, .log = "the link failed: " + LastWords(answer.errors)};
  Outcome outcome{.phase = Phase::kLaunch, .call = "the program", .log = std::move(answer.errors)};
  if (answer.status == 0) return outcome;
  outcome.end = answer.output.starts_with("timeout") ? End::kTimedOut : End::kDied;
  if (outcome.end == End::kTimedOut) return outcome;
  const Exit exit = ExitOfShellStatus(*answer.status);
  outcome.signal = exit.signal;
  outcome.exit_code = exit.code;
  return outcome;
}

struct WatchedAnswer {
  ShellAnswer answer;
  std::shared_ptr<TemporaryFolder> recording;
};

// Nothing where the recorder cannot run on this board, and the program has therefore not run.
std::optional<WatchedAnswer> RunUnderRecorder(const Board& board, const Command& command, double timeout) {
  const BoardSettings& settings = board.settings();
  std::string recorder, remote;
  try {
    recorder = InstallRecorder(board);
    remote = NewRecording(settings, capture::SettingsJson({.watch_only = true}));
  } catch (const ToolError&) {
    return std::nullopt;
  }
  WatchedAnswer watched{
      AskBoard(settings, ProgramScript(settings, command, timeout, {recorder, remote, "--"}), timeout + 1)};
  if (!watched.answer.status) return watched;
  bool started = true;
  if (watched.answer.status != 0) {
    watched.recording = std::make_shared<TemporaryFolder>();
    try {
      FetchRecording(settings, remote, watched.recording->path());
      started = capture::ProgramStarted(watched.recording->path());
    } catch (const ToolError&) {
      watched.recording.reset();
    }
  }
  AskBoard(settings, "rm -rf " + ShellQuote(remote));
  return started ? std::optional(std::move(watched)) : std::nullopt;
}

}  // namespace

BoardProgramRun RunOnBoards(BoardPool& pool, const std::string& test, const Command& command,
                            double timeout) {
  for (const Roster::Entry* entry : pool.boards()) {
    const BoardSettings& board = entry->board.settings();
    if (board.programs.empty())
      return {fmt::format("the farm file gives board {} no `programs:` folder to run it in", board.name)};
  }
  BoardProgramRun run;
  const auto run_in_slot = [&](Roster::Lease& lease) -> Outcome {
    const BoardSettings& board = lease.board().settings();
    // The program gets the memory of the slot's worker.
    lease.worker.reset();
    std::optional<WatchedAnswer> watched = RunUnderRecorder(lease.board(), command, timeout);
    if (!watched)
      watched = {AskBoard(board, ProgramScript(board, command, timeout, {}), timeout + 1), nullptr};
    run.recording = watched->recording;
    ShellAnswer& answer = watched->answer;
    if (!answer.status || !answer.output.starts_with(kLacksLine)) return OutcomeOf(std::move(answer));
    run.skipped_because = fmt::format("board {} {}", board.name, Printable(answer.output));
    return {};
  };
  run.outcome = pool.Run({.test = test,
                          .identity = [&] { return Exports(command.environment) + QuoteWords(command.argv); },
                          .run = run_in_slot});
  return run;
}

}  // namespace kcheck
