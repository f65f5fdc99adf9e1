// Turns the names given to --device into targets.
#pragma once

#include <functional>
#include <memory>
#include <mutex>
#include <string>
#include <vector>

#include "devices/build_cache.h"
#include "devices/farm/farm.h"
#include "devices/worker_device.h"
#include "harness/targets/target.h"

namespace kcheck {

// What the user's and the shipped files say.
struct CatalogFiles {
  std::vector<BoardSettings> boards;
  std::function<std::optional<Profile>(const std::string&)> find_profile;
  std::function<std::vector<Profile>()> shipped_profiles;
};

class TargetCatalog {
 public:
  // No board is touched until it is resolved.
  explicit TargetCatalog(CatalogFiles files);

  // Starts so many local workers, so that their drivers load while the run is planned.
  void StartWorkers(int count) { workers_->StartAhead(count); }

  // Throws InputError for a name that means nothing, and ToolError for a device that is not there.
  std::vector<const Target*> Resolve(const std::string& name);
  // Whether `name` would give this target, among others or alone. It touches no board. A path starts at
  // `folder`.
  bool Selects(const std::string& name, const Path& folder, const Target& target);

  // This machine's devices, named cpu, cpu2, ..., gpu, gpu2, ... Safe to call from many threads.
  const std::vector<const Target*>& Local();
  // Null where there is none. Safe to call from many threads.
  const Target* Cpu();
  // The generous device. Throws ToolError where it does not load. Safe to call from many threads.
  const Target& Emulator();
  // The same, as that board.
  Device& EmulatorAs(const Profile& board);
  // What runs where neither the command line nor the case names a device.
  std::vector<std::string> DefaultNames();

  Farm& farm() { return farm_; }
  // Notes what has happened to the boards. A kind with no usable board leaves the run incomplete.
  void NoteBoards(Run& run);

  const BuildCache& cache() const { return cache_; }

 private:
  const Target* Add(std::unique_ptr<Target> target);
  std::string UnusedName(const std::string& wanted) const;
  const Target* ForProfile(const Profile& profile);
  std::vector<const Target*> ForBoards(const std::string& name);
  void FindLocalDevices();
  const Target* ForLlvmpipe();
  Device& Generous();

  CatalogFiles files_;
  BuildCache cache_;
  std::shared_ptr<WorkerSource> workers_;
  std::vector<std::unique_ptr<Device>> devices_;
  std::mutex emulator_mutex_;
  std::unique_ptr<Device> generous_;
  std::map<std::string, std::unique_ptr<Device>> as_boards_;  // By the profile's JSON.
  std::unique_ptr<Target> emulator_;
  std::vector<std::unique_ptr<Target>> targets_;
  std::map<std::string, const Target*> resolved_;
  std::map<const BoardPool*, const Target*> of_pool_;
  Farm farm_;
  std::vector<std::string> missing_boards_;
  std::mutex local_mutex_;
  std::optional<std::vector<const Target*>> local_;
};

// Rusticl on the CPU, from what `kcheck mesa` has fetched.
inline constexpr std::string_view kLlvmpipeName = "mesa-llvmpipe";

// What to do where this machine has no OpenCL device.
inline constexpr std::string_view kInstallOpenCl =
    "install an OpenCL driver; for the CPU: sudo apt install ocl-icd-libopencl1 pocl-opencl-icd";

}  // namespace kcheck
