// The user's own generators, whole programs and source dumps.
#include "core/kept_files.h"
#include "tests/end_to_end/cases.h"

namespace kcheck {
namespace {

using OwnRuntime = ScratchRun;

constexpr std::string_view kGeneratedCase = R"(
tests:
  - name: generated
    knobs: {WG: [8, 16, 24, 48]}
    schedule: {WG: 48}
    generator: [sh, make.sh, "${WG}"]
    timeout: 2
    args: [{in: x, shape: [64]}, {out: y, shape: [64]}]
    reference: {op: identity}
)";

TEST_F(OwnRuntime, AGeneratorGivesSourceAndSizesAndIsBisected) {
  Write("make.sh",
        "[ $1 = 16 ] && exit 1\necho \"// kcheck: global=64 local=$1\"\n"
        "echo \"kernel void k(global float* x, global float* y) { int i = get_group_id(0) * $1 + "
        "get_local_id(0); y[i] = x[i]; }\"");
  const Ran ran = RunCase(ReplaceAll(kGeneratedCase, "timeout: 2", "timeout: 60"));
  ASSERT_THAT(ran.Verdicts(), ElementsAre("fail work-group-size")) << ran.errors;
  EXPECT_THAT(FixesOf(ran.results[0]), ElementsAre("WG=8"));
  EXPECT_THAT(Read(Path("kcheck-out") / ran.results[0].dump / "case.yaml"), Not(HasSubstr("make.sh")));
}

TEST_F(OwnRuntime, AGeneratorThatFailsHangsOrIsSilentSaysSo) {
  for (const auto& [ending, said] : {std::pair{"exit 4", "exited with status 4"},
                                     {"sleep 600", "did not finish"},
                                     {"true", "printed nothing"}}) {
    Write("make.sh", std::string("echo no such schedule >&2; ") + ending);
    const Ran ran = RunCase(kGeneratedCase);
    EXPECT_EQ(ran.status, 3);
    EXPECT_THAT(ran.output, testing::AllOf(HasSubstr(said), HasSubstr("no such schedule")));
  }
}

TEST_F(OwnRuntime, AProgramsSwitchIsFound) {
  const Ran ran = RunCase(R"(
tests:
  - name: program
    knobs: {POOL: [plain, "vendor $only"], LEVEL: [1, 2]}
    schedule: {POOL: "vendor $only", LEVEL: 2}
    command: [sh, -c, 'test "$POOL" = plain -a "$0" = 2 || kill -ABRT $$', "${LEVEL}"]
)");
  ASSERT_THAT(ran.Verdicts(), ElementsAre("fail crash")) << ran.errors;
  EXPECT_THAT(FixesOf(ran.results[0]), ElementsAre("POOL=plain"));
  const FileSet files = ReadFolder(At("kcheck-out") / ran.results[0].dump);
  EXPECT_THAT(
      files, ElementsAre(testing::Key(".kcheck-hashes"), testing::Pair("REPORT.md", Not(HasSubstr("kill")))));
}

TEST_F(OwnRuntime, AProgramsLastWordsAreKeptFromEitherStream) {
  const Ran ran = RunCase("tests: [{name: loud, command: [sh, -c, 'seq 2000000; echo no device; false']}]");
  ASSERT_EQ(ran.results.size(), 1U);
  EXPECT_THAT(ran.results[0].verdict.log,
              testing::AllOf(testing::EndsWith("no device\n"), testing::SizeIs(testing::Lt(2000000U))));
  EXPECT_THAT(ran.output, HasSubstr("| no device"));
  EXPECT_THAT(Read(Path("kcheck-out") / ran.results[0].dump / "REPORT.md"), HasSubstr("no device"));
}

TEST_F(OwnRuntime, AProgramThatFailsOnlyOnceIsFlaky) {
  const Ran ran = RunCase("tests: [{name: once, command: [sh, -c, 'test -f seen || ! touch seen']}]");
  EXPECT_THAT(ran.Verdicts(), ElementsAre("flaky crash"));
  EXPECT_EQ(ran.status, 1);
}

TEST_F(OwnRuntime, EachKernelOfASourceDumpIsBuiltAndNoneIsLaunched) {
  const std::string small = "__kernel void small(__global float* y) { y[0] = 1; }\n";
  const std::string large =
      "__kernel void large(__global float* y) {\n  __local float t[9000];\n"
      "  t[get_local_id(0)] = y[0]; barrier(CLK_LOCAL_MEM_FENCE); y[1] = t[(int)y[2]];\n}\n";
  Write("old.cl", small + large);
  EXPECT_THAT(Kcheck({"run", "old.cl", "-d", "mali-t860"}).Verdicts(),
              ElementsAre("built", "fail local-memory", "fail local-memory"));

  Write("new.cl", "// Function: small\n__kernel void small(__global float* y);\n" + small +
                      "// Function: large\n" + large);
  EXPECT_THAT(Kcheck({"run", "new.cl", "-d", "mali-t860"}).output, HasSubstr("t[9000] of float, line 6"));
  const Ran on_cpu = Kcheck({"run", "new.cl", "-d", "cpu"});
  EXPECT_THAT(on_cpu.Verdicts(), ElementsAre("built", "built"));
  EXPECT_THAT(on_cpu.output, HasSubstr("not launched"));
  EXPECT_EQ(on_cpu.status, 0);
}

}  // namespace
}  // namespace kcheck
