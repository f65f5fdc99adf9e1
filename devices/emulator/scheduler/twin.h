// Whether an overflow changes an output. The exact result lies between the largest half and infinity. A
// launch gives it infinity; its *twin* is the same launch again, giving it the largest half, and a NaN that
// is born some number. Where both write the same, the overflow did no harm. Where they do not, the twin's
// bytes stay with the buffer (twin_bytes.h). The twin of a later launch reads those instead, and the host's
// read of them is the finding. A twin is always undone.
//
// An exponential that overflows stands for a limit, as in 1 / (1 + exp(x)), and a kernel may test for a NaN.
// So those two count only for outputs that are not finite, and are mended in a second twin.
#pragma once

#include "devices/emulator/checks/births.h"
#include "devices/emulator/checks/footprint.h"
#include "devices/emulator/scheduler/kernel.h"

namespace kcheck::emulator {

// A launch that has run, and the means to run its twins.
struct TwinLaunch {
  const KernelPlan& plan;
  const Group& launch;
  const StoredFloats& stored;
  const Footprint& own_footprint;
  const Footprint& twin_footprint;
  const Report& report;
  std::function<const KernelCode&(Twin)> compile;
  std::function<bool(const KernelCode&, Births&)> run;  // False where it gave up.
};

// Brings the twin bytes of the launch's buffers up to date, and adds the overflows that begin in it to
// `result`. False, with nothing changed, where a twin gave up.
bool FollowOverflows(const TwinLaunch& launch, LaunchResult& result);
// For a launch whose twins cannot run: nothing is known any more of what it may have written.
void ForgetOverflows(std::span<const Region> regions);

}  // namespace kcheck::emulator
