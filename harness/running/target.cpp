#include "harness/running/target.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/text.h"
#include "devices/oclgrind.h"
#include "harness/loading/farm_file.h"
#include "harness/loading/profile_file.h"
#include "harness/running/prediction.h"

namespace kcheck {

std::string Target::Driver() const {
  if (kind == Kind::kCompileOnly) return "compiled only";
  const Profile& runs = device->profile();
  return fmt::format("{}{}, {}{}", kind == Kind::kProfile ? "profile on " : "", runs.name,
                     runs.driver_version.starts_with(runs.platform) ? "" : runs.platform + " ",
                     runs.driver_version);
}

TargetCatalog::TargetCatalog(const std::string& farm_file)
    : cache_(BuildCache::DefaultFolder()),
      workers_(std::make_shared<WorkerSource>(LocalWorkerCommand(cache_))) {
  if (const std::vector<BoardSettings> boards = LoadFarmFile(farm_file); !boards.empty())
    farm_.emplace(boards);
}

const Target* TargetCatalog::Add(Target target, std::unique_ptr<Device> device) {
  if (device) target.device = devices_.emplace_back(std::move(device)).get();
  return targets_.emplace_back(std::make_unique<Target>(std::move(target))).get();
}

void TargetCatalog::FindLocalDevices() {
  const std::vector<Profile> found = workers_->Devices();
  std::vector<int> order(found.size());
  std::iota(order.begin(), order.end(), 0);
  std::stable_partition(order.begin(), order.end(), [&](int index) { return IsPocl(found[index]); });
  std::map<std::string, int> counts;
  local_.emplace();
  for (const int index : order) {
    const Profile& profile = found[index];
    // It claims to be every type of device, and is asked for by name.
    if (profile.platform == "Oclgrind") continue;
    const std::string type = profile.is_cpu() ? "cpu" : profile.is_gpu() ? "gpu" : "accelerator";
    const int number = ++counts[type];
    local_->push_back(
        Add({.name = number == 1 ? type : type + std::to_string(number), .profile = profile},
            MakeWorkerDevice(workers_, {.index = index, .profile = profile, .cache = &cache_})));
  }
}

const std::vector<const Target*>& TargetCatalog::Local() {
  const std::lock_guard lock(local_mutex_);
  if (!local_) FindLocalDevices();
  return *local_;
}

Device* TargetCatalog::Cpu() {
  for (const Target* target : Local()) {
    if (target->name == "cpu") return target->device;
  }
  return nullptr;
}

std::string TargetCatalog::UnusedName(const std::string& wanted) const {
  // Results are told apart by device name, and two files may give the same one.
  std::string name = wanted;
  const auto is_taken = [&](const auto& target) { return target->name == name; };
  for (int number = 2; std::any_of(targets_.begin(), targets_.end(), is_taken); ++number) {
    name = fmt::format("{}-{}", wanted, number);
  }
  return name;
}

const Target* TargetCatalog::ForProfile(const Profile& profile) {
  const bool compile_only = IsCompileOnly(profile);
  if (!compile_only && Cpu() == nullptr) {
    throw ToolError(
        fmt::format("the profile {} needs a CPU device to run on; {}", profile.name, kInstallOpenCl));
  }
  return Add({UnusedName(profile.name), compile_only ? Target::Kind::kCompileOnly : Target::Kind::kProfile,
              profile, Cpu()});
}

std::vector<const Target*> TargetCatalog::ForBoards(const std::string& name) {
  const Farm::Resolved found = farm_->Resolve(name);
  if (found.pools.empty()) throw ToolError(Join(found.missing, "; "));
  missing_boards_.insert(missing_boards_.end(), found.missing.begin(), found.missing.end());
  std::vector<const Target*> targets;
  for (BoardPool* pool : found.pools) {
    const auto known = std::ranges::find(targets_, pool, &Target::boards);
    targets.push_back(known != targets_.end() ? known->get()
                                              : Add({UnusedName(pool->name()), Target::Kind::kReal,
                                                     pool->profile(), pool, pool->slots(), pool}));
  }
  return targets;
}

void TargetCatalog::NoteBoards(Run& run) {
  if (!farm_) return;
  for (const std::string& note : farm_->Notes()) run.notes.push_back(note);
  run.notes.insert(run.notes.end(), missing_boards_.begin(), missing_boards_.end());
  run.complete &= missing_boards_.empty();
}

std::vector<const Target*> TargetCatalog::Resolve(const std::string& name) {
  if (const auto known = resolved_.find(name); known != resolved_.end()) return {known->second};
  // Before the profiles: whoever names boards after one means the boards.
  if (farm_ && farm_->Has(name)) return ForBoards(name);
  const std::string lower = Lowercase(name), type = lower.substr(0, lower.find_first_of("0123456789"));
  const bool is_local = (type == "cpu" || type == "gpu" || type == "accelerator") &&
                        lower.find_first_not_of("0123456789", type.size()) == std::string::npos;
  if (lower == "all" || is_local) {
    if (Local().empty())
      throw ToolError(fmt::format("this machine has no OpenCL device; {}", kInstallOpenCl));
    if (lower == "all") return Local();
    for (const Target* target : Local()) {
      if (target->name == lower) return {target};
    }
    throw ToolError(fmt::format("this machine has no device '{}'; `kcheck devices` lists what it has", name));
  }
  if (lower == "oclgrind") {
    std::unique_ptr<Device> simulator = MakeOclgrindDevice();
    Target target{lower, Target::Kind::kSimulator, simulator->profile()};
    return {resolved_[name] = Add(std::move(target), std::move(simulator))};
  }
  if (const std::optional<Profile> profile = FindProfile(name))
    return {resolved_[name] = ForProfile(*profile)};

  std::vector<std::string> names = {"all", "cpu", "gpu", "oclgrind"};
  for (const Profile& profile : ShippedProfiles()) names.push_back(profile.name);
  for (const std::string& known : farm_ ? farm_->Names() : std::vector<std::string>()) names.push_back(known);
  throw InputError(UnknownName("device or profile file", name, names));
}

}  // namespace kcheck
