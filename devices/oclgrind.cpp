#include "devices/oclgrind.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "core/version.h"
#include "devices/oclgrind_reports.h"
#include "devices/worker_device.h"

namespace kcheck {
namespace {

std::unique_ptr<Device> MakeSimulator(const Path& library, bool checks_uninitialized, const Profile* known) {
  // Its limits are set wide: it is here for undefined behaviour, and profiles stand for real limits.
  Command command{
      .argv = {CompanionPath("kcheck-worker"), library},
      .environment = {// Optimising would drop bad accesses, and the check for uninitialised values
                      // stops at the `freeze` instructions that it leaves.
                      {"OCLGRIND_BUILD_OPTIONS", "-cl-opt-disable"},
                      {"OCLGRIND_DATA_RACES", "1"},
                      {"OCLGRIND_UNINITIALIZED", checks_uninitialized ? "1" : "0"},
                      {"OCLGRIND_MAX_ERRORS", "40"},
                      {"OCLGRIND_MAX_WGSIZE", "4096"},
                      {"OCLGRIND_LOCAL_MEM_SIZE", "16777216"},
                      {"OCLGRIND_CONSTANT_MEM_SIZE", "16777216"},
                      {"OCLGRIND_GLOBAL_MEM_SIZE", "1073741824"},
                      {"OCLGRIND_NUM_THREADS",
                       "1"},  // Reports then come in the same order each time.
                              // The user's own settings must not hide reports or skip work-groups.
                      {"OCLGRIND_LOG", "/dev/stderr"},
                      {"OCLGRIND_QUICK", "0"},
                      {"OCLGRIND_INTERACTIVE", "0"}}};
  auto source = std::make_shared<WorkerSource>(std::move(command));
  const std::vector<Profile> devices = known != nullptr ? std::vector{*known} : source->Devices();
  if (devices.empty())
    throw ToolError("Oclgrind is installed, but its library does not load: " + library.string());
  return MakeWorkerDevice(std::move(source), {.profile = devices[0], .exact_buffers = true});
}

class OclgrindSession : public Session {
 public:
  OclgrindSession(Device& all_checks, Device& fewer_checks)
      : all_checks_(all_checks), fewer_checks_(fewer_checks) {}

  Outcome Run(const Job& job, const RunOptions& options) override {
    Outcome outcome = Simulate(job, options);
    outcome.findings = OclgrindFindings(outcome.log, job.source);
    return outcome;
  }

 private:
  Outcome Simulate(const Job& job, const RunOptions& options) {
    // Oclgrind does not track what an image holds, and calls texels uninitialised that the host has written.
    if (std::ranges::any_of(job.buffers, [](const Buffer& buffer) { return buffer.image.has_value(); })) {
      return fewer_checks_.Open()->Run(job, options);
    }
    if (!session_) session_ = all_checks_.Open();
    Outcome outcome = session_->Run(job, options);
    if (outcome.log.empty() && outcome.end != Outcome::End::kDied) return outcome;
    session_.reset();  // A process stops reporting once it has reported OCLGRIND_MAX_ERRORS times.
    // A race is reported when the kernel ends, by when the values that it left uninitialized may have used
    // those up.
    const bool may_hide_more = Contains(outcome.log, "ninitialized") ||
                               Contains(outcome.log, "FATAL ERROR") || outcome.end == Outcome::End::kDied;
    if (may_hide_more && outcome.phase != Phase::kBuild)
      outcome.log += fewer_checks_.Open()->Run(job, options).log;
    return outcome;
  }

  Device& all_checks_;
  Device& fewer_checks_;
  std::unique_ptr<Session> session_;
};

class OclgrindDevice : public Device {
 public:
  explicit OclgrindDevice(const Path& library)
      : all_checks_(MakeSimulator(library, true, nullptr)),
        fewer_checks_(MakeSimulator(library, false, &all_checks_->profile())) {}

  const Profile& profile() const override { return all_checks_->profile(); }
  std::unique_ptr<Session> Open() override {
    return std::make_unique<OclgrindSession>(*all_checks_, *fewer_checks_);
  }

 private:
  std::unique_ptr<Device> all_checks_;
  std::unique_ptr<Device> fewer_checks_;
};

}  // namespace

std::optional<Path> FindOclgrindLibrary() {
  const std::optional<Path> program = FindOnPath("oclgrind");
  if (!program) return std::nullopt;
  std::error_code ignored;
  const Path prefix = std::filesystem::canonical(*program, ignored).parent_path().parent_path();
  for (const char* folder : {"lib/oclgrind", "lib", "lib64"}) {
    Path library = prefix / folder / "liboclgrind-rt.so";
    if (std::filesystem::exists(library, ignored)) return library;
  }
  return std::nullopt;
}

std::unique_ptr<Device> MakeOclgrindDevice() {
  const std::optional<Path> library = FindOclgrindLibrary();
  if (!library) throw ToolError("Oclgrind is not installed: apt install oclgrind");
  return std::make_unique<OclgrindDevice>(*library);
}

}  // namespace kcheck
