// Faults that a worst-case bound, one tolerance or the default inputs would hide. FAULT=0 is right, and
// rounds unlike its reference.
#include "tests/end_to_end/cases.h"

namespace kcheck {
namespace {

using Sharpness = ScratchRun;
constexpr std::string_view kWrong = "fail wrong-result";

std::string WithFaultKnob(std::string_view tests) {
  return fmt::format("defaults: {{knobs: {{FAULT: [0, 1]}}}}\ntests:{}", tests);
}

TEST_F(Sharpness, ALongRowOfHalvesMissesItsLastTerms) {
  const Ran ran = RunCase(WithFaultKnob(R"(
  - name: log-softmax
    params: {N: 16384}
    code: |
      kernel void f(global const half* x, global half* y) {
        float sum = 0;
        for (int i = 0; i < (FAULT ? N - 1024 : N); ++i) sum += exp(vload_half(i, x));
        for (int i = 0; i < N; ++i) vstore_half(vload_half(i, x) - log(sum), i, y);
      }
    global: [1]
    args: [{in: x, type: half, shape: [1, N]}, {out: y, type: half, shape: [1, N]}]
    reference: {op: log_softmax, axis: 1})"));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", kWrong));
  EXPECT_EQ(ran.results.at(0).verdict.numerics, Numerics::kChecked);
}

TEST_F(Sharpness, OneLostTermOfALongRowStandsOut) {
  const Ran ran = RunCase(WithFaultKnob(R"(
  - name: softmax
    params: {N: 150000}
    code: |
      kernel void f(global const half* x, global half* y) {
        float sum = 0;
        for (int i = 0; i < N - FAULT; ++i) sum += exp(vload_half(i, x));
        for (int i = 0; i < N; ++i) vstore_half(exp(vload_half(i, x)) / sum, i, y);
      }
    global: [1]
    args: [{in: x, type: half, shape: [1, N]}, {out: y, type: half, shape: [1, N]}]
    reference: {op: softmax, axis: 1})"));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", kWrong));
  EXPECT_THAT(ran.output, HasSubstr("seen with x zero but for"));
}

TEST_F(Sharpness, ASoftmaxMayShiftByAnyAmount) {
  const Ran ran = RunCase(R"(tests:
  - name: softmax
    params: {N: 20000}
    code: |
      kernel void f(global const float* x, global float* y) {
        float sum = 0;
        for (int i = 0; i < N; ++i) sum += exp(x[i] - 1);
        for (int i = 0; i < N; ++i) y[i] = exp(x[i] - 1) / sum;
      }
    global: [1]
    args: [{in: x, shape: [1, N], fill: {uniform: [-1, 1]}}, {out: y, shape: [1, N]}]
    reference: {op: softmax, axis: 1})");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass"));
  EXPECT_EQ(ran.results.at(0).verdict.numerics, Numerics::kChecked);
}

TEST_F(Sharpness, EachElementOfEachOutputHasItsOwnRange) {
  const Ran ran = RunCase(WithFaultKnob(R"(
  - name: small-beside-large
    code: |
      kernel void f(global const float* x, global float* copy, global float* y) {
        const int i = get_global_id(0);
        copy[i] = x[i];
        y[i] = i % 8 ? x[i] * 0.2f : FAULT ? 0 : x[i] * 1e-7f;
      }
    global: [512]
    args: [{in: x, shape: [512]}, {out: copy, shape: [512]}, {out: y, shape: [512]}]
    reference:
      global: [512]
      code: |
        kernel void f(global const float* x, global float* copy, global float* y) {
          const int i = get_global_id(0);
          copy[i] = x[i];
          y[i] = x[i] / (i % 8 ? 5 : 1e7f);
        })"));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", kWrong));
  EXPECT_THAT(ran.output, HasSubstr("as measured on the emulator"));
}

TEST_F(Sharpness, CancellingTermsRaiseNoAlarm) {
  const Ran ran = RunCase(R"(tests:
  - name: difference-of-squares
    code: "kernel void f(global const float* a, global const float* b, global float* y) { int i = get_global_id(0); y[i] = a[i] * a[i] - b[i] * b[i]; }"
    global: [65536]
    args: [{in: a, shape: [65536]}, {in: b, shape: [65536]}, {out: y, shape: [65536]}]
    reference:
      global: [65536]
      code: "kernel void f(global const float* a, global const float* b, global float* y) { int i = get_global_id(0); y[i] = (a[i] - b[i]) * (a[i] + b[i]); }")");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass"));
}

TEST_F(Sharpness, AKernelGainsNothingByANarrowerType) {
  const Ran ran = RunCase(WithFaultKnob(R"(
  - name: step-through-half
    code: |
      kernel void f(global const float* x, global float* y) {
        const int i = get_global_id(0);
        ushort bits;
        vstore_half(x[i], 0, (half*)&bits);
        y[i] = 40 + (FAULT ? vload_half(0, (half*)&bits) : x[i]);
      }
    global: [4096]
    args: [{in: x, shape: [4096], fill: {uniform: [1, 4]}}, {out: y, shape: [4096]}]
    reference:
      global: [4096]
      code: "kernel void f(global const float* x, global float* y) { y[get_global_id(0)] = x[get_global_id(0)] + 40; }")"));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", kWrong));
}

TEST_F(Sharpness, ALessAccurateReferenceIsNamedAndFailsNothing) {
  const Ran ran = RunCase(R"(tests:
  - name: variance
    params: {N: 256}
    code: |
      kernel void f(global const float* x, global float* y) {
        const int row = get_global_id(0) * N;
        float mean = 0, squares = 0;
        for (int i = 0; i < N; ++i) mean += x[row + i] / N;
        for (int i = 0; i < N; ++i) squares += pown(x[row + i] - mean, 2);
        y[row / N] = squares / N;
      }
    global: [64]
    args: [{in: x, shape: [64, N], fill: {uniform: [20, 24]}}, {out: y, shape: [64]}]
    reference:
      global: [64]
      code: |
        kernel void f(global const float* x, global float* y) {
          const int row = get_global_id(0) * N;
          float sum = 0, squares = 0;
          for (int i = 0; i < N; ++i) { sum += x[row + i]; squares += x[row + i] * x[row + i]; }
          y[row / N] = squares / N - (sum / N) * (sum / N);
        })");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass"));
  EXPECT_THAT(ran.results.at(0).verdict.details,
              testing::Contains(HasSubstr("reference kernel is less accurate")));
}

TEST_F(Sharpness, OpenInputsReachBothSidesOfAClampAndAStatedFillIsKept) {
  const std::string test = R"(
  - name: {}
    code: "kernel void f(global const float* x, global float* y) {{ int i = get_global_id(0); y[i] = FAULT ? fmax(x[i], -3) : clamp(x[i], -3.0f, 3.0f); }}"
    global: [256]
    args: [{{in: x, shape: [256]{}}}, {{out: y, shape: [256]}}]
    reference:
      global: [256]
      code: "kernel void f(global const float* x, global float* y) {{ int i = get_global_id(0); y[i] = fmin(fmax(x[i], -3), 3); }}")";
  const Ran ran =
      RunCase(WithFaultKnob(fmt::format(fmt::runtime(test), "open", "") +
                            fmt::format(fmt::runtime(test), "stated", ", fill: {uniform: [-1, 1]}")));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", kWrong, "pass", "pass"));
  EXPECT_THAT(ran.output, HasSubstr("seen with x in [-8, 8]"));
}

TEST_F(Sharpness, NarrowIntegersTakeEveryValueUnlessTheyAreIndices) {
  const Ran ran = RunCase(WithFaultKnob(R"(
  - name: top-bit
    code: "kernel void f(global const ushort* x, global uint* y) { int i = get_global_id(0); y[i] = FAULT ? (short)x[i] : x[i]; }"
    global: [256]
    args: [{in: x, type: ushort, shape: [256]}, {out: y, type: uint, shape: [256]}]
    reference:
      global: [256]
      code: "kernel void f(global const ushort* x, global uint* y) { y[get_global_id(0)] = x[get_global_id(0)]; }"
  - name: table
    knobs: {FAULT: [0]}
    code: &lookup "kernel void f(global const uchar* at, global const float* table, global float* y) { int i = get_global_id(0); y[i] = table[at[i]]; }"
    global: [256]
    args: [{in: at, type: uchar, shape: [256]}, {in: table, shape: [101]}, {out: y, shape: [256]}]
    reference: {global: [256], code: *lookup})"));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", kWrong, "pass"));
}

TEST_F(Sharpness, TiesShowTheWrongRounding) {
  const Ran ran = RunCase("tests:\n" + MapTest("ties", "y[i] = FAULT ? round(x[i]) : rint(x[i]);",
                                               "reference: {op: round}, knobs: {FAULT: [0, 1]}"));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", kWrong));
}

TEST_F(Sharpness, TiedKeysMayComeInAnyOrderButNoIndexTwice) {
  const Ran ran = RunCase(WithFaultKnob(R"(
  - name: rank-sort
    code: |
      kernel void f(global const int* x, global int* y, global int* at) {
        int i = get_global_id(0), rank = 0, first = i;
        for (int k = 63; k >= 0; --k) {
          rank += x[k] < x[i] || (x[k] == x[i] && k > i);
          if (x[k] == x[i]) first = k;
        }
        y[rank] = x[i];
        at[rank] = FAULT ? first : i;
      }
    global: [64]
    args: [{in: x, type: int, shape: [64], fill: {uniform: [0, 9]}}, {out: y, type: int, shape: [64]},
           {out: at, type: int, shape: [64]}]
    reference: {op: sort})"));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", kWrong));
  EXPECT_THAT(ran.output, HasSubstr("and only once"));
}

TEST_F(Sharpness, AMaximumMayNeitherStartAtZeroNorLoseALane) {
  const Ran ran = RunCase(R"(defaults:
  knobs: {START: [-INFINITY, 0.0f]}
  global: [16]
tests:
  - name: channels
    code: "kernel void f(global float* x, global float* y) { int p = get_global_id(0); float m = START;
             for (int c = 0; c < 30; ++c) m = fmax(m, x[c * 16 + p]); y[p] = m; }"
    args: [{in: x, shape: [1, 30, 4, 4]}, {out: y, shape: [16]}]
    reference: {op: reduce_max, axis: 1}
  - name: pool
    code: "kernel void f(global float* x, global float* y) { int p = get_global_id(0); float m = START;
             for (int c = 0; c < 25; ++c) m = fmax(m, x[(p / 4 * 5 + c / 5) * 20 + p % 4 * 5 + c % 5]); y[p] = m; }"
    args: [{in: x, shape: [1, 1, 20, 20]}, {out: y, shape: [16]}]
    reference: {op: max_pool, kernel_shape: 5, strides: 5}
  - name: lanes
    knobs: {LOST: [-1, 1, 77, 255]}
    code: "kernel void f(global int* x, global int* y) { int row = get_global_id(0), m = INT_MAX;
             for (int c = 0; c < 4096; ++c) if (c % 256 != LOST) m = min(m, x[row * 4096 + c]); y[row] = m; }"
    args: [{in: x, type: int, shape: [16, 4096]}, {out: y, type: int, shape: [16]}]
    reference: {op: reduce_min, axis: 1})",
                          {"--device", "emulator", "--probes", "0"});
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", kWrong, "pass", kWrong, "pass", kWrong, kWrong, kWrong));
}

constexpr std::string_view kMeanWithoutReference = R"(tests:
  - name: mean
    params: {{N: 20000}}
    knobs: {{WAY: {}}}
    code: |
      kernel void f(global const float* x, global float* y) {{
        float sums[4] = {{0}};
        for (int i = 0; i < N; ++i) sums[i % (WAY + 1)] += x[get_global_id(0) * N + i];
        y[get_global_id(0)] = (sums[0] + sums[1] + sums[2] + sums[3]) / N * (WAY == 0 ? 1.00005f : 1);
      }}
    global: [8]
    args: [{{in: x, shape: [8, N], fill: {{uniform: [0, 1], step: 0.25}}}}, {{out: y, shape: [8]}}])";

TEST_F(Sharpness, VariantsHoldEachOtherToMeasuredRanges) {
  const Ran ran = RunCase(fmt::format(kMeanWithoutReference, "[0, 1, 2, 3]"));
  EXPECT_THAT(ran.Verdicts(), ElementsAre(kWrong, "pass", "pass", "pass"));
  EXPECT_EQ(ran.results.at(3).verdict.numerics, Numerics::kChecked);
  EXPECT_THAT(ran.output,
              testing::AllOf(HasSubstr("may share a fault"), HasSubstr("add a `reference:` to learn")));
}

TEST_F(Sharpness, OfTwoVariantsThatDifferSlightlyNeitherIsVouchedFor) {
  const Ran ran = RunCase(fmt::format(kMeanWithoutReference, "[0, 1]"));
  for (const Result& result : ran.results)
    EXPECT_TRUE(result.verdict.failed() || result.verdict.numerics == Numerics::kUnchecked);
  EXPECT_THAT(ran.output, HasSubstr("no majority"));
}

TEST_F(Sharpness, VariantsAlsoVoteOnTheEndsOfALongRow) {
  const Ran ran = RunCase(R"(tests:
  - name: norm
    params: {N: 100000}
    knobs: {WAY: [0, 1, 2]}
    code: |
      kernel void f(global const half* x, global half* y) {
        float sum = 0;
        for (int i = 0; i < N - (WAY == 0); ++i) sum += pown(vload_half(i, x), 2);
        for (int i = 0; i < N; ++i) vstore_half(vload_half(i, x) * rsqrt(sum / N), i, y);
      }
    global: [1]
    args: [{in: x, type: half, shape: [N]}, {out: y, type: half, shape: [N]}])");
  EXPECT_THAT(ran.Verdicts(), ElementsAre(kWrong, "pass", "pass"));
  EXPECT_THAT(ran.output, HasSubstr("not confirmed: WAY 0 → 1"));
}

TEST_F(Sharpness, TinyTermsThatASumSwallowsAreRounding) {
  const Ran ran = RunCase(R"(tests:
  - name: softmax
    params: {N: 200000}
    code: |
      void add(float* sum, float term) { *sum += term; }
      kernel void f(global const float* x, global float* y) {
        float top = x[0], sum = 0;
        for (int i = 0; i < N; ++i) top = fmax(top, x[i]);
        for (int i = 0; i < N; ++i) add(&sum, exp(x[i] - top));
        for (int i = 0; i < N; ++i) y[i] = exp(x[i] - top) / sum;
      }
    global: [1]
    args: [{in: x, shape: [1, N]}, {out: y, shape: [1, N]}]
    reference: {op: softmax, axis: 1})");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass"));
  EXPECT_THAT(ran.results.at(0).verdict.details, testing::IsEmpty());
}

TEST_F(Sharpness, TinyElementsThatAreLostFailThoughTheyFitTheOthersRounding) {
  const Ran ran = RunCase(R"(tests:
  - name: rare-and-tiny
    knobs: {WAY: [0, 1, 2]}
    code: |
      kernel void f(global const float* x, global float* y) {
        const int i = get_global_id(0);
        y[i] = i % 64 ? x[i] * 0.2f : WAY == 2 ? 0 : x[i] * 1e-9f;
      }
    global: [4096]
    args: [{in: x, shape: [4096]}, {out: y, shape: [4096]}])");
  EXPECT_EQ(ran.results.at(0).verdict.numerics, Numerics::kChecked);
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", "pass", kWrong));
}

TEST_F(Sharpness, FewTermsShowADivisorThatIsOffByOne) {
  const Ran ran = RunCase(WithFaultKnob(R"(
  - name: mean
    params: {N: 50000}
    code: |
      kernel void f(global const float* x, global float* y) {
        float sum = 0;
        for (int i = 0; i < N; ++i) sum += x[i] * x[i];
        y[0] = sum / (N - FAULT);
      }
    global: [1]
    args: [{in: x, shape: [N]}, {out: y, shape: [1]}]
    reference:
      global: [1]
      code: |
        kernel void f(global const float* x, global float* y) {
          float sum = 0;
          for (int i = N - 1; i >= 0; --i) sum += x[i] * x[i];
          y[0] = sum * (1.0f / N);
        })"));
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", kWrong));
}

}  // namespace
}  // namespace kcheck
