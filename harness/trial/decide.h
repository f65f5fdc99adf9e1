// From attempts to a verdict: the one rule for confirming, for flakes and for lost links.
#pragma once

#include "harness/trial/subject.h"

namespace kcheck {

// A variant that fails one run in 3 passes 13 runs in a row only once in 200.
inline constexpr int kRunsToDoubtFlake = 12;

struct TrialRules {
  // A probe is tried alone. Its failure is only a step in a search, so it is not confirmed.
  bool probe = false;
  int repeats = 0;        // Further runs that a pass must pass too.
  int confirmations = 1;  // Further runs that a failure must fail too, or it is a flake.
  bool uncached = false;  // For a probe that is likely not to build: with a cache, it would be built twice.
  // Wrong values need no fresh worker: another confirms them, and a probe for them runs in the usual one.
  bool reuses_workers = false;
};

// Gives the attempt whose verdict counts. A fault of the tool or its input gives the status `error`.
Attempt Decide(Subject& subject, const TrialRules& rules);

}  // namespace kcheck
