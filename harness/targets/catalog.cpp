#include "harness/targets/catalog.h"

#include <fmt/core.h>

#include <algorithm>
#include <numeric>

#include "core/error.h"
#include "core/profile_json.h"
#include "core/text.h"
#include "core/version.h"
#include "devices/compilers/vendor.h"
#include "devices/emulated_device.h"
#include "devices/load_failures.h"
#include "devices/mesa/trees.h"
#include "devices/oclgrind.h"
#include "harness/targets/kinds.h"

namespace kcheck {

TargetCatalog::TargetCatalog(CatalogFiles files)
    : files_(std::move(files)),
      cache_(BuildCache::DefaultFolder()),
      workers_(std::make_shared<WorkerSource>(LocalWorkerCommand(cache_))),
      farm_(files_.boards) {}

const Target* TargetCatalog::Add(std::unique_ptr<Target> target) {
  return targets_.emplace_back(std::move(target)).get();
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
    // These are asked for by name.
    if (profile.platform == "Oclgrind" || profile.platform == kEmulatorPlatform) continue;
    const std::string type = profile.is_cpu() ? "cpu" : profile.is_gpu() ? "gpu" : "accelerator";
    const int number = ++counts[type];
    Device& device = *devices_.emplace_back(
        MakeWorkerDevice(workers_, {.index = index, .profile = profile, .cache = &cache_}));
    local_->push_back(Add(MakeDriverTarget(number == 1 ? type : type + std::to_string(number), device)));
  }
}

const std::vector<const Target*>& TargetCatalog::Local() {
  const std::lock_guard lock(local_mutex_);
  if (!local_) FindLocalDevices();
  return *local_;
}

const Target* TargetCatalog::Cpu() {
  for (const Target* target : Local()) {
    if (target->name() == "cpu") return target;
  }
  return nullptr;
}

Device& TargetCatalog::Generous() {
  const std::lock_guard lock(emulator_mutex_);
  if (!generous_) {
    generous_ = MakeEmulatedDevice(std::nullopt, cache_);
    emulator_ = MakeEmulatorTarget(*generous_);
  }
  return *generous_;
}

const Target& TargetCatalog::Emulator() {
  Generous();
  return *emulator_;
}

std::vector<std::string> TargetCatalog::DefaultNames() {
  // A driver that does not start is for Resolve to report.
  const bool no_driver = Guarded([&] { return Local().empty(); }, [](const char* /*why*/) { return false; });
  return SplitWords(fmt::format("{} {}", no_driver ? "" : "all", kEmulatorName));
}

std::string TargetCatalog::UnusedName(const std::string& wanted) const {
  // Results are told apart by device name, and two files may give the same one.
  std::string name = wanted;
  const auto is_taken = [&](const auto& target) { return target->name() == name; };
  for (int number = 2; name == kEmulatorName || std::any_of(targets_.begin(), targets_.end(), is_taken);
       ++number) {
    name = fmt::format("{}-{}", wanted, number);
  }
  return name;
}

Device& TargetCatalog::EmulatorAs(const Profile& board) {
  // Only a kernel that requires it gets AMD's larger work-group, and the prediction sees to that.
  Profile roomiest = board;
  roomiest.max_work_group_size = std::max(board.max_work_group_size, board.max_work_group_size_amd);
  const std::lock_guard lock(emulator_mutex_);
  std::unique_ptr<Device>& device = as_boards_[ProfileToJson(roomiest)];
  if (!device) device = MakeEmulatedDevice(roomiest, cache_);
  return *device;
}

const Target* TargetCatalog::ForProfile(const Profile& profile) {
  return Add(MakeProfileTarget(UnusedName(profile.name), profile,
                               std::bind_front(&TargetCatalog::EmulatorAs, this),
                               std::bind_front(&TargetCatalog::Generous, this)));
}

const Target* TargetCatalog::ForLlvmpipe() {
  auto workers =
      std::make_shared<WorkerSource>(mesa::CommandFor(mesa::kLlvmpipe, CompanionPath("kcheck-worker")));
  const std::vector<Profile> found = workers->Devices();
  if (found.empty())
    throw ToolError("Mesa's llvmpipe does not start; remove " + mesa::Folder().string() +
                    " and fetch it again");
  Device& device = *devices_.emplace_back(MakeWorkerDevice(std::move(workers), {.profile = found[0]}));
  return Add(std::make_unique<Target>(std::string(kLlvmpipeName), found[0], Abilities(), &device));
}

std::vector<const Target*> TargetCatalog::ForBoards(const std::string& name) {
  const Farm::Resolved found = farm_.Resolve(name);
  if (found.pools.empty()) throw ToolError(Join(found.missing, "; "));
  missing_boards_.insert(missing_boards_.end(), found.missing.begin(), found.missing.end());
  std::vector<const Target*> targets;
  for (BoardPool* pool : found.pools) {
    const Target*& target = of_pool_[pool];
    if (target == nullptr) target = Add(MakeFarmTarget(UnusedName(pool->name()), *pool));
    targets.push_back(target);
  }
  return targets;
}

void TargetCatalog::NoteBoards(Run& run) {
  if (local_ && local_->empty()) {
    for (const std::string& failure : DriverLoadFailures()) run.notes.push_back(failure);
  }
  for (const auto& target : targets_) {
    const std::optional<OfflineCompiler>& compiler = target->profile().compiler;
    if (const auto missing = compiler && compiler->optional ? MissingPart(*compiler) : std::nullopt)
      run.notes.push_back(fmt::format("the compiler of {} was not asked, as {}", target->name(), *missing));
  }
  for (const std::string& note : farm_.Notes()) run.notes.push_back(note);
  run.notes.insert(run.notes.end(), missing_boards_.begin(), missing_boards_.end());
  run.complete &= missing_boards_.empty();
}

std::vector<const Target*> TargetCatalog::Resolve(const std::string& name) {
  if (const auto known = resolved_.find(name); known != resolved_.end()) return {known->second};
  // Before the profiles: whoever names boards after one means the boards.
  if (farm_.Has(name)) return ForBoards(name);
  const std::string lower = Lowercase(name), type = lower.substr(0, lower.find_first_of("0123456789"));
  const bool is_local = (type == "cpu" || type == "gpu" || type == "accelerator") &&
                        lower.find_first_not_of("0123456789", type.size()) == std::string::npos;
  if (lower == "all" || is_local) {
    const auto absent = [](std::string text) {
      for (const std::string& failure : DriverLoadFailures()) text += "\n" + failure;
      return ToolError(text);
    };
    if (Local().empty()) throw absent(fmt::format("this machine has no OpenCL device; {}", kInstallOpenCl));
    if (lower == "all") return Local();
    for (const Target* target : Local()) {
      if (target->name() == lower) return {target};
    }
    throw absent(fmt::format("this machine has no device '{}'; `kcheck devices` lists what it has", name));
  }
  if (lower == kEmulatorName) return {&Emulator()};
  if (lower == kLlvmpipeName) {
    if (!resolved_.contains(lower)) resolved_[lower] = ForLlvmpipe();
    return {resolved_[lower]};
  }
  if (lower == "oclgrind") {
    if (!resolved_.contains(lower))
      resolved_[lower] = Add(MakeOclgrindTarget(*devices_.emplace_back(MakeOclgrindDevice()),
                                                std::bind_front(&TargetCatalog::Generous, this)));
    return {resolved_[lower]};
  }
  if (const std::optional<Profile> profile = files_.find_profile(name))
    return {resolved_[name] = ForProfile(*profile)};

  std::vector<std::string> names = {
      "all", "cpu", "gpu", std::string(kEmulatorName), "oclgrind", std::string(kLlvmpipeName)};
  for (const Profile& profile : files_.shipped_profiles()) names.push_back(profile.name);
  for (const std::string& known : farm_.Names()) names.push_back(known);
  throw InputError(UnknownName("device or profile file", name, names));
}

bool TargetCatalog::Selects(const std::string& name, const Path& folder, const Target& target) {
  if (Lowercase(name) == Lowercase(target.name())) return true;
  if (farm_.Has(name)) {
    return std::ranges::any_of(of_pool_, [&](const auto& known) {
      return known.second == &target && Farm::Means(name, *known.first);
    });
  }
  if (Lowercase(name) == "all") return local_ && std::ranges::count(*local_, &target) > 0;
  const auto is_its_file = [&] {
    const std::optional<Profile> profile = files_.find_profile(folder / name);
    return profile && ProfileToJson(*profile) == ProfileToJson(target.profile());
  };
  return Guarded(is_its_file, [](const char* /*why*/) { return false; });
}

}  // namespace kcheck
