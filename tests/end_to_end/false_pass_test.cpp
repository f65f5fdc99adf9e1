// Wrong kernels that once passed as checked, and right ones that a vote blamed.
#include "tests/end_to_end/cases.h"

namespace kcheck {
namespace {

using NoFalsePass = ScratchRun;
constexpr std::string_view kWrongResult = "fail wrong-result";

TEST_F(NoFalsePass, NeitherACommentNorASecondFaultHidesASmallError) {
  constexpr std::string_view kTriple =
      "reference: {global: [64], code: 'kernel void k(global float* x, global float* y) { "
      "y[get_global_id(0)] = x[get_global_id(0)] * 3; }'}";
  const Ran ran =
      RunCase("tests:\n" + MapTest("comment", "/* CLK_FILTER_LINEAR */ y[i] = x[i] * 3.0001f;", kTriple) +
              MapTest("second", "float next = x[i + 1]; y[i] = x[i] * 3.0001f;", kTriple));
  EXPECT_THAT(ran.Verdicts(), ElementsAre(kWrongResult, "fail out-of-bounds"));
}

TEST_F(NoFalsePass, AProfileIsComparedWithTheCpuOrElseTheEmulator) {
  const std::string yaml = "tests:\n" + MapTest("same", "y[i] = 2 * x[i];", "") +
                           MapTest("flushed", "float v = x[i] * 1e-20f; y[i] = v * v * 1e30f;", "");
  for (const std::string host : {"the CPU device", "the emulator"}) {
    const Ran ran = RunCase(yaml, {"--device", "adreno-750"});
    ASSERT_THAT(ran.Verdicts(), ElementsAre("pass", kWrongResult));
    EXPECT_EQ(ran.results[0].verdict.numerics, Numerics::kChecked);
    EXPECT_THAT(ran.output, HasSubstr("the same job on " + host + ", which keeps the denormals"));
    Write("no-drivers/none", "");
    environment_["OCL_ICD_VENDORS"] = At("no-drivers");
  }
}

TEST_F(NoFalsePass, FastMathsExcusesNoDenormalHalfThatIsOnlyStored) {
  const Ran ran = RunCase(R"(tests:
  - name: mean
    knobs: {LOST: [0, 1]}
    options: -cl-fast-relaxed-math
    code: &mean |
      kernel void f(global const half* x, global half* y) {
        float sum = 0;
        for (int i = get_global_size(0) - 1; i < 1000000; ++i) sum += vload_half(i, x);
        if (get_global_id(0) == 0) vstore_half(sum / 1000000, 0, y);
      }
    global: [1 + LOST]
    args: [{in: x, type: half, shape: [1000000]}, {out: y, type: half, shape: [1]}]
    reference: {code: *mean, global: [1]})");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", kWrongResult));
}

TEST_F(NoFalsePass, ASecondOutputHidesNoLostTerms) {
  const Ran ran = RunCase(R"(defaults:
  knobs: {LOST: [0, 2]}
  code: |
    kernel void f(global const float* x, global float* top, global float* y, global int* at) {
      float parts[4] = {0};
      for (int i = 0; i < 65536; ++i) parts[i % 4] += i < 30000 || i >= 30000 + LOST ? x[i] : 0;
      *y = parts[0] + parts[1] + parts[2] + parts[3];
      *at = 0;
      for (int i = 0; i < 65536; ++i) *at = x[i] > x[*at] ? i : *at;
      *top = x[*at] / 3;
    }
  global: [1]
  reference:
    global: [1]
    code: |
      kernel void f(global const float* x, global float* top, global float* y, global int* at) {
        *y = *at = 0;
        for (int i = 0; i < 65536; ++i) { *y += x[i]; *at = x[i] > x[*at] ? i : *at; }
        *top = x[*at] / 3;
      }
tests:
  - name: open
    args: [{in: x, shape: [65536]}, {out: top, shape: [1]}, {out: y, shape: [1]}, {out: at, type: int, shape: [1]}]
  - name: positive
    args: [{in: x, shape: [65536], fill: {uniform: [0, 1]}}, {out: top, shape: [1]}, {out: y, shape: [1]},
           {out: at, type: int, shape: [1]}])");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", kWrongResult, "pass", kWrongResult));
}

TEST_F(NoFalsePass, SmallElementsThatAreTwiceTooLargeFail) {
  const Ran ran = RunCase(R"(defaults:
  global: [4096]
  args: [{in: x, shape: [4096]}, {out: y, shape: [4096]}]
  code: "kernel void f(global float* x, global float* y) { int i = get_global_id(0); y[i] = x[i] * (i % 64 ? 0.2f : WAY == 2 ? 2e-9f : 1e-9f); }"
  knobs: {WAY: [0, 1, 2]}
tests:
  - name: by-vote
  - name: by-kernel
    reference:
      global: [4096]
      code: "kernel void f(global float* x, global float* y) { int i = get_global_id(0); y[i] = x[i] / (i % 64 ? 5 : 1e9f); }")");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", "pass", kWrongResult, "pass", "pass", kWrongResult));
}

TEST_F(NoFalsePass, ASoftmaxNeedsItsMaximumUnlessAFillSaysOtherwise) {
  const Ran ran = RunCase(R"(defaults:
  knobs: {SHIFTS: [1, 0]}
  code: |
    kernel void f(global const float* x, global float* y) {
      float top = SHIFTS ? x[0] : 0, sum = 0;
      for (int i = 0; SHIFTS && i < 256; ++i) top = fmax(top, x[i]);
      for (int i = 0; i < 256; ++i) sum += exp(x[i] - top);
      for (int i = 0; i < 256; ++i) y[i] = exp(x[i] - top) / sum;
    }
  global: [1]
  args: [{in: x, shape: [256]}, {out: y, shape: [256]}]
  reference: {op: softmax}
tests:
  - name: by-operator
  - name: by-kernel
    reference:
      global: [256]
      code: |
        kernel void f(global const float* x, global float* y) {
          float sum = 0;
          for (int i = 0; i < 256; ++i) sum += exp(x[i] - x[get_global_id(0)]);
          y[get_global_id(0)] = 1 / sum;
        }
  - name: stated
    args: [{in: x, shape: [256], fill: {uniform: [-4, 4]}}, {out: y, shape: [256]}])");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", kWrongResult, "pass", kWrongResult, "pass", "pass"));
  EXPECT_THAT(ran.output, HasSubstr("seen with x in [-100, 100]"));
}

TEST_F(NoFalsePass, AMajorityThatLosesATailDoesNotOutvoteTheRightVariant) {
  const Ran ran = RunCase(R"(tests:
  - name: sum
    knobs: {STEP: [1, 4, 8]}
    code: |
      kernel void f(global const float* x, global float* y) {
        float sum = 0;
        for (int i = 0; i < 99 / STEP * STEP; ++i) sum += x[get_global_id(0) * 99 + i];
        y[get_global_id(0)] = sum;
      }
    global: [16]
    args: [{in: x, shape: [16, 99]}, {out: y, shape: [16]}])");
  ASSERT_THAT(ran.Verdicts(), ElementsAre("pass", kWrongResult, kWrongResult));
  EXPECT_EQ(ran.results[0].verdict.numerics, Numerics::kUnchecked);
  EXPECT_THAT(ran.output, HasSubstr("ignore the last element of x"));
  EXPECT_THAT(ran.output, HasSubstr("1 passed, 1 of them unchecked"));
  EXPECT_THAT(FixesOf(ran.results[1]), ElementsAre());
}

}  // namespace
}  // namespace kcheck
