// What was not seen, or could not have failed, is no pass.
#include "core/npy.h"
#include "tests/end_to_end/cases.h"

namespace kcheck {
namespace {

using NoEmptyPass = ScratchRun;

TEST_F(NoEmptyPass, ABlindCheckSaysSoAndConfirmsNoFix) {
  const std::string blind = "reference: {op: relu}, tolerance: {abs: 5}";
  const Ran ran =
      RunCase("tests:\n" + MapTest("zeros", "y[i] = 0;", blind) +
              MapTest("cured", "y[i] = K ? 0 : 99;", blind + ", knobs: {K: [0, 1]}, schedule: {K: 0}") +
              MapTest("agree", "y[i] = NAN;", "knobs: {K: [0, 1]}"));
  ASSERT_THAT(ran.Verdicts(), ElementsAre("pass", "fail wrong-result", "pass", "pass"));
  EXPECT_THAT(ran.output, HasSubstr("zeros on cpu (numbers unchecked: all zeros in y would pass"));
  EXPECT_THAT(FixesOf(ran.results[1]), ElementsAre());
  EXPECT_THAT(ran.output, HasSubstr("not confirmed: K 0 → 1 runs"));
  EXPECT_THAT(ran.output, Not(HasSubstr("no knob cures it")));
  for (const int i : {0, 2, 3}) EXPECT_EQ(ran.results[i].verdict.numerics, Numerics::kUnchecked);
}

TEST_F(NoEmptyPass, AKernelsOwnFaultsFailOnAProfile) {
  const Ran ran = RunCase(R"(
defaults:
  code: "kernel void k(global float* y, int n) { y[get_global_id(0)] = n; }"
  global: [64]
tests:
  - {name: wide, args: [{out: y, shape: [64]}, {scalar: n, type: long, value: 1}]}
  - {name: missing, args: [{out: y, shape: [64]}]}
  - {name: extra, args: [{out: y, shape: [64]}, {scalar: n, type: int, value: 1}, {scalar: m, value: 1}]}
  - {name: kind, args: [{out: y, shape: [64]}, y]}
  - name: misaligned
    buffers: [{inout: y, shape: [128]}]
    args: [{buffer: y, offset: 4, size: 256}, {scalar: n, type: int, value: 1}]
  - name: required
    code: "__attribute__((reqd_work_group_size(16, 1, 1))) kernel void k(global float* y) { y[get_global_id(0)] = 1; }"
    args: [{out: y, shape: [64]}])",
                          {"-d", "mali-t860"});
  EXPECT_THAT(ran.Verdicts(), ElementsAre("fail arguments", "fail arguments", "fail arguments",
                                          "fail arguments", "fail arguments", "fail work-group-size"));
  EXPECT_THAT(ran.output, HasSubstr("argument 1 (int n) takes 4 bytes, and `args` gives 8"));
  EXPECT_THAT(ran.output,
              HasSubstr("argument 1 (int n) is missing: the kernel takes 2 arguments, and `args` gives 1"));
  EXPECT_THAT(ran.output, HasSubstr("y starts at byte 4, which is no multiple of 128"));
}

TEST_F(NoEmptyPass, AProgramThatNeverCallsOpenClIsNoPassAndNoCapture) {
  const Ran ran = RunCase("tests:\n  - {name: idle, command: ['true']}\n" + MapTest("map", kRelu, ""),
                          {"-d", "mali-t860"});
  EXPECT_THAT(ran.Verdicts(), ElementsAre("skip", "pass"));
  EXPECT_THAT(ran.output, HasSubstr("no OpenCL call was seen"));
  EXPECT_EQ(ran.status, 3);
  EXPECT_EQ(Kcheck({"capture", "--out", "captured", "--", "true"}).status, 3);
  EXPECT_FALSE(std::filesystem::exists(At("captured/case.yaml")));
}

TEST_F(NoEmptyPass, ABadReferenceIsAnErrorOfItsOwnTest) {
  Write("wide.npy", FormatNpy(FromDoubles({ElementType::kLong, {2}}, std::vector<double>{1, 300})));
  Write("huge.npy", FormatNpy(FromDoubles({ElementType::kDouble, {2}}, std::vector<double>{1, 1e300})));
  const std::string whole = Read("huge.npy");
  Write("cut.npy", whole.substr(0, whole.size() - 4));
  const Ran ran = RunCase(R"(
defaults:
  code: "kernel void k(global T* y) { y[0] = 1; y[1] = 44; }"
  global: [1]
  params: {T: float}
  args: [{inout: y, shape: [2]}]
tests:
  - {name: wraps, params: {T: uchar}, args: [{out: y, type: uchar, shape: [2]}], reference: {files: {y: wide.npy}}}
  - {name: overflows, reference: {files: {y: huge.npy}}}
  - {name: unwritten, reference: {command: ['true', '${y}']}}
  - {name: garbage, local: [2048], reference: {command: [sh, -c, 'echo no > "$0"', '${y}']}}
  - {name: right, reference: {code: "kernel void k(global T* y) { y[0] = 1; y[1] = 44; }", global: [1]}})",
                          {"-d", "mali-t860"});
  EXPECT_THAT(ran.Verdicts(), ElementsAre("error", "error", "error", "fail work-group-size", "pass"))
      << ran.errors;
  EXPECT_THAT(ran.output, HasSubstr("expects 300 at [1] of 'y', which uchar cannot hold"));
  EXPECT_THAT(ran.output, HasSubstr("did not write ${y}"));
}

TEST_F(NoEmptyPass, WhatWouldNotBuildAloneDoesNotPassInASharedBuild) {
  for (const char* code : {"kernel void main(global float* y) { *y = K; }",
                           "constant int local = 1; kernel void k(global float* y) { *y = K; }"}) {
    const Ran ran = RunCase(fmt::format("tests: [{{name: k, code: '{}', knobs: {{K: [1, 2]}}, global: [1], "
                                        "args: [{{out: y, shape: [1]}}]}}]",
                                        code),
                            {"-d", "cpu", "-j", "1", "--probes", "0"});
    EXPECT_THAT(ran.Verdicts(), ElementsAre("fail build-error", "fail build-error")) << code;
  }
}

}  // namespace
}  // namespace kcheck
