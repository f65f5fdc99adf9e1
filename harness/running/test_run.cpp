#include "harness/running/test_run.h"

#include <fmt/core.h>

#include "core/digest.h"
#include "harness/running/case_findings.h"
#include "harness/running/identity.h"

namespace kcheck {
namespace {

// The target, and the CPU and the emulator where those give the expected outputs.
std::string PlaceIdentity(const Test& test, const Target& target, RunResources& resources) {
  Digest digest = Digest().Add(target.Identity()).Add(resources.build_timeout);
  if (LacksReference(test) || std::holds_alternative<KernelReference>(test.reference)) {
    const auto of_cpu = [&] {
      const Target* cpu = resources.catalog.Cpu();
      return (cpu != nullptr ? cpu->Identity() : "") + resources.catalog.Emulator().Identity();
    };
    digest.Add(Guarded(of_cpu, [](const char* why) { return std::string(why); }));
  }
  return digest.Hex();
}

}  // namespace

Result BlankResult(const Test& test, const Schedule& schedule, const std::string& device) {
  Result result{.case_file = test.where.file,
                .test = test.name,
                .device = device,
                .knobs = test.space.ValuesOf(schedule)};
  result.set_params = test.set_params;
  result.is_program = IsProgram(test);
  if (test.tolerance)
    result.tolerance = fmt::format("abs {}, rel {}", test.tolerance->absolute, test.tolerance->relative);
  return result;
}

TestRun::TestRun(const PlannedTest& planned, const Target& target, RunResources& resources,
                 const RunSettings& settings, ResultLog& log)
    : planned_(planned),
      test_(planned.test),
      target_(target),
      resources_(resources),
      settings_(settings),
      log_(log),
      expectations_(test_, target, resources.catalog),
      variant_settings_(SettingsFor(target)),
      test_identity_(TestIdentity(planned)),
      place_identity_(PlaceIdentity(test_, target, resources)),
      unfinished_(planned.variants.size()) {
  if (!LacksReference(test_) || planned.variants.size() < 2) return;
  consensus_.emplace();
  for (const InputSet& set : InputSets()) further_votes_.try_emplace(&set);
}

bool TestRun::SharesBuilds() const {
  return target_.abilities().shares_builds && !settings_.builds_alone && HasJob(test_);
}

TestRun::Entry TestRun::Begin(size_t index) const {
  Entry entry{.index = index, .result = BlankResult(test_, planned_.variants[index], target_.name())};
  entry.result.driver = target_.Driver();
  if (!test_.unsupported.empty()) {
    entry.attempt.verdict =
        test_.has_bad_reference
            ? ErrorVerdict(test_.unsupported)
            : Verdict{.status = Status::kSkip, .left_out = true, .message = test_.unsupported};
    return entry;
  }
  const auto make = [&] {
    entry.variant = MakeVariant(test_, ScheduleOf(entry), variant_settings_);
    if (RunsUsersProgram(test_)) return;
    entry.result.identity = ResultIdentity(WorkIdentity(entry.variant, test_identity_), place_identity_);
  };
  Guarded(make, [&](const char* why) { entry.attempt.verdict = ErrorVerdict(why); });
  entry.earlier = log_.Earlier(entry.result);
  return entry;
}

bool TestRun::Resumes(Entry& entry) {
  if (!entry.earlier || !IsFinished(*entry.earlier)) return false;
  Result& result = *entry.earlier;
  result.case_file = entry.result.case_file;
  result.standing = expectations_.StandingOf(result.verdict, ScheduleOf(entry));
  result.from_baseline = false;
  settings_.apply_baseline(result);
  log_.Resume(result);
  settings_.show(result, true);
  return true;
}

Attempt TestRun::Try(const Variant& variant, const TrialSettings& settings, PoolThread& thread) const {
  const TrialContext context{target_, resources_, thread.sessions()};
  if (HasJob(test_)) return RunKernelTrial(variant, settings, context);
  return Decide(*settings_.make_program(variant, context), settings.rules);
}

void TestRun::Judge(Entry& entry, TrialSettings settings, PoolThread& thread) {
  if (entry.variant.test == nullptr) return;
  const Clock::time_point start = Clock::now();
  // Where a flake is expected, it takes many failures in a row to show that the failure is steady.
  if (expectations_.ExpectsFlake(ScheduleOf(entry))) settings.rules.confirmations = kRunsToDoubtFlake;
  settings.rules.reuses_workers = target_.abilities().reuses_workers;
  entry.attempt = Try(entry.variant, settings, thread);
  entry.result.seconds += SecondsSince(start);
}

void TestRun::Log(Entry& entry) {
  if (entry.logged) return;
  Result& result = entry.result;
  result.verdict = entry.attempt.verdict;
  if (!result.is_program) TraceFindings(entry.variant, resources_.sources, result.verdict);
  if (result.verdict.bad_input)
    result.verdict.message = InputError(test_.where, result.verdict.message).what();
  // Running it again to diagnose it does not undo a failure that was seen.
  if (entry.earlier && entry.earlier->verdict.failed() && !IsFinished(*entry.earlier) &&
      !result.verdict.failed()) {
    const bool passed = result.verdict.survived();
    result.verdict = entry.earlier->verdict;
    if (passed) result.verdict.status = Status::kFlaky;
  }
  result.standing = expectations_.StandingOf(result.verdict, ScheduleOf(entry));
  result.from_baseline = false;
  settings_.apply_baseline(result);
  log_.Add(result);
  entry.logged = true;
}

void TestRun::RunBatch(const std::vector<size_t>& members, PoolThread& thread) {
  const bool may_resume = !consensus_ || VoteIsResumed();
  std::vector<Entry> entries;
  for (const size_t index : members) {
    if (settings_.out_of_time()) break;
    Entry entry = Begin(index);
    if (!may_resume || !Resumes(entry)) entries.push_back(std::move(entry));
  }

  std::vector<const Job*> shareable(entries.size());
  for (size_t i = 0; i < entries.size() && entries.size() > 1; ++i) shareable[i] = &entries[i].variant.job;
  SharedProgram shared(shareable);

  for (size_t member = 0; member < entries.size() && !settings_.out_of_time(); ++member) {
    Entry& entry = entries[member];
    const bool alone = !shared.Has(member);
    Judge(entry, {.shared = &shared, .member = member}, thread);
    Attempt& attempt = entry.attempt;
    // A fault of one schedule is the same on the CPU, so a pass against that still needs the vote.
    if (!consensus_ || (attempt.compared && attempt.verdict.failed())) {
      if (alone || attempt.verdict.failed()) known_.Remember(ScheduleOf(entry), attempt.verdict);
      Finish(std::move(entry), {}, thread);
      continue;
    }
    // No vote can undo a failure; only its diagnosis has to wait.
    if (attempt.verdict.failed()) Log(entry);
    if (attempt.outcome.clean() && !attempt.outcome.outputs.empty())
      Vote(entry,
           {.rules = {.confirmations = 0}, .shared = &shared, .member = member, .takes_cpu_as_peer = false},
           thread);
    const std::lock_guard lock(mutex_);
    awaiting_vote_.push_back(std::move(entry));
  }

  std::unique_lock lock(mutex_);
  unfinished_ -= members.size();
  if (unfinished_ > 0) return;
  lock.unlock();
  if (consensus_) SettleVote(thread);
  FinishRepeats(thread);
  consensus_.reset();
  further_votes_.clear();
  known_.Clear();
}

}  // namespace kcheck
