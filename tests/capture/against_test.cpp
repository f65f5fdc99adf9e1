// `kcheck run --against`: the first launch whose outputs differ between two devices, and why.
#include "core/npy.h"
#include "tests/capture/sandbox.h"

namespace kcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::Not;

constexpr const char* kComparedKernels = R"(#define I get_global_id(0)
float noise(uint n) { return (int)(n * 2654435761u >> 8) / 8388608.0f - 1; }
kernel void unit(global float* y, int step) {
  const float v = (I + 1) * (step == 20 ? 1e-22f : 1.0f);
  const float square = v * v;
  y[I] = square > 0 ? v / sqrt(square) + step : 0;
}
kernel void fading(global float* y, int step) { y[I] = exp(-3.0f * I - step); }
kernel void cancelling(global float* y, int step) {
  float sum = 3000;
  for (uint k = 0; k < 500; ++k) sum += sin(7 * noise(I * 500 + k + step)) * noise(k);
  y[I] = sum - 3000;
}
kernel void levels(global int* y, int step) { y[I] = (int)(exp(noise(I + step)) * 100000); }
kernel void counting(global float* y, int step) { y[I] += I + step; }
kernel void queueing(global int* y) { y[1 + atomic_inc(y) % 8] = I; }
kernel void miscompiled(global ulong* y, int step) {
  if (I < 8) y[I] = (1UL << 62) + step;
#ifdef MISCOMPILED
  if (I == 5 && step > 2) y[I] += 1;
#endif
}
kernel void wild(global int* y) { y[I + 1] = 1; }
kernel void racing(global int* y) { local int s[16]; s[I % 16] = I; y[I] = s[15 - I % 16]; }
#ifdef cl_khr_subgroups
#pragma OPENCL EXTENSION cl_khr_subgroups : enable
kernel void wide(global int* y) {
  y[I] = get_max_sub_group_size();
}
#endif
)";

class Against : public CaptureSandbox {
 protected:
  Against() {
    working_folder_ = folder_.path();
    WriteFile(working_folder_ / "all.cl", kComparedKernels);
  }

  void UseStandIn(const std::string& kind) {
    WriteFile(working_folder_ / "vendors/stand-in.icd", BuiltFile("libstand-in-driver.so") + "\n");
    prefix_ = {"env", "OCL_ICD_VENDORS=" + (working_folder_ / "vendors").string(), "KCHECK_STAND_IN=" + kind};
  }

  int Kcheck(const std::string& words) {
    Words argv = prefix_;
    argv.push_back(BuiltFile("kcheck"));
    for (const std::string& word : SplitWords(words))
      argv.push_back(word == "LAUNCHER" ? BuiltFile("capture_launcher") : word);
    last_ = Run(argv);
    return last_.exit.code;
  }
  int Compare(const std::string& first, const std::string& other, const std::string& steps) {
    return Kcheck("run --device " + first + " --against " + other + " -- LAUNCHER all.cl " + steps);
  }

  nlohmann::json First() const {
    return nlohmann::json::parse(ReadTextFile(working_folder_ / "kcheck-out/results.json"))
        .at("results")
        .at(0);
  }
  Words Places() const {
    Words places;
    const nlohmann::json result = First();
    for (const nlohmann::json& each : result.at("findings")) {
      places.push_back(Join({each.at("cause"), each.at("kernel"), each.at("launch").dump(), each.at("file"),
                             each.at("line").dump()},
                            " "));
    }
    return places;
  }
  std::string Dump() const { return "kcheck-out/" + First().at("findings").at(0).value("dump", ""); }

  Words prefix_;
  Finished last_;
};

TEST_F(Against, RoundingAndHarmlessFlushingAreNoDifference) {
  const std::string steps = "unit:20 fading:3 cancelling:3:256 levels:3:4096 counting:50";
  for (const auto& [first, other] : {std::pair{"adreno-750", "cpu"}, {"cpu", "emulator"}}) {
    EXPECT_EQ(Compare(first, other, steps), 0) << last_.errors;
    EXPECT_THAT(last_.errors, HasSubstr(std::string("79 launches of 5 kernels; all agree with ") + other));
    EXPECT_EQ(First().at("numerics"), "checked");
  }
}

TEST_F(Against, EachLaunchGetsTheInputsThatItHad) {
  const std::string run = "run --device emulator --against cpu -- ";
  EXPECT_EQ(Kcheck(run + BuiltFile("capture_scenarios") + " rewritten"), 0) << last_.errors;
  EXPECT_THAT(last_.errors, HasSubstr("7 launches of 1 kernel; all agree"));
  // The second step's patches are the first's, which the trace holds once.
  EXPECT_EQ(Kcheck(run + "LAUNCHER all.cl counting:3:4096 counting:4:4096"), 0) << last_.errors;
  EXPECT_THAT(last_.errors, HasSubstr("7 launches of 1 kernel; all agree"));
}

TEST_F(Against, ATraitOfEitherSideIsNamedWithItsFirstLine) {
  for (const auto& [first, other] : {std::pair{"adreno-750", "cpu"}, {"cpu", "adreno-750"}}) {
    ASSERT_EQ(Compare(first, other, "counting:3 unit:30"), 1) << last_.errors;
    EXPECT_THAT(Places(), ElementsAre("wrong-result unit 24 all.cl 5"));
    EXPECT_THAT(last_.errors, HasSubstr("adreno-750 flushes denormals to zero"));
    EXPECT_EQ(First().at("evidence"), "predicted");
  }
  // A case's own wrong result gets the same explanation.
  const std::string dump = Dump();
  EXPECT_EQ(Kcheck("run --out again " + dump + "/case.yaml"), 1);
  EXPECT_THAT(last_.output, HasSubstr("flushes denormals to zero"));
  EXPECT_THAT(last_.output, HasSubstr("square = v * v"));
  EXPECT_EQ(Kcheck("run --out again --device cpu " + dump + "/case.yaml"), 0) << last_.output;
}

TEST_F(Against, AScratchCopyOfTheSourceIsNotTakenForTheUsers) {
  std::filesystem::rename(working_folder_ / "all.cl", working_folder_ / "all.txt");
  prefix_ = {"env", "TMPDIR=" + working_folder_.string()};
  ASSERT_EQ(Kcheck("run --device adreno-750 --against cpu -- LAUNCHER all.txt unit:30"), 1) << last_.errors;
  EXPECT_THAT(last_.errors, HasSubstr("\n    line 5: "));
}

TEST_F(Against, TheWidthOfSubGroupsIsATrait) {
  ASSERT_EQ(Compare("adreno-750", "emulator", "wide"), 1) << last_.errors;
  EXPECT_THAT(Places(), ElementsAre("wrong-result wide 1 all.cl 28"));
  EXPECT_THAT(last_.errors, HasSubstr("has sub-groups of"));
}

TEST_F(Against, OneWrongElementOfARepeatedLaunchIsFoundOnEitherSide) {
  UseStandIn("slips");
  for (const auto& [first, other] : {std::pair{"gpu", "emulator"}, {"emulator", "gpu"}}) {
    ASSERT_EQ(Compare(first, other, "counting:60"), 1) << last_.errors;
    EXPECT_THAT(Places(), ElementsAre("wrong-result counting 40 all.cl 15"));
    EXPECT_THAT(last_.errors, HasSubstr("the driver of gpu is the likely cause"));
    EXPECT_THAT(last_.errors, HasSubstr("1 of 32 elements written to y differs"));
    EXPECT_THAT(last_.errors, HasSubstr("comes and goes"));
    EXPECT_EQ(ReadNpy(working_folder_ / Dump() / "data/0-y.actual.npy").at(2), 1.5);
  }
}

TEST_F(Against, AMiscompiledLongGetsItsKnobAndADumpThatShrinks) {
  UseStandIn("optimises");
  ASSERT_EQ(Compare("emulator", "gpu", "miscompiled:9"), 1) << last_.errors;
  EXPECT_THAT(Places(), ElementsAre("wrong-result miscompiled 4 all.cl 17"));
  EXPECT_THAT(last_.errors, HasSubstr("it is right with -cl-opt-disable\n"));
  EXPECT_THAT(last_.errors, HasSubstr("not mended by the local size [8]"));
  const std::string dump = Dump();
  EXPECT_EQ(Kcheck("run --out again --device cpu " + dump + "/case.yaml"), 0) << last_.output;
  EXPECT_EQ(Kcheck("run --out again --device gpu " + dump + "/case.yaml"), 1) << last_.output;
  ASSERT_EQ(Kcheck("shrink --device gpu --out small " + dump), 0) << last_.output << last_.errors;
  EXPECT_THAT(last_.output, HasSubstr(" went from "));
  EXPECT_EQ(Kcheck("run --out again --device gpu small/case.yaml"), 1) << last_.output;
}

TEST_F(Against, AKernelsOwnFaultIsNotLaidOnTheDriver) {
  ASSERT_EQ(Compare("emulator", "cpu", "wild counting"), 1) << last_.errors;
  EXPECT_THAT(Places(), ElementsAre("out-of-bounds wild 1 all.cl 23"));
  EXPECT_THAT(last_.errors, HasSubstr("1 launch of wild not compared"));

  ASSERT_EQ(Compare("cpu", "adreno-750", "racing"), 1) << last_.errors;
  EXPECT_THAT(last_.errors, HasSubstr("data-race"));
  EXPECT_THAT(last_.errors, Not(HasSubstr("likely cause")));
}

TEST_F(Against, WhatTheOtherDeviceCannotRunIsNoPass) {
  EXPECT_NE(Compare("adreno-750", "cpu", "counting wide:2"), 0);
  EXPECT_EQ(First().at("status"), "skip");
  EXPECT_THAT(last_.errors, HasSubstr("2 launches of wide not compared: it does not run on cpu"));
}

TEST_F(Against, ItIsRefusedForAKernelsTest) {
  EXPECT_EQ(Kcheck("run --device emulator --against cpu all.cl"), 2);
  EXPECT_THAT(last_.errors, HasSubstr("--against is for a program"));
}

}  // namespace
}  // namespace kcheck
