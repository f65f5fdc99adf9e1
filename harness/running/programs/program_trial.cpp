#include "harness/running/programs/program_trial.h"

#include <fmt/core.h>

#include "core/text.h"
#include "devices/capture/recording.h"
#include "harness/running/capture/recorded_run.h"
#include "harness/running/planning/user_generator.h"
#include "harness/running/programs/board_trial.h"
#include "harness/running/programs/program_verdict.h"

namespace kcheck {
namespace {

Verdict RunProgramOnce(const Variant& variant, const Target& target) {
  const Test& test = *variant.test;
  Command command = UserCommand(std::get<WholeProgram>(test.subject).argv, test, variant.bindings);
  for (const auto& [name, value] : variant.bindings) command.environment[name] = ToString(value);
  if (target.boards != nullptr) return RunProgramOnBoards(test, command, *target.boards);

  // The recorder keeps the program to the device that the result names, and sees how far it gets.
  const Profile& device = target.device->profile();
  capture::RecorderSettings settings{.device_type = static_cast<uint64_t>(device.type.value_or(0)),
                                     .platform = device.platform,
                                     .max_data_bytes = target.is_predicted() ? capture::kDefaultDataBytes : 0,
                                     .watch_only = !target.is_predicted()};
  if (target.is_predicted()) settings.board = target.profile;
  const TemporaryFolder recording;
  command.argv = capture::PrepareRecording(command.argv, recording.path(), settings, {});
  command.output_is_log = true;
  const Finished finished = RunToEnd(command, test.timeout);
  if (!capture::ProgramStarted(recording.path()))
    throw ToolError(ReplaceAll(Trim(finished.errors), "kcheck-record: ", ""));
  const capture::Recording seen = capture::ReadRecording(recording.path());
  Verdict verdict = JudgeProgram(finished.exit, finished.errors, &seen, device);
  if (!target.is_predicted()) return verdict;
  if (verdict.succeeded()) return PredictProgram(seen, target.profile);
  verdict.details.emplace_back(kSeenOnCpu);
  return verdict;
}

}  // namespace

Verdict RunProgramTrial(const Variant& variant, const Target& target, const TrialSettings& settings) {
  if (!target.runs_at_full_size()) {
    return {.status = Status::kSkip,
            .message = "a whole program cannot run here; `kcheck capture` makes tests of its kernels"};
  }
  Verdict verdict = RunProgramOnce(variant, target);
  const int reruns = settings.probe ? (verdict.failed() ? 0 : settings.repeats) : (verdict.failed() ? 1 : 0);
  for (int run = 0; run < reruns; ++run) {
    const Verdict again = RunProgramOnce(variant, target);
    // A board that is lost now does not undo a failure that was seen, and confirms no pass.
    if (again.status == Status::kError || again.status == Status::kSkip)
      return verdict.failed() ? verdict : again;
    if (again.failed() == verdict.failed()) continue;
    if (again.failed()) verdict = again;
    verdict.status = Status::kFlaky;
    break;
  }
  return verdict;
}

}  // namespace kcheck
