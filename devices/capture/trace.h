// A trace holds every launch, with what changed in its memory before it and in it. See recording.h.
#pragma once

#include <mutex>

#include "devices/capture/launch_plan.h"

namespace kcheck::capture {

bool IsTracing();

struct TracedSlot;

// One at a time, from before the launch is enqueued until it has run.
class TracedLaunch {
 public:
  // With an `obstacle`, the trace only says why the launch is not in it.
  TracedLaunch(const LaunchCall& call, const KernelState& kernel, const LaunchPlan& plan, uint64_t number,
               const char* obstacle);
  // Waits for it. `event` is null where it was refused.
  void End(cl_event event);

 private:
  bool ReadChanges(cl_uint wait_count, const cl_event* waits);

  std::unique_lock<std::recursive_mutex> lock_;
  const LaunchCall& call_;
  const LaunchPlan& plan_;
  Json header_;
  bool on_emulator_;
  std::vector<TracedSlot*> slots_;  // By region.
  std::vector<std::string> patches_;
};

// The program has released it for the last time.
void ForgetTraced(cl_mem memory);

}  // namespace kcheck::capture
