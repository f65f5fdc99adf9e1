// A target: what --device names. Nothing outside this folder asks which kind it is.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "core/files.h"
#include "core/process.h"
#include "core/result.h"
#include "core/test.h"
#include "devices/device.h"
#include "harness/diagnosis/causes.h"

namespace kcheck {

namespace capture {
struct RecorderSettings;
}

struct Abilities {
  bool predicts = false;            // It can judge a job without running it.
  bool launches_variants = true;    // Otherwise it only builds them, and launches probes.
  bool runs_full_size = true;       // Otherwise operators are made smaller, and no model is run whole.
  bool shares_builds = false;       // Several variants may go into one program.
  bool checks_accesses = false;     // It detects bad accesses itself, so one poison is enough.
  bool takes_cpu_as_peer = true;    // Where a test has no reference, the CPU's outputs stand in for one.
  bool runs_programs_here = false;  // Under the recorder: on the emulator, if it checks accesses.
  // A worker is slow to start there, and a kernel cannot write to its memory. So wrong values do not end it.
  bool reuses_workers = false;
  bool retries_lost_jobs = false;
  bool measures_time = false;  // It is real hardware, so its kernels' times mean something.
  int remote_slots = 0;        // Where it is not on this machine: how many jobs it takes at once.
};

// What a failure's dump says that it came from.
struct DumpOrigin {
  Profile profile;
  bool predicted = false;       // No device ran it: a profile or its compiler refused it.
  std::string device;           // What its case.yaml runs on; empty for the default.
  bool reports_in_log = false;  // The driver reports findings in a log, not in return codes.
  bool emulated = false;        // Its repro.c runs on the emulator.
};

// How a program ended on another machine.
struct RemoteRun {
  std::optional<Verdict> verdict;  // Where that needs no reading of the recording.
  Exit exit;
  bool interrupted = false;
  std::string log;
  std::shared_ptr<TemporaryFolder> recording;  // A copy of all that the recorder wrote there.
};

// The defaults are those of a driver, which simply runs jobs. Safe to use from many threads.
class Target {
 public:
  // `device` may be null for one that launches nothing.
  Target(std::string name, Profile profile, Abilities abilities, Device* device)
      : name_(std::move(name)), profile_(std::move(profile)), abilities_(abilities), device_(device) {}
  virtual ~Target() = default;

  const std::string& name() const { return name_; }
  // The limits and extensions that jobs are held against.
  const Profile& profile() const { return profile_; }
  const Abilities& abilities() const { return abilities_; }
  // The device that does the arithmetic.
  const Profile& machine() const { return device_ != nullptr ? device_->profile() : profile_; }
  bool RunsOnSameDeviceAs(const Target& other) const { return device_ == other.device_; }
  // Call it before checking jobs that will be timed afterwards.
  void HoldPrograms() const {
    if (device_ != nullptr) device_->HoldPrograms();
  }

  // What builds and runs its jobs, with the version.
  virtual std::string Driver() const;
  // Changes with anything of the target's that can change a verdict.
  virtual std::string Identity() const;

  // What can be said of a job without running it: fail, risk, skip, error, or else pass or built.
  // `options` are the user's own, with their -I folders.
  virtual std::optional<Verdict> Predict(const Job& /*job*/, const std::string& /*options*/) const {
    return std::nullopt;
  }
  // The failure that follows from the job's sizes alone. It calls no compiler.
  virtual std::optional<Verdict> PredictFromSizes(const Job& /*job*/) const { return std::nullopt; }
  // The job as another device must get it, to take the paths that it takes here.
  virtual Job ForPeer(const Job& job, const Profile& /*peer*/) const { return job; }
  virtual Outcome Run(const Job& job, const RunOptions& options, Sessions& sessions) const;
  virtual Verdict Judge(const Job& job, const Outcome& outcome, const Experiment& experiment) const;
  // One verdict of a prediction and the run that followed it.
  virtual Verdict Combine(const Verdict& /*predicted*/, Verdict observed) const { return observed; }

  // Runs a whole program once, unless it `runs_programs_here`. Throws ToolError where it cannot be started.
  virtual RemoteRun RunProgram(const Test& test, const Command& command,
                               const capture::RecorderSettings& recorder) const;
  virtual DumpOrigin OriginOf(const Outcome& /*failed*/) const { return {profile_}; }

 private:
  std::string name_;
  Profile profile_;
  Abilities abilities_;
  Device* device_;
};

}  // namespace kcheck
