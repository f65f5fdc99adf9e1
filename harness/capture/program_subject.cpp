#include "harness/capture/program_subject.h"

#include "core/user_command.h"
#include "devices/capture/recording.h"
#include "harness/capture/captured_case.h"
#include "harness/running/prepare.h"
#include "harness/targets/program_verdict.h"

namespace kcheck {
namespace {

Verdict NotHeldAgainstProfile(const std::string& why) {
  return {.status = Status::kSkip,
          .evidence = Evidence::kPredicted,
          .left_out = true,
          .message = "it ran, but cannot be held against the profile: " + why};
}

// Holds each launch of a program against the target's limits.
Verdict PredictLaunches(const Path& recording, const Target& target) {
  const capture::Recording seen = capture::ReadRecording(recording);
  if (seen.launch_count == 0) {
    return NotHeldAgainstProfile(seen.build_count == 0 ? "no OpenCL call was seen" : "no launch was seen");
  }
  const TemporaryFolder folder;
  capture::CapturedCase captured = capture::ConvertRecording(seen, folder.path());
  std::string unchecked =
      seen.left_out > 0 ? "it has more distinct launches than are recorded" : captured.summary.write_error;
  for (const auto& [why, names] : seen.missed) {
    const bool launched = why == capture::kMissedCommandBuffer || why == capture::kMissedKernel;
    if (launched) unchecked = "the launches of " + names.begin()->first + " were not recorded";
  }
  Verdict whole{.evidence = Evidence::kPredicted};
  for (CaseEntry& entry : captured.entries) {
    if (!entry.test.unsupported.empty()) {
      unchecked = entry.test.name + ": " + entry.test.unsupported;
      continue;
    }
    auto& source = std::get<SourceText>(entry.test.subject);
    source.text = ReadTextFile(source.file);
    source.folder = source.file.parent_path();
    const PlannedTest planned = std::move(Plan({{.tests = {std::move(entry.test)}}}, {}).at(0));
    // The program has lived through a build that failed.
    const Job job = MakeVariant(planned.test, planned.variants.at(0)).job;
    if (job.build_only()) continue;
    Verdict part = target.Predict(job, job.options).value_or(Verdict());
    if (part.succeeded()) continue;
    part.details.emplace_back(kCaptureAdvice);
    if (part.status != Status::kRisk) return part;
    whole = std::move(part);
  }
  return unchecked.empty() || whole.status == Status::kRisk ? whole : NotHeldAgainstProfile(unchecked);
}

class ProgramSubject : public Subject {
 public:
  ProgramSubject(const Variant& variant, const Target& target, FilesRead& files_read)
      : variant_(variant), target_(target), files_read_(files_read) {}

  // Every run of a program is a fresh process.
  Attempt Try(Conditions /*conditions*/) override {
    const Test& test = *variant_.test;
    Command command = UserCommand(std::get<WholeProgram>(test.subject).argv, test, variant_.bindings);
    for (const auto& [name, value] : variant_.bindings) command.environment[name] = ToString(value);
    ProgramRun run;
    const auto start = [&] { run = target_.RunProgram(test, command); };
    target_.abilities().remote_slots > 0 ? start() : files_read_.Watch(test, {}, start);
    if (!run.recording) return {run.verdict};
    Verdict predicted = PredictLaunches(run.recording->path(), target_);
    const bool settled = predicted.failed();
    // A prediction has the figures that a bare refusal lacks.
    if (run.verdict.failed() && !settled) return {run.verdict};
    if (settled) predicted.log = run.verdict.log;
    return {.verdict = std::move(predicted), .settled = settled};
  }

 private:
  const Variant& variant_;
  const Target& target_;
  FilesRead& files_read_;
};

}  // namespace

std::unique_ptr<Subject> MakeProgramSubject(const Variant& variant, const TrialContext& context) {
  return std::make_unique<ProgramSubject>(variant, context.target, context.resources.files_read);
}

}  // namespace kcheck
