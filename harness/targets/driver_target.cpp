// A device of this machine.
#include "harness/targets/kinds.h"
#include "harness/targets/program_verdict.h"

namespace kcheck {
namespace {

class DriverTarget : public Target {
 public:
  // Only a CPU shares builds: a shared program would change what a GPU's compiler is asked.
  DriverTarget(std::string name, Device& device)
      : Target(std::move(name), device.profile(),
               {.shares_builds = device.profile().is_cpu(), .measures_time = true}, &device) {}

  ProgramRun RunProgram(const Test& test, const Command& command) const override {
    const TemporaryFolder recording;
    return {RunWatched(command, test.timeout, machine(), {.watch_only = true}, recording.path())};
  }
};

}  // namespace

std::unique_ptr<Target> MakeDriverTarget(std::string name, Device& device) {
  return std::make_unique<DriverTarget>(std::move(name), device);
}

}  // namespace kcheck
