// Times a job's launches by the driver's events.
#pragma once

#include <vector>

#include "launch.h"

namespace kcheck::worker {

class Stopwatch {
 public:
  // Launches the job until its time is steady. Its buffers must exist. False where a call was refused.
  bool Time(KcRun& run, const std::vector<KcContents>& contents, double warm_up_seconds);

  // Of the last job. Empty where the driver gives no times.
  std::vector<double> times;
  double waiting = 0;  // See Outcome::waiting.

 private:
  cl_command_queue queue_ = nullptr;  // Checks keep a queue without profiling, as a user's program has.
};

}  // namespace kcheck::worker
