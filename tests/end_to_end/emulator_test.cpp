// The emulator as the default second device, and as each profile's board.
#include "tests/end_to_end/cases.h"

namespace kcheck {
namespace {

using testing::Contains;
using Emulated = ScratchRun;

constexpr std::string_view kRace = "local float t; t = x[i]; y[i] = fmax(x[i], 0.0f) + 0 * t;";

// Right where one sub-group is the whole work-group.
std::string GroupSum(int size, std::string_view attribute = "",
                     std::string_view sum = "sub_group_reduce_add") {
  return fmt::format(R"(
tests:
  - name: sum
    options: -cl-std=CL2.0
    code: |
      #pragma OPENCL EXTENSION cl_khr_subgroups : enable
      {1} kernel void sum(global float* x, global float* y) {{
        float all = {2}(x[get_global_id(0)]);
        if (get_local_id(0) == 0) y[get_group_id(0)] = all;
      }}
    global: [4 * {0}]
    local: [{0}]
    args: [{{in: x, shape: [4, {0}]}}, {{out: y, shape: [4]}}]
    reference: {{op: reduce_sum, axis: 1}})",
                     size, attribute, sum);
}

TEST_F(Emulated, RunsBesideTheLocalDevicesAndAloneWithoutThem) {
  Write("vendors/pocl.icd", ReadTextFile("/etc/OpenCL/vendors/pocl.icd"));
  environment_["OCL_ICD_VENDORS"] = At("vendors");
  const Ran both = RunCase(MapCase(kRace), {});
  EXPECT_THAT(both.Verdicts(), ElementsAre("pass", "fail data-race"));
  EXPECT_EQ(both.results.at(1).device, "emulator");

  std::filesystem::remove(At("vendors/pocl.icd"));
  const Ran alone = RunCase(MapCase(kRelu, R"(reference: {global: [1], code: "kernel void r(global float* x,
      global float* y) { for (int i = 0; i < 64; ++i) y[i] = x[i] > 0 ? x[i] : 0; }"})"),
                            {});
  EXPECT_EQ(alone.status, 0) << alone.errors;
  ASSERT_THAT(alone.Verdicts(), ElementsAre("pass"));
  EXPECT_EQ(alone.results[0].verdict.numerics, Numerics::kChecked);
}

TEST_F(Emulated, AnOverflowFailsOnlyOnInputsThatWereGiven) {
  const auto verdicts = [&](std::string_view fill) {
    return RunCase(fmt::format(R"(
tests:
  - name: narrow
    code: "kernel void narrow(global float* x, global half* y) {{ vstore_half(x[0] * x[0], 0, y); }}"
    global: [1]
    args: [{{in: x, shape: [1], {}}}, {{out: y, type: half, shape: [1]}}])",
                               fill),
                   {"--device", "emulator"})
        .Verdicts();
  };
  EXPECT_THAT(verdicts("fill: {uniform: [300, 400]}"), ElementsAre("risk overflow"));
  EXPECT_THAT(verdicts("fill: 300"), ElementsAre("fail overflow"));
  EXPECT_THAT(verdicts("fill: 200"), ElementsAre("pass"));
}

TEST_F(Emulated, TakesAReferenceKernelThatTheCpuCannotBuild) {
  const Ran ran = RunCase(MapCase(
      kRelu, R"(reference: {global: [64], code: "#pragma OPENCL EXTENSION cl_khr_fp16 : enable\nkernel void r(
      global float* x, global float* y) { int i = get_global_id(0); half zero = 0; y[i] = sin(zero) + fmax(x[i], 0); }"})"));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass")) << ran.output << ran.errors;
}

TEST_F(Emulated, AKernelThatTakesAnyWidthIsTriedAtEach) {
  const auto on_adreno = [&](const std::string& yaml) { return RunCase(yaml, {"--device", "adreno-650"}); };
  EXPECT_THAT(on_adreno(GroupSum(64)).Verdicts(), ElementsAre("pass"));
  const Ran some = on_adreno(GroupSum(128));
  ASSERT_THAT(some.Verdicts(), ElementsAre("risk wrong-result"));
  EXPECT_THAT(some.results[0].verdict.message, HasSubstr("with sub-groups of 64: "));
  const Ran all = on_adreno(GroupSum(256));
  ASSERT_THAT(all.Verdicts(), ElementsAre("fail wrong-result"));
  EXPECT_EQ(all.results[0].verdict.evidence, Evidence::kPredicted);
  EXPECT_THAT(on_adreno(GroupSum(128, "__attribute__((qcom_reqd_sub_group_size(\"full\")))")).Verdicts(),
              ElementsAre("pass"));
}

TEST_F(Emulated, WithUnknownWidthsNoneIsTakenForGranted) {
  Write("board.yaml",
        "{version: OpenCL 2.0, opencl_c_version: OpenCL C 2.0, max_work_group_size: 256, extensions: "
        "[cl_khr_subgroups]}");
  EXPECT_THAT(RunCase(GroupSum(32), {"--device", "board.yaml"}).Verdicts(), ElementsAre("risk wrong-result"));
}

TEST_F(Emulated, AVendorsFunctionRunsOrIsANamedSkip) {
  const Ran lacking = RunCase(GroupSum(64, "", "qcom_coop_mat_load"), {"--device", "adreno-650"});
  ASSERT_THAT(lacking.Verdicts(), ElementsAre("skip"));
  EXPECT_THAT(lacking.results[0].verdict.message, HasSubstr("the emulator lacks qcom_coop_mat_load"));
  const std::string uses_dot = MapCase("y[i] = fmax(x[i], 0.0f) * qcom_udot8_acc(1, 1, 0);");
  EXPECT_THAT(RunCase(uses_dot, {"--device", "adreno-650", "--device", "mali-g610"}).Verdicts(),
              ElementsAre("pass", "fail build-error"));
}

TEST_F(Emulated, OnlyAFailureThatRestsOnTheProfileIsPredicted) {
  const Ran ran = RunCase("defaults: {reference: {op: relu}}\ntests:\n" + MapTest("race", kRace, "") +
                              MapTest("narrow", "y[i] = fmax(x[i], 0.0f) * (sizeof(size_t) / 8);", ""),
                          {"--device", "vivante-gc7000"});
  ASSERT_THAT(ran.Verdicts(), ElementsAre("fail data-race", "fail wrong-result"));
  EXPECT_EQ(ran.results[0].verdict.evidence, Evidence::kObserved);
  EXPECT_EQ(ran.results[1].verdict.evidence, Evidence::kPredicted);
}

TEST_F(Emulated, AFeatureThatTheProfileLeavesOpenIsARiskButItsNumbersAreChecked) {
  Write("board.yaml", "{like: vivante-gc7000, lacks: []}");
  const Ran ran = RunCase("defaults: {reference: {op: relu}}\ntests:\n" +
                              MapTest("right", "y[i] = fmax((double)x[i], 0);", "") +
                              MapTest("wrong", "y[i] = fmin((double)x[i], 0);", ""),
                          {"--device", "board.yaml"});
  EXPECT_THAT(ran.Verdicts(), ElementsAre("risk missing-feature", "fail wrong-result"));
}

// One round is all that the emulator runs, and fmax would hide its NaN.
TEST_F(Emulated, AnOutputThatIsReadBeforeItIsWrittenIsUninitialized) {
  EXPECT_THAT(RunCase(MapCase("y[i] = fmax(y[i], fmax(x[i], 0.0f));"), {"--device", "emulator"}).Verdicts(),
              ElementsAre("fail uninitialized-read"));
}

TEST_F(Emulated, AnEndlessKernelIsATimeout) {
  const Ran ran = RunCase(MapCase("while (((volatile global float*)x)[i] < 9) {} y[i] = 0;", "timeout: 1"),
                          {"--device", "emulator"});
  ASSERT_THAT(ran.Verdicts(), ElementsAre("fail timeout"));
  EXPECT_THAT(ran.results[0].verdict.details, Contains(HasSubstr("raise `timeout`")));
}

TEST_F(Emulated, AKernelThatIsOnlySlowHereIsNoFailure) {
  const Ran ran = RunCase(R"(tests:
  - name: long
    code: "kernel void f(volatile global int* x) { for (int i = 0; i < 100000; ++i) x[0]; }"
    global: [1 << 30]
    local: [1]
    args: [{in: x, type: int, shape: [1]}]
    timeout: 3)",
                          {"--device", "emulator"});
  ASSERT_THAT(ran.Verdicts(), ElementsAre("error")) << ran.output;
  EXPECT_TRUE(ran.results[0].verdict.left_out);
  EXPECT_EQ(ran.status, 3);
}

// Machine code is made at the first launch, and so within its deadline.
TEST_F(Emulated, CompilingIsNotAnEndlessKernel) {
  std::string body = "float sum = 0;";
  for (int step = 0; step < 4000; ++step)
    body += fmt::format("if (x[i] > {}) sum += x[(i + {}) % 64];", step, step);
  const Ran ran = RunCase(MapCase(body + "y[i] = sum;", "options: -kcheck-optimise, timeout: 1"),
                          {"--device", "emulator"});
  ASSERT_THAT(ran.Verdicts(), ElementsAre("error")) << ran.output;
  EXPECT_TRUE(ran.results[0].verdict.left_out);
}

TEST_F(Emulated, OclgrindAloneMayBeAtFault) {
  const Ran ran =
      RunCase("defaults: {reference: {op: relu}}\ntests:\n" +
                  MapTest("right", "y[i] = -convert_short_rtn(x[i] * 0 - 0.5f) * fmax(x[i], 0.0f);", "") +
                  MapTest("wrong", "y[i] = x[i];", ""),
              {"--device", "oclgrind"});
  ASSERT_THAT(ran.Verdicts(), ElementsAre("risk wrong-result", "fail wrong-result"));
  EXPECT_THAT(ran.results[0].verdict.message, HasSubstr("the simulator may be at fault"));
}

}  // namespace
}  // namespace kcheck
