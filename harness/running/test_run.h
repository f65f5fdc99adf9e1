// One test on one target: runs its variants, and diagnoses, dumps and reports those that fail.
#pragma once

#include <functional>
#include <map>
#include <mutex>

#include "harness/oracles/consensus.h"
#include "harness/running/kernel_trial.h"
#include "harness/running/prepare.h"
#include "harness/running/result_log.h"
#include "harness/running/standing.h"
#include "harness/trial/probes.h"

namespace kcheck {

// The functions are called from many threads.
struct RunSettings {
  int probe_budget = 256;  // 0 for no diagnosis.
  Path out;
  // The subject of a test that is a whole program or a model's chain.
  std::function<std::unique_ptr<Subject>(const Variant&, const TrialContext&)> make_program;
  // May change a result's standing before it is logged.
  std::function<void(Result&)> apply_baseline = [](Result& /*result*/) {};
  // Gets each result once it has its diagnosis and its dump.
  std::function<void(const Result&, bool resumed)> show = [](const Result& /*result*/, bool /*resumed*/) {};
  std::function<bool()> out_of_time = [] { return false; };
  std::function<void(const std::string&)> say = [](const std::string& /*line*/) {};
  bool builds_alone = false;  // No variants share a program.
};

// A result that says what was run, and no more yet.
Result BlankResult(const Test& test, const Schedule& schedule, const std::string& device);

class TestRun {
 public:
  TestRun(const PlannedTest& planned, const Target& target, RunResources& resources,
          const RunSettings& settings, ResultLog& log);

  // Indices into the planned variants. They may share one program. Safe to call from many threads.
  void RunBatch(const std::vector<size_t>& members, PoolThread& thread);

  // Whether it is worth putting several variants in a batch.
  bool SharesBuilds() const;

 private:
  // One variant on its way to a result.
  struct Entry {
    size_t index = 0;  // Into the planned variants.
    Variant variant;   // Without one, `attempt` has the verdict already.
    Attempt attempt;
    Result result;
    std::optional<Result> earlier;  // A verdict of an earlier run on the same work.
    bool logged = false;
    std::vector<const InputSet*> voted_on;  // Beyond the usual inputs.
  };
  // A failure that is like an earlier one. Its diagnosis waits for the sweep, whose verdicts replace probes.
  struct Repeat {
    Entry entry;
    Consensus::Ruling ruling;
    AlikeFailures::Place place;
    bool shown = false;
  };

  const Schedule& ScheduleOf(const Entry& entry) const { return planned_.variants[entry.index]; }
  // A failure with no dump was interrupted before its diagnosis ended.
  static bool IsFinished(const Result& result) {
    return !result.verdict.needs_diagnosis() || !result.dump.empty();
  }
  Entry Begin(size_t index) const;
  bool Resumes(Entry& entry);
  Attempt Try(const Variant& variant, const TrialSettings& settings, PoolThread& thread) const;
  void Judge(Entry& entry, TrialSettings settings, PoolThread& thread);
  void Log(Entry& entry);

  // test_failures.cpp
  Diagnosis Diagnose(const Entry& entry, const Peer* peer, int budget, PoolThread& thread);
  void AddDiagnosis(Entry& entry, const Consensus::Ruling& ruling, bool may_probe, PoolThread& thread);
  void AddDump(Entry& entry, PoolThread& thread);
  void Finish(Entry entry, const Consensus::Ruling& ruling, PoolThread& thread);
  void ShowRepeat(Repeat& repeat);
  void FinishRepeats(PoolThread& thread);

  // test_vote.cpp
  bool VoteIsResumed();
  void ApplyRuling(Entry& entry, const Consensus::Ruling& ruling, PoolThread& thread);
  void Vote(Entry& entry, const TrialSettings& settings, PoolThread& thread);
  void ApplyFurtherRulings(Entry& entry, Consensus::Ruling& ruling, PoolThread& thread);
  void SettleVote(PoolThread& thread);

  const PlannedTest& planned_;
  const Test& test_;
  const Target& target_;
  RunResources& resources_;
  const RunSettings& settings_;
  ResultLog& log_;
  const Expectations expectations_;
  const VariantSettings variant_settings_;
  const std::string test_identity_, place_identity_;

  KnownVerdicts known_;
  std::mutex mutex_;
  size_t unfinished_;
  std::optional<Consensus> consensus_;
  std::map<const InputSet*, Consensus> further_votes_;
  std::once_flag vote_checked_;
  bool vote_is_resumed_ = false;
  std::vector<Entry> awaiting_vote_;
  std::vector<Repeat> repeats_;
};

}  // namespace kcheck
