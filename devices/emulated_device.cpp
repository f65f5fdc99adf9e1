#include "devices/emulated_device.h"

#include <algorithm>

#include "core/digest.h"
#include "core/emulator_folder.h"
#include "core/error.h"
#include "core/features.h"
#include "core/portable/emulator_link.h"
#include "core/profile_json.h"
#include "core/version.h"
#include "devices/worker_device.h"

namespace kcheck {
namespace {

// One process is one board with one default width, so each has workers of its own.
struct Emulation {
  int64_t width = 0;
  std::unique_ptr<Device> device;
};

std::shared_ptr<WorkerSource> WorkersAs(const std::optional<Profile>& board) {
  // The report comes through the worker, so it is not printed too.
  return std::make_shared<WorkerSource>(
      Command{.argv = {CompanionPath("kcheck-worker"), EmulatorLibrary()},
              .environment = {{KC_EMULATOR_PROFILE, board ? ProfileToJson(*board) : ""},
                              {KC_EMULATOR_REPORT, "/dev/null"},
                              {KC_EMULATOR_EXIT_CODE, ""},
                              {kEmulatorFolderVariable, ""}}});
}

bool ReachedLaunch(const Outcome& outcome) {
  return outcome.end != Outcome::End::kLost && outcome.unsupported.empty() && outcome.phase > Phase::kBuild;
}

class EmulatedDevice : public Device {
 public:
  EmulatedDevice(const std::optional<Profile>& board, const BuildCache& cache) : cache_(cache) {
    std::shared_ptr<WorkerSource> first = WorkersAs(board);
    const std::vector<Profile> found = first->Devices();
    if (found.empty()) throw ToolError("the emulator does not load: " + EmulatorLibrary().string());
    answers_ = found[0];
    known_ = AtEachWidth(board, std::move(first));
    if (const auto wider = board ? WithPossibleFeatures(*board) : std::nullopt)
      possible_ = AtEachWidth(wider, WorkersAs(wider));
  }

  const Profile& profile() const override { return answers_; }
  std::unique_ptr<Session> Open() override;

  const std::vector<Emulation>& known() const { return known_; }
  const std::vector<Emulation>& possible() const { return possible_; }

 private:
  std::vector<Emulation> AtEachWidth(std::optional<Profile> board,
                                     std::shared_ptr<WorkerSource> workers) const {
    std::vector<Emulation> emulations;
    // Where a board's are unknown, the emulator takes 32, and the other usual ones are tried as well.
    std::vector<int64_t> widths = {32};
    if (board)
      widths = board->sub_group_sizes.empty() ? std::vector<int64_t>{32, 8, 16, 64} : board->sub_group_sizes;
    for (size_t i = 0; i < widths.size(); ++i) {
      if (board && i > 0) {
        board->sub_group_sizes.resize(widths.size());
        std::ranges::rotate_copy(widths, widths.begin() + i, board->sub_group_sizes.begin());
        workers = WorkersAs(board);
      }
      // A cached build is found by the driver's version, and suits only this library as this board.
      Profile keyed = answers_;
      keyed.driver_version =
          Digest().AddFile(EmulatorLibrary()).Add(ProfileToJson(board.value_or(Profile()))).Hex();
      emulations.push_back(
          {widths[i],
           MakeWorkerDevice(workers, {.profile = keyed, .cache = &cache_, .exact_buffers = true})});
    }
    return emulations;
  }

  const BuildCache& cache_;
  Profile answers_;
  std::vector<Emulation> known_, possible_;
};

class EmulatedSession : public Session {
 public:
  explicit EmulatedSession(const EmulatedDevice& device) : device_(device) {}

  Outcome Run(const Job& job, const RunOptions& options) override {
    Outcome outcome = RunAtEachWidth(device_.known(), job, options);
    if (outcome.code != kBuildFailure || !outcome.unsupported.empty() || device_.possible().empty())
      return outcome;
    Outcome wider = RunAtEachWidth(device_.possible(), job, options);
    wider.assumed_features = true;
    return wider.code == kBuildFailure && wider.unsupported.empty() ? std::move(outcome) : std::move(wider);
  }

 private:
  static constexpr int kBuildFailure = -11;  // CL_BUILD_PROGRAM_FAILURE

  // The first outcome that is not clean, if there is one.
  Outcome RunAtEachWidth(const std::vector<Emulation>& emulations, const Job& job,
                         const RunOptions& options) {
    Outcome outcome = sessions_.Run(*emulations[0].device, job, options);
    if (job.build_only() || options.mirrors != nullptr || !ReachedLaunch(outcome) ||
        std::ranges::none_of(outcome.kernels, &KernelFigures::takes_any_width)) {
      return outcome;
    }
    std::vector<int64_t> right, wrong;
    (outcome.clean() ? right : wrong).push_back(emulations[0].width);
    for (size_t i = 1; i < emulations.size(); ++i) {
      Outcome other = sessions_.Run(*emulations[i].device, job, options);
      if (!ReachedLaunch(other)) return other;
      (other.clean() ? right : wrong).push_back(emulations[i].width);
      if (outcome.clean() && !other.clean()) outcome = std::move(other);
    }
    outcome.right_widths = std::move(right);
    outcome.wrong_widths = std::move(wrong);
    return outcome;
  }

  const EmulatedDevice& device_;
  Sessions sessions_;
};

std::unique_ptr<Session> EmulatedDevice::Open() { return std::make_unique<EmulatedSession>(*this); }

}  // namespace

Path EmulatorLibrary() { return CompanionPath(KC_EMULATOR_LIBRARY); }

std::optional<Profile> WithPossibleFeatures(Profile board) {
  const bool versioned = VersionNumber(board.version) != 0 || VersionNumber(board.opencl_c_version) != 0;
  if (versioned && !(board.extensions && board.lacks)) return std::nullopt;
  if (board.lacks) board.extensions.reset();
  if (!versioned) {
    board.version = "OpenCL 3.0";
    board.opencl_c_version = "OpenCL C 3.0";
  }
  return board;
}

std::unique_ptr<Device> MakeEmulatedDevice(const std::optional<Profile>& board, const BuildCache& cache) {
  cache.NoteEmulator(EmulatorLibrary().parent_path());
  return std::make_unique<EmulatedDevice>(board, cache);
}

}  // namespace kcheck
