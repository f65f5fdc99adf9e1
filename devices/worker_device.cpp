#include "devices/worker_device.h"

#include <fmt/core.h>

#include <algorithm>
#include <thread>

#include "core/error.h"
#include "core/version.h"

namespace kcheck {
namespace {

// A compiler on a full disk fails in many ways, and seldom says why.
bool HasRoomForBuild(const Path& folder) {
  try {
    WriteFile(folder / "room", std::string(size_t{2} << 20, ' '));
    return true;
  } catch (const ToolError&) {
    return false;
  }
}

bool FailedToBuild(const Outcome& outcome) {
  return (outcome.end == Outcome::End::kRefused || outcome.end == Outcome::End::kDied) &&
         outcome.phase == Phase::kBuild;
}

// Workers that outlive their sessions, since they hold programs that are still to be timed.
class ParkedWorkers {
 public:
  // A driver is slow to let a context go, so they leave side by side.
  ~ParkedWorkers() {
    std::vector<std::jthread> leaving;
    leaving.reserve(links_.size());
    for (std::unique_ptr<WorkerLink>& link : links_) leaving.emplace_back([&link] { link.reset(); });
  }

  void Park(std::unique_ptr<WorkerLink> link) {
    const std::lock_guard lock(mutex_);
    if (link) links_.push_back(std::move(link));
  }

  // Swaps `link` for one that holds the job's program; or, where it is null, for any.
  void SwapFor(const Job& job, std::unique_ptr<WorkerLink>& link) {
    const std::lock_guard lock(mutex_);
    if (link && link->Holds(job)) return;
    auto chosen = std::ranges::find_if(links_, [&](const auto& each) { return each->Holds(job); });
    if (chosen == links_.end() && !link) chosen = links_.begin();
    if (chosen == links_.end()) return;
    std::swap(link, *chosen);
    if (!*chosen) links_.erase(chosen);
  }

 private:
  std::mutex mutex_;
  std::vector<std::unique_ptr<WorkerLink>> links_;
};

// One worker more than a device has sessions. A session that needs another worker trades its own for it.
class SpareWorker {
 public:
  // Leaves `link` null where there is none yet.
  void Trade(std::unique_ptr<WorkerLink>& link) {
    const std::lock_guard lock(mutex_);
    std::swap(link, link_);
  }

 private:
  std::mutex mutex_;
  std::unique_ptr<WorkerLink> link_;
};

class WorkerSession : public Session {
 public:
  // `parked` is null where no programs are held.
  WorkerSession(WorkerSource& source, const WorkerDeviceSettings& settings, SpareWorker& spare,
                ParkedWorkers* parked)
      : source_(source), settings_(settings), spare_(spare), parked_(parked) {}
  ~WorkerSession() override {
    if (parked_ != nullptr) parked_->Park(std::move(link_));
  }

  Outcome Run(const Job& job, const RunOptions& options) override {
    if (settings_.cache == nullptr || !IsPocl(settings_.profile)) return RunWithOurCache(job, options);
    if (options.uncached) return RunUncached(job, options);
    Outcome outcome = RunWithOurCache(job, options);
    outcome.used_cache = true;
    // A full or damaged cache stops pocl at its start or in a build, just as a bad kernel does.
    if (!FailedToBuild(outcome) && outcome.end != Outcome::End::kLost) return outcome;
    Outcome again = RunUncached(job, options);
    if (FailedToBuild(outcome) && !FailedToBuild(again)) settings_.cache->SuspectDamage();
    return again;
  }

 private:
  Outcome RunUncached(const Job& job, const RunOptions& options) {
    return Guarded(
        [&] {
          const TemporaryFolder folder;
          link_ = source_.StartWithOwnCache(folder.path());
          Outcome outcome = Ask(job, {.device = settings_.index, .options = options}).outcome;
          link_.reset();
          if (FailedToBuild(outcome) && !HasRoomForBuild(folder.path())) {
            throw ToolError(fmt::format("there is no room to build in {}; free some, or set TMPDIR",
                                        folder.path().parent_path().string()));
          }
          return outcome;
        },
        [](const char* why) { return Outcome{.end = Outcome::End::kLost, .log = why}; });
  }

  Outcome RunWithOurCache(const Job& job, const RunOptions& options) {
    if (options.fresh && link_ && link_->used()) link_.reset();
    if (options.other_worker && link_) spare_.Trade(link_);
    WorkerRequest request{
        .device = settings_.index, .options = options, .exact_buffers = settings_.exact_buffers};
    if (parked_ != nullptr) {
      // pocl has its own cache on disk, and a program of its takes megabytes.
      request.most_held = IsPocl(settings_.profile) ? 16 : 128;
      if (options.timed) parked_->SwapFor(job, link_);
    }
    const bool caches =
        settings_.cache != nullptr && !IsPocl(settings_.profile) && !options.fresh && !options.other_worker;
    if (caches && !(link_ && link_->Holds(job))) {
      request.binary = settings_.cache->Find(job, settings_.profile);
      request.wants_binary = !request.binary;
    }
    WorkerReply reply = Ask(job, request);
    if (request.binary && !reply.outcome.clean() && reply.outcome.phase == Phase::kBuild) {
      // A driver may refuse its own cached binary, as after a rebuild under the same version. That is not the
      // kernel's fault, so build from source and replace the binary.
      request.binary = nullptr;
      request.wants_binary = true;
      reply = Ask(job, request);
    }
    // The failure did not come again, so the worker that had it may be at fault.
    if (std::unique_ptr<WorkerLink> doubted; options.other_worker && reply.outcome.clean())
      spare_.Trade(doubted);
    if (!reply.binary.empty() && caches) settings_.cache->Store(job, settings_.profile, reply.binary);
    return std::move(reply.outcome);
  }

  WorkerReply Ask(const Job& job, const WorkerRequest& request) {
    WorkerReply reply;
    try {
      if (!link_) link_ = source_.Take();
      // If a driver has gone, the index means another device, whose verdict must not be reported for this
      // one.
      const std::vector<Profile>& devices = link_->Devices();
      if (request.device >= std::ssize(devices) || devices[request.device].name != settings_.profile.name) {
        throw ToolError(settings_.profile.name + " is no longer there");
      }
      reply = link_->Run(job, request);
    } catch (const ToolError& error) {
      reply.outcome = {.end = Outcome::End::kLost, .log = error.what()};
    }
    // A worker with risks is replaced too, since the emulator would report them again in each later job.
    const Outcome& outcome = reply.outcome;
    const bool is_sound = outcome.clean() || (request.options.keep_worker && outcome.only_wrong_values());
    if (request.options.mirrors != nullptr
            ? outcome.end != Outcome::End::kCompleted || !outcome.unsupported.empty()
            : !is_sound || !outcome.risks.empty())
      link_.reset();
    return reply;
  }

  WorkerSource& source_;
  const WorkerDeviceSettings& settings_;
  SpareWorker& spare_;
  ParkedWorkers* parked_;
  std::unique_ptr<WorkerLink> link_;
};

class WorkerDevice : public Device {
 public:
  WorkerDevice(std::shared_ptr<WorkerSource> source, WorkerDeviceSettings settings)
      : source_(std::move(source)), settings_(std::move(settings)) {}

  const Profile& profile() const override { return settings_.profile; }
  std::unique_ptr<Session> Open() override {
    return std::make_unique<WorkerSession>(*source_, settings_, spare_, parked_.get());
  }
  void HoldPrograms() override {
    if (!parked_) parked_ = std::make_unique<ParkedWorkers>();
  }

 private:
  std::shared_ptr<WorkerSource> source_;
  WorkerDeviceSettings settings_;
  SpareWorker spare_;
  std::unique_ptr<ParkedWorkers> parked_;
};

}  // namespace

void WorkerSource::StartAhead(int count) {
  const std::lock_guard lock(mutex_);
  while (std::ssize(spare_) < count) spare_.push_back(std::make_unique<WorkerLink>(command_));
}

std::vector<Profile> WorkerSource::Devices() {
  std::unique_ptr<WorkerLink> link = Take();
  std::vector<Profile> devices = link->Devices();
  const std::lock_guard lock(mutex_);
  spare_.insert(spare_.begin(), std::move(link));
  return devices;
}

std::unique_ptr<WorkerLink> WorkerSource::Take() {
  const std::lock_guard lock(mutex_);
  if (spare_.empty()) return std::make_unique<WorkerLink>(command_);
  std::unique_ptr<WorkerLink> link = std::move(spare_.front());
  spare_.erase(spare_.begin());
  return link;
}

std::unique_ptr<WorkerLink> WorkerSource::StartWithOwnCache(const Path& folder) const {
  Command command = command_;
  command.environment["POCL_CACHE_DIR"] = folder;
  return std::make_unique<WorkerLink>(command);
}

Command LocalWorkerCommand(const BuildCache& cache) {
  Command command{.argv = {CompanionPath("kcheck-worker")}};
  if (std::getenv("POCL_CACHE_DIR") == nullptr) command.environment["POCL_CACHE_DIR"] = cache.PoclFolder();
  return command;
}

std::unique_ptr<Device> MakeWorkerDevice(std::shared_ptr<WorkerSource> source,
                                         WorkerDeviceSettings settings) {
  return std::make_unique<WorkerDevice>(std::move(source), std::move(settings));
}

}  // namespace kcheck
