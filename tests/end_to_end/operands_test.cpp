// An operator as the reference of kernels that order and lay out their buffers in their own way.
#include <fmt/core.h>

#include "tests/support/scratch_run.h"

namespace kcheck {
namespace {

using ::testing::ElementsAre;
using ::testing::HasSubstr;

class Operands : public ScratchRun {
 protected:
  // The verdicts of a test whose knob FAULT is 0, 1 and so on.
  std::vector<std::string> VerdictsOf(const std::string& test) const {
    const Ran ran = RunCase("tests:\n" + test, {"--device", "cpu", "--probes", "0"});
    EXPECT_NE(ran.status, 2) << ran.errors;
    for (const Result& result : ran.results) {
      if (result.verdict.succeeded()) {
        EXPECT_EQ(result.verdict.numerics, Numerics::kChecked) << ran.output;
      }
    }
    return ran.Verdicts();
  }
};

// As in BLAS: by columns, with a leading dimension and an offset, and updated in place.
TEST_F(Operands, AProductByColumnsShowsALostTermAndAStrayWrite) {
  EXPECT_THAT(VerdictsOf(R"(
  - name: gemm
    params: {M: 5, N: 3, K: 30000, LD: 8}
    knobs: {FAULT: [0, 1, 2]}
    code: |
      kernel void gemm(global float* c, global const float* b, global const float* a) {
        const int m = get_global_id(0), n = get_global_id(1);
        if (m >= M + (FAULT == 2)) return;
        float sum = 0;
        for (int k = FAULT == 1; k < K; ++k) sum += a[k * M + m % M] * b[k * N + n];
        c[2 + n * LD + m] += sum;
      }
    global: [LD, N]
    args: [{inout: c, shape: [2 + N * LD]}, {in: b, shape: [K, N]}, {in: a, shape: [K, M]}]
    reference:
      op: gemm
      inputs: [{buffer: a, layout: transposed}, b, {buffer: c, shape: [M, N], layout: [1, 0%LD], offset: 2}]
)"),
              ElementsAre("pass", "fail wrong-result", "fail wrong-result"));
}

TEST_F(Operands, AnOutputWithGapsStillStartsAsPoison) {
  EXPECT_THAT(VerdictsOf(R"(
  - name: padded
    knobs: {FAULT: [0, 1]}
    code: |
      kernel void relu(global const float* a, global float* c, float beta) {
        const int m = get_global_id(0), n = get_global_id(1);
        c[m * 8 + n] = (FAULT ? beta * c[m * 8 + n] : 0) + fmax(a[m * 3 + n], 0.0f);
      }
    global: [5, 3]
    args: [{in: a, shape: [5, 3]}, {out: c, shape: [5, 8]}, {scalar: beta, type: float, value: 0}]
    reference: {op: relu, outputs: [{buffer: c, layout: [0, 1%8]}]}
)"),
              ElementsAre("pass", "fail wrong-result"));
}

// The kernel adds up whole texels, so it needs zeros in the spare channels, and it writes a spare one.
TEST_F(Operands, FourChannelsInATexel) {
  EXPECT_THAT(VerdictsOf(R"(
  - name: pointwise
    knobs: {FAULT: [0, 1]}
    code: |
      kernel void pointwise(read_only image2d_t x, global const float4* w, write_only image2d_t y) {
        const int column = get_global_id(0), row = get_global_id(1);
        float sums[3] = {0, 0, 0};
        for (int i = 0; i < 6; ++i)
          sums[i / 2] += dot(read_imagef(x, (int2)(i % 2 * 7 + (FAULT ? row : column), row)), w[i]);
        write_imagef(y, (int2)(column, row), (float4)(sums[0], sums[1], sums[2], 99));
      }
    global: [7, 5]
    args:
      - {in: x, shape: [5, 14, 4], image: true}
      - {in: w, shape: [3, 8]}
      - {out: y, shape: [5, 7, 4], image: true}
    reference:
      op: conv
      inputs:
        - {buffer: x, shape: [1, 6, 5, 7], layout: [n, h, c/4, w, c%4]}
        - {buffer: w, shape: [3, 6, 1, 1], layout: [i/4, i%4]}
      outputs: [{buffer: y, layout: [n, h, c/4, w, c%4]}]
)"),
              ElementsAre("pass", "fail wrong-result"));
}

TEST_F(Operands, OutputsInAnotherOrderAndChannelsLast) {
  EXPECT_THAT(VerdictsOf(R"(
  - name: best
    knobs: {FAULT: [0, 1]}
    code: |
      kernel void best(global int* place, global float* value, global const float* x) {
        const int i = get_global_id(0);
        int top = 0;
        for (int c = 1; c < 3 - FAULT; ++c) top = x[i * 3 + c] > x[i * 3 + top] ? c : top;
        place[i] = top;
        value[i] = x[i * 3 + top];
      }
    global: [20]
    args: [{out: place, shape: [20], type: int}, {out: value, shape: [20]}, {in: x, shape: [1, 4, 5, 3]}]
    reference: {op: top_k, k: 1, axis: 1, inputs: [{buffer: x, layout: nhwc}], outputs: [value, place]}
)"),
              ElementsAre("pass", "fail wrong-result"));
}

TEST_F(Operands, EachFaultIsNamed) {
  for (const auto& [keys, message] : std::vector<std::pair<std::string, std::string>>{
           {"inputs: [y]", "unknown input 'y'"},
           {"outputs: [y, y]", "must name the output 'y' once"},
           {"inputs: [{buffer: x, layout: sideways}]", "letters such as nhwc"},
           {"inputs: [{buffer: x, layout: [0, 2]}]", "names an axis that [4, 6] lacks"},
           {"inputs: [{buffer: x, layout: [1, 1]}]", "must have axis 1 once"},
           {"inputs: [{buffer: x, layout: [1/2, 0, 1%2]}]", "needs the operator's 'shape'"},
           {"outputs: [{buffer: y, layout: [1/2, 0, 1%3]}]", "one number after"},
           {"outputs: [{buffer: y, layout: [0, 1%5]}]", "has room for 5 along axis 1, which has 6"},
           {"outputs: [{buffer: y, offset: 1}]", "takes 25 elements for [4, 6], but the buffer has 24"}}) {
    const Ran ran =
        RunCase(fmt::format("tests:\n  - {{name: t, code: 'kernel void f() {{}}', global: [1],\n"
                            "     args: [{{in: x, shape: [4, 6]}}, {{out: y, shape: [24]}}],\n     "
                            "reference: {{op: relu, {}}}}}\n",
                            keys));
    EXPECT_EQ(ran.status, 2) << keys;
    EXPECT_THAT(ran.errors, ::testing::AllOf(HasSubstr("case.yaml:4: "), HasSubstr(message)));
  }
}

}  // namespace
}  // namespace kcheck
