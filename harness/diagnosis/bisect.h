// Finds the smallest changes of knobs that cure a failure. A pure search: it knows no device.
#pragma once

#include <functional>
#include <optional>
#include <vector>

#include "core/result.h"
#include "core/schedule.h"

namespace kcheck {

struct Prober {
  // Builds, runs and compares each schedule; the schedules of one call may run side by side.
  std::function<std::vector<Verdict>(const std::vector<Schedule>&)> probe;
  // Optional, and free of the budget: a verdict that needs no build, such as one that the run already has.
  std::function<std::optional<Verdict>(const Schedule&)> known;
  int width = 1;  // How many probes run in the time of one.
  int budget = 256;
};

// A probe that is skipped or flaky is no fix. One that ends in `error` leaves the diagnosis incomplete, as
// does one that passes a check that could not have failed.
// A `risk` of another cause is a fix where it ran and matched.
Diagnosis Bisect(const Space& space, const Schedule& failing, const Verdict& failure, const Prober& prober);

}  // namespace kcheck
