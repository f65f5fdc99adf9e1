#include "stopwatch.h"

#include <dirent.h>

#include <chrono>
#include <fstream>
#include <memory>
#include <string>

#include "opencl_library.h"
#include "steady_times.h"

namespace kcheck::worker {
namespace {

// Nanoseconds, over all of this process's threads. Zeros where the system does not keep them.
struct CoreUse {
  double running = 0;
  double waiting = 0;
};

CoreUse CoreUseSoFar() {
  CoreUse use;
  const std::unique_ptr<DIR, int (*)(DIR*)> threads(opendir("/proc/self/task"), closedir);
  while (const dirent* thread = threads ? readdir(threads.get()) : nullptr) {
    double running = 0, waiting = 0;
    if (thread->d_name[0] == '.') continue;
    std::ifstream(std::string("/proc/self/task/") + thread->d_name + "/schedstat") >> running >> waiting;
    use = {use.running + running, use.waiting + waiting};
  }
  return use;
}

// Of the pass under way. A worker runs one job at a time.
double pass_seconds = 0;
bool pass_is_timed = true;

void AddLaunch(cl_event done, void* /*user*/) {
  cl_ulong start = 0, end = 0;
  const auto ask = [&](cl_profiling_info moment, cl_ulong& answer) {
    return KC_API(clGetEventProfilingInfo)(done, moment, sizeof answer, &answer, nullptr) == CL_SUCCESS;
  };
  pass_is_timed &=
      ask(CL_PROFILING_COMMAND_START, start) && ask(CL_PROFILING_COMMAND_END, end) && end >= start;
  pass_seconds += static_cast<double>(end - start) * 1e-9;
}

double TickSeconds(cl_device_id device) {
  size_t nanoseconds = 0;
  KC_API(clGetDeviceInfo)
  (device, CL_DEVICE_PROFILING_TIMER_RESOLUTION, sizeof nanoseconds, &nanoseconds, nullptr);
  return static_cast<double>(std::max<size_t>(nanoseconds, 1)) * 1e-9;
}

// Each pass must find the inputs that the first did.
bool RestoreInputs(KcRun& run, const std::vector<KcContents>& contents) {
  for (int i = 0; i < run.buffer_count; ++i) {
    if (run.buffers[i].role == KC_INOUT && KcUpload(&run, i, contents[i].input, KC_POISON_HIGH) == 0)
      return false;
  }
  return true;
}

}  // namespace

bool Stopwatch::Time(KcRun& run, const std::vector<KcContents>& contents, double warm_up_seconds) {
  times.clear();
  for (int i = 0; i < run.buffer_count; ++i) {
    if (KcUpload(&run, i, contents[i].input, KC_POISON_HIGH) == 0) return false;
  }
  // Some drivers compile in the first launch, and most move the buffers only then.
  if (KcLaunchAll(&run) == 0) return false;
  if (queue_ == nullptr)
    queue_ = KC_API(clCreateCommandQueue)(run.context, run.device, CL_QUEUE_PROFILING_ENABLE, nullptr);
  if (queue_ == nullptr) return true;

  std::swap(run.queue, queue_);
  run.after_launch = AddLaunch;
  pass_is_timed = true;
  SteadyTimes steady(warm_up_seconds);
  const CoreUse before = CoreUseSoFar();
  const auto start = std::chrono::steady_clock::now();
  const auto elapsed = [&] {
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  };
  bool ok = true;
  const auto pass = [&] {
    pass_seconds = 0;
    ok = RestoreInputs(run, contents) && KcLaunchAll(&run) != 0;
    return ok && pass_is_timed ? std::optional(pass_seconds) : std::nullopt;
  };
  const double tick = TickSeconds(run.device);
  std::optional<double> seconds;
  do {
    seconds = ResolvedSeconds(tick, pass, elapsed);
  } while (seconds && steady.Add(*seconds, elapsed()));
  const CoreUse after = CoreUseSoFar();
  run.after_launch = nullptr;
  std::swap(run.queue, queue_);

  if (seconds) times = steady.times();
  const double waited = after.waiting - before.waiting, ran = after.running - before.running;
  waiting = waited > 0 && ran > 0 ? waited / (waited + ran) : 0;
  return ok;
}

}  // namespace kcheck::worker
