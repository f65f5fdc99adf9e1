// A device of this machine.
#include "harness/targets/kinds.h"

namespace kcheck {

std::unique_ptr<Target> MakeDriverTarget(std::string name, Device& device) {
  // Only a CPU shares builds: a shared program would change what a GPU's compiler is asked.
  const Abilities abilities{.shares_builds = device.profile().is_cpu(),
                            .runs_programs_here = true,
                            .reuses_workers = !device.profile().is_cpu(),
                            .measures_time = true};
  return std::make_unique<Target>(std::move(name), device.profile(), abilities, &device);
}

}  // namespace kcheck
