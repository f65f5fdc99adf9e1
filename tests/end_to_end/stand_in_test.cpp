// The shipped known failures, on profiles and on stand-ins for the drivers that we lack; and shrinking.
#include "reports/summary.h"
#include "tests/end_to_end/cases.h"

namespace kcheck {
namespace {

constexpr const char* kKnownFailures = KCHECK_SOURCE_DIR "/cases/known-failures/";

class StandIn : public ScratchRun {
 protected:
  void UseStandIn(const std::string& kind) {
    Write("vendors/stand-in.icd", KCHECK_BINARY_DIR "/libstand-in-driver.so\n");
    environment_ = {{"OCL_ICD_VENDORS", At("vendors")}, {"KCHECK_STAND_IN", kind}};
  }
  Ran RunKnown(const std::string& name, std::vector<std::string> options = {}) const {
    options.insert(options.begin(), {"run", kKnownFailures + name + ".yaml"});
    return Kcheck(std::move(options));
  }
};

TEST_F(StandIn, ABareRefusalIsTracedToRegistersThoughTheDriverAbortsAtExit) {
  UseStandIn("mali");
  const Ran ran = RunKnown("ssd-mali-t860", {"-d", "gpu"});
  ASSERT_THAT(ran.Verdicts(), ElementsAre("fail registers")) << ran.output << ran.errors;
  EXPECT_EQ(ran.results[0].verdict.kernel, "odd_even_sort");
  EXPECT_THAT(FixesOf(ran.results[0]), testing::UnorderedElementsAre("WG=64", "VTHREADS=1"));
  EXPECT_EQ(ran.status, 0);
}

TEST_F(StandIn, WrongVariantsOfASweepShareTheirWorkersTheirDumpAndTheirEntry) {
  UseStandIn("counts");
  environment_["KCHECK_STAND_IN_CONTEXTS"] = At("contexts");
  const Ran ran = RunCase(MapCase("y[i] = fmax(x[i], 0.0f) + WRONG * (1 + OTHER);",
                                  "reference: {op: relu}, knobs: {WRONG: [1, 0], OTHER: [0, 1, 2, 3, 4, 5]}"),
                          {"-d", "gpu", "-j", "1"});
  ASSERT_EQ(ran.results.size(), 12U) << ran.errors;
  EXPECT_EQ(Read("contexts"), "context\ncontext\n");
  for (size_t i = 0; i < 6; ++i) {
    EXPECT_EQ(ran.Verdicts()[i], "fail wrong-result");
    EXPECT_EQ(ran.Verdicts()[i + 6], "pass");
    EXPECT_THAT(FixesOf(ran.results[i]), ElementsAre("WRONG=0"));
    EXPECT_EQ(ran.results[i].dump, ran.results[0].dump);
    EXPECT_EQ(ran.results[i].dump_of, i == 0 ? "" : "map WRONG=1 OTHER=0");
  }
  EXPECT_EQ(ran.output.find("FAIL"), ran.output.rfind("FAIL")) << ran.output;
  EXPECT_THAT(ran.output, HasSubstr("6 variants fail alike"));
}

TEST_F(StandIn, LaterFailuresTakeAFixFromAPartOfTheSweepAndSayThatItIsAPart) {
  UseStandIn("counts");
  const Ran ran = RunCase(
      MapCase("y[i] = fmax(x[i], 0.0f) + WRONG;",
              "reference: {op: relu}, knobs: {PINNED: [0, 1], WRONG: [1, 0], OTHER: [0, 1, 2, 3, 4]}"),
      {"-d", "gpu", "-j", "1", "--set", "PINNED=0"});
  ASSERT_EQ(ran.results.size(), 10U) << ran.errors;
  for (size_t i = 0; i < 5; ++i) {
    EXPECT_THAT(FixesOf(ran.results[i]), ElementsAre("WRONG=0"));
    EXPECT_EQ(ran.results[i].diagnosis.value().complete, i < 4);
  }
}

TEST_F(StandIn, AWriteOutsideABufferStillEndsItsWorker) {
  UseStandIn("counts");
  environment_["KCHECK_STAND_IN_CONTEXTS"] = At("contexts");
  const Ran ran =
      RunCase(MapCase("y[i + SHIFT] = fmax(x[i], 0.0f);", "reference: {op: relu}, knobs: {SHIFT: [1, 0]}"),
              {"-d", "gpu", "-j", "1", "--probes", "0"});
  EXPECT_THAT(ran.Verdicts(), ElementsAre("fail out-of-bounds", "pass"));
  EXPECT_EQ(SplitLines(Read("contexts")).size(), 3U);
}

TEST_F(StandIn, TheKernelsOfABareSourceShareADumpOnlyWhereTheCauseIsOne) {
  std::string source;
  for (const char* name : {"a", "b", "c"})
    source += fmt::format("// Function: {0}\nkernel void {0}(global float* y) {{ y[0] = missing; }}\n", name);
  Write("all.cl", source + "// Function: d\nkernel void d(global float* y) { y[0] = other; }\n");
  const Ran ran = Kcheck({"run", "all.cl", "-d", "mali-g52"});
  ASSERT_THAT(ran.Verdicts(), testing::AllOf(testing::SizeIs(4), testing::Each("fail build-error")));
  EXPECT_EQ(ran.results[0].dump, ran.results[1].dump);
  EXPECT_EQ(ran.results[0].dump, ran.results[2].dump);
  EXPECT_NE(ran.results[0].dump, ran.results[3].dump);
  EXPECT_THAT(ran.output, HasSubstr("3 of the file's tests fail alike"));
}

TEST_F(StandIn, ACompilersDeathNamesTheOneKernelAndShrinks) {
  UseStandIn("videocore");
  const Ran ran =
      Kcheck({"run", KCHECK_SOURCE_DIR "/tests/end_to_end/samples/untraced-pointer.yaml", "-d", "gpu"});
  ASSERT_THAT(ran.Verdicts(), ElementsAre("fail compiler-crash")) << ran.output << ran.errors;
  EXPECT_EQ(ran.results[0].verdict.kernel, "depthwise");

  const Path dump = Path("kcheck-out") / ran.results[0].dump;
  const std::string original = Read(dump / "kernel.cl");
  const Ran shrunk = Kcheck({"shrink", dump, "--out", "small"});
  ASSERT_EQ(shrunk.status, 0) << shrunk.errors;
  EXPECT_EQ(Read(dump / "kernel.cl"), original);
  EXPECT_LT(Read("small/kernel.cl").size(), original.size() / 4);
  const Ran again = Kcheck({"run", "small/case.yaml", "-d", "gpu"});
  ASSERT_EQ(again.results.size(), 1U) << again.errors;
  EXPECT_EQ(again.results[0].verdict.signature, ran.results[0].verdict.signature);
}

TEST_F(StandIn, AProgramThatFailsOnlyAsAWholeSaysSo) {
  UseStandIn("whole");
  const Ran ran = RunCase(
      "tests: [{name: k, launch: false, timeout: 1, code: 'kernel void a() {} kernel void b() {} kernel void "
      "c() {}'}]",
      {"-d", "gpu", "--build-timeout", "6"});
  EXPECT_THAT(ran.Verdicts(), ElementsAre("fail compiler-timeout"));
  EXPECT_THAT(ran.output, HasSubstr("as a whole"));
}

using KnownFailures = StandIn;

TEST_F(KnownFailures, EachFailsAsItsCaseExpects) {
  const Ran ran = Kcheck({"run", kKnownFailures});
  EXPECT_THAT(ran.Verdicts(),
              ElementsAre("fail crash", "pass", "fail local-memory", "fail local-memory", "risk registers"));
  EXPECT_EQ(ran.status, 0) << ran.output;
  // The manual shows these very lines.
  const std::string manual = ReadTextFile(KCHECK_SOURCE_DIR "/docs/known-failures.md");
  for (const Result& result : ran.results) {
    EXPECT_THAT(manual, HasSubstr(result.verdict.message));
    for (const std::string& line : DiagnosisLines(result)) EXPECT_THAT(manual, HasSubstr(line));
  }
}

TEST_F(KnownFailures, ARiskNamesItsKnobsAndHasADump) {
  const Ran ran = RunKnown("ssd-mali-t860");
  ASSERT_THAT(ran.Verdicts(), ElementsAre("risk registers"));
  EXPECT_THAT(ran.results[0].diagnosis.value().responsible, testing::Contains("WG"));
  EXPECT_THAT(
      Kcheck({"run", Path("kcheck-out") / ran.results[0].dump / "case.yaml", "--out", "again"}, "again")
          .Verdicts(),
      ElementsAre("risk registers"));
}

using Shrink = ScratchRun;

TEST_F(Shrink, AWrongResultLosesItsSizeButNotItsFault) {
  const Ran ran = RunCase(R"(
tests:
  - name: long
    params: {N: 4096}
    code: "kernel void k(global float* x, global float* y) { int i = get_global_id(0); y[i] = x[i] + (i == 5); }"
    global: [N]
    args: [{in: x, shape: [N]}, {out: y, shape: [N]}]
    reference: {op: identity})");
  const Ran shrunk = Kcheck({"shrink", Path("kcheck-out") / ran.results.at(0).dump, "--out", "small"});
  EXPECT_THAT(shrunk.output, HasSubstr("N from 4096 to 8")) << shrunk.errors;
  EXPECT_THAT(Kcheck({"run", "small/case.yaml", "-d", "cpu"}).Verdicts(), ElementsAre("fail wrong-result"));
  EXPECT_EQ(Kcheck({"shrink", Path("kcheck-out") / ran.results[0].dump, "--out", "small"}).status, 2);
}

TEST_F(Shrink, ABuildErrorKeepsOnlyWhatItsMessageNeeds) {
  const Ran ran = RunCase(R"(
tests:
  - name: broken
    launch: false
    params: {WIDE: 1}
    code: |
      #if WIDE
      #define PICK(v) v.s7  // The fault.
      #else
      #define PICK(v) v.x
      #endif
      float twice(float x) { return 2 * x; }
      kernel void k(global float* y, int n) {
        float4 sums = 0;
        for (int i = 0; i < n; ++i) {
          if (i % 2 == 0) { y[i] = twice(PICK(sums)); } else { sums += y[i]; }
        }
      })",
                          {"-d", "emulator"});
  ASSERT_THAT(ran.Verdicts(), ElementsAre("fail build-error")) << ran.errors;
  const Ran shrunk = Kcheck({"shrink", Path("kcheck-out") / ran.results[0].dump, "--out", "small"});
  ASSERT_EQ(shrunk.status, 0) << shrunk.errors;
  EXPECT_THAT(Read("small/kernel.cl"), HasSubstr("sums.s7"));
  EXPECT_LE(Read("small/kernel.cl").size(), 40U) << Read("small/kernel.cl");
  const Ran again = Kcheck({"run", "small/case.yaml", "-d", "emulator"});
  EXPECT_EQ(again.results.at(0).verdict.signature, ran.results[0].verdict.signature);
}

}  // namespace
}  // namespace kcheck
