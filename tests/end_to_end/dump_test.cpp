// A dump must show its failure wherever it is moved, and stop showing it once its kernel is mended.
#include "core/npy.h"
#include "tests/end_to_end/cases.h"

namespace kcheck {
namespace {

class Dumps : public ScratchRun {
 protected:
  void MoveAndCompile(const Ran& ran) {
    ASSERT_EQ(ran.results.size(), 1U) << ran.errors;
    std::filesystem::rename(At("kcheck-out") / ran.results[0].dump, At("moved"));
    const Finished built = RunToEnd(
        InScratch({"cc", "-std=c99", "-Wall", "-Werror", "repro.c", "-o", "repro", "-lOpenCL", "-lm"},
                  "moved"),
        600);
    ASSERT_TRUE(built.exit.ok()) << built.errors;
  }
  int Repro() const { return RunToEnd(InScratch({"moved/repro"}), 600).exit.code; }
  // On the case's own device, unless one is given.
  std::vector<std::string> Replay(const std::string& device = "") const {
    std::vector<std::string> arguments = {"run", "moved/case.yaml", "--out", "again"};
    if (!device.empty()) arguments.insert(arguments.end(), {"--device", device});
    return Kcheck(arguments, "again").Verdicts();
  }
  void Edit(std::string_view from, std::string_view to) const {
    Write("moved/kernel.cl", ReplaceAll(Read("moved/kernel.cl"), from, to));
  }
};

TEST_F(Dumps, AWrongResultReplaysUntilItIsMended) {
  Write("inc/floor.h", "#pragma once\n#define FLOOR 0.25f\n");
  Write("k.cl",
        "#include <floor.h>\n#include <floor.h>\n"
        "kernel void k(global float* x, global float* y, local int* t, float4 v) { y[get_global_id(0)] = "
        "fmax(x[get_global_id(0)] * v.w, FLOOR); }");
  const Ran ran = RunCase(fmt::format(R"(
tests:
  - name: "*/ \"??/ ``` <b>"
    source: k.cl
    options: -I {}
    global: [64]
    args: [{{in: x, shape: [64]}}, {{out: y, shape: [64]}}, {{local: t, shape: [4]}}, {{scalar: v, type: float4, value: [0, 0, 0, 1]}}]
    reference: {{op: relu}})",
                                      At("inc").string()));
  ASSERT_NO_FATAL_FAILURE(MoveAndCompile(ran));
  std::filesystem::remove_all(At("inc"));
  for (const char* file : {"REPORT.md", "kernel.cl", "case.yaml", "repro.c", "device.yaml", "build.log"}) {
    EXPECT_THAT(Read(Path("moved") / file), Not(HasSubstr(At("").parent_path()))) << file;
  }
  EXPECT_EQ(Repro(), 1);
  EXPECT_THAT(Replay("cpu"), ElementsAre("fail wrong-result"));
  Edit("0.25f", "0.0f");
  EXPECT_EQ(Repro(), 0);
  EXPECT_THAT(Replay("cpu"), ElementsAre("pass"));
  Edit("0.0f", "syntax error");
  EXPECT_EQ(Repro(), 125);
}

TEST_F(Dumps, APredictedFailureShowsOnTheEmulatorButNotOnALargerDeviceAndKeepsDataOut) {
  Write("board.yaml",
        "{name: board, local_mem_size: 1024, max_work_group_size: 64, max_work_item_sizes: [64, 64, 64]}");
  Write("secret.npy", FormatNpy(Materialize({ElementType::kFloat, {64}}, {})));
  const Ran ran = RunCase(R"(
tests:
  - name: staged
    code: |
      kernel void k(global float* x, global float* y) {
        local float t[4096];
        int i = get_local_id(0);
        t[63 - i] = x[63 - i];
        barrier(CLK_LOCAL_MEM_FENCE);
        y[i] = t[i];
      }
    global: [64]
    local: [64]
    args: [{in: x, fill: {file: secret.npy}, shape: [64]}, {out: y, shape: [64]}]
    reference: {op: identity})",
                          {"--device", "board.yaml"});
  ASSERT_NO_FATAL_FAILURE(MoveAndCompile(ran));
  EXPECT_FALSE(std::filesystem::exists(At("moved/data")));
  EXPECT_EQ(Repro(), 1);
  EXPECT_EQ(RunToEnd(InScratch({"moved/repro", "0"}), 600).exit.code, 125);
  EXPECT_THAT(Replay(), ElementsAre("fail local-memory"));
  Edit("4096", "64");
  EXPECT_EQ(Repro(), 0);
  EXPECT_THAT(Replay(), ElementsAre("pass"));
}

TEST_F(Dumps, AFindingIsPrintedUntilItIsMended) {
  const Ran ran =
      RunCase(MapCase("y[i] = fmax(x[i], 0.0f); if (x[i + 1] > 9) y[i] = 9;"), {"--device", "mali-t860"});
  ASSERT_NO_FATAL_FAILURE(MoveAndCompile(ran));
  const Finished repro = RunToEnd(InScratch({"moved/repro"}), 600);
  EXPECT_EQ(repro.exit.code, 1);
  EXPECT_THAT(repro.output, HasSubstr("device: Mali-T860"));
  EXPECT_THAT(repro.errors, HasSubstr("out-of-bounds in kernel map"));
  EXPECT_THAT(Replay(), ElementsAre("fail out-of-bounds"));
  Edit("i + 1", "i");
  EXPECT_EQ(Repro(), 0);
}

TEST_F(Dumps, AnEditedDumpSurvivesTheNextRun) {
  const Path first = Path("kcheck-out") / RunCase(MapCase("y[i] = 1;")).results.at(0).dump;
  Write(first / "kernel.cl", "my attempt");
  const Path second = Path("kcheck-out") / RunCase(MapCase("y[i] = 1;")).results.at(0).dump;
  EXPECT_EQ(Read(first / "kernel.cl"), "my attempt");
  EXPECT_THAT(Read(second / "kernel.cl"), HasSubstr("y[i] = 1;"));
}

TEST_F(Dumps, AShrunkDumpSurvivesLaterRuns) {
  const auto fail_with = [&](const char* body) {
    return RunCase(MapCase(body), {"--device", "emulator"}).results.at(0).dump;
  };
  const std::string dump = "kcheck-out/" + fail_with("y[i] = first;");
  ASSERT_EQ(Kcheck({"shrink", dump}).status, 0);
  fail_with("y[i] = second;");
  fail_with("y[i] = third;");
  EXPECT_FALSE(std::filesystem::exists(At(dump)));
  EXPECT_THAT(Read(dump + "-shrunk/kernel.cl"), HasSubstr("first"));
}

TEST_F(Dumps, AStoredDumpOfFormatOneStillOpens) {
  std::filesystem::copy(KCHECK_SOURCE_DIR "/tests/end_to_end/samples/dump-1", At("moved"),
                        std::filesystem::copy_options::recursive);
  EXPECT_THAT(Replay("cpu"), ElementsAre("fail wrong-result"));
}

}  // namespace
}  // namespace kcheck
