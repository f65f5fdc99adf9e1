// A pool of like boards.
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

  Verdict RunProgram(const Test& test, const Command& command) const override {
    const auto [skipped_because, outcome, recording] =
        RunOnBoards(boards_, test.where.file + ": " + test.name, command, test.timeout);
    if (!skipped_because.empty()) return {.status = Status::kSkip, .message = skipped_because};
    if (outcome.clean()) return {};
    if (outcome.end == Outcome::End::kLost) return ErrorVerdict(outcome.log);
    if (outcome.end != Outcome::End::kTookBoardsDown) {
      const capture::Recording seen =
          recording ? capture::ReadRecording(recording->path()) : capture::Recording();
      return JudgeProgram(outcome.exit(), outcome.log, recording ? &seen : nullptr, profile());
    }
    Verdict verdict = TookBoardsDown();
    verdict.log = outcome.log;
    return verdict;
  }

 private:
  BoardPool& boards_;
};

}  // namespace

std::unique_ptr<Target> MakeFarmTarget(std::string name, BoardPool& boards) {
  return std::make_unique<FarmTarget>(std::move(name), boards);
}

}  // namespace kcheck
