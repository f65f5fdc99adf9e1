// Programs that fail or die: the capture names the kernel, and the replay fails in the same way.
#include "tests/capture/sandbox.h"

namespace kcheck {
namespace {

using testing::HasSubstr;
using CapturedFailure = CaptureSandbox;

TEST_F(CapturedFailure, ABuildError) {
  const Finished captured = Capture({"build", "kernel void k() { nonsense; }"});
  EXPECT_EQ(captured.exit.code, 9);
  EXPECT_THAT(captured.errors,
              HasSubstr("first failure: clBuildProgram returned CL_BUILD_PROGRAM_FAILURE (-11)"));
  EXPECT_THAT(ReadTextFile(out_ / "case.yaml"),
              testing::AllOf(HasSubstr("nonsense"), testing::Not(HasSubstr("/tmp"))));
  EXPECT_EQ(Replay().at("build").at("cause"), "build-error");
}

TEST_F(CapturedFailure, ADeathInTheCompiler) {
  const Finished captured = Capture({"build", "#pragma clang __debug parser_crash\nkernel void k() {}"});
  EXPECT_GT(captured.exit.code, 128);
  EXPECT_THAT(captured.errors, HasSubstr("the process ended inside clBuildProgram"));
  EXPECT_EQ(Replay().at("build").at("cause"), "compiler-crash");
}

TEST_F(CapturedFailure, ARefusedLaunch) {
  EXPECT_THAT(
      Capture({"refused"}).errors,
      HasSubstr(
          "first failure: kernel twice: clEnqueueNDRangeKernel returned CL_INVALID_WORK_GROUP_SIZE (-54)"));
  const auto results = Replay();
  EXPECT_EQ(results.at("twice").at("status"), "pass");
  EXPECT_EQ(results.at("twice-2").at("cause"), "work-group-size");
}

TEST_F(CapturedFailure, ADeathInALaunch) {
  EXPECT_THAT(Capture({"wild", "1"}).errors,
              HasSubstr("the process ended while kernel poke (launch 1) had not finished\n"));
  EXPECT_EQ(Replay().at("poke").at("cause"), "crash");
}

TEST_F(CapturedFailure, ADeathInARepeatIsRecordedWhenAskedFor) {
  EXPECT_THAT(Capture({"wild", "5"}).errors, HasSubstr("capture again with --launches 5\n"));
  Capture({"wild", "5"}, {"--launches", "5"});
  const auto results = Replay();
  EXPECT_EQ(results.at("poke").at("status"), "pass");
  EXPECT_EQ(results.at("poke-launch-5").at("cause"), "crash");
}

TEST_F(CapturedFailure, AnErrorThatSurfacesLater) {
  environment_["OPENCL_LAYERS"] = BuiltFile("libcapture_late_error.so");
  EXPECT_THAT(Capture({"repeat", "100"}).errors,
              HasSubstr("first failure: clFinish returned CL_OUT_OF_RESOURCES (-5); kernel spin (launch 7) "
                        "had not finished"));
}

TEST_F(CapturedFailure, ASignalStopsTheProgramAndKeepsTheCapture) {
  const Finished captured = CaptureProgram(
      {"sh", "-c", "$0 simple; kill -TERM $PPID; exec sleep 1000", BuiltFile("capture_scenarios")});
  EXPECT_EQ(captured.exit.code, 128 + 15);
  EXPECT_EQ(Tests().size(), 1);
}

}  // namespace
}  // namespace kcheck
