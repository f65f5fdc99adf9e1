#include "harness/running/programs/program_verdict.h"

#include <fmt/core.h>

#include "core/text.h"
#include "harness/diagnosis/causes.h"
#include "harness/diagnosis/limits.h"
#include "harness/loading/case_file.h"
#include "harness/running/capture/captured_case.h"
#include "harness/running/planning/plan.h"
#include "harness/running/planning/variant.h"
#include "harness/running/prediction.h"

namespace kcheck {
namespace {

constexpr std::string_view kCaptureAdvice =
    "for that kernel's own diagnosis and reproducer, use `kcheck capture`";

Verdict ProgramFailure(const Exit& exit, std::string_view when, std::string kernel = {}) {
  const std::string ending = fmt::format("the program {}{}", Describe(exit), when);
  return Failure(exit.timed_out ? Cause::kTimeout : Cause::kCrash, ending, ending, std::move(kernel));
}

Verdict JudgeIncident(const Exit& exit, const capture::Incident& incident, const capture::Recording& seen,
                      const Profile& device) {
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
  verdict.details.emplace_back(kCaptureAdvice);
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
  if (seen.failures.empty()) {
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

Verdict PredictProgram(const capture::Recording& seen, const Profile& board) {
  Verdict whole{.evidence = Evidence::kPredicted};
  if (seen.launches.empty()) return whole;
  const TemporaryFolder folder;
  const capture::CaptureSummary summary = capture::WriteCapturedCase(seen.folder, folder.path());
  std::string unchecked =
      seen.left_out > 0 ? "it has more distinct launches than are recorded" : summary.write_error;
  for (const PlannedTest& planned : Plan({LoadCaseFile(summary.case_file, {})}, {})) {
    if (!planned.test.unsupported.empty()) {
      unchecked = planned.test.name + ": " + planned.test.unsupported;
      continue;
    }
    // The program has lived through a build that failed.
    const Job job = MakeVariant(planned.test, planned.variants.at(0)).job;
    if (job.build_only()) continue;
    Verdict part = Predict(job, board);
    if (part.succeeded()) continue;
    part.details.emplace_back(kCaptureAdvice);
    if (part.status != Status::kRisk) return part;
    whole = std::move(part);
  }
  if (unchecked.empty() || whole.status == Status::kRisk) return whole;
  return {.status = Status::kSkip,
          .evidence = Evidence::kPredicted,
          .message = "it ran on the CPU, but cannot be held against the profile: " + unchecked};
}

}  // namespace kcheck
