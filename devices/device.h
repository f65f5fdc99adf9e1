// Something that runs jobs: a local driver, a simulator, a pool of boards.
#pragma once

#include <map>
#include <memory>

#include "core/job.h"
#include "core/mirror.h"
#include "core/outcome.h"
#include "core/profile.h"

namespace kcheck {

struct RunOptions {
  bool fresh = false;          // In a worker that has run nothing else, built from source.
  bool uncached = false;       // With `fresh`: not even from the driver's own cache.
  bool other_worker = false;   // Not in the worker of the session's last job, and built from source.
  bool keep_worker = false;    // The worker goes on where the outcome has `only_wrong_values`.
  bool keep_program = false;   // The next job is likely to have the same source and options.
  bool wants_outputs = false;  // Those of the last round, even where they are right.
  double build_timeout = 120;  // Seconds, for every call but a launch.
  std::string test;            // Whose job it is. A farm limits the harm that one test can do.
  // Its first round is launched again and again and timed, and nothing is compared. A board runs it alone.
  bool timed = false;
  double warm_up_seconds = 0;  // With `timed`: launches that come first, for at least so long.
  // By buffer, in place of the job's rounds: it is launched once on these, which it leaves as they are. Each
  // of the outcome's outputs is then a patch. The worker goes on after a finding, and may tell of it again.
  const Mirrors* mirrors = nullptr;
};

// Runs one job at a time. Whatever a driver does is an outcome, never an exception.
class Session {
 public:
  virtual ~Session() = default;
  virtual Outcome Run(const Job& job, const RunOptions& options) = 0;
};

class Device {
 public:
  virtual ~Device() = default;
  virtual const Profile& profile() const = 0;
  // Safe to call from many threads. The device outlives its sessions.
  virtual std::unique_ptr<Session> Open() = 0;
  // From here on, built programs may be kept for a later session, since they are to be timed.
  virtual void HoldPrograms() {}
};

// One thread's sessions, each opened when it is first needed.
class Sessions {
 public:
  Outcome Run(Device& device, const Job& job, const RunOptions& options) {
    std::unique_ptr<Session>& session = open_[&device];
    if (!session) session = device.Open();
    return session->Run(job, options);
  }

 private:
  std::map<Device*, std::unique_ptr<Session>> open_;
};

inline bool IsPocl(const Profile& device) { return device.platform == "Portable Computing Language"; }

}  // namespace kcheck
