// Predictions for boards, made with the real clang and, where they are installed, vendors' compilers.
#include "harness/targets/prediction.h"

#include <gmock/gmock.h>

#include "core/error.h"
#include "core/files.h"
#include "devices/compilers/vendor.h"
#include "harness/loading/profile_file.h"

namespace kcheck {
namespace {

using testing::Contains;
using testing::ElementsAre;
using testing::HasSubstr;

Profile Board(const std::string& name) { return FindProfile(name).value_or(Profile{}); }

Job Launching(const std::string& body, int64_t group = 8, const std::string& before = "") {
  return {.source = "#define N 4\n#line 1 \"kernel.cl\"\n" + before + "kernel void k(global float* y) {\n" +
                    body + "\n}\n",
          .buffers = {{.name = "y", .role = Role::kOut, .type = {ElementType::kFloat, {4096}}}},
          .launches = {{.global = {group * 4}, .local = {group}, .args = {BufferArgument(0)}}}};
}

std::string Staging(const std::string& size) {
  return "local float4 stage[N][" + size +
         "]; local int unused[9999];\n"
         "stage[0][get_local_id(0)] = y[0]; barrier(CLK_LOCAL_MEM_FENCE); y[1] = "
         "stage[(int)y[2]][(int)y[3]].x;";
}

std::string Holding(int floats) {
  const std::string loop = "\n#pragma unroll\nfor (int i = 0; i < " + std::to_string(floats) + "; ++i) ";
  return "float a[" + std::to_string(floats) + "]; int id = get_global_id(0);" + loop + "a[i] = y[id + i];" +
         "for (int t = 0; t < y[0]; ++t) {" + loop + "a[i] = a[i] * y[t] + 1; }" + loop + "y[id + i] = a[i];";
}

TEST(Predict, NamesTheLocalArrayAndItsLine) {
  const Verdict verdict = Predict(Launching(Staging("sizeof(int) * 16 + 1")), Board("powervr-g6230"));
  EXPECT_EQ(verdict.message, "local memory, 4,160 bytes needed, 4,096 available");
  EXPECT_EQ(verdict.evidence, Evidence::kPredicted);
  EXPECT_EQ(verdict.kernel, "k");
  EXPECT_THAT(verdict.details, ElementsAre("stage[4][65] of float4, line 2", HasSubstr("assumed")));
  EXPECT_EQ(Predict(Launching(Staging("64")), Board("powervr-g6230")).status, Status::kPass);
}

TEST(Predict, AddsLocalArgumentsToLocalArrays) {
  Job job = Launching(Staging("64"));
  job.launches[0].args.push_back({.kind = Argument::Kind::kLocal, .name = "more", .size = 4});
  EXPECT_EQ(Predict(job, Board("powervr-g6230")).needed, 4100);
}

TEST(Predict, ChecksEveryKernelOfABareSource) {
  Job job = Launching(Staging("99"), 8,
                      "kernel void a(global float* y) {" + Staging("70") + "}\nkernel void b() {}\n");
  job.launches.clear();
  EXPECT_EQ(Predict(job, Board("powervr-g6230")).kernel, "a, k");
}

TEST(Predict, TellsAMissingFeatureFromAnUnknownOneAndFromAMistake) {
  const Job wide = Launching("double d = y[0]; y[1] = d * d;");
  EXPECT_EQ(Predict(wide, Board("mali-t860")).status, Status::kPass);
  EXPECT_EQ(Predict(wide, Board("gtx-750ti")).status, Status::kRisk);
  const Verdict lacking = Predict(wide, Board("mali-g52"));
  EXPECT_EQ(lacking.status, Status::kFail);
  EXPECT_EQ(lacking.cause, Cause::kMissingFeature);
  EXPECT_EQ(Predict(Launching("y[0] = 0.5 * y[1]; // double"), Board("mali-g52")).status, Status::kPass);
  EXPECT_EQ(Predict(Launching("", 8, "#ifndef cl_khr_fp16\n#error\n#endif\n"), Board("videocore4")).cause,
            Cause::kMissingFeature);
  EXPECT_EQ(Predict(Launching("y[0] = z;"), Board("mali-g52")).cause, Cause::kBuildError);
  EXPECT_EQ(Predict(Launching("", 8, "#pragma clang __debug parser_crash\n"), Board("mali-g52")).cause,
            Cause::kCompilerCrash);
}

TEST(Predict, FindsLongButNotSizeT) {
  const Job job = Launching("size_t i = get_global_id(0);\ny[i] = (long)y[0] << 33;");
  EXPECT_EQ(Predict(job, Board("videocore4")).message,
            "64-bit integers, line 3; the device lacks cles_khr_int64");
  EXPECT_EQ(Predict(job, Board("powervr-g6230")).status, Status::kRisk);
  EXPECT_EQ(Predict(job, Board("vivante-gc7000")).status, Status::kPass);
  EXPECT_EQ(Predict(Launching("y[0] = y[1] > 0 ? 2 : 3;"), Board("videocore4")).status, Status::kPass);
  EXPECT_EQ(
      Predict(Launching("float a[9] = {0}; y[get_global_id(0)] = a[(int)y[0]];"), Board("videocore4")).status,
      Status::kPass);
}

TEST(Predict, KnowsTheLanguageVersionAndIgnoresVendorsOptions) {
  Job job = Launching("y[0] = work_group_reduce_add(y[M]);");
  job.options = "-cl-std=CL2.0 -D M=1 -qcom-accelerate-16-bit";
  EXPECT_EQ(Predict(job, Board("adreno-650")).status, Status::kPass);
  EXPECT_EQ(Predict(job, Board("mali-t860")).cause, Cause::kMissingFeature);
}

TEST(Predict, CallsALimitThatIsLeftOutARiskOnlyAboveTheGuarantee) {
  Profile board = Board("mali-g52");
  board.local_mem_size.reset();
  EXPECT_EQ(Predict(Launching(Staging("512")), board).status, Status::kPass);
  const Verdict verdict = Predict(Launching(Staging("513")), board);
  EXPECT_EQ(verdict.status, Status::kRisk);
  EXPECT_EQ(verdict.cause, Cause::kLocalMemory);
}

TEST(Predict, HoldsConstantMemoryAndArguments) {
  const Profile board = Board("powervr-g6230");
  Job job = Launching("y[0] = table[(int)y[1]];", 8, "constant float table[16385] = {1, 2};\n");
  EXPECT_EQ(Predict(job, board).message, "constant memory, 65,540 bytes needed, 65,536 available");
  job.source = "kernel void k(constant float* y) {}";
  job.buffers[0].type.shape = {20000};
  EXPECT_EQ(Predict(job, board).needed, 80000);
  job.source = "typedef struct { float f[256]; } S; kernel void k(global float* y, S s) {}";
  EXPECT_EQ(Predict(job, board).message, "kernel arguments, 1,028 bytes needed, 1,024 available");
  job.source = "__attribute__((reqd_work_group_size(4, 1, 1))) kernel void k(global float* y) {}";
  EXPECT_THAT(Predict(job, board).message, HasSubstr("reqd_work_group_size"));
}

TEST(PredictFromSizes, HoldsGroupsImagesAndAllocations) {
  const auto message = [](const Job& job, const std::string& board) {
    return PredictFromSizes(job, Board(board)).value_or(Verdict{}).message;
  };
  EXPECT_EQ(message(Launching("", 12), "videocore4"), "");
  EXPECT_EQ(message(Launching("", 13), "videocore4"), "work-group size, 13 work-items needed, 12 available");
  Job job = Launching("");
  job.launches[0].global = job.launches[0].local = {1, 1, 128};
  EXPECT_EQ(message(job, "gtx-750ti"), "work-group axis 2, 128 work-items needed, 64 available");
  job = Launching("");
  job.buffers[0].type.shape = {8193, 600, 4};
  EXPECT_THAT(message(job, "videocore4"), HasSubstr("one allocation"));
  job.buffers[0].image.emplace();
  EXPECT_EQ(message(job, "powervr-g6230"), "image height, 8,193 pixels needed, 8,192 available");
  job.buffers[0].type.shape = {2, 2, 4};
  EXPECT_EQ(message(job, "videocore4"), "y is an image, and the device has none");
}

TEST(Registers, AnEstimateIsOnlyARiskAndGivesTheSizeThatIsSure) {
  EXPECT_EQ(Predict(Launching(Holding(4), 256), Board("mali-t860")).status, Status::kPass);
  EXPECT_EQ(Predict(Launching(Holding(40), 64), Board("mali-t860")).status, Status::kPass);
  const Verdict verdict = Predict(Launching(Holding(20), 256), Board("mali-t860"));
  EXPECT_EQ(verdict.status, Status::kRisk);
  EXPECT_EQ(verdict.cause, Cause::kRegisters);
  EXPECT_EQ(verdict.limit, 64);
}

TEST(AsOnBoard, GivesTheCpuTheBoardsMacros) {
  const Profile cpu = Board("mali-t860");
  const Job job = Launching("", 8, "#if defined cl_khr_fp64 || defined __IMAGE_SUPPORT__\n#error\n#endif\n");
  EXPECT_EQ(Predict(job, cpu).status, Status::kFail);
  EXPECT_EQ(Predict(AsOnBoard(job, Board("videocore4"), cpu), cpu).status, Status::kPass);
}

#define KCHECK_NEED_COMPILER(board) \
  if (const auto missing = MissingPart((board).compiler.value_or(OfflineCompiler{}))) GTEST_SKIP() << *missing

TEST(Ptxas, RefusesSharedDataAndCountsRegisters) {
  const Profile board = Board("ptxas-sm90");
  KCHECK_NEED_COMPILER(board);
  const Verdict refused = Predict(Launching(Staging("1000")), board);
  EXPECT_EQ(refused.evidence, Evidence::kObserved);
  EXPECT_EQ(refused.needed, 64000);
  EXPECT_THAT(refused.details,
              ElementsAre("stage[4][1000] of float4, line 2", HasSubstr("too much shared data")));
  const Verdict heavy = Predict(Launching(Holding(120), 1024), board);
  EXPECT_EQ(heavy.status, Status::kFail);
  EXPECT_EQ(heavy.cause, Cause::kRegisters);
  EXPECT_EQ(Predict(Launching(Holding(120), 256), board).status, Status::kBuilt);
  EXPECT_EQ(Predict(Launching("", 8), Board("gtx-750ti")).status, Status::kPass);
}

TEST(Ptxas, IsNotBlamedForWhatLibclcLacks) {
  const Profile board = Board("ptxas-sm90");
  KCHECK_NEED_COMPILER(board);
  EXPECT_EQ(
      Predict({.source = "kernel void k(write_only image2d_t y) { write_imagef(y, (int2)0, 1.0f); }"}, board)
          .status,
      Status::kSkip);
}

TEST(Amdgcn, GivesItsLimitAndItsFigures) {
  const Profile board = Board("amdgcn-gfx90c");
  KCHECK_NEED_COMPILER(board);
  const Verdict refused = Predict(Launching(Staging("2000")), board);
  EXPECT_EQ(refused.message, "local memory, 128,000 bytes needed, 32,768 available");
  EXPECT_THAT(refused.details, Contains(HasSubstr("exceeds limit (65536)")));
  EXPECT_THAT(
      Predict(Launching(Staging("8")), board).details,
      ElementsAre(testing::MatchesRegex("k: [0-9]+ registers, 0 bytes spilled, 512 bytes of local memory")));
}

TEST(Ocloc, SilenceDoesNotReplaceTheLimit) {
  const Profile board = Board("ocloc-skl");
  KCHECK_NEED_COMPILER(board);
  EXPECT_EQ(Predict(Launching(Staging("8")), board).status, Status::kBuilt);
  EXPECT_EQ(Predict(Launching(Staging("2000")), board).cause, Cause::kLocalMemory);
  EXPECT_EQ(Predict(Launching("y[0] = z;"), board).cause, Cause::kBuildError);
}

Profile WithCommand(const std::string& script) {
  Profile board = Board("mali-t860");
  board.compiler = {.command = {"sh", "-c", script, "sh", "${SOURCE}", "${KERNEL}"}};
  return board;
}

TEST(Command, ItsCountDecidesAndItsDeathIsACrash) {
  const Job job = Launching("", 256, "kernel void sound() {}\n");
  Job named = job;
  named.launches[0].kernel = "k";
  EXPECT_EQ(Predict(named, WithCommand("echo Work registers: 4")).status, Status::kBuilt);
  const Verdict heavy = Predict(named, WithCommand("[ $2 = k ] && echo 7 work registers used; true"));
  EXPECT_EQ(heavy.status, Status::kFail);
  EXPECT_EQ(heavy.limit, 128);
  const Verdict crash = Predict(named, WithCommand("! grep -q 'void k' $1 || kill -ABRT $$"));
  EXPECT_EQ(crash.cause, Cause::kCompilerCrash);
  EXPECT_EQ(crash.kernel, "k");
}

TEST(Command, ThatIsMissingSaysHowToInstallIt) {
  Profile board{.name = "pi",
                .compiler = {{.command = {"no-such-vc4c", "${SOURCE}"}, .install = "build VC4C"}}};
  EXPECT_THAT([&] { IsCompileOnly(board); },
              testing::ThrowsMessage<ToolError>("pi: no-such-vc4c is not installed: build VC4C"));
}

}  // namespace
}  // namespace kcheck
