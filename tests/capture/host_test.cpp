// The host's side: each fault of programs/host_faults.c is one finding, and its mended form has none.
#include "tests/capture/sandbox.h"

namespace kcheck {
namespace {

using testing::HasSubstr;

class HostSide : public CaptureSandbox {
 protected:
  nlohmann::json Check(const Words& program, const std::string& device = "emulator",
                       const Words& options = {}) {
    Words argv = {BuiltFile("kcheck"), "run", "--device", device, "--out", out_};
    for (const Words& more : {options, {"--"}, program}) argv.insert(argv.end(), more.begin(), more.end());
    last_ = Run(argv);
    return nlohmann::json::parse(ReadTextFile(out_ / "results.json")).at("results").at(0);
  }

  const std::string faults_ = BuiltFile("capture_host_faults");
  Finished last_;
};

struct HostFaultCase {
  std::string name;
  std::string finding;  // Its status and cause. Empty where only the program's own check can fail.
  std::string message;
  size_t calls = 0;
};

void PrintTo(const HostFaultCase& fault, std::ostream* stream) { *stream << fault.name; }

class HostFault : public HostSide, public testing::WithParamInterface<HostFaultCase> {};

TEST_P(HostFault, IsOneFindingAndGoesWhenMended) {
  const auto& [name, expected, message, calls] = GetParam();
  const nlohmann::json mended = Check({faults_, name});
  EXPECT_TRUE(mended.at("status") == "pass" && !mended.contains("findings")) << last_.errors;

  const nlohmann::json faulty = Check({faults_, name, "faulty"});
  if (expected.empty()) {
    EXPECT_THAT(faulty.at("message").get<std::string>(), HasSubstr("exited with status 1")) << last_.errors;
    return;
  }
  ASSERT_EQ(faulty.value("findings", nlohmann::json::array()).size(), 1) << last_.errors;
  EXPECT_FALSE(faulty.contains("also")) << last_.errors;
  const nlohmann::json& finding = faulty.at("findings").at(0);
  EXPECT_EQ(Join({finding.at("status"), finding.at("cause")}, " "), expected);
  EXPECT_THAT(finding.at("message").get<std::string>(), HasSubstr(message));
  ASSERT_EQ(finding.value("host_calls", nlohmann::json::array()).size(), calls) << last_.errors;
  for (size_t i = 0; i < calls; ++i) {
    const nlohmann::json& innermost = finding.at("host_calls").at(i).at("stack").at(0);
    EXPECT_THAT(innermost.at("file").get<std::string>(), testing::AnyOf("host_faults.c", "helpers.h"));
    EXPECT_GT(innermost.at("line"), 0);
  }
}

INSTANTIATE_TEST_SUITE_P(
    All, HostFault,
    testing::ValuesIn(std::vector<HostFaultCase>{
        {"EarlyRead"},
        {"NeverWritten"},
        {"IgnoredPitch"},
        {"UnmappedHostPointer"},
        {"NeverAwaited", "risk host-race", "nothing ever waits for a non-blocking clEnqueueReadBuffer", 1},
        {"ReusedSource", "fail host-race", "changed the source", 2},
        {"FreedTarget", "fail use-after-release", "freed the target", 2},
        {"ThroughHost", "fail command-race", "clEnqueueReadBuffer and clEnqueueWriteBuffer", 2},
        {"TwoQueues", "fail command-race", "of kernel twice", 3},
        {"Interleaved", "fail command-race", "of kernel odd", 3},
        {"OverwrittenInput", "fail command-race", "of kernel twice and clEnqueueWriteBuffer", 3},
        {"OutOfOrder", "fail command-race", "of kernel twice", 3},
        {"ManyWaiting", "fail command-race", "clEnqueueCopyBuffer and clEnqueueReadBuffer", 3},
        {"Unflushed", "risk missing-flush", "clFinish waits for", 2},
        {"Polled", "risk missing-flush", "clGetEventInfo polls", 2},
        {"UnflushedCallback", "risk missing-flush", "clSetEventCallback waits for", 2},
        {"BlockingCallback", "fail api-misuse", "blocks in clFinish", 1},
        {"StillMapped", "fail host-race", "argument x uses memory that is mapped for writing", 2},
        {"MappedPart", "fail host-race", "argument y uses memory that is mapped for reading", 2},
        {"WrittenReadMap", "fail host-race", "through a map for reading", 2},
        {"WrittenAfterUnmap", "fail host-race", "after its unmap", 2},
        {"Invalidated", "fail uninitialized-read", "", 0},
        {"WrittenHostPointer", "fail host-race", "written with no map", 2},
        {"FreedHostPointer", "fail use-after-release", "the memory that a buffer stands on", 2},
        {"SharedHostPointer", "fail api-misuse", "argument y is also under argument x", 2},
        {"MisalignedHostPointer", "risk misaligned-access", "is not aligned", 2},
        {"UnmappedShared", "fail host-race", "written with no map", 2},
        {"FreedShared", "fail use-after-release", "before its commands have ended", 2},
        {"OverrunShared", "fail api-misuse", "byte 4096 of an allocation of 2048", 1},
        {"ReleasedArgument", "fail use-after-release", "argument 0 (x) is a released object", 3},
        {"ReleasedTwice", "fail use-after-release", "clReleaseEvent", 3},
        {"ReleasedParent", "risk use-after-release", "clEnqueueReadBuffer", 3},
        {"LateRelease", "risk use-after-release", "exit handler", 1},
        {"WrongArgumentSize", "fail api-misuse", "argument 1 (y) takes a handle of 8 bytes, and is given 4",
         1},
        {"IgnoredNull", "fail api-misuse", "clCreateKernel returned CL_INVALID_KERNEL_NAME", 2},
        {"RefusedSizes", "fail api-misuse", "the local size 1000 does not divide the global size 1024", 1},
        {"EarlyTimes", "fail api-misuse", "was not waited for", 2},
        {"ReadWriteOnly", "fail api-misuse", "read of write-only argument x", 0},
        {"Leak", "risk leak", "memory object from one clCreateBuffer", 1}}),
    [](const auto& each) { return each.param.name; });

TEST_F(HostSide, AProfileExcusesATunerAndExplainsAnIgnoredSize) {
  EXPECT_EQ(Check({faults_, "RefusedSizes"}, "mali-t860").at("status"), "pass") << last_.errors;
  const nlohmann::json findings = Check({faults_, "RefusedSizes", "faulty"}, "mali-t860").at("findings");
  ASSERT_EQ(findings.size(), 1) << last_.errors;
  EXPECT_EQ(findings[0].at("launch"), 3);
}

TEST_F(HostSide, ThePeakOfMemoryNamesItsPlaces) {
  const nlohmann::json memory = Check({faults_, "Leak"}, "adreno-750").at("device_memory");
  EXPECT_EQ(memory.at("peak"), (40 << 20) + 4 * 4096);
  EXPECT_GT(memory.at("limit"), memory.at("peak"));
  EXPECT_EQ(memory.at("places").at(0).at("allocations"), 40);
  EXPECT_EQ(memory.at("places").at(0).at("stack").at(1).at("function"), "Leak");
  EXPECT_THAT(last_.errors, HasSubstr("device memory: 40.0 MiB at the peak, of the board's"));
}

TEST_F(HostSide, ABaselineAcceptsOneFaultAndNotAnother) {
  const Words known = {"--baseline", folder_.path() / "known.yaml"};
  Check({faults_, "ReusedSource", "faulty"}, "emulator", {known[0], known[1], "--update-baseline"});
  Check({faults_, "ReusedSource", "faulty"}, "emulator", known);
  EXPECT_EQ(last_.exit.code, 0) << last_.errors;
  Check({faults_, "WrittenReadMap", "faulty"}, "emulator", known);
  EXPECT_EQ(last_.exit.code, 1) << last_.errors;
}

TEST_F(HostSide, AStrippedProgramHasOffsets) {
  const std::string stripped = folder_.path() / "stripped";
  ASSERT_TRUE(Run({"strip", "-o", stripped, faults_}).exit.ok());
  const nlohmann::json calls =
      Check({stripped, "ReleasedArgument", "faulty"}).at("findings").at(0).at("host_calls");
  EXPECT_NE(calls.at(0).at("stack").at(0).at("text"), calls.at(1).at("stack").at(0).at("text"));
  EXPECT_THAT(last_.errors, HasSubstr("in stripped+0x"));
}

TEST_F(HostSide, PythonHasItsOwnLines) {
  WriteFile(folder_.path() / "release.py", R"(import ctypes, threading, time
threading.Thread(target=time.sleep, args=(60,), daemon=True).start()
cl = ctypes.CDLL("libOpenCL.so.1")
cl.clCreateContextFromType.restype = ctypes.c_void_p
context = ctypes.c_void_p(cl.clCreateContextFromType(None, ctypes.c_uint64(1), None, None, None))
def close():
    cl.clReleaseContext(context)
close()
cl.clRetainContext(context)
)");
  working_folder_ = folder_.path();
  Check({"python3", "release.py"});
  EXPECT_THAT(last_.errors, HasSubstr("clRetainContext is given a released object, release.py:9"));
  EXPECT_THAT(last_.errors, HasSubstr("called from close (release.py:7)"));
}

TEST_F(HostSide, CapturingLeavesALaunchToRunOnADriver) {
  const Finished captured = CaptureProgram({faults_, "RacingLaunch"});
  EXPECT_EQ(captured.exit.code, 0) << captured.errors;
  EXPECT_EQ(Tests().size(), 1);
}

TEST_F(HostSide, CapturingHidesNoFaultOnTheEmulator) {
  EXPECT_THAT(CaptureProgram({faults_, "TwoQueues", "faulty"}, {"--device", "emulator"}).errors,
              HasSubstr("command-race"));
}

}  // namespace
}  // namespace kcheck
