// `command:` and `run --`: a whole program as the subject of a test.
#pragma once

#include "core/repeated_input.h"
#include "harness/running/kernel_trial.h"
#include "harness/trial/subject.h"

namespace kcheck {

// What the runs of a program from the command line share. They take turns.
struct ProgramConsole {
  RepeatedInput input;
  // Before a run, and then with its findings as they come.
  std::function<void(const Target&)> announce;
  std::function<void(const Target&, std::vector<Finding>)> show;
  std::atomic<bool> interrupted =
      false;  // The signal went to the program, whose findings are still reported.
};

// With `against`, each launch is compared with the same on that device.
std::unique_ptr<Subject> MakeProgramSubject(const Variant& variant, const TrialContext& context,
                                            ProgramConsole& console, const Target* against);

}  // namespace kcheck
