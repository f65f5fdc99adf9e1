// A board's profile, with the CPU standing in for the board.
#include "devices/capture/recording.h"
#include "harness/targets/kinds.h"
#include "harness/targets/predicting_target.h"
#include "harness/targets/program_verdict.h"

namespace kcheck {
namespace {

class ProfileTarget : public PredictingTarget {
 public:
  ProfileTarget(std::string name, const Profile& board, Device& cpu)
      : PredictingTarget(std::move(name), board, {.predicts = true, .shares_builds = true}, &cpu) {}

  std::string Driver() const override { return "profile on " + Target::Driver(); }

  ProgramRun RunProgram(const Test& test, const Command& command) const override {
    auto recording = std::make_shared<TemporaryFolder>();
    Verdict verdict =
        RunWatched(command, test.timeout, machine(),
                   {.board = profile(), .max_data_bytes = capture::kDefaultDataBytes}, recording->path());
    if (verdict.succeeded()) return {verdict, std::move(recording)};
    verdict.details.emplace_back(kSeenOnCpu);
    return {verdict};
  }
};

}  // namespace

std::unique_ptr<Target> MakeProfileTarget(std::string name, const Profile& board, Device& cpu) {
  return std::make_unique<ProfileTarget>(std::move(name), board, cpu);
}

}  // namespace kcheck
