// --against: launches each of a program's launches again on another device, from the same inputs.
#pragma once

#include "devices/recording/journals.h"
#include "harness/running/kernel_trial.h"
#include "reports/dump.h"

namespace kcheck::capture {

struct Difference {
  Finding finding;
  std::optional<Dump> dump;
};

struct Comparison {
  std::string other;                     // The device's name.
  std::vector<Difference> differences;   // The first of each kernel.
  int64_t agreed = 0;                    // Launches.
  std::vector<std::string> passed_over;  // A line for each kind of launch that no two devices need agree on.
  std::string gap;                       // What else was not compared.
};

// `known` are the program's other findings. `show` gets each difference as it comes.
Comparison CompareLaunches(const Recording& recording, const std::vector<Finding>& known, const Target& other,
                           const TrialContext& context, const std::function<void(const Finding&)>& show);

}  // namespace kcheck::capture
