// Baselines: the file, what it makes of a run, and how a run updates it.
#include "reports/baseline.h"

#include <fmt/core.h>

#include "core/text.h"
#include "harness/loading/baseline_file.h"
#include "reports/summary.h"
#include "tests/reports/sample.h"

namespace kcheck {
namespace {

Baseline SampleBaseline() { return ReadBaseline(ReportSample("baseline.yaml")); }

Baseline BaselineFrom(const std::string& text) {
  const TemporaryFolder folder;
  WriteFile(folder.path() / "b.yaml", text);
  return ReadBaseline(folder.path() / "b.yaml");
}

std::string Updated(const std::string& text, const Run& run) {
  const TemporaryFolder folder;
  const Path file = folder.path() / "b.yaml";
  WriteFile(file, text);
  Baseline baseline = ReadBaseline(file);
  UpdateBaseline(run, baseline);
  WriteBaseline(file, baseline);
  return ReadTextFile(file);
}

std::string SampleLessItsHeading() {
  const std::string text = ReadTextFile(ReportSample("baseline.yaml"));
  return text.substr(text.find('\n') + 1);
}

TEST(Baseline, TheStoredSampleComesBackByteForByte) {
  EXPECT_EQ(Updated(ReadTextFile(ReportSample("baseline.yaml")), {}),
            "# kcheck's known failures. --update-baseline keeps your notes and comments.\n" +
                SampleLessItsHeading());
}

TEST(Baseline, AnUpdateKeepsComments) {
  kcheck::Run run;
  run.results = {ResultWith("mended", Status::kPass)};
  run.results[0].driver.clear();
  run.results[0].knobs.clear();
  const std::string mended =
      fmt::format("device: {}, case: {}, test: mended", run.results[0].device, run.results[0].case_file);
  EXPECT_EQ(Updated(R"(# ours
failures:  # nightly
  # until r15
  - {)" + mended + R"(}  # gone with it
  - device: z  # the slow one
    case: c
    test: t#1
    note: |-
      # no comment
  - {device: a, case: c, test: "t # 2"} # see "#7"
# the end
)",
                    run),
            R"(# ours
format: 1
drivers:
failures:  # nightly
  - {device: "a", case: "c", test: "t # 2"}  # see "#7"
  # until r15
  - {device: "z", case: "c", test: "t#1", note: "# no comment"}  # the slow one
# the end
)");
}

TEST(Baseline, KnowsItsCasesFromAnotherFolder) {
  const TemporaryFolder project;
  WriteFile(project.path() / "cases/a.yaml", "");
  WriteFile(project.path() / "ci/b.yaml", "failures: [{device: cpu, case: cases/a.yaml, test: t}]");
  Result result{.case_file = project.path() / "cases/a.yaml",
                .test = "t",
                .device = "cpu",
                .verdict = {.status = Status::kFail}};
  ApplyBaseline(ReadBaseline(project.path() / "ci/b.yaml"), result);
  EXPECT_EQ(result.standing, Standing::kKnown);
}

TEST(Baseline, ReadsEveryKindOfLineEnd) {
  const std::string text = SampleLessItsHeading();
  for (const char* end : {"\r\n", "\r"})
    EXPECT_EQ(FormatBaseline(BaselineFrom(ReplaceAll(text, "\n", end))), text);
}

TEST(Baseline, SortsResultsAndShowsAChangedDriver) {
  auto run = SampleRun();
  run.results[0].case_file = "./cases//sum.yaml";
  run.results.push_back(ResultWith("other", Status::kFail));
  ApplyBaseline(SampleBaseline(), run);
  EXPECT_EQ(Headline(run.results), "1 new failure, 1 fixed, 1 known failure, 1 known flake");
  EXPECT_THAT(run.notes,
              testing::ElementsAre("a note", "baseline: the driver of board changed from r13 to r14"));

  ApplyBaseline({}, run);
  EXPECT_EQ(Headline(run.results), "2 new failures, 1 new flake, 1 passed");
  EXPECT_THAT(run.notes, testing::ElementsAre("a note"));
}

TEST(Baseline, AnotherCauseIsNewAndNeitherAnErrorNorALuckyFlakeIsAFix) {
  auto run = SampleRun();
  run.results[0].verdict.cause = Cause::kWrongResult;
  run.results[1].verdict = {.status = Status::kError};
  run.results[2].verdict = {.status = Status::kPass};
  Baseline baseline = SampleBaseline();
  ApplyBaseline(baseline, run);
  EXPECT_EQ(Headline(run.results), "1 new failure, 1 error, 1 passed, 1 of them unchecked");
  UpdateBaseline(run, baseline);
  EXPECT_EQ(baseline.failures.size(), 3);
}

TEST(Baseline, AnUpdateMakesEveryFailureKnownAndKeepsNotes) {
  auto run = SampleRun();
  run.results.push_back(ResultWith("größe: \"#{\n\xFF", Status::kFail));
  run.results.back().knobs = {{"N", "007"}, {"Y", -3}};
  run.results.push_back(ResultWith("expected by its case", Status::kFail));
  run.results.back().standing = Standing::kKnown;
  Baseline baseline = SampleBaseline();
  UpdateBaseline(run, baseline);
  const std::string text = FormatBaseline(baseline);
  EXPECT_THAT(text, testing::AllOf(testing::HasSubstr("too big"), Not(testing::HasSubstr("expected by"))));
  ApplyBaseline(BaselineFrom(text), run);
  EXPECT_EQ(Headline(run.results), "3 known failures, 1 known flake, 1 passed");
  EXPECT_THAT(run.notes, testing::ElementsAre("a note"));
}

TEST(Baseline, NamesTheLineOfAFault) {
  const std::string line = "  - {device: d, case: c, test: t}\n";
  EXPECT_THAT([&] { BaselineFrom("failures:\n" + line + line); }, ThrowsInputError("b.yaml:3: this variant"));
  EXPECT_THAT([&] { BaselineFrom("format: 4\n"); }, ThrowsInputError("b.yaml:1: this kcheck reads"));
  EXPECT_THAT([&] { BaselineFrom("format: 1\nfailure:\n"); }, ThrowsInputError("did you mean 'failures'"));
}

}  // namespace
}  // namespace kcheck
