// `kcheck run -- PROGRAM`, and the bare driver: a whole program's findings, from its sources to its baseline.
#include "tests/capture/sandbox.h"

namespace kcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr const char* kLauncherKernels = R"(#include "tap.h"
#define I get_global_id(0)
kernel void right(global int* y, int step) { y[I] = step; }
kernel void eight(global int* y) {
  int sum = y[I + 1000];
  sum += y[I + 2000];
  y[I] = sum;
}
kernel void racing(global int* y) { local int s[16]; s[I % 16] = I; y[I] = s[15 - I % 16]; }
kernel void tapping(global int* y) { y[I] = tap(y, -1); }
kernel void greeting(global int* y) { if (I == 0) printf("hello %d\n", 42); y[I] = 0; }
kernel void roomy(global int* y) { local int s[20000]; s[I] = y[I]; barrier(CLK_LOCAL_MEM_FENCE); y[I] = s[y[I]]; }
kernel void endless(volatile global int* y) { while (y[I] == 0) {} }
kernel void lacking(global int* y) { __builtin_trap(); }
)";

class OneCommand : public CaptureSandbox {
 protected:
  OneCommand() {
    working_folder_ = folder_.path();
    WriteFile(working_folder_ / "src/all.cl", kLauncherKernels);
    WriteFile(working_folder_ / "tap.h", "int tap(global int* y, int at) {\n  return y[at];\n}\n");
  }

  // $kcheck and $launcher stand for the programs.
  Finished Shell(const std::string& line, std::string_view input = {}) const {
    return Run(
        {"sh", "-c", "kcheck=$0 launcher=$1; " + line, BuiltFile("kcheck"), BuiltFile("capture_launcher")},
        input);
  }

  int Check(const std::string& steps, const std::string& options = "") {
    last_ = Shell("$kcheck run " + options + " -- $launcher src/all.cl " + steps);
    return last_.exit.code;
  }

  nlohmann::json Stored(const std::string& name) const {
    return nlohmann::json::parse(ReadTextFile(working_folder_ / "kcheck-out" / name));
  }
  nlohmann::json First() const { return Stored("results.json").at("results").at(0); }

  Finished last_;
};

TEST_F(OneCommand, EachDeviceGetsTheInputAndTheOutputIsTheProgramsAlone) {
  const Finished run =
      Shell("$kcheck run -d adreno-650 -d emulator -- $launcher src/all.cl right:500 echo greeting", "in\n");
  EXPECT_EQ(run.exit.code, 0) << run.errors;
  EXPECT_EQ(run.output, "in\nhello 42\nin\nhello 42\n");
  EXPECT_THAT(run.errors, HasSubstr("501 launches of 2 kernels"));
  EXPECT_FALSE(std::filesystem::exists(working_folder_ / "kcheck-out/dumps"));
}

TEST_F(OneCommand, TheResultHasTheFirstLaunchesInOrder) {
  ASSERT_EQ(Check("right:3 greeting right:5000"), 0) << last_.errors;
  EXPECT_EQ(First().at("launch_count"), 5004);
  EXPECT_EQ(First().at("launch_order"), nlohmann::json::parse(R"([
    {"kernel": "right", "first": 1, "count": 3},
    {"kernel": "greeting", "first": 4, "count": 1},
    {"kernel": "right", "first": 5, "count": 4092}])"));
}

TEST_F(OneCommand, AnOverflowIsToldAtItsLaunchAndEachLaunchHasItsLargestHalf) {
  WriteFile(working_folder_ / "src/all.cl",
            "kernel void grow(global half* y, int step) { vstore_half(30000.0f * step + 8, get_global_id(0), "
            "y); }");
  ASSERT_EQ(Check("grow:4"), 1) << last_.errors;
  const nlohmann::json result = First();
  EXPECT_EQ(result.at("cause"), "overflow");
  EXPECT_EQ(result.at("findings").at(0).at("launch"), 4);
  std::vector<double> largest;
  for (const nlohmann::json& point : result.at("magnitudes").at("points"))
    largest.push_back(point.at("largest"));
  EXPECT_THAT(largest, ElementsAre(8, 30016, 60000));
}

TEST_F(OneCommand, EachFaultIsOneRecordWithItsPlaces) {
  environment_["PYTEST_CURRENT_TEST"] = "test_ops.py::test_add (call)";
  ASSERT_EQ(Check("right eight:3 racing tapping"), 1) << last_.errors;
  const nlohmann::json findings = First().at("findings");
  std::vector<std::string> places;
  for (const nlohmann::json& each : findings) {
    places.push_back(Join({each.at("cause"), each.at("kernel"), each.at("file"), each.at("line").dump(),
                           each.at("launch").dump(), each.at("count").dump()},
                          " "));
    EXPECT_EQ(each.at("host_stack").at(0).at("function"), "LaunchStep");
    EXPECT_THAT(each.at("pytest").get<std::string>(), HasSubstr("test_ops.py::test_add"));
  }
  EXPECT_THAT(places, ElementsAre("out-of-bounds eight src/all.cl 5 2 3", "data-race racing src/all.cl 9 5 1",
                                  "out-of-bounds tapping tap.h 2 6 1"));
  EXPECT_EQ(findings.at(0).at("sites").size(), 2);
  EXPECT_EQ(findings.at(2).at("stack").at(1).at("line"), 10);
  for (const char* report : {"junit.xml", "summary.md", "report.html", "findings.sarif"})
    EXPECT_THAT(ReadTextFile(working_folder_ / "kcheck-out" / report), HasSubstr("tap.h:2")) << report;

  const Finished replay =
      Shell("$kcheck run --out replay kcheck-out/" + findings.at(1).value("dump", "") + "/case.yaml");
  EXPECT_EQ(replay.exit.code, 1);
  EXPECT_THAT(replay.output, HasSubstr("race on local array s"));
}

TEST_F(OneCommand, TheDumpOfARiskIsOneOfARisk) {
  WriteFile(working_folder_ / "src/all.cl",
            "kernel void right(global int* y, int step) { y[get_global_id(0)] = INT_MAX + (step | 1); }\n");
  ASSERT_EQ(Check("right"), 0) << last_.errors;
  const nlohmann::json finding = First().at("findings").at(0);
  EXPECT_EQ(finding.at("cause"), "undefined-value");
  EXPECT_THAT(ReadTextFile(working_folder_ / "kcheck-out" / finding.value("dump", "") / "repro.c"),
              HasSubstr(".is_risk = 1"));
}

TEST_F(OneCommand, ABaselineOutlastsEditsAndSizesButAcceptsNothingElse) {
  const std::string known = "--baseline known.yaml";
  ASSERT_EQ(Check("eight", known + " --update-baseline"), 0) << last_.errors;
  WriteFile(working_folder_ / "src/all.cl", std::string("// Moved.\n\n") + kLauncherKernels);
  EXPECT_EQ(Check("right eight:2:64", known), 0) << last_.errors;
  EXPECT_EQ(Check("eight racing", known), 1);
  EXPECT_EQ(First().at("cause"), "data-race");
  EXPECT_EQ(
      Shell("$kcheck run --baseline known.yaml -- sh -c \"$launcher src/all.cl eight; exit 4\"").exit.code,
      1);
  WriteFile(working_folder_ / "src/all.cl",
            ReplaceAll(kLauncherKernels, "y[I] = sum;", "y[I] = sum + y[-1];"));
  EXPECT_EQ(Check("eight", known), 1) << "a new line of a known fault";
}

TEST_F(OneCommand, ABoardsRefusalIsAFindingThatABaselineAccepts) {
  ASSERT_EQ(Check("roomy", "-d mali-t860"), 1) << last_.errors;
  EXPECT_EQ(First().at("findings").at(0).at("cause"), "local-memory");
  EXPECT_EQ(First().at("evidence"), "predicted");
  EXPECT_EQ(Check("roomy", "-d mali-t860 --baseline known.yaml --update-baseline"), 0) << last_.errors;
}

TEST_F(OneCommand, WhatAVendorsCompilerMayRefuseIsOneRisk) {
  WriteFile(working_folder_ / "src/all.cl",
            "kernel void right(global int* y, int step) { int4 v = step; y[get_global_id(0)] = v[1]; }\n"
            "kernel void other(global int* y, int step) { y[get_global_id(0)] = step; }\n");
  ASSERT_EQ(Check("right other", "-d adreno-750"), 0) << last_.errors;
  EXPECT_EQ(First().at("status"), "risk");
  ASSERT_EQ(First().at("findings").size(), 1);
  EXPECT_EQ(First().at("findings").at(0).at("cause"), "build-error");
}

TEST_F(OneCommand, AnAcceptedRefusalOrLackOfOneChildHidesNothingOfTheOthers) {
  const auto suite = [&](const std::string& options) {
    return Shell("$kcheck run -d mali-t860 --baseline $KERNEL.yaml " + options +
                 " -- sh -c \"$launcher src/all.cl $KERNEL; $launcher src/all.cl right; exit \\$STATUS\"");
  };
  for (const char* kernel : {"roomy", "lacking"}) {
    environment_ = {{"KERNEL", kernel}, {"STATUS", "0"}};
    suite("--update-baseline");
    EXPECT_EQ(First().value("standing", ""), "known") << kernel;
    environment_["STATUS"] = "1";
    EXPECT_NE(suite("").exit.code, 0) << kernel;
    EXPECT_FALSE(First().contains("standing")) << kernel;
  }
}

TEST_F(OneCommand, ALaunchThatIsKilledIsNoPassAndALateChildIsHeard) {
  EXPECT_EQ(
      Shell(
          "$kcheck run -- sh -c \"$launcher src/all.cl right; timeout 2 $launcher src/all.cl endless; true\"")
          .exit.code,
      3);
  const Finished late = Shell(
      "mkfifo p; $kcheck run -- sh -c \"(sleep 1 | $launcher src/all.cl greeting echo eight > p) & head -c1 "
      "p\"");
  EXPECT_EQ(late.exit.code, 1) << late.errors;
}

TEST_F(OneCommand, ALauncherCannotTakeTheProgramOffTheEmulator) {
  const std::string elsewhere = "OCL_ICD_VENDORS=/etc/OpenCL/vendors/pocl.icd $launcher src/all.cl eight";
  EXPECT_EQ(Shell("$kcheck run -d mali-g52 -- env " + elsewhere).exit.code, 1);
  // With no auditor it does get there, after one launch that was checked.
  const Finished run =
      Shell("$kcheck run -- sh -c \"$launcher src/all.cl right; LD_AUDIT= " + elsewhere + "\"");
  EXPECT_EQ(run.exit.code, 3) << run.errors;
  EXPECT_THAT(run.errors, HasSubstr("were not checked"));
}

TEST_F(OneCommand, FindingsThatCannotBeWrittenAreNoPass) {
  const Finished run =
      Shell("$kcheck run -- sh -c \"trap '' XFSZ; ulimit -f 0; exec $launcher src/all.cl eight\"");
  EXPECT_EQ(run.exit.code, 3) << run.errors;
  EXPECT_THAT(run.errors, HasSubstr("could not be written"));
}

TEST_F(OneCommand, SanitizersAndAnExitDuringABuildAreNoFailure) {
  for (const char* command : {"${launcher}_address src/all.cl right", "${launcher}_thread src/all.cl right",
                              "$launcher src/all.cl right build-and-exit"}) {
    const Finished run = Shell(std::string("$kcheck run -- ") + command);
    EXPECT_EQ(run.exit.code, 0) << command << "\n" << run.errors;
  }
  EXPECT_EQ(Shell("$kcheck run -- ${launcher}_address src/all.cl racing").exit.code, 1);
  EXPECT_EQ(First().at("cause"), "data-race");
}

TEST_F(OneCommand, WhatCannotRunIsSaidPlainly) {
  EXPECT_EQ(Shell("$kcheck run -- ./no-such-program").exit.code, 2);
  EXPECT_EQ(Shell("$kcheck run src -- true").exit.code, 2);
  EXPECT_EQ(Shell("$kcheck run -- true").exit.code, 3);
}

TEST_F(OneCommand, ACaseShowsPrintfOnAPassAndMustNameItsKernel) {
  const std::string test =
      "tests: [{name: t, source: src/all.cl, options: -I., global: [16], args: [{out: y, type: int, shape: "
      "[16]}]";
  WriteFile(working_folder_ / "named.yaml", test + ", kernel: greeting}]");
  WriteFile(working_folder_ / "unnamed.yaml", test + "}]");
  const Finished named = Shell("$kcheck run named.yaml -d emulator");
  EXPECT_EQ(named.exit.code, 0);
  EXPECT_THAT(named.output, HasSubstr("| hello 42"));
  const Finished unnamed = Shell("$kcheck run unnamed.yaml -d emulator");
  EXPECT_EQ(unnamed.exit.code, 2);
  EXPECT_THAT(unnamed.errors, testing::StartsWith("unnamed.yaml:1: "));
}

TEST_F(OneCommand, TheBareDriverTakesABoardsNameAndFailsTheProcess) {
  const std::string bare =
      "OCL_ICD_VENDORS=" + BuiltFile("libkcheck-emulator.so") +
      " KCHECK_EMULATOR_PROFILE=mali-t860 KCHECK_EMULATOR_EXIT_CODE=7 $launcher src/all.cl ";
  EXPECT_EQ(Shell(bare + "right").exit.code, 0);
  EXPECT_EQ(Shell(bare + "racing").exit.code, 7);
  EXPECT_THAT(Shell(bare + "roomy").errors, HasSubstr("OpenCL error -5"));
}

}  // namespace
}  // namespace kcheck
