// Turns the names given to --device into things that variants can be tried on.
#pragma once

#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "core/result.h"
#include "devices/build_cache.h"
#include "devices/device.h"
#include "devices/farm/farm.h"
#include "devices/worker_device.h"

namespace kcheck {

struct Target {
  enum class Kind {
    kReal,
    kSimulator,    // Slow, and sees for itself what margins and poison are for.
    kProfile,      // Held against `profile`, then run on the CPU.
    kCompileOnly,  // Only fixes are run, on the CPU.
  };

  std::string name;
  Kind kind = Kind::kReal;
  Profile profile;
  Device* device =
      nullptr;  // What runs its jobs. Null for a compile-only target on a machine with no CPU device.
  int remote_slots = 0;         // Where it is not on this machine: how many jobs it takes at once.
  BoardPool* boards = nullptr;  // The same as `device`, for a farm's target.

  bool is_predicted() const { return kind == Kind::kProfile || kind == Kind::kCompileOnly; }
  bool runs_at_full_size() const { return kind == Kind::kReal || kind == Kind::kProfile; }
  // Only this machine's CPU does: a shared build changes what a board's compiler is asked.
  bool shares_builds() const {
    return runs_at_full_size() && remote_slots == 0 && device->profile().is_cpu();
  }
  // What built and ran the jobs, with its version.
  std::string Driver() const;
};

class TargetCatalog {
 public:
  // Without a farm file, that of $KCHECK_FARM is read, if any. No board is touched until it is resolved.
  explicit TargetCatalog(const std::string& farm_file = {});

  // Starts so many local workers, so that their drivers load while the run is planned.
  void StartWorkers(int count) { workers_->StartAhead(count); }

  // Throws InputError for a name that means nothing, and ToolError for a device that is not there.
  std::vector<const Target*> Resolve(const std::string& name);

  // This machine's devices, named cpu, cpu2, ..., gpu, gpu2, ... Safe to call from many threads.
  const std::vector<const Target*>& Local();
  // Null where there is none. Safe to call from many threads.
  Device* Cpu();

  // Null where there is no farm file.
  Farm* farm() { return farm_ ? &*farm_ : nullptr; }
  // Adds what has befallen the boards. A kind with no usable board leaves the run incomplete.
  void NoteBoards(Run& run);

  const BuildCache& cache() const { return cache_; }

 private:
  const Target* Add(Target target, std::unique_ptr<Device> device = nullptr);
  std::string UnusedName(const std::string& wanted) const;
  const Target* ForProfile(const Profile& profile);
  std::vector<const Target*> ForBoards(const std::string& name);
  void FindLocalDevices();

  BuildCache cache_;
  std::shared_ptr<WorkerSource> workers_;
  std::vector<std::unique_ptr<Device>> devices_;
  std::vector<std::unique_ptr<Target>> targets_;
  std::map<std::string, const Target*> resolved_;
  std::optional<Farm> farm_;
  std::vector<std::string> missing_boards_;
  std::mutex local_mutex_;
  std::optional<std::vector<const Target*>> local_;
};

// What to do where this machine has no OpenCL device.
inline constexpr std::string_view kInstallOpenCl =
    "install an OpenCL driver; for the CPU: sudo apt install ocl-icd-libopencl1 pocl-opencl-icd";

}  // namespace kcheck
