#include "harness/trial/kernel_subject.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/source_tokens.h"
#include "core/text.h"

namespace kcheck {

KernelSubject::KernelSubject(const Variant& variant, const Target& target, std::unique_ptr<Oracle> oracle,
                             Sessions& sessions, KernelSettings settings)
    : variant_(variant),
      target_(target),
      oracle_(std::move(oracle)),
      sessions_(sessions),
      settings_(std::move(settings)) {}

std::optional<Verdict> KernelSubject::Foresee() {
  const std::vector<std::string> listed = target_.profile().extensions.value_or(std::vector<std::string>());
  for (const std::string& extension : variant_.test->required_extensions) {
    if (std::ranges::count(listed, extension) > 0) continue;
    return Verdict{.status = Status::kSkip,
                   .message = fmt::format("needs {}, which the device does not list", extension)};
  }
  predicted_ = target_.Predict(variant_.job, settings_.options);
  if (!predicted_) return std::nullopt;
  const bool build_only = variant_.job.build_only();
  if (build_only && predicted_->status == Status::kPass) predicted_->status = Status::kBuilt;
  // What would outlast a GPU's watchdog takes the emulator far longer. A probe with the same risk is no cure.
  const bool is_futile = predicted_->status == Status::kRisk &&
                         (predicted_->cause == Cause::kTimeout || predicted_->cause == settings_.to_cure);
  const bool launches = (settings_.probe || target_.abilities().launches_variants) && !is_futile;
  return predicted_->survived() && launches && !build_only ? std::nullopt : predicted_;
}

void KernelSubject::Prepare() {
  // With no rounds, the driver is only asked for the buffers, and may refuse them.
  if (variant_.job.build_only() || !settings_.too_large.empty()) {
    check_ = Check{.compares = false};
    return;
  }
  check_ = oracle_->MakeCheck(target_.machine(), settings_.runners);
  if (!target_.abilities().checks_accesses || !check_->compares) return;
  // Rounds that differ only in their poison add nothing there.
  Rounds distinct;
  for (Round& round : check_->rounds) {
    if (std::ranges::count(distinct, round.fills, &Round::fills) == 0) distinct.push_back(std::move(round));
  }
  check_->rounds = std::move(distinct);
}

Outcome KernelSubject::Run(const Job& job, RunOptions options) const {
  options.build_timeout = settings_.build_timeout;
  options.test = variant_.test->where.file + ": " + variant_.test->name;
  return target_.Run(job, options, sessions_);
}

Outcome KernelSubject::RunUnder(Conditions conditions, const Job& job, bool wants_outputs, bool& assisted) {
  const bool usual = conditions == Conditions::kUsual;
  // Neighbouring tests often have one source, as in a capture.
  const RunOptions options{.fresh = !usual && conditions != Conditions::kOtherWorker,
                           .uncached = conditions == Conditions::kUncached,
                           .other_worker = conditions == Conditions::kOtherWorker,
                           .keep_worker = target_.abilities().reuses_workers,
                           .keep_program = usual && (wants_outputs || target_.abilities().shares_builds),
                           .wants_outputs = wants_outputs};
  if (settings_.shared && (usual || conditions == Conditions::kAsAtFirst)) {
    Outcome outcome = Run(settings_.shared->redirected(job), options);
    assisted = true;
    if (outcome.clean() || outcome.phase != Phase::kBuild) return outcome;
    // The shared build may have failed for another variant. If no launch was reached, nobody can use it.
    if (outcome.launch < 0) settings_.shared->abandon();
    settings_.shared.reset();
  }
  Outcome outcome = Run(job, options);
  assisted = outcome.used_cache;
  return outcome;
}

Verdict KernelSubject::VerdictOn(const Attempt& attempt, const Experiment& experiment) const {
  Verdict verdict = target_.Judge(attempt.job, attempt.outcome, experiment);
  if (attempt.compared && attempt.outcome.end == Outcome::End::kCompleted) {
    if (verdict.survived()) verdict.unchecked_because = unchecked_because_;
    verdict.numerics = verdict.unchecked_because.empty() ? Numerics::kChecked : Numerics::kUnchecked;
  }
  if (verdict.status == Status::kBuilt && attempt.outcome.kernels.empty() &&
      !FindKernels(attempt.job.source).empty())
    return SkipForNoKernel();
  if (!attempt.outcome.log.empty() && CallsPrintf(attempt.job.source)) verdict.printed = attempt.outcome.log;
  DescribeWrongElements(attempt.job, attempt.outcome, *check_, verdict);
  if (!note_.empty()) verdict.details.push_back(note_);
  if (variant_.reduced) {
    std::vector<std::string> shapes;
    for (const TensorType& input : variant_.operation->inputs) shapes.push_back(ToString(input.shape));
    verdict.details.push_back("run at a reduced shape: " + Join(shapes, ", "));
  }
  return predicted_ ? target_.Combine(*predicted_, std::move(verdict)) : verdict;
}

Attempt KernelSubject::Try(Conditions conditions) {
  if (!check_) {
    if (std::optional<Verdict> verdict = Foresee())
      return {.verdict = std::move(*verdict), .job = variant_.job, .settled = true};
    Prepare();
  }
  Attempt attempt{.compared = check_->compares};
  const RunJob run = [&](const Job& job, bool wants_outputs) {
    Outcome outcome = RunUnder(
        conditions, job, wants_outputs || variant_.passes_on_outputs || settings_.votes, attempt.assisted);
    // A second change of worker could bring the first back.
    if (conditions == Conditions::kOtherWorker) conditions = Conditions::kUsual;
    return outcome;
  };
  // The rounds that failed before come first. That saves measuring again, and keeps the ranges as they were.
  Checked checked = failed_.empty() ? Checked() : RunCheck({.rounds = failed_}, variant_.job, run, {});
  if (checked.outcome.clean()) checked = RunCheck(*check_, variant_.job, run, settings_.runners);
  if (checked.is_own_job) failed_ = checked.job.rounds;
  attempt.job = std::move(checked.job);
  attempt.outcome = std::move(checked.outcome);
  unchecked_because_ = std::move(checked.unchecked_because);
  note_ = std::move(checked.note);
  if (attempt.outcome.clean() && !settings_.too_large.empty() && !variant_.job.build_only())
    throw ToolError(settings_.too_large);
  attempt.verdict = VerdictOn(attempt, nullptr);
  attempt.lost = attempt.outcome.end == Outcome::End::kLost && !attempt.verdict.failed() &&
                 !target_.abilities().retries_lost_jobs;
  return attempt;
}

void KernelSubject::Explain(Attempt& failure) {
  Verdict explained = VerdictOn(failure, [&](const Job& job) { return Run(job, {.fresh = true}); });
  if (explained.failed()) failure.verdict = std::move(explained);
}

}  // namespace kcheck
