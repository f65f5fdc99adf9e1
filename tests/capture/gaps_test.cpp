// Capture misses nothing silently: unusual ways to a driver, unusual launches, and what it can only name.
#include <dlfcn.h>

#include "devices/capture/recording.h"
#include "tests/capture/sandbox.h"

namespace kcheck {
namespace {

using testing::HasSubstr;
using testing::StartsWith;

class Unusual : public CaptureSandbox {
 protected:
  Finished Through(const std::string& library, const Words& options = {},
                   const std::string& scenario = "simple") const {
    return CaptureProgram(
        {BuiltFile("capture_by_name"), library, BuiltFile("libcapture_scenarios_module.so"), scenario},
        options);
  }

  static constexpr const char* kOneLaunch = "kcheck capture: 1 launch; 1 test";
};

TEST_F(Unusual, AProgramsOwnCopyOfTheLoaderIsSeenOnce) {
  const Path copy = folder_.path() / "libOpenCL-0123abcd.so.1";
  std::filesystem::copy_file(OPENCL_LOADER, copy);
  EXPECT_THAT(Through(copy).errors, StartsWith(kOneLaunch));
  EXPECT_THAT(Through(copy, {"--device", "mali-t860"}, "tuned").output, StartsWith("Mali-T860"));
  EXPECT_THAT(Through(OPENCL_LOADER).errors, StartsWith(kOneLaunch));
}

// On AArch64, glibc ends the program where it does not.
TEST_F(Unusual, TheAuditorSpeaksTheLinkersOwnVersion) {
  void* auditor = dlopen(BuiltFile("libkcheck-auditor.so").c_str(), RTLD_NOW);
  ASSERT_NE(auditor, nullptr);
  const auto version = reinterpret_cast<unsigned (*)(unsigned)>(dlsym(auditor, "la_version"));
  setenv(capture::kRecordingVariable, folder_.path().c_str(), 1);
  EXPECT_EQ(version(2), 2U);
  unsetenv(capture::kRecordingVariable);
}

TEST_F(Unusual, ALoaderInsideAFramework) {
  environment_["OWN_DRIVER"] = Trim(ReadTextFile("/etc/OpenCL/vendors/pocl.icd"));
  EXPECT_THAT(Through(BuiltFile("libcapture_own_loader.so"), {"--device", "emulator"}).errors,
              StartsWith(kOneLaunch));
  EXPECT_THAT(Through(BuiltFile("libcapture_own_loader.so")).errors, StartsWith(kOneLaunch));
  ExpectCheckedPasses(1, "emulator");
}

TEST_F(Unusual, ADriverThatIsOpenedByItsPath) {
  EXPECT_THAT(Through(OCLGRIND_RUNTIME).errors, StartsWith(kOneLaunch));
  for (const char* path : {OCLGRIND_RUNTIME, "/vendor/lib64/egl/libGLES_mali.so"}) {
    const Finished run = Through(path, {"--device", "mali-t860"}, "tuned");
    EXPECT_THAT(run.output, StartsWith("Mali-T860")) << run.errors;
    EXPECT_THAT(run.errors, StartsWith(kOneLaunch));
  }
}

TEST_F(Unusual, ACommandBuffersLaunchesAreRecordedWithWhatEachSaw) {
  const Finished run = Capture({"command-buffer"});
  EXPECT_EQ(run.output, "0x1.8p+3\n");
  EXPECT_THAT(run.errors, StartsWith("kcheck capture: 4 launches; 2 tests"));
  ExpectCheckedPasses(2, "emulator");
}

TEST_F(Unusual, TheEmulatorsCommandBuffersAreRecordedToo) {
  const Finished run = Capture({"command-buffer"}, {"--device", "mali-g710"});
  EXPECT_EQ(run.output, "0x1.8p+3\n");
  EXPECT_THAT(run.errors, StartsWith("kcheck capture: 4 launches; 2 tests"));
  ExpectCheckedPasses(2, "emulator");
}

TEST_F(Unusual, ARecordingsLaunchesCountWhenTheyRunAndAsTheyWereChanged) {
  const Finished run = Capture({"recording", "64"}, {"--device", "adreno-650"});
  EXPECT_EQ(run.output, "2 4\n");
  EXPECT_THAT(run.errors, StartsWith("kcheck capture: 4 launches; 3 tests"));
  EXPECT_THAT(run.errors, testing::Not(HasSubstr("not recorded")));
  ExpectCheckedPasses(3, "emulator");
}

TEST_F(Unusual, AFaultThatAChangeToARecordingBringsIsFoundInItsLaunch) {
  const Path results = folder_.path() / "results";
  const Finished run = Run({BuiltFile("kcheck"), "run", "--device", "adreno-750", "--out", results, "--",
                            BuiltFile("capture_scenarios"), "recording", "257"});
  EXPECT_EQ(run.exit.code, 1) << run.output;
  const auto finding =
      nlohmann::json::parse(ReadTextFile(results / "results.json"))["results"][0]["findings"][0];
  EXPECT_EQ(finding["cause"], "out-of-bounds");
  EXPECT_EQ(finding["launch"], 4);
  EXPECT_TRUE(finding.contains("dump"));
}

TEST_F(Unusual, OnTheEmulatorOnlyTheRecorderGetsArgumentsNamesUnasked) {
  EXPECT_EQ(Capture({"argument-name", "-cl-kernel-arg-info"}, {"--device", "emulator"}).output, "0 y\n");
  std::filesystem::remove_all(out_);
  EXPECT_EQ(Capture({"argument-name"}, {"--device", "emulator"}).output, "-19 \n");
  std::filesystem::remove_all(out_);
  Capture({"simple"}, {"--device", "emulator"});
  EXPECT_THAT(ReadTextFile(out_ / "case.yaml"), HasSubstr("in: x"));
}

TEST_F(Unusual, AnImageOverTheBufferThatTheKernelWrites) {
  EXPECT_THAT(Capture({"image-over-buffer"}, {"--device", "emulator"}).errors,
              StartsWith("kcheck capture: 2 launches; 2 tests"));
  ExpectCheckedPasses(2, "emulator");
}

TEST_F(Unusual, ALaunchOfSizeZero) {
  EXPECT_THAT(Capture({"simple", "0"}).errors, HasSubstr("size zero: twice-size-zero"));
  EXPECT_EQ(Replay("emulator").at("twice-size-zero").at("status"), "built");
  EXPECT_THAT(Capture({"simple", "0"}, {"--device", "mali-t860"}).errors,
              HasSubstr("kernel twice: clEnqueueNDRangeKernel returned CL_INVALID_GLOBAL_WORK_SIZE"));
}

TEST_F(Unusual, TheProgramSeesItsOwnOptionsAndMayIncludeThroughAMacro) {
  const Finished run = Capture({"options", "HEADER"}, {"--device", "emulator"});
  EXPECT_EQ(run.output, "-I include -DHEADER=<scale.h> -DBIAS=1\n") << run.errors;
  ExpectCheckedPasses(1, "emulator");
  EXPECT_THAT(Capture({"options", "QUOTED(scale.h)"}, {"--device", "emulator"}).errors,
              testing::Not(HasSubstr("not recorded")));
  ExpectCheckedPasses(1, "emulator");
}

TEST_F(Unusual, NamesARefusedBinaryALongQueueAndANativeKernel) {
  EXPECT_THAT(
      Capture({"binary", "stored"}, {"--device", "emulator"}, "stale").errors,
      HasSubstr(
          "refused a stored binary: clCreateProgramWithBinary returned CL_INVALID_BINARY (-42) for 5 bytes"));
  EXPECT_THAT(Capture({"flood"}, {"--device", "emulator"}).errors,
              HasSubstr("a queue grew to 2,500 launches without a wait, the last of kernel twice"));
  EXPECT_THAT(Capture({"repeat", "2500"}, {"--device", "emulator"}).errors,
              testing::Not(HasSubstr("queue grew")));
  EXPECT_THAT(Capture({"native"}).errors, HasSubstr("not recorded: 1 launch of clEnqueueNativeKernel"));
}

TEST_F(Unusual, FindingsAreListedOnceForEachKernelAndLine) {
  const Finished run = CaptureProgram({"sh", "-c", "$0 wild 3; $0 wild 5", BuiltFile("capture_scenarios")},
                                      {"--device", "emulator"});
  EXPECT_THAT(run.errors, StartsWith("kcheck: out-of-bounds in kernel poke"));
  EXPECT_EQ(run.errors.rfind("out-of-bounds in"), run.errors.find("out-of-bounds in"));
  EXPECT_THAT(run.errors, HasSubstr("kcheck capture: 1 finding in 1 kernel\n"));
}

TEST_F(Unusual, ADriverThatDoesNotLoadIsNamedWithTheLoadersReason) {
  WriteFile(folder_.path() / "broken.so", "no library");
  WriteFile(folder_.path() / "broken.icd", (folder_.path() / "broken.so").string() + "\n");
  const Words start = {"env", "OCL_ICD_VENDORS=" + folder_.path().string(), BuiltFile("kcheck")};
  WriteFile(out_ / "k.cl", "kernel void k() {}");
  for (Words words : {Words{"devices"}, Words{"run", out_ / "k.cl", "--device", "gpu", "--out", out_ / "r"},
                      Words{"capture", "--out", out_, "--", BuiltFile("capture_scenarios"), "simple"}}) {
    words.insert(words.begin(), start.begin(), start.end());
    const Finished run = Run(words);
    EXPECT_THAT(run.output + run.errors,
                testing::ContainsRegex("broken.icd names, does not load: .*file too short"));
  }
}

TEST_F(Unusual, AFormatThatTheDeviceLacksIsAMissingFeature) {
  WriteFile(out_ / "case.yaml", R"(tests:
    - {name: kernel, code: "kernel void k(read_only image2d_t a) {}", global: [1],
       args: [{in: a, shape: [4, 4, 2], image: true}]}
    - {name: program, command: [)" + BuiltFile("capture_scenarios") +
                                    ", odd-format]}");
  const auto results = Replay();
  EXPECT_EQ(results.at("kernel").value("cause", ""), "missing-feature");
  EXPECT_EQ(results.at("program").value("cause", ""), "missing-feature");
}

}  // namespace
}  // namespace kcheck
