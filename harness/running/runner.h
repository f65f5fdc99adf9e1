// Runs planned tests on their targets, on every core and every board at once.
#pragma once

#include <vector>

#include "harness/running/test_run.h"

namespace kcheck {

struct Assignment {
  const PlannedTest* planned = nullptr;
  std::vector<const Target*> targets;
  std::vector<std::string> unreachable;  // The names that gave no target.
};

// `threads` is for this machine; a remote target has its own slots. `takes_turns` gives each test a part of
// the time before any has more, for a run that may be cut short.
void RunAssignments(const std::vector<Assignment>& assignments, int threads, bool takes_turns,
                    RunResources& resources, const RunSettings& settings, ResultLog& log);

}  // namespace kcheck
