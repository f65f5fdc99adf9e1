// What a nightly run tells beyond its failures: times, accepted gaps and old dumps.
#include "core/kept_files.h"
#include "core/text.h"
#include "harness/loading/baseline_file.h"
#include "reports/baseline.h"
#include "reports/closing.h"
#include "reports/formats.h"
#include "reports/merge.h"
#include "reports/old_dumps.h"
#include "reports/output_folder.h"
#include "reports/summary.h"
#include "tests/reports/sample.h"

namespace kcheck {
namespace {

using testing::HasSubstr;

class NightlyNews : public testing::Test {
 protected:
  static Result Timed(int64_t tile, double median, double noise = 0.01) {
    Result result = ResultWith("gemm", Status::kPass);
    result.knobs = {{"TILE", tile}};
    result.verdict.numerics = Numerics::kChecked;
    result.kernel_seconds = {median, median * (1 - noise), median * (1 + noise), 45};
    return result;
  }
  Baseline Stored(const std::string& text) const {
    WriteFile(At("b.yaml"), text);
    return ReadBaseline(At("b.yaml"));
  }
  Baseline Updated(const kcheck::Run& run, Baseline baseline = {}) const {
    UpdateBaseline(run, baseline);
    return Stored(FormatBaseline(baseline));
  }
  kcheck::Run Merged(const kcheck::Run& run) const {
    WriteRun(run, At("run"));
    return MergeRuns({At("run")}, At("merged"));
  }
  Path At(const Path& name) const { return folder_.path() / name; }

  TemporaryFolder folder_;
};

TEST_F(NightlyNews, ASlowdownIsNewInEveryReportAndOutlivesAMerge) {
  const Baseline baseline = Updated({.results = {Timed(1, 1e-3), Timed(2, 2e-3), Timed(4, 3e-3)}});
  kcheck::Run night{.results = {Timed(1, 1.2e-3), Timed(2, 2.1e-3), Timed(4, 4e-3, 0.4)}, .complete = true};
  ApplyBaseline(baseline, night);
  night = Merged(night);
  EXPECT_EQ(Headline(night.results), "1 new slowdown, 2 passed");
  EXPECT_EQ(ExitCode(night), 1);
  for (const std::string& report : {ClosingWords(night, "out", 1), FormatMarkdown(night), FormatJunit(night),
                                    FormatHtml(night, At("run"))}) {
    EXPECT_THAT(report, HasSubstr("takes 20% longer: 1.2 ms (1.19 ms to 1.21 ms), against 1 ms"));
    EXPECT_THAT(report, HasSubstr("too noisy to tell"));
  }
  EXPECT_THAT(FormatJunit(night), HasSubstr("type=\"slowdown\""));

  const Baseline accepted = Updated(night, baseline);
  EXPECT_EQ(accepted.times.at(KeyOf(night.results[2])).median, 3e-3) << "a noisy time replaced a steady one";
  ApplyBaseline(accepted, night);
  EXPECT_EQ(ExitCode(night), 0);
}

TEST_F(NightlyNews, TheFastestScheduleIsOneWhoseNumbersWereChecked) {
  kcheck::Run run{.results = {Timed(1, 1e-3), Timed(2, 2e-3), Timed(4, 2.01e-3), Timed(8, 5e-3)}};
  run.results[0].verdict.numerics = Numerics::kUnchecked;
  EXPECT_THAT(
      ClosingWords(run, "out", 1),
      HasSubstr("fastest right schedule of 4: TILE=2, 2 ms (1.98 ms to 2.02 ms); 1 other within its noise"));
  EXPECT_THAT(FormatResults(run), HasSubstr(R"("knobs":{"TILE":2},"result":1,"among":4})"));
}

TEST_F(NightlyNews, ARunWithoutTimesSaysSoAndKeepsThoseOfTheBaseline) {
  kcheck::Run run{.results = {Timed(1, 1e-3)}};
  const Baseline baseline = Updated(run);
  run.results[0].kernel_seconds.reset();
  ApplyBaseline(baseline, run);
  EXPECT_THAT(run.notes, testing::ElementsAre(HasSubstr("the baseline's 1 on cpu; --time measures them")));
  EXPECT_EQ(Updated(run, baseline).times, baseline.times);
  EXPECT_THAT(
      [&] { Stored("times:\n  - {device: d, case: c, test: t, median: 1, low: 2, high: 3, runs: 1}"); },
      ThrowsInputError("b.yaml:2: a time needs"));
}

TEST_F(NightlyNews, AnAcceptedGapExitsZeroButIsNeverCompleteAndHidesNothingElse) {
  kcheck::Run run{.results = {ResultWith("a", Status::kPass), ResultWith("b", Status::kSkip),
                              ResultWith("c", Status::kError)},
                  .only_left_out = true};
  for (const int i : {1, 2}) {
    run.results[i].verdict.left_out = true;
    run.results[i].verdict.message = "too large";
  }
  run = Merged(run);
  EXPECT_EQ(ExitCode(run), 3);
  const Baseline baseline = Updated(run);
  const auto exit_after = [&](const std::function<void(kcheck::Run&)>& change) {
    kcheck::Run changed = run;
    change(changed);
    ApplyBaseline(baseline, changed);
    EXPECT_FALSE(changed.complete);
    return ExitCode(Merged(changed));
  };
  EXPECT_EQ(exit_after([](kcheck::Run&) {}), 0);
  EXPECT_EQ(exit_after([](kcheck::Run& later) { later.only_left_out = false; }), 3);
  EXPECT_EQ(exit_after([](kcheck::Run& later) { later.results[1].verdict.message = "another reason"; }), 3);
  EXPECT_EQ(exit_after([](kcheck::Run& later) { later.results[2].verdict.left_out = false; }), 3);
  run.results[1].verdict = {};
  EXPECT_EQ(Updated(run, baseline).gaps.size(), 1);
}

TEST_F(NightlyNews, OldDumpsMoveAsideUnlessTheyAreEditedOrInUse) {
  FileSet files = {{"kernel.cl", "text"}};
  Seal(files);
  for (const char* name : {"current", "edited", "needed", "old"}) WriteFolder(files, At("out/dumps"), name);
  WriteFile(At("out/dumps/edited/kernel.cl"), "mine");
  kcheck::Run earlier{.results = {{.dump = "dumps/edited"}, {.dump = "dumps/needed"}, {.dump = "dumps/old"}}};
  SetOldDumpsAside(At("out"), {}, {}, earlier);
  kcheck::Run run{.results = {{.dump = "dumps/current"}}};
  SetOldDumpsAside(At("out"), {}, {At("out/dumps/old/case.yaml")}, run);
  EXPECT_TRUE(std::filesystem::exists(At("out/dumps/old")));
  run.notes.clear();
  SetOldDumpsAside(At("out"), {"dumps/needed"}, {}, run);
  EXPECT_THAT(run.notes, testing::ElementsAre(HasSubstr("1 of an earlier run moved"),
                                              testing::EndsWith(": dumps/edited, dumps/needed")));
  for (const char* name : {"dumps/current", "dumps/edited", "dumps/needed", "old-dumps/old"})
    EXPECT_TRUE(std::filesystem::exists(At("out") / name)) << name;
}

TEST_F(NightlyNews, ADumpThatWasRenamedOrCopiedOutlastsLaterRuns) {
  FileSet files = {{"kernel.cl", "text"}};
  Seal(files);
  for (const std::string name : {"dumps/first", "dumps/second", "dumps/third", "dumps/fourth"}) {
    WriteFolder(files, At("out"), name);
    kcheck::Run run{.results = {{.dump = name}}};
    SetOldDumpsAside(At("out"), {}, {}, run);
    if (name == "dumps/first") std::filesystem::rename(At("out") / name, At("out/dumps/renamed"));
    if (name == "dumps/third") std::filesystem::copy(At("out") / name, At("out/old-dumps/copied"));
  }
  for (const char* name : {"dumps/renamed", "old-dumps/copied", "old-dumps/third", "dumps/fourth"})
    EXPECT_TRUE(std::filesystem::exists(At("out") / name)) << name;
  EXPECT_FALSE(std::filesystem::exists(At("out/old-dumps/second")));
}

TEST_F(NightlyNews, TheSummaryQuotesBothLinesOfARace) {
  Result race = ResultWith("scan", Status::kRisk);
  race.verdict.details = {"line 4: a[i] = 1;", "  one writes", "line 5: b = a[0];", "  another reads"};
  race.diagnosis =
      Diagnosis{.fixes = {{.changes = {{"WG", 1}}, .kernel_seconds = KernelTime{2e-6, 1e-6, 3e-6, 9}}}};
  const std::string summary = FormatMarkdown(Merged({.results = {race}}));
  for (const char* part : {"line 4: a[i] = 1;", "line 5: b = a[0];", "fix: WG → 1", "takes 2 µs"})
    EXPECT_THAT(summary, HasSubstr(part));
}

}  // namespace
}  // namespace kcheck
