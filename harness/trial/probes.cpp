#include "harness/trial/probes.h"

namespace kcheck {

TrialRules RulesForProbes(const Verdict& failure, bool reuses_workers) {
  const CauseFacts& facts = FactsOf(failure.cause.value());
  const bool repeats_itself = failure.evidence == Evidence::kPredicted || facts.Has(CauseFacts::kRepeats);
  return {
      .probe = true,
      .repeats = failure.status == Status::kFlaky ? kRunsToDoubtFlake
                 : repeats_itself                 ? 0
                                                  : 1,
      .uncached = facts.stage == CauseFacts::Stage::kBuild,
      .reuses_workers = reuses_workers && failure.status == Status::kFail &&
                        (failure.cause == Cause::kWrongResult || failure.cause == Cause::kUnwrittenOutput)};
}

void KnownVerdicts::Remember(const Schedule& schedule, const Verdict& verdict) {
  if (schedule.empty() || verdict.status == Status::kError) return;
  const std::lock_guard lock(mutex_);
  Verdict& kept = verdicts_[schedule] = verdict;
  kept.log.clear();
  kept.mismatch.reset();
}

std::optional<Verdict> KnownVerdicts::For(const Schedule& schedule, const Verdict& failure) const {
  const std::lock_guard lock(mutex_);
  const auto found = verdicts_.find(schedule);
  if (found == verdicts_.end() || (failure.status == Status::kFlaky && found->second.succeeded()))
    return std::nullopt;
  return found->second;
}

void KnownVerdicts::Clear() {
  const std::lock_guard lock(mutex_);
  verdicts_.clear();
}

}  // namespace kcheck
