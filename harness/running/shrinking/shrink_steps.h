// The two ways to shrink a failure, and what they share.
#pragma once

#include <memory>
#include <optional>

#include "core/process.h"
#include "harness/running/planning/plan.h"
#include "harness/running/shrinking/shrink.h"
#include "harness/running/trial.h"

namespace kcheck {

// A variant and what it gave.
struct Specimen {
  std::shared_ptr<const PlannedTest> planned;  // Owns the variant's test.
  Variant variant;
  Trial trial;
};

struct ShrinkContext {
  const ShrinkSettings& settings;
  std::string device;  // As --device takes it, from any folder.
  const Target& target;
  Workshop& workshop;
  Bench& bench;
  Deadline deadline;

  // Runs the specimen's variant alone in a fresh worker.
  void Try(Specimen& specimen) const;
};

inline bool FailsAlike(const Specimen& one, const Specimen& other) {
  return one.trial.verdict.failed() && one.trial.verdict.signature == other.trial.verdict.signature;
}

// The first variant of the test `name`, or with no name of the file's first test. Nothing where there is
// none.
std::optional<Specimen> LoadSpecimen(const Path& case_file, const std::string& name, const Bindings& settings,
                                     bool reduce = false);

// The variant with no launches or buffers, so that it is only built.
Specimen BuildOnly(Specimen specimen);

// Each changes `specimen` and says how; or leaves it, and gives nothing.
std::optional<std::string> ShrinkSource(Specimen& specimen, const ShrinkContext& context);
std::optional<std::string> ShrinkShapes(Specimen& specimen, const ShrinkContext& context);

}  // namespace kcheck
