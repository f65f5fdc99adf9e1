// One test on one target: runs its variants, and diagnoses, dumps and reports those that fail.
#pragma once

#include <atomic>
#include <functional>
#include <map>
#include <mutex>

#include "harness/running/checking/consensus.h"
#include "harness/running/planning/plan.h"
#include "harness/running/trial.h"

namespace kcheck {

// All are called from many threads.
struct RunHooks {
  std::function<void(Result)> on_result;
  // True where an earlier run's result for this test, device, knobs and fingerprint was taken over.
  std::function<bool(const Result&)> resumes;
  std::function<bool()> out_of_time;
};

struct DiagnosisSettings {
  int probe_budget = 256;  // 0 for no diagnosis.
  Path out;
};

class TestRun {
 public:
  TestRun(const PlannedTest& planned, const Target& target, Workshop& workshop,
          const DiagnosisSettings& settings, const RunHooks& hooks);

  // Indices into the planned variants. They may share one program. Safe to call from many threads.
  void RunBatch(const std::vector<size_t>& members, Bench& bench);

  // Whether it is worth putting several variants in a batch.
  static bool SharesBuilds(const Test& test, const Target& target);

 private:
  struct Attempt {
    size_t index = 0;  // Into the planned variants.
    Variant variant;
    Trial trial;
    Result result;
  };

  // Without a variant to run, its trial has the verdict already.
  Attempt Begin(size_t index) const;
  Trial Try(const Variant& variant, const TrialSettings& settings, Bench& bench) const;
  void Remember(const Schedule& schedule, const Verdict& verdict);
  Verdict Probe(const Schedule& schedule, const TrialSettings& settings, Bench& bench);
  void Diagnose(Attempt& attempt, const Peer* peer, Bench& bench);
  void Finish(Attempt attempt, const Consensus::Ruling& ruling, Bench& bench);
  void SettleVote(Bench& bench);

  const PlannedTest& planned_;
  const Test& test_;
  const Target& target_;
  Workshop& workshop_;
  const DiagnosisSettings& settings_;
  const RunHooks& hooks_;

  std::mutex mutex_;
  std::map<Schedule, Verdict> known_;  // From builds that were not shared, which probes may therefore use.
  size_t unfinished_;
  std::optional<Consensus> consensus_;
  std::vector<Attempt> awaiting_vote_;
};

}  // namespace kcheck
