// The two ways to shrink a failure, and what they share.
#pragma once

#include <memory>
#include <optional>

#include "core/process.h"
#include "harness/running/kernel_trial.h"
#include "harness/running/prepare.h"
#include "harness/shrinking/shrink.h"

namespace kcheck {

// A variant and what it gave.
struct Candidate {
  std::shared_ptr<const PlannedTest> planned;  // Owns the variant's test.
  Variant variant;
  Attempt attempt;
};

struct ShrinkContext {
  const ShrinkSettings& settings;
  TrialContext trial;
  Deadline deadline;

  // Runs the candidate's variant alone in a fresh worker.
  void Try(Candidate& candidate) const;
};

inline bool FailsAlike(const Candidate& one, const Candidate& other) {
  return one.attempt.verdict.failed() && one.attempt.verdict.signature == other.attempt.verdict.signature;
}

// The first variant of the test `name`, or with no name of the file's first test. Nothing where there is
// none.
std::optional<Candidate> LoadCandidate(const Path& case_file, const std::string& name,
                                       const Bindings& settings, bool reduce = false);

// The variant with no launches or buffers, so that it is only built.
Candidate BuildOnly(Candidate candidate);

// Each changes `candidate` and says how; or leaves it, and gives nothing.
std::optional<std::string> ShrinkSource(Candidate& candidate, const ShrinkContext& context);
std::optional<std::string> ShrinkShapes(Candidate& candidate, const ShrinkContext& context);

}  // namespace kcheck
