// Findings in baselines, in merged runs and in SARIF.
#include "reports/known_findings.h"

#include "core/text.h"
#include "harness/loading/baseline_file.h"
#include "reports/baseline.h"
#include "reports/closing.h"
#include "reports/formats.h"
#include "reports/merge.h"
#include "reports/output_folder.h"
#include "reports/record.h"
#include "tests/reports/sample.h"

namespace kcheck {
namespace {

using testing::HasSubstr;

Finding FaultIn(const std::string& kernel, Cause cause = Cause::kOutOfBounds) {
  Finding finding{.cause = cause, .kernel = kernel, .summary = "read outside argument x"};
  finding.sites.push_back(
      {{.function = kernel, .file = "src/ops/a b.cl", .line = 7, .text = "y[i] = x[i + 1];"}});
  return finding;
}

kcheck::Run RunWith(std::vector<Finding> findings, bool is_program = true) {
  Result result = ResultWith("infer", findings.empty() ? Status::kPass : Status::kFail);
  result.is_program = is_program;
  result.verdict.launched = {"norm", "sum"};
  result.verdict.findings = std::move(findings);
  if (result.verdict.failed()) LeadWith(LeadOf(result.verdict.findings), result.verdict);
  return {.results = {result}, .complete = true};
}

class KnownFindings : public testing::Test {
 protected:
  int ExitOf(kcheck::Run run) const {
    ApplyBaseline(ReadBaseline(file_), run);
    return ExitCode(run);
  }

  std::string Update(const kcheck::Run& run) const {
    Baseline baseline = std::filesystem::exists(file_) ? ReadBaseline(file_) : Baseline();
    UpdateBaseline(run, baseline);
    WriteBaseline(file_, baseline);
    return ReadTextFile(file_);
  }

  TemporaryFolder folder_;
  Path file_ = folder_.path() / "known.yaml";
};

TEST_F(KnownFindings, PatternsAcceptOnlyWhatTheyName) {
  const std::vector<std::pair<std::string, int>> entries = {{"kernel: 'n*'", 0},
                                                            {"kernel: 's*'", 1},
                                                            {"file: '*.cl'", 0},
                                                            {"file: 'ops/a b.cl'", 0},
                                                            {"file: b.cl", 1},
                                                            {"cause: 'out-of-*'", 0},
                                                            {"cause: data-race", 1},
                                                            {"device: 'C?U'", 0},
                                                            {"device: 'mali-*', kernel: norm", 1},
                                                            {"message: 'read outside*'", 0},
                                                            {"message: 'write outside*'", 1}};
  for (const auto& [entry, status] : entries) {
    WriteFile(file_, "findings: [{" + entry + "}]");
    EXPECT_EQ(ExitOf(RunWith({FaultIn("norm")})), status) << entry;
  }
  for (const char* entry : {"note: all", "kernel: '', device: cpu", "cause: 'races*'", "cause: race"}) {
    WriteFile(file_, std::string("findings:\n - {") + entry + "}");
    EXPECT_THAT([&] { ReadBaseline(file_); }, ThrowsInputError("known.yaml:2: ")) << entry;
  }
}

TEST_F(KnownFindings, AReleasedEntryForAProgramCoversOneAndIsPinnedByAnUpdate) {
  WriteFile(file_,
            "format: 1\nfailures:\n  - {device: cpu, case: a.yaml, test: infer, cause: out-of-bounds, note: "
            "harmless}  # ours\n");
  EXPECT_EQ(ExitOf(RunWith({FaultIn("norm")})), 0);
  EXPECT_EQ(ExitOf(RunWith({FaultIn("norm"), FaultIn("sum")})), 1);
  EXPECT_EQ(ExitOf(RunWith({FaultIn("norm"), FaultIn("sum", Cause::kDataRace)})), 1);
  EXPECT_EQ(ExitOf(RunWith({FaultIn("norm"), FaultIn("sum")}, false)), 0) << "a kernel's test, as released";

  EXPECT_THAT(Update(RunWith({FaultIn("norm")})),
              testing::AllOf(HasSubstr("format: 3"), HasSubstr("harmless"), HasSubstr("# ours")));
  EXPECT_EQ(ExitOf(RunWith({FaultIn("norm")})), 0);
  EXPECT_EQ(ExitOf(RunWith({FaultIn("sum")})), 1);
}

TEST_F(KnownFindings, NumbersTellLinesApartUnlessTheSourceIsGenerated) {
  for (const bool generated : {false, true}) {
    std::filesystem::remove(file_);
    Finding finding = FaultIn("norm");
    if (generated) finding.sites[0].file.clear();
    Update(RunWith({finding}));
    finding.sites[0].text = "y[i] = x[i + 4000];  // Wider.";
    EXPECT_EQ(ExitOf(RunWith({finding})), generated ? 0 : 1);
    finding.sites.push_back(FaultIn("norm").sites[0]);
    finding.sites[1].line = 8;
    EXPECT_EQ(ExitOf(RunWith({finding})), 1);
  }
}

TEST_F(KnownFindings, AMergeKeepsEachRunsFaultsInEitherOrder) {
  Update(RunWith({FaultIn("norm")}));
  kcheck::Run crashed = RunWith({FaultIn("norm")});
  crashed.results[0].verdict.also = OwnFailure{Cause::kCrash, "it exited with 1"};
  const Path known = folder_.path() / "known", other = folder_.path() / "other";
  WriteRun(RunWith({FaultIn("norm")}), known);
  for (const kcheck::Run& run : {crashed, RunWith({FaultIn("sum")})}) {
    WriteRun(run, other);
    EXPECT_EQ(ExitOf(MergeRuns({known, other}, folder_.path() / "out")), 1);
    EXPECT_EQ(ExitOf(MergeRuns({other, known}, folder_.path() / "out")), 1);
  }
}

TEST_F(KnownFindings, AKnownFindingHidesNeitherAnotherFailureNorAGap) {
  Update(RunWith({FaultIn("norm")}));
  kcheck::Run crashed = RunWith({FaultIn("norm")});
  crashed.results[0].verdict.also = OwnFailure{Cause::kCrash, "it exited with 1"};
  EXPECT_EQ(ExitOf(crashed), 1);
  kcheck::Run cut = RunWith({FaultIn("norm")});
  cut.complete = false;
  cut.only_left_out = cut.results[0].verdict.left_out = true;
  cut.results[0].verdict.gap = "the emulator lacks pipes";
  EXPECT_EQ(ExitOf(cut), 3);
  for (const kcheck::Run& run : {crashed, cut}) {
    Update(run);
    EXPECT_EQ(ExitOf(run), 0);
  }
}

TEST_F(KnownFindings, AnEntryGoesOnlyWhenItsOwnCommandShowsItMended) {
  const std::string known = Update(RunWith({FaultIn("norm")}));
  kcheck::Run other_command = RunWith({}), not_launched = RunWith({}), blind = RunWith({});
  other_command.results[0].case_file = "b.yaml";
  not_launched.results[0].verdict.launched = {"sum"};
  blind.results[0].verdict.unchecked_because = "zeros would pass";
  for (const kcheck::Run& run : {other_command, not_launched, blind}) EXPECT_EQ(Update(run), known);
  EXPECT_THAT(Update(RunWith({})), Not(HasSubstr("norm")));
}

TEST_F(KnownFindings, WrongNumbersGoOnlyAfterACheckOfNumbers) {
  WriteFile(file_, "failures: [{device: cpu, case: a.yaml, test: infer, cause: wrong-result}]");
  kcheck::Run run = RunWith({}, false);
  run.results[0].verdict.numerics = Numerics::kUnchecked;
  EXPECT_THAT(Update(run), HasSubstr("wrong-result"));
  run.results[0].verdict.numerics = Numerics::kChecked;
  EXPECT_THAT(Update(run), Not(HasSubstr("wrong-result")));
}

TEST(Sarif, AFaultOfSeveralDevicesIsOneResultAndItsTextStaysText) {
  kcheck::Run run = RunWith({FaultIn("norm")});
  run.results.push_back(run.results[0]);
  run.results[1].device = "[a](b){0}";
  const Json results = Json::parse(FormatSarif(run)).at("runs").at(0).at("results");
  ASSERT_EQ(results.size(), 1);
  EXPECT_EQ(results[0].at("locations").at(0).at("physicalLocation").dump(),
            R"({"artifactLocation":{"uri":"src/ops/a%20b.cl"},"region":{"startLine":7}})");
  EXPECT_THAT(results[0].at("message").at("text").get<std::string>(), HasSubstr(R"(on \[a\](b){{0}}, cpu)"));
}

TEST(FindingRecords, ComeBackAsTheyWereWritten) {
  Result result = RunWith({FaultIn("norm"), FaultIn("sum")}).results[0];
  result.verdict.findings[0].sites[0].callers = {{.function = "outer", .file = "a.cl", .line = 9}};
  result.verdict.findings[1].host = {{{.function = "main", .module = "infer"}}, "./infer", "test_a"};
  result.verdict.also = OwnFailure{Cause::kCrash, "it exited with 1"};
  const Json record = ToJson(result);
  EXPECT_EQ(record.at("findings").at(0).at("stack").size(), 2);
  EXPECT_EQ(ToJson(ResultFromJson(record)), record);
}

}  // namespace
}  // namespace kcheck
