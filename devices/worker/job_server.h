// Runs the host's jobs on one device, through the same C code as repro.c.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "frames.h"
#include "launch.h"
#include "resident_buffers.h"
#include "stopwatch.h"

namespace kcheck::worker {

class JobServer {
 public:
  explicit JobServer(cl_device_id device);
  JobServer(const JobServer&) = delete;
  JobServer& operator=(const JobServer&) = delete;

  // Answers with "built" and "done". False after a failure, since the driver is not to be trusted again. The
  // host may exempt wrong values.
  bool Serve(Frame request);

 private:
  void TakeBlobs(Frame& request);
  const std::string* Held(const nlohmann::json& id) const;
  const void* Input(const KcBuffer& buffer, const nlohmann::json& fill);
  void ReadJob();
  bool Build();
  bool RunRounds();
  bool RunOnMirrors();
  bool PutProgramAway();
  void PassOnReport();
  void OnStep(const KcStep& step);
  void OnChecked(int buffer, const void* data, const KcFindings& findings);

  KcRun run_{};
  Stopwatch stopwatch_;
  ResidentBuffers residents_;
  std::map<std::string, cl_program> held_programs_;  // By the host's names for them.
  std::map<int64_t, std::string> blobs_;
  // Inputs made for this job and for the one before, by recipe: a sweep makes each once.
  std::map<std::string, std::string> inputs_, earlier_inputs_;

  nlohmann::json job_;
  double launch_seconds_ = 0;
  double build_seconds_ = 0;
  std::vector<KcBuffer> buffers_;
  std::vector<KcLaunch> launches_;
  std::vector<std::vector<KcArgument>> arguments_;
  int round_ = 0;
  cl_uint reported_ = 0;  // Entries in the emulator's report.
  cl_uint risks_reported_ = 0;
  nlohmann::json faults_;
  bool wrote_elsewhere_ = false;  // A kernel has changed a margin or an input.
  std::vector<std::string> outputs_;
};

}  // namespace kcheck::worker
