#include "harness/running/board_trial.h"

#include "devices/farm/board_program.h"
#include "harness/diagnosis/causes.h"
#include "harness/diagnosis/limits.h"

namespace kcheck {

Verdict RunProgramOnBoards(const Test& test, const Command& command, BoardPool& boards) {
  const auto [skipped_because, outcome] =
      RunOnBoards(boards, test.where.file + ": " + test.name, command, test.timeout);
  if (!skipped_because.empty()) return {.status = Status::kSkip, .message = skipped_because};
  if (outcome.clean()) return {};
  if (outcome.end == Outcome::End::kLost) return ErrorVerdict(outcome.log);
  const Exit exit{outcome.exit_code, outcome.signal, outcome.end == Outcome::End::kTimedOut};
  const std::string ending = "the program " + Describe(exit);
  Verdict verdict = outcome.end == Outcome::End::kTookBoardsDown
                        ? TookBoardsDown()
                        : Failure(exit.timed_out ? Cause::kTimeout : Cause::kCrash, ending, ending);
  verdict.log = outcome.log;
  return verdict;
}

}  // namespace kcheck
