#include "devices/worker_device.h"

#include "core/error.h"
#include "core/version.h"

namespace kcheck {
namespace {

class WorkerSession : public Session {
 public:
  WorkerSession(WorkerSource& source, const WorkerDeviceSettings& settings)
      : source_(source), settings_(settings) {}

  Outcome Run(const Job& job, const RunOptions& options) override {
    if (options.fresh && link_ && link_->used()) link_.reset();
    WorkerRequest request{
        .device = settings_.index, .options = options, .exact_buffers = settings_.exact_buffers};
    const bool caches = settings_.cache != nullptr && !IsPocl(settings_.profile) && !options.fresh;
    if (caches && !(link_ && link_->Holds(job))) {
      request.binary = settings_.cache->Find(job, settings_.profile);
      request.wants_binary = !request.binary;
    }
    WorkerReply reply = Ask(job, request);
    if (request.binary && !reply.outcome.clean() && reply.outcome.phase == Phase::kBuild) {
      // A driver that will not take its own binary back says nothing of the kernel.
      request.binary = nullptr;
      reply = Ask(job, request);
    }
    if (!reply.binary.empty() && caches) settings_.cache->Store(job, settings_.profile, reply.binary);
    return std::move(reply.outcome);
  }

 private:
  WorkerReply Ask(const Job& job, const WorkerRequest& request) {
    WorkerReply reply;
    try {
      if (!link_) link_ = source_.Take();
      // With a driver gone, the index would mean another device, whose verdict must not stand in this one's
      // name.
      const std::vector<Profile>& devices = link_->Devices();
      if (request.device >= std::ssize(devices) || devices[request.device].name != settings_.profile.name) {
        throw ToolError(settings_.profile.name + " is no longer there");
      }
      reply = link_->Run(job, request);
    } catch (const ToolError& error) {
      reply.outcome = {.end = Outcome::End::kLost, .log = error.what()};
    }
    if (!reply.outcome.clean()) link_.reset();
    return reply;
  }

  WorkerSource& source_;
  const WorkerDeviceSettings& settings_;
  std::unique_ptr<WorkerLink> link_;
};

class WorkerDevice : public Device {
 public:
  WorkerDevice(std::shared_ptr<WorkerSource> source, WorkerDeviceSettings settings)
      : source_(std::move(source)), settings_(std::move(settings)) {}

  const Profile& profile() const override { return settings_.profile; }
  std::unique_ptr<Session> Open() override { return std::make_unique<WorkerSession>(*source_, settings_); }

 private:
  std::shared_ptr<WorkerSource> source_;
  WorkerDeviceSettings settings_;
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
