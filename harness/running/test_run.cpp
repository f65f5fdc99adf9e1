#include "harness/running/test_run.h"

#include <fmt/core.h>
#include <fnmatch.h>

#include <algorithm>

#include "harness/diagnosis/bisect.h"
#include "harness/running/failure_dump.h"
#include "harness/running/fingerprint.h"
#include "harness/running/models/chain.h"
#include "harness/running/prediction.h"
#include "harness/running/programs/program_trial.h"

namespace kcheck {
namespace {

// A variant that fails one run in three passes thirteen by luck once in two hundred.
constexpr int kRepeatsAfterFlake = 12;

Standing StandingOf(const Result& result, const Profile& device, const Test& test, const Bindings& bindings) {
  for (const Expectation& expected : test.expectations) {
    // Every board's GPU is `gpu` to itself, so a pattern may also name it as its driver does.
    const bool named =
        expected.device == result.device || fnmatch(expected.device.c_str(), device.name.c_str(), 0) == 0;
    if (!expected.device.empty() && !named) continue;
    if (expected.when && expected.when->Evaluate(bindings) == 0) continue;
    const Verdict& verdict = result.verdict;
    if (expected.status == Status::kPass || expected.status == Status::kBuilt) return Standing::kPlain;
    // A known flake may fail twice in a row, or not at all.
    const bool flaky = expected.status == Status::kFlaky;
    const bool matches = verdict.status == expected.status || (flaky && verdict.failed());
    if (matches && (!expected.cause || expected.cause == verdict.cause)) return Standing::kKnown;
    return verdict.succeeded() && !flaky ? Standing::kFixed : Standing::kPlain;
  }
  return Standing::kPlain;
}

// A generated kernel always has a reference. Where its bound says nothing, its pass is no fix.
Verdict AsProbe(Verdict verdict, const Test& test) {
  const bool ran = verdict.status == Status::kPass || verdict.status == Status::kRisk;
  const bool unproven = ran && verdict.numerics == Numerics::kUnchecked;
  if (unproven && std::holds_alternative<BuiltInOperator>(test.subject)) verdict.status = Status::kSkip;
  return verdict;
}

// Failures that running the same job again would only repeat.
bool IsDeterministic(const Verdict& failure) {
  return failure.status == Status::kFail &&
         (failure.evidence == Evidence::kPredicted || *failure.cause <= Cause::kMissingFeature);
}

}  // namespace

TestRun::TestRun(const PlannedTest& planned, const Target& target, Workshop& workshop,
                 const DiagnosisSettings& settings, const RunHooks& hooks)
    : planned_(planned),
      test_(planned.test),
      target_(target),
      workshop_(workshop),
      settings_(settings),
      hooks_(hooks),
      unfinished_(planned.variants.size()) {
  if (LacksReference(test_) && planned.variants.size() > 1) consensus_.emplace();
}

bool TestRun::SharesBuilds(const Test& test, const Target& target) {
  return target.shares_builds() && !std::holds_alternative<WholeProgram>(test.subject);
}

TestRun::Attempt TestRun::Begin(size_t index) const {
  const Schedule& schedule = planned_.variants[index];
  Attempt attempt{.index = index};
  attempt.result = {.case_file = test_.where.file,
                    .test = test_.name,
                    .device = target_.name,
                    .driver = target_.Driver(),
                    .knobs = test_.space.ValuesOf(schedule)};
  if (test_.tolerance)
    attempt.result.tolerance =
        fmt::format("abs {}, rel {}", test_.tolerance->absolute, test_.tolerance->relative);
  if (!test_.unsupported.empty()) {
    attempt.trial.verdict = {.status = Status::kSkip, .message = test_.unsupported};
    return attempt;
  }
  try {
    attempt.variant = MakeVariant(test_, schedule, target_.kind == Target::Kind::kSimulator);
    attempt.result.fingerprint = Fingerprint(attempt.variant, target_);
  } catch (const ToolError& error) {
    attempt.trial.verdict = ErrorVerdict(error.what());
  } catch (const InputError& error) {
    attempt.trial.verdict = ErrorVerdict(error.what());
  }
  return attempt;
}

Trial TestRun::Try(const Variant& variant, const TrialSettings& settings, Bench& bench) const {
  if (!std::holds_alternative<WholeProgram>(test_.subject))
    return RunTrial(variant, target_, settings, workshop_, bench);
  if (const auto& network = std::get<WholeProgram>(test_.subject).network)
    return RunChain(*network, variant, target_, workshop_, bench);
  try {
    return {RunProgramTrial(variant, target_, settings)};
  } catch (const ToolError& error) {
    return {ErrorVerdict(error.what())};
  } catch (const InputError& error) {
    return {ErrorVerdict(error.what())};
  }
}

void TestRun::RunBatch(const std::vector<size_t>& members, Bench& bench) {
  std::vector<Attempt> attempts;
  for (const size_t index : members) {
    if (hooks_.out_of_time()) break;
    Attempt attempt = Begin(index);
    // A vote needs every voter's outputs, so those run again; only their results are not doubled.
    if (consensus_ || !hooks_.resumes(attempt.result)) attempts.push_back(std::move(attempt));
  }

  std::vector<Job> as_run(attempts.size());
  std::vector<const Job*> shareable(attempts.size());
  for (size_t i = 0; i < attempts.size() && attempts.size() > 1; ++i) {
    const Job& job = attempts[i].variant.job;
    as_run[i] = target_.is_predicted() ? AsOnBoard(job, target_.profile, target_.device->profile()) : job;
    shareable[i] = &as_run[i];
  }
  SharedProgram shared(shareable);

  for (size_t member = 0; member < attempts.size() && !hooks_.out_of_time(); ++member) {
    Attempt& attempt = attempts[member];
    const Clock::time_point start = Clock::now();
    const bool alone = !shared.Has(member);
    if (attempt.variant.test != nullptr)
      attempt.trial = Try(attempt.variant, {.shared = &shared, .member = member}, bench);
    attempt.result.seconds = SecondsSince(start);
    Trial& trial = attempt.trial;
    if (!consensus_ || trial.compared) {
      if (alone || trial.verdict.failed()) Remember(planned_.variants[attempt.index], trial.verdict);
      Finish(std::move(attempt), {}, bench);
      continue;
    }
    if (trial.outcome.clean() && !trial.outcome.outputs.empty()) {
      consensus_->Vote(attempt.index, attempt.variant, std::move(trial.outcome.outputs),
                       ArithmeticFor(attempt.variant, target_));
      trial.job.rounds.clear();
    }
    const std::lock_guard lock(mutex_);
    awaiting_vote_.push_back(std::move(attempt));
  }

  std::unique_lock lock(mutex_);
  unfinished_ -= members.size();
  if (unfinished_ > 0) return;
  lock.unlock();
  if (consensus_) SettleVote(bench);
  consensus_.reset();
  known_.clear();
}

void TestRun::SettleVote(Bench& bench) {
  std::vector<Attempt> attempts = std::move(awaiting_vote_);
  bench.ForEach(attempts.size(), [&](size_t i, Bench& own_bench) {
    Attempt& attempt = attempts[i];
    if (hooks_.resumes(attempt.result)) return;
    const Consensus::Ruling ruling = consensus_->RulingOn(attempt.index, attempt.variant.job);
    const Status status = attempt.trial.verdict.status;
    if (ruling.agrees) {
      attempt.trial.verdict.numerics = Numerics::kChecked;
    } else if (ruling.peer != nullptr && (status == Status::kPass || status == Status::kRisk)) {
      attempt.trial = Try(attempt.variant, {.peer = ruling.peer}, own_bench);
      if (!ruling.has_majority && attempt.trial.verdict.failed()) {
        attempt.trial.verdict.details.emplace_back(
            "no majority of the variants agrees, so none can be trusted; give the test a reference");
      }
    }
    Finish(std::move(attempt), ruling, own_bench);
  });
}

void TestRun::Remember(const Schedule& schedule, const Verdict& verdict) {
  if (test_.space.knobs.empty() || verdict.status == Status::kError || verdict.status == Status::kRisk)
    return;
  const std::lock_guard lock(mutex_);
  Verdict& kept = known_[schedule] = AsProbe(verdict, test_);
  kept.log.clear();
  kept.mismatch.reset();
}

Verdict TestRun::Probe(const Schedule& schedule, const TrialSettings& settings, Bench& bench) {
  Variant variant;
  try {
    variant = MakeVariant(test_, schedule, target_.kind == Target::Kind::kSimulator);
  } catch (const InputError&) {
    return {.status = Status::kSkip};  // Its sizes do not work out, so it is no fix.
  } catch (const ToolError&) {
    return {.status = Status::kSkip};  // The user's generator will not make it.
  }
  Verdict verdict = Try(variant, settings, bench).verdict;
  Remember(schedule, verdict);
  return AsProbe(std::move(verdict), test_);
}

void TestRun::Diagnose(Attempt& attempt, const Peer* peer, Bench& bench) {
  const Verdict& failure = attempt.trial.verdict;
  // Without a reference, a fix must still give what the failing variant gives where that can run.
  std::optional<Peer> own_outputs;
  if (peer == nullptr && LacksReference(test_) &&
      (target_.is_predicted() || target_.device != workshop_.catalog.Cpu())) {
    own_outputs = PeerOnCpu(attempt.variant, target_, workshop_, bench);
  }
  const bool flaky = failure.status == Status::kFlaky;
  const TrialSettings settings{.probe = true,
                               .repeats = flaky                      ? kRepeatsAfterFlake
                                          : IsDeterministic(failure) ? 0
                                                                     : 1,
                               .peer = own_outputs ? &*own_outputs : peer};
  Prober prober{.width = bench.pool_size(), .budget = settings_.probe_budget};
  prober.probe = [&](const std::vector<Schedule>& schedules) {
    std::vector<Verdict> verdicts(schedules.size());
    bench.ForEach(schedules.size(), [&](size_t i, Bench& own_bench) {
      verdicts[i] = Probe(schedules[i], settings, own_bench);
    });
    return verdicts;
  };
  prober.known = [&](const Schedule& schedule) -> std::optional<Verdict> {
    {
      const std::lock_guard lock(mutex_);
      const auto found = known_.find(schedule);
      if (found != known_.end() && !(flaky && found->second.succeeded())) return found->second;
    }
    if (!target_.is_predicted() || std::holds_alternative<SourceGenerator>(test_.subject))
      return std::nullopt;
    try {
      return PredictFromSizes(MakeVariant(test_, schedule).job, target_.profile);
    } catch (const InputError&) {
      return Verdict{.status = Status::kSkip};
    }
  };
  attempt.result.diagnosis = Bisect(test_.space, planned_.variants[attempt.index], failure, prober);
}

void TestRun::Finish(Attempt attempt, const Consensus::Ruling& ruling, Bench& bench) {
  Result& result = attempt.result;
  result.verdict = attempt.trial.verdict;
  result.standing =
      StandingOf(result, target_.profile, test_, test_.space.Bind(planned_.variants[attempt.index]));
  if (result.verdict.failed()) {
    if (!ruling.has_majority) {
      result.diagnosis.emplace();
    } else if (!test_.space.knobs.empty() && settings_.probe_budget > 0) {
      Diagnose(attempt, ruling.peer, bench);
    }
    const Variant& failed = attempt.trial.link ? attempt.trial.link->variant : attempt.variant;
    AddRounds(attempt.trial, failed, target_, workshop_, bench);
    if (attempt.trial.link) workshop_.references.Forget(attempt.trial.link->test);
    result.dump = DumpFailure(result, attempt.trial, failed, target_, settings_.out);
  }
  hooks_.on_result(std::move(result));
}

}  // namespace kcheck
