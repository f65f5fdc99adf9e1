// Faults that a careless harness would pass, and right kernels that it would fail.
#include "core/npy.h"
#include "tests/end_to_end/cases.h"

namespace kcheck {
namespace {

using Verdicts = ScratchRun;

TEST_F(Verdicts, AlwaysOnChecksNeedNoReference) {
  const Ran ran =
      RunCase("tests:\n" + MapTest("copies past both ends", "y[i] = x[i]; y[i + 1] = x[i + 1];", "") +
              MapTest("skips one", "if (i != 7) y[i] = x[i];", "") +
              MapTest("changes its input", "y[i] = x[i]; x[i] += 1.0f;", "") +
              MapTest("reads its output", "y[i] = x[i] + 0.0f * y[i];", "") + MapTest("sound", kRelu, ""));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("fail out-of-bounds", "fail unwritten-output", "fail wrong-result",
                                          "fail wrong-result", "pass"));
  EXPECT_EQ(ran.results[4].verdict.numerics, Numerics::kUnchecked);
  EXPECT_EQ(ran.status, 1);
}

TEST_F(Verdicts, AnOverreadShowsThroughMaximumAndMinimum) {
  const std::string reference = "reference: {op: identity}";
  const Ran ran =
      RunCase("tests:\n" + MapTest("max", "y[i] = i < 63 ? x[i] : fmax(x[i], x[64]);", reference) +
              MapTest("min", "y[i] = i < 63 ? x[i] : fmin(x[i], x[64]);", reference));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("fail wrong-result", "fail wrong-result"));
}

TEST_F(Verdicts, AReferenceKernelShowsOneTermLostFromALongSum) {
  const Ran ran = RunCase(R"(
tests:
  - name: sum
    knobs: {FIRST: [0, 1]}
    code: |
      kernel void k(global float* x, global float* y) {
        float part[4] = {0};
        for (int i = FIRST; i < 60000; ++i) part[i % 4] += x[i];
        y[0] = part[0] + part[1] + part[2] + part[3];
      }
    global: [1]
    args: [{in: x, shape: [60000], fill: {uniform: [0, 1]}}, {out: y, shape: [1]}]
    reference:
      code: "kernel void k(global float* x, global float* y) { float s = 0; for (int i = 0; i < 60000; ++i) s += x[i]; *y = s; }"
      global: [1])");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", "fail wrong-result"));
}

TEST_F(Verdicts, ACounterThatWasNeverZeroedShowsWithNoReference) {
  const Ran ran = RunCase(R"(
tests:
  - {name: count, code: "kernel void k(global int* y) { atomic_inc(y); }", global: [64], args: [{out: y, type: int, shape: [1]}]})");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("fail wrong-result"));
}

TEST_F(Verdicts, AHeaderThatIncludesItselfMeansWhatItDoesToACompiler) {
  Write("twice.h", "#ifndef AGAIN\n#define AGAIN\n#include \"twice.h\"\n#else\n#define ZERO 0\n#endif\n");
  Write("endless.h", "#include \"endless.h\"\n");
  const Ran ran = RunCase(R"(
tests:
  - {name: twice, launch: false, code: "#include \"twice.h\"\nkernel void k(global int* y) { *y = ZERO; }"}
  - {name: endless, launch: false, code: "#include \"endless.h\"\nkernel void k() {}"})");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("built", "fail build-error"));
}

TEST_F(Verdicts, OclgrindBisectsARaceAndRunsAnOperatorAtAReducedShape) {
  const Ran ran = RunCase(
      "tests:\n  - {name: large, op: relu, inputs: [[100000003]]}\n" +
          MapTest("race",
                  "local float t[64]; t[63 - i] = x[63 - i]; if (SYNC) barrier(CLK_LOCAL_MEM_FENCE); y[i] = "
                  "t[i];",
                  "local: [64], knobs: {SYNC: [0, 1]}, schedule: {SYNC: 0}, reference: {op: identity}"),
      {"-d", "oclgrind"});
  ASSERT_THAT(ran.Verdicts(), ElementsAre("pass", "fail data-race")) << ran.output;
  EXPECT_THAT(ran.results[0].verdict.details, ElementsAre(HasSubstr("reduced shape")));
  EXPECT_THAT(FixesOf(ran.results[1]), ElementsAre("SYNC=1"));
}

TEST_F(Verdicts, AnIntegerMayEqualThePoisonButMustBeWritten) {
  const Ran ran = RunCase(R"(
tests:
  - name: every byte
    knobs: {COUNT: [256, 255]}
    code: "kernel void k(global uchar* y) { if (get_global_id(0) < COUNT) y[get_global_id(0)] = get_global_id(0); }"
    global: [256]
    args: [{out: y, type: uchar, shape: [256]}]
)");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", "fail unwritten-output"));
}

TEST_F(Verdicts, OneLostTermOfAHundredThousandShows) {
  const Ran ran = RunCase(R"(
tests:
  - name: sum
    knobs: {LOST: [0, 1]}
    code: "kernel void k(global float* x, global float* y) { float s = 0; for (int i = LOST; i < 100000; ++i) s += x[i]; *y = s; }"
    global: [1]
    args: [{in: x, shape: [100000]}, {out: y, shape: [1]}]
    reference: {op: reduce_sum}
)");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", "fail wrong-result"));
  EXPECT_THAT(ran.output, HasSubstr("add exactly in any order"));
}

TEST_F(Verdicts, VariantsWithNoReferenceVote) {
  const Ran majority = RunCase(MapCase("y[i] = x[i] + (K == 2);", "knobs: {K: [1, 2, 3]}"));
  EXPECT_THAT(majority.Verdicts(), ElementsAre("pass", "fail wrong-result", "pass"));
  EXPECT_EQ(majority.results[0].verdict.numerics, Numerics::kChecked);
  EXPECT_THAT(FixesOf(majority.results[1]), ElementsAre());
  EXPECT_THAT(majority.output, HasSubstr("not confirmed: K 2 → 1 agrees with the other variants"));

  const Ran tie = RunCase(MapCase("y[i] = x[i] + (K == 2);", "knobs: {K: [1, 2]}"));
  EXPECT_THAT(tie.Verdicts(), ElementsAre("fail wrong-result", "fail wrong-result"));
  EXPECT_THAT(FixesOf(tie.results[0]), ElementsAre());
}

TEST_F(Verdicts, WithNoReferenceAFixMustKeepTheNumbers) {
  Write("board.yaml", "{name: board, max_work_group_size: 16}");
  const Ran ran =
      RunCase(MapCase("y[i] = x[i] + (FOLDED ? get_local_size(0) : 32);",
                      "knobs: {WG: [16, 32], FOLDED: [0, 1]}, schedule: {WG: 32, FOLDED: 1}, local: [WG]"),
              {"--device", "board.yaml"});
  ASSERT_THAT(ran.Verdicts(), ElementsAre("fail work-group-size"));
  EXPECT_THAT(FixesOf(ran.results[0]), ElementsAre("WG=16 FOLDED=0"));
}

TEST_F(Verdicts, ASharedBuildHidesNoBuildError) {
  Write("k.cl", R"(
#if K == 1
float helper(float v) { return v; }
#endif
#if K == 2
float get_work_dim(void) { return 0; }
#define helper(v) v
#endif
kernel void k(global float* x, global float* y) { y[get_global_id(0)] = helper(x[get_global_id(0)]); })");
  const Ran ran = RunCase(
      "tests: [{name: k, source: k.cl, knobs: {K: [1, 2, 3]}, global: [8], reference: {op: identity},\n"
      "         args: [{in: x, shape: [8]}, {out: y, shape: [8]}]}]",
      {"--device", "cpu", "-j", "1"});
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", "fail build-error", "fail build-error"));
}

TEST_F(Verdicts, LaunchesShareBuffersAndFilesGiveInputsAndAnswers) {
  Write("x.npy", FormatNpy(FromDoubles({ElementType::kDouble, {4}}, std::vector<double>{1, 2, 3, 4})));
  Write("y.npy", FormatNpy(FromDoubles({ElementType::kFloat, {2, 2}}, std::vector<double>{3, 5, 7, 9})));
  const std::string yaml = R"(
tests:
  - name: two steps
    params: {ADDED: 1}
    code: |
      kernel void twice(global float* x, global float* t) { t[get_global_id(0)] = 2 * x[get_global_id(0)]; }
      kernel void add(global float* t, global float* y, long n) { y[get_global_id(0)] = t[get_global_id(0)] + n; }
    buffers: [{in: x, shape: [4], fill: {file: x.npy}}, {scratch: t, shape: [4]}, {out: y, shape: [4]}]
    launches:
      - {kernel: twice, global: [4], args: [x, t]}
      - {kernel: add, global: [4], args: [t, y, {scalar: n, type: long, value: ADDED}]}
    reference: {files: {y: y.npy}}
)";
  EXPECT_THAT(RunCase(yaml).Verdicts(), ElementsAre("pass"));
  EXPECT_THAT(RunCase(yaml, {"--device", "cpu", "--set", "ADDED=2"}).Verdicts(),
              ElementsAre("fail wrong-result"));
}

TEST_F(Verdicts, AnImagesChannelsMayBePartOfItsRows) {
  const Ran ran = RunCase(R"(
tests:
  - name: product
    code: |
      kernel void k(global float4* c, global float* a, read_only image2d_t b) {
        int x = get_global_id(0), y = get_global_id(1);
        float4 sum = 0;
        for (int k = 0; k < 8; ++k) sum += a[y * 8 + k] * read_imagef(b, (int2)(x, k));
        c[y * 2 + x] = sum;
      }
    global: [2, 8]
    args: [{out: c, shape: [8, 8]}, {in: a, shape: [8, 8]}, {in: b, shape: [8, 2, 4], image: true}]
    reference: {op: matmul}
)");
  ASSERT_THAT(ran.Verdicts(), ElementsAre("pass")) << ran.errors;
  EXPECT_EQ(ran.results[0].verdict.numerics, Numerics::kChecked);
}

TEST_F(Verdicts, ACommandCanBeTheReference) {
  const std::string copies = "reference: {command: [cp, '${x}', '${y}']}";
  const Ran ran =
      RunCase("tests:\n" + MapTest("right", "y[i] = x[i];", copies) + MapTest("wrong", kRelu, copies) +
              MapTest("no answer", kRelu, "reference: {command: ['true']}"));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", "fail wrong-result", "error"));
}

TEST_F(Verdicts, ABrokenReferenceKernelIsNoFailureOfTheKernel) {
  const Ran ran = RunCase(MapCase(
      kRelu, "reference: {code: 'kernel void r(global float* x, global float* y) { oops; }', global: [64]}"));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("error"));
  EXPECT_THAT(ran.output, HasSubstr("the reference kernel"));
  EXPECT_EQ(ran.status, 3);
}

TEST_F(Verdicts, WhatAKernelPrintsDoesNotReachTheChannel) {
  EXPECT_THAT(RunCase(MapCase(R"(printf(\"%ckc1 %d\", 1, i); y[i] = fmax(x[i], 0.0f);)")).Verdicts(),
              ElementsAre("pass"));
}

TEST_F(Verdicts, ABufferPastTheDevicesLimitIsRefusedWithoutBeingFilled) {
  const Ran ran = RunCase(
      "tests: [{name: k, code: 'kernel void k(global float* x, global float* y) {}', global: [1],\n"
      "  args: [{in: x, shape: [100000, 1000000]}, {out: y, shape: [100000, 1000000]}], reference: {op: "
      "relu}}]");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("fail allocation"));
}

TEST_F(Verdicts, KnownFailuresPassTheRunAndTheirCureIsReported) {
  const Ran known = RunCase(
      MapCase("y[i] = fmax(x[i], 0.0f) + K;",
              "knobs: {K: [0, 1]}, reference: {op: relu}, expect: {status: fail, cause: wrong-result}"));
  EXPECT_EQ(known.status, 0);
  EXPECT_EQ(known.results[0].standing, Standing::kFixed);
  EXPECT_EQ(known.results[1].standing, Standing::kKnown);
  EXPECT_THAT(known.output, HasSubstr("expected to fail"));
  EXPECT_EQ(
      RunCase(MapCase("y[i] = 1;", "reference: {op: relu}, expect: {status: fail, cause: crash}")).status, 1);
}

}  // namespace
}  // namespace kcheck
