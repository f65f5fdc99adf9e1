// The journal and the identities, over whole runs on a scripted target.
#include <gmock/gmock.h>

#include "core/npy.h"
#include "core/text.h"
#include "harness/loading/case_file.h"
#include "harness/planning/shards.h"
#include "harness/running/completeness.h"
#include "harness/running/identity.h"
#include "reports/merge.h"
#include "reports/output_folder.h"
#include "reports/results_file.h"
#include "tests/support/scripted_target.h"

namespace kcheck {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

constexpr std::string_view kSweepCase = R"(
tests:
  - name: copy
    params: {N: 8}
    knobs: {V: [1, 2, 3, 4]}
    code: "#include \"a.h\"\nkernel void k(global float* x, global float* y, int n) {}"
    global: [N]
    args: [{in: x, shape: [N], fill: {file: x.npy}}, {out: y, shape: [N]}, {scalar: n, type: int, value: 5}]
    reference: {op: identity}
)";

class ScriptedRun : public testing::Test {
 protected:
  struct Options {
    bool resume = false;
    Bindings settings;
    Profile profile{.name = "scripted"};
    bool reachable = true;
    int variants_in_time = 1000;
  };

  ScriptedRun() {
    Write("case.yaml", kSweepCase);
    Write("a.h", "// one");
    WriteInput(1);
  }
  Path At(const Path& name) const { return folder_.path() / name; }
  void Write(const Path& name, std::string_view text) const { WriteFile(At(name), text); }
  void WriteInput(double first) const {
    Write("x.npy", FormatNpy(FromDoubles({ElementType::kFloat, {8}},
                                         std::vector<double>{first, 2, 3, 4, 5, 6, 7, 8})));
    // A file is hashed again when its time has changed, and clocks are coarse.
    std::filesystem::last_write_time(
        At("x.npy"), std::filesystem::file_time_type(std::chrono::seconds(static_cast<int>(first))));
  }
  std::vector<PlannedTest> Planned(const PlanSettings& settings = {}) const {
    return CheckedPlan({LoadCaseFile(At("case.yaml"), settings.settings)}, settings);
  }

  // Only V=3 is wrong.
  kcheck::Run RunCase(const Options& options) {
    runs_ = 0;
    const std::vector<PlannedTest> tests = Planned({.settings = options.settings});
    const ScriptedTarget target(
        [&](const Job& job, const RunOptions& how) {
          before_run_(how);
          runs_ += how.fresh ? 0 : 1;
          return Contains(job.source, "#define V 3") ? OutcomeOfWriting(job, 0) : Outcome();
        },
        {}, options.profile);
    std::vector<Assignment> assignments;
    assignments.reserve(tests.size());
    for (const PlannedTest& planned : tests)
      assignments.push_back(options.reachable ? Assignment{&planned, {&target}}
                                              : Assignment{&planned, {}, {"scripted"}});
    kcheck::Run run{.complete = true};
    ResultLog log(At("out"), options.resume, run);
    TargetCatalog catalog({.find_profile = [](const std::string& /*name*/) { return std::nullopt; }});
    RunResources resources{catalog, MemoryBudget(1 << 30)};
    const RunSettings settings{.out = At("out"),
                               .out_of_time = [&] { return runs_ >= options.variants_in_time; }};
    bool interrupted = false;
    try {
      KeepUnreachable(assignments, settings, log, run);
      RunAssignments(assignments, 1, options.variants_in_time < 1000, resources, settings, log);
    } catch (const Interrupted&) {
      interrupted = true;
    }
    Gather(assignments, interrupted, log, run);
    return run;
  }

  static std::vector<std::string_view> Statuses(const std::vector<Result>& results) {
    std::vector<std::string_view> statuses;
    statuses.reserve(results.size());
    for (const Result& result : results) statuses.push_back(Name(result.verdict.status));
    return statuses;
  }
  std::string Journal() const { return ReadTextFile(At("out/results.jsonl")); }

  TemporaryFolder folder_;
  int runs_ = 0;
  std::function<void(const RunOptions&)> before_run_ = [](const RunOptions& /*how*/) {};
};

TEST_F(ScriptedRun, AFailureIsInTheJournalBeforeItsFirstProbe) {
  std::vector<Result> at_first_probe;
  before_run_ = [&](const RunOptions& how) {
    if (!how.fresh || how.uncached) return;
    at_first_probe = ReadJournal(At("out/results.jsonl"));
    throw Interrupted();
  };
  const kcheck::Run cut = RunCase({.settings = {{"V", 3}}});
  EXPECT_THAT(Statuses(at_first_probe), ElementsAre("fail"));
  EXPECT_THAT(Statuses(cut.results), ElementsAre("fail"));
  EXPECT_FALSE(cut.complete);

  before_run_ = [](const RunOptions& /*how*/) {};
  const kcheck::Run resumed = RunCase({.resume = true, .settings = {{"V", 3}}});
  ASSERT_TRUE(resumed.results.at(0).diagnosis);
  EXPECT_THAT(resumed.results[0].diagnosis->responsible, ElementsAre("V"));
}

TEST_F(ScriptedRun, AFailureStandsWhereItsDumpCannotBeWritten) {
  Write("out/dumps", "a file in the folder's place");
  const kcheck::Run run = RunCase({});
  EXPECT_THAT(Statuses(run.results), ElementsAre("pass", "pass", "fail", "pass"));
  EXPECT_THAT(run.results[2].verdict.details.back(), HasSubstr("no dump: cannot write"));
}

TEST_F(ScriptedRun, TheJournalOnlyGrowsAndANarrowRunLosesNothing) {
  RunCase({});
  const std::string first = Journal();
  EXPECT_THAT(Statuses(RunCase({.resume = true, .settings = {{"V", 2}}}).results), ElementsAre("pass"));
  EXPECT_THAT(Statuses(RunCase({.resume = true}).results), ElementsAre("pass", "pass", "fail", "pass"));
  EXPECT_EQ(runs_, 0);
  EXPECT_TRUE(Journal().starts_with(first));
}

TEST_F(ScriptedRun, ResultsOutliveADeviceThatIsDownButNotAChangeOfSource) {
  RunCase({});
  EXPECT_THAT(Statuses(RunCase({.resume = true, .reachable = false}).results),
              ElementsAre("pass", "pass", "fail", "pass"));
  Write("a.h", "// two");
  EXPECT_THAT(RunCase({.resume = true, .reachable = false}).results, testing::IsEmpty());
}

TEST_F(ScriptedRun, ALineThatWasCutShortDoesNotSpoilTheNext) {
  RunCase({});
  Write("out/results.jsonl", Journal() + R"({"case":"cut)");
  RunCase({.resume = true});
  EXPECT_EQ(runs_, 0);
  EXPECT_EQ(LatestIn(ReadJournal(At("out/results.jsonl")), 0).size(), 4U);
}

TEST_F(ScriptedRun, AKilledRunsReportHasNoStaleResultAndEachFailureOnce) {
  RunCase({});
  EXPECT_THAT(Statuses(MergeRuns({At("out")}, At("all")).results),
              ElementsAre("pass", "pass", "fail", "pass"));
  Write("a.h", "// two");
  RunCase({.resume = true, .variants_in_time = 1});
  EXPECT_THAT(Statuses(MergeRuns({At("out")}, At("all")).results), ElementsAre("pass"));
}

TEST_F(ScriptedRun, AnythingThatCanChangeAVerdictRunsAgain) {
  RunCase({});
  const auto runs_after = [&](const Options& options) {
    RunCase(options);
    return runs_;
  };
  const Options resume{.resume = true};
  Write("case.yaml", std::string(kSweepCase) + "    # a comment\n");
  EXPECT_EQ(runs_after(resume), 0);
  for (const auto& [from, to] : {std::pair{"value: 5", "value: 6"},
                                 {"identity", "relu"},
                                 {"global: [N]", "global: [N]\n    local: [2]"},
                                 {"global: [N]", "global: [N]\n    offset: [2]"},
                                 {"global: [N]", "global: [N]\n    timeout: 5"},
                                 {"global: [N]", "global: [N]\n    options: -DX"},
                                 {"global: [N]", "global: [N]\n    tolerance: {abs: 0.1}"},
                                 {"{file: x.npy}", "{uniform: [0, 1]}"}}) {
    Write("case.yaml", ReplaceAll(kSweepCase, from, to));
    EXPECT_EQ(runs_after(resume), 4) << to;
  }
  Write("case.yaml", kSweepCase);
  EXPECT_EQ(runs_after({.resume = true, .profile = {.name = "scripted", .driver_version = "2"}}), 4);
  EXPECT_EQ(runs_after({.resume = true, .profile = {.name = "scripted", .max_work_item_sizes = {64}}}), 4);
  WriteInput(9);
  EXPECT_EQ(runs_after(resume), 4);
  Write("a.h", "// two");
  EXPECT_EQ(runs_after(resume), 4);
}

TEST_F(ScriptedRun, AReferenceKernelsHeaderIsPartOfTheWork) {
  Write("case.yaml", ReplaceAll(kSweepCase, "{op: identity}", R"({code: "#include \"r.h\"", global: [N]})"));
  const auto identity = [&](std::string_view header) {
    Write("r.h", header);
    const std::vector<PlannedTest> tests = Planned();
    return WorkIdentity(MakeVariant(tests[0].test, {0}), TestIdentity(tests[0]));
  };
  EXPECT_EQ(identity("// one"), identity("// one"));
  EXPECT_NE(identity("// one"), identity("// two"));
}

TEST_F(ScriptedRun, AResumedResultIsHeldAgainstTodaysExpectations) {
  RunCase({});
  Write("case.yaml", std::string(kSweepCase) + "    expect: {device: SCRIPTED, when: V == 3}\n");
  EXPECT_EQ(RunCase({.resume = true}).results.at(2).standing, Standing::kKnown);
  Write("case.yaml", std::string(kSweepCase) + "    expect: {status: flaky}\n");
  EXPECT_EQ(RunCase({}).results.at(2).standing, Standing::kPlain);
}

TEST_F(ScriptedRun, ATimeBudgetIsSharedAmongTestsAndOneLeftUnrunIsAGap) {
  const std::string second = ReplaceAll(kSweepCase.substr(kSweepCase.find("  - name")), "copy", "other");
  Write("case.yaml", std::string(kSweepCase) + second);
  EXPECT_FALSE(RunCase({.variants_in_time = 1}).complete);
  const kcheck::Run sampled = RunCase({.variants_in_time = 2});
  EXPECT_TRUE(sampled.complete);
  EXPECT_EQ(sampled.results.at(1).test, "other");
}

TEST_F(ScriptedRun, ShardsAgreeWhateverTheirOrderButNotWithAnotherSource) {
  const auto shard = [&](bool shuffled) {
    std::vector<PlannedTest> tests = Planned({.sweep = {.shuffled = shuffled}});
    std::string identity = PlanIdentity(tests, {"cpu"}, true);
    KeepShard(tests, 2, 2);
    return std::pair(identity, std::set(tests.at(0).variants.begin(), tests[0].variants.end()));
  };
  const auto plain = shard(false);
  EXPECT_EQ(shard(true), plain);
  EXPECT_THAT(plain.second, ElementsAre(Schedule{1}, Schedule{3}));
  Write("a.h", "// two");
  EXPECT_NE(shard(false).first, plain.first);
}

TEST_F(ScriptedRun, AReportThatTheUserWroteOrEditedIsNotReplaced) {
  WriteRun(RunCase({}), At("out"));
  for (const char* name :
       {"out/summary.md", "out/junit.xml", "out/report.html", "out/results.json", "out/results.jsonl"}) {
    const std::string ours = ReadTextFile(At(name)), edited = " " + ours;
    Write(name, edited);
    EXPECT_THROW(RunCase({}), InputError) << name;
    EXPECT_EQ(ReadTextFile(At(name)), edited);
    Write(name, ours);
  }
  EXPECT_EQ(RunCase({}).results.size(), 4U);
}

TEST_F(ScriptedRun, AFolderOfTheFirstReleaseIsUsedAndItsReportsKept) {
  std::filesystem::copy(KCHECK_SOURCE_DIR "/tests/reports/samples", At("out"));
  Write("out/summary.md", "perhaps edited");
  EXPECT_EQ(RunCase({.resume = true}).results.size(), 4U);
  EXPECT_EQ(ReadTextFile(At("out/summary.md.old")), "perhaps edited");
}

}  // namespace
}  // namespace kcheck
