// Right kernels in cases as people write them, and what a run must leave alone.
#include "core/cache_entry.h"
#include "tests/end_to_end/cases.h"

namespace kcheck {
namespace {

using NoFalseAlarm = ScratchRun;

TEST_F(NoFalseAlarm, ADamagedCacheIsPassedOverAndEmptied) {
  environment_["XDG_CACHE_HOME"] = At("cache");
  const std::string yaml = MapCase(kRelu, "reference: {op: relu}, knobs: {K: [1, 2]}");
  ASSERT_EQ(RunCase(yaml).status, 0);
  std::vector<Path> halved;
  for (const auto& entry : std::filesystem::recursive_directory_iterator(At("cache/kcheck/pocl"))) {
    if (entry.path().extension() != ".so") continue;
    std::filesystem::resize_file(halved.emplace_back(entry.path()), 100);
  }
  EXPECT_THAT(RunCase(yaml).Verdicts(), ElementsAre("pass", "pass"));
  EXPECT_FALSE(std::filesystem::exists(halved.at(0)));
}

TEST_F(NoFalseAlarm, ABinaryThatTheDriverRefusesIsReplaced) {
  environment_["XDG_CACHE_HOME"] = At("cache");
  const std::string yaml = MapCase(kRelu, "reference: {op: relu}");
  ASSERT_EQ(RunCase(yaml, {"--device", "emulator"}).status, 0);
  std::vector<Path> binaries;
  for (const auto& entry : std::filesystem::directory_iterator(At("cache/kcheck/programs")))
    WriteCacheEntry(binaries.emplace_back(entry.path()), "of another driver");
  EXPECT_THAT(RunCase(yaml, {"--device", "emulator"}).Verdicts(), ElementsAre("pass"));
  ASSERT_EQ(binaries.size(), 1);
  EXPECT_NE(ReadCacheEntry(binaries[0]), "of another driver");
}

TEST_F(NoFalseAlarm, WithNoRoomToBuildTheKernelIsNotBlamed) {
  environment_["XDG_CACHE_HOME"] = At("cache");
  Write("case.yaml", MapCase(kRelu));
  const Finished ran = RunToEnd(
      InScratch({"bash", "-c", R"(trap '' XFSZ; ulimit -f 1; exec "$0" run case.yaml -d cpu)", kKcheck}),
      600);
  EXPECT_EQ(ran.exit.code, 3) << ran.output;
  EXPECT_THAT(ran.output, Not(HasSubstr("FAIL")));
}

TEST_F(NoFalseAlarm, OptionsAndParamsReachAReferenceAsTheyReachTheKernel) {
  Write("my inc/bias.h", "#define BIAS 2\n");
  const Ran ran = RunCase(R"(
tests:
  - name: options
    params: {N: 64, H: N / 2 + 1, S: 0.5f + 1}
    knobs: {WG: [8]}
    options: -DGAIN=${H} -I "my inc" -D GROUP=${WG}
    code: |
      #include <bias.h>
      kernel void k(global float* x, global float* y) { y[get_global_id(0)] = x[get_global_id(0)] * (2 * H + 2 * S) + BIAS; }
    global: [N]
    args: [{in: x, shape: [N]}, {out: y, shape: [N]}]
    reference:
      global: [N]
      code: |
        #include <bias.h>
        #ifdef GROUP
        #error a reference must not see the schedule
        #endif
        kernel void k(global float* x, global float* y) { y[get_global_id(0)] = x[get_global_id(0)] * (2 * GAIN + 3) + BIAS; })");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass")) << ran.output;
}

TEST_F(NoFalseAlarm, ANormalisedImageComparesByItsValues) {
  const Ran ran = RunCase(R"(
defaults: {global: [16, 16], knobs: {OFF: [0, 2]}}
tests:
  - name: read
    code: |
      kernel void k(read_only image2d_t x, global float4* y) {
        int2 p = (int2)(get_global_id(0), get_global_id(1));
        y[p.y * 16 + p.x] = read_imagef(x, p) + OFF / 255.0f;
      }
    args: [{in: x, type: uchar, shape: [16, 16, 4], image: {normalized: true}}, {out: y, shape: [16, 16, 4]}]
    reference: {op: identity}
  - name: write
    code: |
      kernel void k(global float4* x, write_only image2d_t y) {
        int2 p = (int2)(get_global_id(0), get_global_id(1));
        write_imagef(y, p, 1 / (1 + exp(-x[p.y * 16 + p.x])) + OFF / 255.0f);
      }
    args: [{in: x, shape: [16, 16, 4]}, {out: y, type: uchar, shape: [16, 16, 4], image: {normalized: true}}]
    reference: {op: sigmoid})");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("pass", "fail wrong-result", "pass", "fail wrong-result"))
      << ran.output;
}

TEST_F(NoFalseAlarm, AnExpectationNamesADeviceAsTheOptionDoes) {
  Write("board.yaml", "{name: mine, max_work_group_size: 16}");
  const auto status = [&](const std::string& expected, const std::string& device) {
    return RunCase(
               MapCase("y[i] = 1;", "local: [32], reference: {op: relu}, expect: {device: " + expected + "}"),
               {"-d", device})
        .status;
  };
  EXPECT_EQ(status("CPU", "cpu"), 0);
  EXPECT_EQ(status("board.yaml", "board.yaml"), 0);
  EXPECT_EQ(status("gpu", "cpu"), 1);
}

using NothingIsLost = ScratchRun;

TEST_F(NothingIsLost, AnEditedDumpStaysAndAnUneditedOneIsReused) {
  const std::string yaml = MapCase("y[i] = 1;");
  const Path dump = RunCase(yaml).results.at(0).dump;
  ASSERT_EQ(Kcheck({"report", "kcheck-out", "--out", "merged"}).status, 1);
  EXPECT_EQ(RunCase(yaml).results.at(0).dump, dump);
  for (const Path& file : {"kcheck-out" / dump / "REPORT.md", "merged" / dump / "repro.c"})
    Write(file, "mine");
  EXPECT_NE(RunCase(yaml).results.at(0).dump, dump);
  const Ran merged = Kcheck({"report", "kcheck-out", "--out", "merged"}, "merged");
  EXPECT_THAT(Read("merged" / Path(merged.results.at(0).dump) / "repro.c"), HasSubstr("KcRunRound"));
  EXPECT_EQ(Read("kcheck-out" / dump / "REPORT.md"), "mine");
  EXPECT_EQ(Read("merged" / dump / "repro.c"), "mine");
}

TEST_F(NothingIsLost, ADumpHoldsNoAbsolutePath) {
  Write("my work/case.yaml",
        MapCase("y[i] = 4 /HALF;",
                R"(reference: {op: relu}, params: {HALF: 2, DATA: '"/home/some one/data/a.bin"'},
                   options: '-DROOT=/home/someone/secret -DTEXT="/home/someone/more secret/b"')"));
  const Ran ran = Kcheck({"run", At("my work/case.yaml"), "-d", "cpu"});
  const Path dump = "kcheck-out" / Path(ran.results.at(0).dump);
  for (const auto& entry : std::filesystem::recursive_directory_iterator(At(dump))) {
    if (!entry.is_regular_file()) continue;
    for (const char* part : {"/home", "one/", "secret/", "my work"})
      EXPECT_THAT(Read(entry.path()), Not(HasSubstr(part))) << entry;
  }
  EXPECT_THAT(Kcheck({"run", dump / "case.yaml", "-d", "cpu", "-o", "again"}, "again").Verdicts(),
              ElementsAre("fail wrong-result"));
}

}  // namespace
}  // namespace kcheck
