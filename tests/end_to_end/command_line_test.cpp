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

TEST_F(CommandLine, InitAsksTheCompilerAndGuessesOffsetsAndStrides) {
  Write("headers/names.h", "#define NAMED(stem) stem##_rows\n");
  Write("k.cl", R"(#include "names.h"
    #ifdef WITH_BIAS
    #define EXTRA , float bias
    #endif
    kernel __attribute__((reqd_work_group_size(32, 1, 1))) void NAMED(copy)(
        global char* src0, ulong offset0, global const int* order, global char* dst, int ne00, ulong nb01, ulong nb1 EXTRA) {
      global REAL* from = (global REAL*)(src0 + offset0 + order[get_group_id(0)] * nb01);
      global REAL* to = (global REAL*)(dst + get_group_id(0) * nb1);
      for (int i = get_local_id(0); i < ne00; i += 32) to[i] = from[i] + bias;
    })");
  EXPECT_THAT(Kcheck({"init", "k.cl"}).errors, HasSubstr("'names.h' file not found"));
  ASSERT_EQ(Kcheck({"init", "k.cl", "-DWITH_BIAS", "-D", "REAL=float", "-I", "headers", "-o", "cases/k.yaml"})
                .status,
            0);
  EXPECT_THAT(Read("cases/k.yaml"), testing::AllOf(HasSubstr("kernel: copy_rows"),
                                                   HasSubstr("{in: src0, type: float, shape: [ROWS, N]}"),
                                                   HasSubstr("{scalar: nb01, type: ulong, value: N * 4}"),
                                                   HasSubstr("# Guessed, offsets: offset0")));
  EXPECT_THAT(Kcheck({"run", "cases/k.yaml", "-d", "emulator"}).Verdicts(), ElementsAre("pass"));
}

TEST_F(CommandLine, AFolderOfSourcesRunsWithoutItsHelpers) {
  Write("all/table.cl", "constant float kTable[] = {1, 2};\n");
  Write("all/lookup.cl", "// No kernel here.\nfloat look_up(int i) { return kTable[i]; }\n");
  Write("all/joined.cl", "kernel void joined(global float* y) { *y = look_up(1); }\n");
  Write("all/generic.cl", "kernel void of_type(global T* y) { *y = 0; }\n");
  Write("all/typed.cl", "#define T int\n#include \"generic.cl\"\n");
  Write("all/wrong.cl", "kernel void wrong() {\n  look_up(missing);\n}\n");
  const Ran ran = Kcheck({"run", "all", "-d", "mali-g52", "--probes", "0"});
  EXPECT_THAT(ran.Verdicts(), ElementsAre("built", "built", "fail build-error")) << ran.errors;
  EXPECT_THAT(ran.output,
              testing::AllOf(HasSubstr("all/generic.cl, all/lookup.cl, all/table.cl"), HasSubstr(":2:")));
  EXPECT_THAT(Kcheck({"run", "all/table.cl", "all/lookup.cl"}).errors, HasSubstr("has no kernel"));
}

TEST_F(CommandLine, OnlyAKernelThatTheCompilerSawIsBuilt) {
  Write("all/a_common.cl",
        "#define KERNEL(name) __kernel void name\nfloat square(float x) { return x * x; }\n");
  Write("all/b_plain.cl", "kernel void plain(global float* y) { *y = square(2); }\n");
  Write("all/c_by_macro.cl", "KERNEL(made)(global float* y) { *y = missing; }\n");
  Write("all/d_left_out.cl",
        "#ifdef WANTED\nkernel void wanted(global float* y) { *y = missing; }\n#endif\n");
  for (const char* device : {"cpu", "mali-g52"}) {
    const Ran ran = Kcheck({"run", "all", "-d", device});
    EXPECT_THAT(ran.Verdicts(), ElementsAre("built", "fail build-error", "skip")) << ran.output;
    EXPECT_THAT(ran.output, HasSubstr("file all/c_by_macro.cl"));
  }
  Write("all/case.yaml", "tests: [{name: plain, source: d_left_out.cl, launch: false}]");
  EXPECT_THAT(Kcheck({"run", "all", "-d", "emulator"}).output, HasSubstr("none names them: all/a_common.cl"));
}

TEST_F(CommandLine, AT1FileImportsWithItsRulesAndItsReference) {
  Write("tune/add.cl", R"(kernel void add(global float* y, global const float* x, float gain) {
    for (int i = 0; i < min(TILE, 2); ++i) y[get_global_id(0) * TILE + i] = gain * x[0];
  })");
  Write("tune/x.raw", std::string("\0\0\0\x40", 4));
  const std::string t1 = R"json({"ConfigurationSpace": {
      "TuningParameters": [{"Name": "block_size_x", "Type": "int", "Values": "[8, 16]"},
                           {"Name": "TILE", "Type": "int", "Values": "[2**i for i in range(1, 3)]"}],
      "Conditions": [{"Expression": "16 < block_size_x * TILE <= 32"}]},
    "KernelSpecification": {"Language": "OpenCL", "KernelName": "add", "KernelFile": "add.cl", "Stream": null,
      "LocalSize": {"X": "block_size_x"}, SIZES,
      "Arguments": [
        {"Name": "y", "Type": "float", "MemoryType": "Vector", "Size": 64, "FillType": "Constant", "FillValue": 0},
        {"Name": "x", "Type": "float", "MemoryType": "Vector", "Size": "max(TILE) // 4", "AccessType": "ReadOnly",
         "FillType": "BinaryRaw", "DataSource": "x.raw"},
        {"Type": "float", "MemoryType": "Scalar", "FillValue": 1.5}],
      "ReferenceArguments": [{"TargetName": "y", "FillType": "Constant", "FillValue": 3, "ValidationThreshold": 0.01}]}})json";
  int number = 0;
  for (const char* sizes :
       {R"("ProblemSize": [64], "GridDivX": ["block_size_x", "TILE"], "GlobalSize": {"X": "1"})",
        R"("GlobalSizeType": "OpenCL", "GlobalSize": {"X": "64 / TILE"})"}) {
    const std::string out = "case" + std::to_string(++number);
    Write("tune/add.json", ReplaceAll(ReplaceAll(t1, "SIZES", sizes), "    ", "\t"));
    const Ran imported = Kcheck({"import", "tune/add.json", "-o", out});
    ASSERT_EQ(imported.status, 0) << imported.errors;
    EXPECT_THAT(Kcheck({"run", out, "-d", "emulator", "--probes", "0"}).Verdicts(),
                testing::UnorderedElementsAre("pass", "fail wrong-result"))
        << Read(out + "/case.yaml");
  }
  Write("cuda.json", ReplaceAll(ReplaceAll(t1, "SIZES,", ""), "OpenCL", "CUDA"));
  EXPECT_THAT(Kcheck({"import", "cuda.json"}).errors, HasSubstr("cuda.json:5: the kernel is in CUDA"));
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
