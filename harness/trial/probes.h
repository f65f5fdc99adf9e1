// What a diagnosis may take from a sweep, and how hard its probes are tried.
#pragma once

#include <map>
#include <mutex>
#include <optional>

#include "harness/trial/decide.h"

namespace kcheck {

// A cure for a failure that may come and go has to pass more than once.
TrialRules RulesForProbes(const Verdict& failure, bool reuses_workers);

// The verdicts that one test has had on one target. Safe to use from many threads.
class KnownVerdicts {
 public:
  // Only for one that was built alone, or failed: a pass in a shared program confirms no fix.
  void Remember(const Schedule& schedule, const Verdict& verdict);
  // A known verdict that can replace a probe for `failure`.
  std::optional<Verdict> For(const Schedule& schedule, const Verdict& failure) const;
  void Clear();

 private:
  mutable std::mutex mutex_;
  std::map<Schedule, Verdict> verdicts_;
};

}  // namespace kcheck
