// A pool of like boards.
#include <fmt/core.h>

#include <cstring>

#include "devices/farm/board_capture.h"
#include "devices/farm/board_program.h"
#include "harness/targets/kinds.h"
#include "harness/targets/program_verdict.h"

namespace kcheck {
namespace {

class FarmTarget : public Target {
 public:
  FarmTarget(std::string name, BoardPool& boards)
      : Target(std::move(name), boards.profile(),
               {.retries_lost_jobs = true, .measures_time = true, .remote_slots = boards.slots()}, &boards),
        boards_(boards) {}

  RemoteRun RunProgram(const Test& test, const Command& command,
                       const capture::RecorderSettings& recorder) const override {
    const bool in_foreground = std::get<WholeProgram>(test.subject).from_command_line;
    const BoardProgramRun run = RunOnBoards(boards_, test.where.file + ": " + test.name,
                                            {command, recorder, test.timeout, in_foreground});
    return {VerdictOfRun(run, in_foreground), run.outcome.exit(), run.interrupted, run.outcome.log,
            run.recording};
  }

 private:
  // None where the recording is to decide.
  std::optional<Verdict> VerdictOfRun(const BoardProgramRun& run, bool in_foreground) const {
    const Outcome& outcome = run.outcome;
    if (!run.skipped_because.empty()) return Verdict{.status = Status::kSkip, .message = run.skipped_because};
    if (run.interrupted) return Verdict{.status = Status::kSkip, .message = "it was interrupted"};
    if (outcome.end == Outcome::End::kLost) return ErrorVerdict(outcome.log);
    if (outcome.end == Outcome::End::kTookBoardsDown) {
      Verdict verdict = TookBoardsDown();
      verdict.log = outcome.log;
      return verdict;
    }
    if (!run.recording) return JudgeProgram(outcome.exit(), outcome.log, nullptr, profile());
    if (const int error = capture::WriteErrorOf(run.recording->path()); error != 0)
      return ErrorVerdict(
          fmt::format("what the program did could not be written on the board: {}", std::strerror(error)));
    // Frameworks fall back to the CPU without a word, and the recorder can be bypassed.
    if (!in_foreground || !outcome.clean() || capture::ReadRecording(run.recording->path()).launch_count > 0)
      return std::nullopt;
    Verdict verdict{.status = Status::kSkip,
                    .left_out = true,
                    .message = "it ran, but no launch was seen, so nothing was checked"};
    if (const std::string_view why = WhyNothingWasSeen(boards_.boards()[0]->board); !why.empty())
      verdict.details.emplace_back(why);
    return verdict;
  }

  BoardPool& boards_;
};

}  // namespace

std::unique_ptr<Target> MakeFarmTarget(std::string name, BoardPool& boards) {
  return std::make_unique<FarmTarget>(std::move(name), boards);
}

}  // namespace kcheck
