// `command:` tests, which the recorder watches to tell where a program failed.
#include "tests/capture/sandbox.h"

namespace kcheck {
namespace {

using testing::HasSubstr;

class WatchedProgram : public CaptureSandbox {
 protected:
  nlohmann::json ResultOf(const Words& command, const std::string& device = "cpu") const {
    WriteFile(out_ / "case.yaml",
              "tests: [{name: program, command: " + nlohmann::json(command).dump() + "}]");
    return Replay(device).at("program");
  }

  const std::string scenarios_ = BuiltFile("capture_scenarios");
};

TEST_F(WatchedProgram, StartUpIsToldFromABuildAndALaunch) {
  const std::vector<std::tuple<Words, std::string, std::string>> ends = {
      {{scenarios_, "unknown"}, "crash", "at start-up"},
      {{scenarios_, "build", "kernel void k() { nonsense; }"}, "build-error", "a build failed"},
      {{scenarios_, "build", "#pragma clang __debug parser_crash"}, "compiler-crash", "in a build"},
      {{scenarios_, "refused"}, "work-group-size", "a launch failed"},
      {{scenarios_, "wild", "3"}, "crash", "in a launch"},
      {{"sh", "-c", "$0 simple; exit 1", scenarios_}, "crash", "after launching kernels"}};
  for (const auto& [command, cause, when] : ends) {
    const nlohmann::json result = ResultOf(command);
    EXPECT_EQ(result.value("cause", ""), cause) << result;
    EXPECT_THAT(result.value("message", ""), HasSubstr(when));
  }
  EXPECT_EQ(ResultOf({scenarios_, "wild", "3"}).value("kernel", ""), "poke");
}

TEST_F(WatchedProgram, OneThatIsMissingIsAnError) {
  EXPECT_EQ(ResultOf({"./no-such-program"}).at("status"), "error");
}

TEST_F(WatchedProgram, UnderAProfileItsLaunchesMustFitTheBoard) {
  const nlohmann::json adapts = ResultOf({scenarios_, "tuned"}, "mali-t860");
  EXPECT_EQ(adapts.at("status"), "pass") << adapts;
  EXPECT_EQ(adapts.at("evidence"), "predicted");
  const nlohmann::json fixed = ResultOf({scenarios_, "folded"}, "mali-t860");
  EXPECT_EQ(fixed.value("cause", ""), "work-group-size") << fixed;
  EXPECT_EQ(fixed.at("evidence"), "predicted");
  EXPECT_EQ(ResultOf({scenarios_, "svm"}, "mali-g610").at("status"), "pass");
}

TEST_F(WatchedProgram, AFindingFailsItThoughItExitsWell) {
  const nlohmann::json wild = ResultOf({scenarios_, "wild", "3"}, "emulator");
  EXPECT_EQ(wild.value("cause", ""), "out-of-bounds") << wild;
  EXPECT_EQ(wild.value("kernel", ""), "poke");
  EXPECT_EQ(ResultOf({scenarios_, "simple"}, "emulator").at("status"), "pass");
  EXPECT_EQ(ResultOf({"true"}, "emulator").at("status"), "skip");
}

}  // namespace
}  // namespace kcheck
