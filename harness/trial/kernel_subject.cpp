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

void KernelSubject::RunUnder(Conditions conditions, bool wants_outputs, Attempt& attempt) {
  const bool usual = conditions == Conditions::kUsual;
  // Neighbouring tests often have one source, as in a capture.
  const RunOptions options{.fresh = !usual,
                           .uncached = conditions == Conditions::kUncached,
                           .keep_program = usual && (wants_outputs || target_.abilities().shares_builds),
                           .wants_outputs = wants_outputs};
  if (settings_.shared && (usual || conditions == Conditions::kAsAtFirst)) {
    attempt.outcome = Run(settings_.shared->redirected(attempt.job), options);
    attempt.assisted = true;
    if (attempt.outcome.clean() || attempt.outcome.phase != Phase::kBuild) return;
    // That says nothing of this variant. Where no launch was reached, the whole program is at fault.
    if (attempt.outcome.launch < 0) settings_.shared->abandon();
    settings_.shared.reset();
  }
  attempt.outcome = Run(attempt.job, options);
  attempt.assisted = attempt.outcome.used_cache;
}

Verdict KernelSubject::VerdictOn(const Attempt& attempt, const Check& check,
                                 const Experiment& experiment) const {
  Verdict verdict = target_.Judge(attempt.job, attempt.outcome, experiment);
  if (attempt.compared && attempt.outcome.end == Outcome::End::kCompleted) {
    if (verdict.survived()) verdict.unchecked_because = check.blind_because;
    verdict.numerics = verdict.unchecked_because.empty() ? Numerics::kChecked : Numerics::kUnchecked;
  }
  if (verdict.status == Status::kBuilt && attempt.outcome.kernels.empty() &&
      !FindKernels(attempt.job.source).empty())
    return SkipForNoKernel();
  if (!attempt.outcome.log.empty() && CallsPrintf(attempt.job.source)) verdict.printed = attempt.outcome.log;
  DescribeWrongElements(attempt.job, attempt.outcome, check, verdict);
  if (verdict.survived() && !check.note.empty()) verdict.details.push_back(check.note);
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
  Attempt attempt{.job = variant_.job, .compared = check_->compares};
  Check check = *check_;
  for (Outputs seen; true;) {
    attempt.job.rounds = check.rounds;
    const std::vector<Finding> earlier_risks = std::move(attempt.outcome.risks);
    RunUnder(conditions, variant_.passes_on_outputs || check.follow_up, attempt);
    for (const Finding& risk : earlier_risks) AddFinding(risk, attempt.outcome.risks);
    if (attempt.outcome.clean() && !check.follow_up && !seen.empty())
      attempt.outcome.outputs = std::move(seen);
    std::optional<Check> next =
        check.follow_up ? check.follow_up(attempt.job, attempt.outcome, settings_.runners) : std::nullopt;
    if (!next) break;
    check = std::move(*next);
    if (check.rounds.empty()) break;
    seen = std::move(attempt.outcome.outputs);
  }
  if (attempt.outcome.clean() && !settings_.too_large.empty() && !variant_.job.build_only())
    throw ToolError(settings_.too_large);
  attempt.verdict = VerdictOn(attempt, check, nullptr);
  if (attempt.verdict.failed()) check_ = std::move(check);
  attempt.lost = attempt.outcome.end == Outcome::End::kLost && !attempt.verdict.failed() &&
                 !target_.abilities().retries_lost_jobs;
  return attempt;
}

void KernelSubject::Explain(Attempt& failure) {
  Verdict explained = VerdictOn(failure, *check_, [&](const Job& job) { return Run(job, {.fresh = true}); });
  if (explained.failed()) failure.verdict = std::move(explained);
}

}  // namespace kcheck
