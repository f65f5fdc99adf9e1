#include "harness/running/program_trial.h"

#include <fmt/core.h>

#include "core/text.h"
#include "harness/diagnosis/limits.h"
#include "harness/running/user_generator.h"

namespace kcheck {
namespace {

Verdict RunProgramOnce(const Variant& variant) {
  const Test& test = *variant.test;
  Command command = UserCommand(std::get<WholeProgram>(test.subject).argv, test, variant.bindings);
  for (const auto& [name, value] : variant.bindings) command.environment[name] = ToString(value);
  const Finished finished = RunToEnd(command, test.timeout);
  if (finished.exit.ok()) return {};
  const std::string ending = "the program " + Describe(finished.exit);
  Verdict verdict = Failure(finished.exit.timed_out ? Cause::kTimeout : Cause::kCrash, ending, ending);
  verdict.log = finished.errors;
  return verdict;
}

}  // namespace

Verdict RunProgramTrial(const Variant& variant, const Target& target, const TrialSettings& settings) {
  if (target.kind != Target::Kind::kReal || target.remote_slots > 0) {
    return {.status = Status::kSkip, .message = "a whole program runs only on a device of this machine"};
  }
  Verdict verdict = RunProgramOnce(variant);
  const int reruns = settings.probe ? (verdict.failed() ? 0 : settings.repeats) : (verdict.failed() ? 1 : 0);
  for (int run = 0; run < reruns; ++run) {
    const Verdict again = RunProgramOnce(variant);
    if (again.failed() == verdict.failed()) continue;
    if (again.failed()) verdict = again;
    verdict.status = Status::kFlaky;
    break;
  }
  return verdict;
}

}  // namespace kcheck
