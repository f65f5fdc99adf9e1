// The part of a TestRun that gives each failure its diagnosis and its dump.
#include <fmt/core.h>

#include "harness/diagnosis/bisect.h"
#include "harness/planning/variant.h"
#include "harness/running/failure_dump.h"
#include "harness/running/test_run.h"
#include "reports/summary.h"

namespace kcheck {
namespace {

// Probes for each of hundreds of like failures would take many times as long as their sweep.
constexpr int kMostProbedAlike = 4;

auto NoteLackOf(std::string_view what, Result& result) {
  return [&result, what](const char* why) {
    result.verdict.details.push_back(fmt::format("no {}: {}", what, why));
  };
}

}  // namespace

Diagnosis TestRun::Diagnose(const Entry& entry, const Peer* peer, int budget, PoolThread& thread) {
  const Verdict& failure = entry.attempt.verdict;
  // Without a reference, a fix must still give what the failing variant gives where that can run.
  std::optional<Peer> own_outputs;
  if (budget > 0 && peer == nullptr && LacksReference(test_) && &target_ != resources_.catalog.Cpu())
    own_outputs = PeerOnCpu(entry.variant, {target_, resources_, thread.sessions()});
  const TrialSettings settings{.rules = RulesForProbes(failure, target_.abilities().reuses_workers),
                               .peer = own_outputs ? &*own_outputs : peer,
                               .to_cure = failure.cause};
  // A schedule with invalid sizes, or one that the generator refuses, is not a fix.
  const auto no_fix = [](const char* /*why*/) { return Verdict{.status = Status::kSkip}; };

  Prober prober{.width = thread.pool_size(), .budget = budget};
  prober.probe = [&](const std::vector<Schedule>& schedules) {
    std::vector<Verdict> verdicts(schedules.size());
    thread.ForEach(schedules.size(), [&](size_t i, PoolThread& own_thread) {
      const auto probe = [&] {
        return Try(MakeVariant(test_, schedules[i], variant_settings_), settings, own_thread).verdict;
      };
      known_.Remember(schedules[i], verdicts[i] = Guarded(probe, no_fix));
    });
    return verdicts;
  };
  const auto without_probe = [&](const Schedule& schedule) -> std::optional<Verdict> {
    if (std::optional<Verdict> known = known_.For(schedule, failure)) return known;
    // A generator may print other sizes.
    if (!target_.abilities().predicts || HasGenerator(test_)) return std::nullopt;
    return Guarded([&] { return target_.PredictFromSizes(DescribeVariant(test_, schedule).job); }, no_fix);
  };
  prober.known = [&](const Schedule& schedule) -> std::optional<Verdict> {
    std::optional<Verdict> known = without_probe(schedule);
    // With no budget, the search goes past a schedule that did not run, and ends as incomplete.
    if (!known && budget == 0) return ErrorVerdict("it was not run");
    return known;
  };
  Diagnosis diagnosis = Bisect(test_.space, ScheduleOf(entry), failure, prober);
  // Agreement with other variants does not prove a fix, since they may be the wrong ones.
  if (entry.result.voted && failure.cause == Cause::kWrongResult) {
    for (const Fix& fix : std::exchange(diagnosis.fixes, {})) diagnosis.unconfirmed.push_back(fix.changes);
  }
  return diagnosis;
}

void TestRun::AddDiagnosis(Entry& entry, const Consensus::Ruling& ruling, bool may_probe,
                           PoolThread& thread) {
  Result& result = entry.result;
  if (!ruling.has_majority) result.diagnosis.emplace();
  if (!ruling.has_majority || test_.space.knobs.empty() || settings_.probe_budget == 0) return;
  const auto diagnose = [&] {
    Diagnosis found = Diagnose(entry, ruling.peer, may_probe ? settings_.probe_budget : 0, thread);
    if (may_probe || found.complete || !found.fixes.empty()) result.diagnosis = std::move(found);
  };
  Guarded(diagnose, NoteLackOf("diagnosis", result));
}

void TestRun::AddDump(Entry& entry, PoolThread& thread) {
  Result& result = entry.result;
  const Variant& variant = entry.attempt.layer ? entry.attempt.layer->variant : entry.variant;
  AddRounds(entry.attempt, variant, {target_, resources_, thread.sessions()});
  if (entry.attempt.layer) resources_.checks.Forget(entry.attempt.layer->test);
  const auto dump = [&] {
    if (entry.attempt.dump_findings) entry.attempt.dump_findings(result, settings_.out);
    if (result.dump.empty())
      result.dump = WriteDump(DumpOf(result, entry.attempt, variant, target_), settings_.out);
  };
  Guarded(dump, NoteLackOf("dump", result));
}

void TestRun::Finish(Entry entry, const Consensus::Ruling& ruling, PoolThread& thread) {
  Log(entry);
  if (!entry.attempt.verdict.needs_diagnosis()) return settings_.show(entry.result, false);

  std::promise<SharedDump> dump;
  // The dumps of a program or a chain are those of its launches, which its verdict does not tell apart.
  const AlikeFailures::Place place =
      HasJob(test_) ? resources_.failures.Add(entry.result, dump.get_future()) : AlikeFailures::Place();
  if (place.earlier > 0) {
    entry.attempt = {std::move(entry.attempt.verdict)};
    Repeat repeat{std::move(entry), ruling, place};
    if (place.dump.wait_for(std::chrono::seconds(0)) == std::future_status::ready) ShowRepeat(repeat);
    const std::lock_guard lock(mutex_);
    return repeats_.push_back(std::move(repeat));
  }
  try {
    AddDiagnosis(entry, ruling, true, thread);
    AddDump(entry, thread);
  } catch (...) {
    dump.set_exception(std::current_exception());
    throw;
  }
  dump.set_value({entry.result.dump, VariantName(entry.result)});
  log_.Add(entry.result);
  settings_.show(entry.result, false);
}

void TestRun::ShowRepeat(Repeat& repeat) {
  if (std::exchange(repeat.shown, true)) return;
  Result& result = repeat.entry.result;
  const SharedDump& dump = repeat.place.dump.get();
  result.dump = dump.folder;
  if (!dump.folder.empty()) result.dump_of = dump.variant;
  log_.Add(result);
  settings_.show(result, false);
}

void TestRun::FinishRepeats(PoolThread& thread) {
  std::vector<Repeat> repeats = std::move(repeats_);
  for (Repeat& repeat : repeats) ShowRepeat(repeat);
  const auto diagnose = [&](Repeat& repeat, bool may_probe, PoolThread& own_thread) {
    AddDiagnosis(repeat.entry, repeat.ruling, !settings_.out_of_time() && may_probe, own_thread);
    log_.Add(repeat.entry.result);
  };
  // Those that may probe come first, since the others can use what they find.
  for (const bool may_probe : {true, false}) {
    thread.ForEach(repeats.size(), [&](size_t i, PoolThread& own_thread) {
      if ((repeats[i].place.earlier < kMostProbedAlike) == may_probe)
        diagnose(repeats[i], may_probe, own_thread);
    });
  }
}

}  // namespace kcheck
