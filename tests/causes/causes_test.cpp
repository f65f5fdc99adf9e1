// Outcomes as drivers give them, and the causes that they must lead to.
#include "harness/diagnosis/causes.h"

#include <gmock/gmock.h>

#include <csignal>
#include <random>

#include "core/source_tokens.h"
#include "core/text.h"
#include "harness/diagnosis/limits.h"
#include "harness/diagnosis/messages.h"

namespace kcheck {
namespace {

using testing::Contains;
using testing::HasSubstr;
using End = Outcome::End;

Job GroupOf(int64_t items) {
  return {.buffers = {{.name = "y", .role = Role::kOut, .type = {ElementType::kFloat, {4, 1024}}}},
          .launches = {{.kernel = "k", .global = {4096}, .local = {items}, .args = {BufferArgument(0)}}},
          .rounds = {{}}};
}

Profile Nvidia() {
  return {.vendor = "NVIDIA Corporation",
          .max_work_group_size = 1024,
          .local_mem_size = 49152,
          .registers_per_block_nv = 65536};
}

Outcome Refusal(int code, int64_t local_bytes = 0, const std::string& call = "clEnqueueNDRangeKernel") {
  return {.end = End::kRefused,
          .phase = Phase::kLaunch,
          .call = call,
          .code = code,
          .launch = 0,
          .kernels = {{.kernel = "k", .local_bytes = local_bytes, .max_work_group_size = 256}}};
}

Outcome BuildFailure(const std::string& log) {
  return {
      .end = End::kRefused, .phase = Phase::kBuild, .call = "clBuildProgram", .code = -11, .build_log = log};
}

// A device that answers `refusal` to work-groups of more than `most`.
Experiment TakesUpTo(int64_t most, const Outcome& refusal, int registers) {
  return [=](const Job& job) {
    Outcome outcome = GroupSize(job.launches[0]) > most ? refusal : Outcome{};
    if (kcheck::Contains(job.options, "-cl-nv-verbose")) {
      outcome.build_log = "ptxas info    : Compiling entry function 'k' for 'sm_90'\nptxas info    : Used " +
                          std::to_string(registers) + " registers, used 1 barriers";
    }
    return outcome;
  };
}

TEST(BareRefusal, IsRegistersWhereASmallerGroupLaunchesThoughLocalMemoryLooksTooLarge) {
  const Outcome refusal = Refusal(-5, 135204);
  const Verdict verdict = Judge(GroupOf(512), refusal, Nvidia(), TakesUpTo(384, refusal, 138));
  EXPECT_EQ(verdict.cause, Cause::kRegisters);
  EXPECT_EQ(verdict.needed, 512);
  EXPECT_EQ(verdict.limit, 256);
  EXPECT_THAT(verdict.details, Contains("each work-item takes 138 registers"));
}

TEST(Refusal, AGroupTooDeepIsNotBlamedOnTheArguments) {
  Job job = GroupOf(1);
  job.launches[0].global = job.launches[0].local = {1, 1, 128};
  Profile device = Nvidia();
  device.max_work_item_sizes = {1024, 1024, 64};
  EXPECT_EQ(Judge(job, Refusal(-52), device).cause, Cause::kWorkGroupSize);
  EXPECT_EQ(Judge(GroupOf(8), Refusal(-52), device).cause, Cause::kArguments);
}

TEST(BareRefusal, IsLocalMemoryWhereNoGroupLaunches) {
  const Outcome refusal = Refusal(-5, 300000);
  const Verdict verdict = Judge(GroupOf(512), refusal, Nvidia(), TakesUpTo(0, refusal, 20));
  EXPECT_EQ(verdict.message, "local memory, 300,000 bytes needed, 49,152 available");
}

TEST(BareRefusal, StaysOpenWhereNothingExplainsIt) {
  for (const int most : {0, 1024}) {
    const Outcome refusal = Refusal(-5);
    EXPECT_EQ(Judge(GroupOf(512), refusal, Nvidia(), TakesUpTo(most, refusal, 20)).cause,
              Cause::kOutOfResources);
  }
}

TEST(BareRefusal, AfterTheEnqueueIsNotBlamedOnALightKernelsRegisters) {
  const Outcome refusal = Refusal(-5, 0, "clFinish");
  EXPECT_EQ(Judge(GroupOf(512), refusal, Nvidia(), TakesUpTo(256, refusal, 20)).cause,
            Cause::kOutOfResources);
}

TEST(Refusal, TellsTheDevicesLimitFromTheKernelsAndFromARaggedSize) {
  EXPECT_EQ(Judge(GroupOf(2048), Refusal(-54), Nvidia()).limit, 1024);
  EXPECT_EQ(Judge(GroupOf(512), Refusal(-54), Nvidia()).cause, Cause::kRegisters);
  EXPECT_EQ(Judge(GroupOf(500), Refusal(-54), Nvidia()).message,
            "local size [500] does not divide global size [4096]");
}

TEST(Completed, PassesWhateverTheQueriesSay) {
  const Outcome outcome{.kernels = Refusal(0, 135204).kernels};
  EXPECT_EQ(Judge(GroupOf(1024), outcome, Nvidia()).status, Status::kPass);
  EXPECT_EQ(Judge({}, outcome, Nvidia()).status, Status::kRisk);
  EXPECT_EQ(Judge({}, {}, Nvidia()).status, Status::kBuilt);
}

TEST(Faults, ComeInOrderAndBeforeALaterDeath) {
  Outcome outcome{.end = End::kDied, .phase = Phase::kTeardown, .signal = SIGABRT};
  EXPECT_EQ(Judge(GroupOf(8), outcome, {}).cause, Cause::kCrash);
  outcome.faults = {{.wrong = 3}};
  EXPECT_EQ(Judge(GroupOf(8), outcome, {}).cause, Cause::kWrongResult);
  outcome.faults[0].unwritten = 1;
  EXPECT_EQ(Judge(GroupOf(8), outcome, {}).cause, Cause::kUnwrittenOutput);
  outcome.faults[0].margin_elements = 1;
  EXPECT_EQ(Judge(GroupOf(8), outcome, {}).cause, Cause::kOutOfBounds);
}

TEST(LostDevice, IsNoFaultOfTheKernel) {
  EXPECT_EQ(Judge(GroupOf(8), {.end = End::kLost, .phase = Phase::kLaunch}, {}).status, Status::kError);
  EXPECT_EQ(Judge(GroupOf(8), {.end = End::kDied, .signal = SIGSEGV}, {}).status, Status::kError);
}

TEST(BuildLog, NamesEveryKernelThatIsShort) {
  const Verdict verdict =
      Judge({},
            BuildFailure(
                "ptxas error   : Entry function 'a' uses too much shared data (0x1ca64 bytes, 0xc000 max)\n"
                "ptxas error   : Entry function 'b' uses too much shared data (0xda34 bytes + 0x10 bytes "
                "system, 0xc000 max)\n"),
            {});
  EXPECT_EQ(verdict.kernel, "a, b");
  EXPECT_EQ(verdict.needed, 117348);
  EXPECT_EQ(verdict.limit, 49152);
  EXPECT_THAT(verdict.details, Contains("b needs 55,876 bytes"));
}

TEST(BuildLog, GivesEachVendorsCause) {
  for (const auto& [log, cause] : std::vector<std::pair<std::string, Cause>>{
           {"error: local memory (135200) exceeds limit (65536) in function 'k'", Cause::kLocalMemory},
           {"ptxas error   : File uses too much global constant data (0x10100 bytes, 0x10000 max)",
            Cause::kConstantMemory},
           {"error: Total size of kernel arguments exceeds limit!", Cause::kArguments},
           {"error: Double type is not supported on this platform.", Cause::kMissingFeature},
           {"k.cl:2:9: error: use of type 'double' requires cl_khr_fp64 support", Cause::kMissingFeature},
           {"warning: cl_khr_fp64 is odd\nk.cl:1:1: error: expected ';'", Cause::kBuildError},
           {"Register Allocation: There are erroneous register-associations!", Cause::kRegisters},
           {"Custom lowering code for this instruction is not implemented yet", Cause::kCompilerCrash},
           {"", Cause::kBuildError}}) {
    EXPECT_EQ(Judge({}, BuildFailure(log), {}).cause, cause) << log;
  }
}

TEST(Signature, HoldsNoPathPlaceOrFigure) {
  const Verdict one = Judge({}, BuildFailure("error: /home/a/tmp_x1.cl:3:5: size 12 is bad"), {});
  const Verdict other = Judge({}, BuildFailure("error: /tmp/tmp_y2.cl:30:1: size 0x40 is bad"), {});
  EXPECT_EQ(one.signature, "build-error: error: size N is bad");
  EXPECT_EQ(one.signature, other.signature);
  EXPECT_EQ(one.message, "error: tmp_x1.cl:3:5: size 12 is bad");
}

constexpr std::string_view kProgram = R"(#define OPEN {
kernel void a(global int* y);  // kernel void no() {
struct pair { int x; };
__attribute__((reqd_work_group_size(1, 1, 1))) kernel void a(global int* y) { if (y) { FAULT_A; } }
__kernel __attribute__((vec_type_hint(int))) void b(global int* y) { printf("}"); FAULT_B; }
kernel void open(global int* y) { if (y {
#pragma unroll
}
kernel void c(global int* y) { FAULT_C; }
)";

Verdict JudgeProgram(const std::function<bool(const std::string&)>& fails) {
  const Experiment build = [&](const Job& job) {
    EXPECT_EQ(SplitLines(job.source).size(), SplitLines(kProgram).size());
    EXPECT_EQ(kcheck::Contains(job.source, "unroll"), kcheck::Contains(job.source, "void open"));
    return fails(job.source) ? BuildFailure("error: no") : Outcome{};
  };
  const Job job{.source = std::string(kProgram)};
  return Judge(job, build(job), {}, build);
}

TEST(ManyKernels, NamesThoseAtFault) {
  using kcheck::Contains;
  EXPECT_EQ(
      JudgeProgram([](auto& text) { return Contains(text, "FAULT_A") || Contains(text, "FAULT_C"); }).kernel,
      "a, c");
  EXPECT_THAT(
      JudgeProgram([](auto& text) { return Contains(text, "FAULT_A") && Contains(text, "FAULT_B"); }).details,
      testing::Contains(HasSubstr("only as a whole")));
  EXPECT_THAT(JudgeProgram([](auto& text) { return Contains(text, "pair"); }).details,
              testing::Contains(HasSubstr("every kernel left out")));
}

TEST(ManyKernels, AreFoundInOrderInAnyText) {
  std::mt19937 random(7);
  const std::array pieces = {"kernel ", "void ", "k",  "(",  ")", "{",  "}",
                             ";",       "\"",    "/*", "*/", "#", "\n", "\xff"};
  for (int trial = 0; trial < 2000; ++trial) {
    std::string source;
    for (int i = 0; i < 40; ++i) source += pieces[random() % pieces.size()];
    size_t reached = 0;
    for (const KernelDefinition& kernel : FindKernels(source)) {
      const size_t begin = kernel.text.data() - source.data();
      ASSERT_TRUE(reached <= begin && begin + kernel.text.size() <= source.size()) << source;
      reached = begin + kernel.text.size();
    }
  }
}

TEST(RegisterRule, MatchesNvidiasOccupancy) {
  EXPECT_EQ(WorkItemsFor(64, Nvidia()), 1024);
  EXPECT_EQ(WorkItemsFor(138, Nvidia()), 384);
  EXPECT_EQ(WorkItemsFor(255, Nvidia()), 256);
  EXPECT_EQ(WorkItemsFor(255, {}), std::nullopt);
}

}  // namespace
}  // namespace kcheck
