#include "harness/running/programs/board_trial.h"

#include "devices/farm/board_program.h"
#include "harness/diagnosis/causes.h"
#include "harness/running/programs/program_verdict.h"

namespace kcheck {

Verdict RunProgramOnBoards(const Test& test, const Command& command, BoardPool& boards) {
  const auto [skipped_because, outcome] =
      RunOnBoards(boards, test.where.file + ": " + test.name, command, test.timeout);
  if (!skipped_because.empty()) return {.status = Status::kSkip, .message = skipped_because};
  if (outcome.clean()) return {};
  if (outcome.end == Outcome::End::kLost) return ErrorVerdict(outcome.log);
  if (outcome.end != Outcome::End::kTookBoardsDown)
    return JudgeProgram(outcome.exit(), outcome.log, nullptr, boards.profile());
  Verdict verdict = TookBoardsDown();
  verdict.log = outcome.log;
  return verdict;
}

}  // namespace kcheck
