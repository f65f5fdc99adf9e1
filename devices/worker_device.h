// A device that is reached by starting a kcheck-worker.
#pragma once

#include <memory>
#include <mutex>
#include <vector>

#include "devices/build_cache.h"
#include "devices/device.h"
#include "devices/worker_link.h"

namespace kcheck {

// Starts workers with one command. Those that were started ahead of need are handed out first.
class WorkerSource {
 public:
  explicit WorkerSource(Command command) : command_(std::move(command)) {}

  // Loading a driver takes a while, so a run starts its workers side by side before it knows the devices.
  void StartAhead(int count);
  // Throws ToolError where no worker starts.
  std::vector<Profile> Devices();
  std::unique_ptr<WorkerLink> Take();
  // A worker for which pocl keeps its builds in `folder`, and nowhere else.
  std::unique_ptr<WorkerLink> StartWithOwnCache(const Path& folder) const;

 private:
  Command command_;
  std::mutex mutex_;
  std::vector<std::unique_ptr<WorkerLink>> spare_;
};

// The worker that ships with this kcheck, on this machine.
Command LocalWorkerCommand(const BuildCache& cache);

struct WorkerDeviceSettings {
  int index = 0;  // Into WorkerSource::Devices().
  Profile profile;
  const BuildCache* cache = nullptr;  // Null where programs are always built from source.
  bool exact_buffers = false;
};

// Its sessions replace a worker that has seen a failure, unless `RunOptions::keep_worker` spares it.
std::unique_ptr<Device> MakeWorkerDevice(std::shared_ptr<WorkerSource> source, WorkerDeviceSettings settings);

}  // namespace kcheck
