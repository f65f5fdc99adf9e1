#include "harness/targets/program_verdict.h"

#include <fmt/core.h>

#include "core/text.h"
#include "devices/recording/gaps.h"
#include "harness/diagnosis/causes.h"
#include "harness/diagnosis/limits.h"

namespace kcheck {
namespace {

Verdict ProgramFailure(const Exit& exit, std::string_view when, std::string kernel = {}) {
  const std::string ending = fmt::format("the program {}{}", Describe(exit), when);
  return Failure(exit.timed_out ? Cause::kTimeout : Cause::kCrash, ending, ending, std::move(kernel));
}

Verdict JudgeIncident(const Exit& exit, const capture::Incident& incident, const capture::Recording& seen,
                      const Profile& device) {
  if (incident.phase == Phase::kSetup) {
    const std::string refusal = fmt::format("{} returned {}", incident.call, ErrorName(incident.code));
    return Failure(
        Cause::kMissingFeature,
        fmt::format("the device lacks an image format ({}), and the program {}", refusal, Describe(exit)),
        refusal);
  }
  const bool in_build = incident.phase == Phase::kBuild;
  Verdict verdict = ProgramFailure(exit, in_build ? " in a build" : " in a launch", incident.kernel);
  if (incident.code != 0) {
    Job job{.launches = {{.kernel = incident.kernel}}};
    for (const capture::RecordedLaunch& launch : seen.launches) {
      if (launch.kernel == incident.kernel && !launch.failure.empty())
        job.launches[0] = {launch.kernel, launch.global, launch.local, launch.offset};
    }
    const Verdict refusal = Judge(job,
                                  {.end = Outcome::End::kRefused,
                                   .phase = incident.phase,
                                   .call = incident.call,
                                   .code = incident.code,
                                   .launch = in_build ? -1 : 0,
                                   .build_log = incident.log},
                                  device);
    if (refusal.failed()) {
      verdict.cause = refusal.cause;
      verdict.needed = refusal.needed;
      verdict.limit = refusal.limit;
      verdict.signature = refusal.signature;
    }
    verdict.message =
        fmt::format("a {} failed, and the program {}", in_build ? "build" : "launch", Describe(exit));
    verdict.details = {seen.failures.front()};
  } else if (in_build) {
    verdict.cause = exit.timed_out ? Cause::kCompilerTimeout : Cause::kCompilerCrash;
  }
  verdict.details.emplace_back("for that kernel's own diagnosis and reproducer, use `kcheck capture`");
  return verdict;
}

Verdict JudgeWatchedFailure(const Exit& exit, const capture::Recording& seen, const Profile& device) {
  // The first error wins, but a program that hangs in a later call has lived through it.
  if (seen.cut_short && (exit.timed_out || !seen.first_refusal))
    return JudgeIncident(exit, *seen.cut_short, seen, device);
  if (seen.first_refusal && !exit.timed_out) return JudgeIncident(exit, *seen.first_refusal, seen, device);
  Verdict verdict = ProgramFailure(exit, seen.launch_count > 0  ? " after launching kernels"
                                         : seen.build_count > 0 ? " after its builds, before any launch"
                                                                : " at start-up");
  verdict.details = seen.failures;
  for (const std::string& hazard : capture::DescribeHazards(seen)) verdict.details.push_back(hazard);
  if (verdict.details.empty()) {
    verdict.details.emplace_back(seen.launch_count + seen.build_count > 0
                                     ? "no OpenCL build or launch was seen to fail"
                                     : "no OpenCL build or launch was seen, so no kernel is to blame");
  }
  return verdict;
}

}  // namespace

Verdict JudgeProgram(const Exit& exit, std::string log, const capture::Recording* seen,
                     const Profile& device) {
  if (exit.ok()) return {};
  Verdict verdict = seen != nullptr ? JudgeWatchedFailure(exit, *seen, device) : ProgramFailure(exit, "");
  verdict.log = std::move(log);
  return verdict;
}

Verdict TooSlowToEmulate(double timeout) {
  return {.status = Status::kError,
          .left_out = true,
          .message = fmt::format(
              "the emulator did not check this: it was still at work after {} s. It is slower than "
              "a driver: raise `timeout`, or shrink the problem with --set",
              timeout)};
}

}  // namespace kcheck
