// Runs planned tests on their targets, on every core and every board at once.
#pragma once

#include <vector>

#include "harness/running/test_run.h"

namespace kcheck {

struct Assignment {
  const PlannedTest* planned = nullptr;
  std::vector<const Target*> targets;
};

// `threads` is for this machine; a remote target has its own slots.
void RunAssignments(const std::vector<Assignment>& assignments, int threads, Workshop& workshop,
                    const DiagnosisSettings& settings, const RunHooks& hooks);

}  // namespace kcheck
