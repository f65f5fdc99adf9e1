// Why two devices differ on a launch: a fault of the kernel's, a driver, or a board's trait.
#pragma once

#include "harness/capture/against/launch_pair.h"

namespace kcheck::capture {

struct Blame {
  size_t wrong_side = 0;
  std::string reason;  // "adreno-750 flushes denormals to zero". Empty where none was found.
  std::vector<std::string> details;
  std::vector<FindingSite> sites;
  Evidence evidence = Evidence::kObserved;
  // The kernel stores values that OpenCL leaves open, which is harmless until something uses them.
  bool stores_undefined = false;
};

// For a pair that has been measured, and still has mismatches.
Blame FindBlame(LaunchPair& pair, bool has_fixed_local, MirrorLauncher& launcher);

}  // namespace kcheck::capture
