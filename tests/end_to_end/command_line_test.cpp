// Choosing what runs, and the small subcommands.
#include <set>

#include "tests/end_to_end/cases.h"

namespace kcheck {
namespace {

using CommandLine = ScratchRun;

constexpr std::string_view kProgramSweep =
    "tests: [{name: sweep, knobs: {A: [1, 2, 3, 4], B: [1, 2]}, where: [A != B], command: ['true']}]";

TEST_F(CommandLine, ShardsCoverEachVariantOnce) {
  std::multiset<std::string> seen;
  for (const char* shard : {"1/4", "2/4", "3/4", "4/4"}) {
    for (const Result& result : RunCase(kProgramSweep, {"-d", "cpu", "--shard", shard}).results)
      seen.insert(ToString(result.knobs));
  }
  EXPECT_THAT(seen, ElementsAre("A=1 B=2", "A=2 B=1", "A=3 B=1", "A=3 B=2", "A=4 B=1", "A=4 B=2"));
}

TEST_F(CommandLine, WrongUsageIsExitTwoWithTheCause) {
  const std::vector<std::pair<std::vector<std::string>, std::string>> faults = {
      {{"--set", "AA=1"}, "did you mean 'A'"},
      {{"--set", "A"}, "NAME=VALUE"},
      {{"--set", "A=1", "--set", "B=1"}, "case.yaml:1: no schedule"},
      {{"--shard", "0/2"}, "I from 1 to N"},
      {{"--device", "mali-t86"}, "did you mean 'mali-t860'"}};
  for (const auto& [options, message] : faults) {
    const Ran ran = RunCase(kProgramSweep, options);
    EXPECT_EQ(ran.status, 2) << message;
    EXPECT_THAT(ran.errors, HasSubstr(message));
  }
}

TEST_F(CommandLine, AFilterThatMatchesNothingIsNoPass) {
  EXPECT_EQ(RunCase(kProgramSweep, {"--filter", "other*"}).status, 3);
}

TEST_F(CommandLine, AFolderRunsItsCasesButNotEarlierDumps) {
  Write("deep/a.yml", MapCase("y[i] = 1;"));
  Write("board.yaml", "{name: board, local_mem_size: 1024}");
  Kcheck({"run", ".", "-d", "cpu"});
  const Ran ran = Kcheck({"run", ".", "deep/a.yml", "-d", "cpu"});
  EXPECT_THAT(ran.Verdicts(), ElementsAre("fail wrong-result"));
  EXPECT_THAT(ran.output, HasSubstr("board.yaml has no `tests:`"));
}

TEST_F(CommandLine, AHugeSpaceIsRefusedOrCoveredInPart) {
  std::string yaml = "tests:\n  - name: huge\n    command: ['true']\n    knobs:\n";
  for (int knob = 0; knob < 40; ++knob) yaml += fmt::format("      K{}: [1, 2, 3, 4]\n", knob);
  EXPECT_THAT(RunCase(yaml).errors, HasSubstr("--pairwise"));
  const Ran sampled = RunCase(yaml, {"-d", "cpu", "--sample", "3"});
  EXPECT_EQ(sampled.results.size(), 3U);
  EXPECT_THAT(sampled.output, HasSubstr("the rest are not checked"));
  EXPECT_THAT(RunCase(yaml, {"-d", "cpu", "--pairwise", "--time-budget", "0.001"}).output,
              HasSubstr("the time budget ran out"));
}

TEST_F(CommandLine, InitWritesACaseThatRunsAndNeverOverwrites) {
  Write("k.cl",
        "#define T float\ntypedef T real;\n"
        "__kernel void scale(__global const real* restrict x, __global real* y, local unsigned int* t, const "
        "int n,\n"
        "                    float2 gain, read_only image2d_t table, sampler_t s) {\n"
        "  if (get_global_id(0) < n) y[get_global_id(0)] = x[get_global_id(0)] * gain.x;\n}\n");
  EXPECT_EQ(Kcheck({"init", "k.cl"}).status, 0);
  EXPECT_THAT(Kcheck({"run", "k.yaml", "-d", "cpu"}).Verdicts(), ElementsAre("pass")) << Read("k.yaml");
  Write("k.yaml", "mine");
  EXPECT_EQ(Kcheck({"init", "k.cl"}).status, 2);
  EXPECT_EQ(Read("k.yaml"), "mine");
}

TEST_F(CommandLine, ASavedDeviceIsAProfile) {
  EXPECT_THAT(Kcheck({"devices"}).output, testing::AllOf(HasSubstr("  cpu "), HasSubstr("  mali-t860 ")));
  EXPECT_EQ(Kcheck({"devices", "-d", "cpu", "--save", "mine.yaml"}).status, 0);
  EXPECT_EQ(Kcheck({"devices", "-d", "cpu", "--save", "mine.yaml"}).status, 2);
  const Ran ran = RunCase(MapCase(kRelu), {"-d", "mine.yaml"});
  ASSERT_THAT(ran.Verdicts(), ElementsAre("pass")) << ran.errors;
  EXPECT_EQ(ran.results[0].verdict.evidence, Evidence::kPredicted);
}

TEST_F(CommandLine, AnInstalledTreeWorksAfterAMove) {
  const Finished installed =
      RunToEnd(InScratch({"cmake", "--install", KCHECK_BINARY_DIR, "--prefix", At("installed")}), 600);
  ASSERT_TRUE(installed.exit.ok()) << installed.errors;
  std::filesystem::rename(At("installed"), At("moved"));
  const Finished ran =
      RunToEnd(InScratch({"moved/bin/kcheck", "run", "moved/share/kcheck/cases/resnet18.yaml",
                          "moved/share/kcheck/cases/known-failures/mace-rk3399.yaml", "--filter", "start-up",
                          "--filter", "softmax", "-d", "mali-t860"}),
               600);
  EXPECT_THAT(ran.output, HasSubstr("1 known failure, 1 passed")) << ran.errors;
}

TEST_F(CommandLine, BashCompletesOptionsAndDevices) {
  Write("completion", Kcheck({"completion"}).output);
  const auto complete = [&](const std::string& words) {
    return RunToEnd(InScratch({"bash", "-c",
                               ". ./completion; COMP_WORDS=(" + words +
                                   "); COMP_CWORD=$((${#COMP_WORDS[@]} - 1)); "
                                   "_kcheck; echo ${COMPREPLY[*]}"}),
                    600)
        .output;
  };
  EXPECT_EQ(complete("kcheck ru"), "run\n");
  EXPECT_EQ(complete("kcheck run --pair"), "--pairwise\n");
  EXPECT_EQ(complete("kcheck run --device mali-t"), "mali-t860\n");
}

}  // namespace
}  // namespace kcheck
