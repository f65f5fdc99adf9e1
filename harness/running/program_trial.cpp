#include "harness/running/program_trial.h"

#include <fmt/core.h>

#include "core/text.h"
#include "harness/diagnosis/limits.h"
#include "harness/running/board_trial.h"
#include "harness/running/user_generator.h"

namespace kcheck {
namespace {

Verdict RunProgramOnce(const Variant& variant, const Target& target) {
  const Test& test = *variant.test;
  Command command = UserCommand(std::get<WholeProgram>(test.subject).argv, test, variant.bindings);
  for (const auto& [name, value] : variant.bindings) command.environment[name] = ToString(value);
  if (target.boards != nullptr) return RunProgramOnBoards(test, command, *target.boards);
  const Finished finished = RunToEnd(command, test.timeout);
  if (finished.exit.ok()) return {};
  const std::string ending = "the program " + Describe(finished.exit);
  Verdict verdict = Failure(finished.exit.timed_out ? Cause::kTimeout : Cause::kCrash, ending, ending);
  verdict.log = finished.errors;
  return verdict;
}

}  // namespace

Verdict RunProgramTrial(const Variant& variant, const Target& target, const TrialSettings& settings) {
  if (target.kind != Target::Kind::kReal) {
    return {.status = Status::kSkip, .message = "a whole program runs only on a real device"};
  }
  Verdict verdict = RunProgramOnce(variant, target);
  const int reruns = settings.probe ? (verdict.failed() ? 0 : settings.repeats) : (verdict.failed() ? 1 : 0);
  for (int run = 0; run < reruns; ++run) {
    const Verdict again = RunProgramOnce(variant, target);
    // A board that is lost now does not undo a failure that was seen, and confirms no pass.
    if (!again.failed() && !again.succeeded()) return verdict.failed() ? verdict : again;
    if (again.failed() == verdict.failed()) continue;
    if (again.failed()) verdict = again;
    verdict.status = Status::kFlaky;
    break;
  }
  return verdict;
}

}  // namespace kcheck
