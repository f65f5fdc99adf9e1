// The emulator as the generous device, and what a profile's target shares with it.
#pragma once

#include "harness/targets/target.h"

namespace kcheck {

class EmulatorTarget : public Target {
 public:
  using Target::Target;

  std::string Driver() const override;
  std::string Identity() const override;
  Verdict Judge(const Job& job, const Outcome& outcome, const Experiment& experiment) const override;
  DumpOrigin OriginOf(const Outcome& failed) const override;
};

inline constexpr Abilities kEmulatorAbilities = {
    .checks_accesses = true, .takes_cpu_as_peer = false, .runs_programs_here = true};

}  // namespace kcheck
