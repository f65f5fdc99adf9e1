// The one rule from attempts to a verdict, against a target that follows a script.
#include "harness/trial/decide.h"

#include <gmock/gmock.h>

#include <random>

#include "core/text.h"
#include "harness/oracles/binding.h"
#include "harness/oracles/oracles.h"
#include "harness/trial/kernel_subject.h"
#include "tests/support/scripted_target.h"

namespace kcheck {
namespace {

struct Decided {
  Verdict verdict;
  std::string runs;  // For each run: u as usual, o in another worker, f in a fresh one, n with no cache; in
                     // capitals where shared.
};

// A letter for each run: P passes, W and X are wrong in two ways, C crashes, B does not build, L loses the
// link. The last repeats.
Decided DecideOn(const std::string& script, const TrialRules& rules = {}, bool shared = false,
                 const Abilities& abilities = {}) {
  const Test test{.name = "t", .reference = OperatorReference{{.name = "identity"}}};
  Variant variant{.test = &test,
                  .job = {.source = "alone",
                          .buffers = {{"x", Role::kIn, {ElementType::kFloat, {8}}},
                                      {"y", Role::kOut, {ElementType::kFloat, {8}}}},
                          .launches = {{.global = {8}, .args = {BufferArgument(0), BufferArgument(1)}}}}};
  BindReference(variant);
  Decided decided;
  const ScriptedTarget target(
      [&](const Job& job, const RunOptions& options) -> Outcome {
        const char next = script[std::min(decided.runs.size(), script.size() - 1)];
        const char how = options.uncached ? 'n' : options.fresh ? 'f' : options.other_worker ? 'o' : 'u';
        decided.runs += job.source == "shared" ? static_cast<char>(std::toupper(how)) : how;
        if (next == 'W') return OutcomeOfWriting(job, 7);
        if (next == 'X') return OutcomeOfWriting(job, 8);
        if (next == 'C') return {.end = Outcome::End::kDied, .phase = Phase::kLaunch, .signal = 11};
        if (next == 'B') return {.end = Outcome::End::kRefused, .phase = Phase::kBuild, .code = -11};
        return next == 'L' ? Outcome{.end = Outcome::End::kLost, .log = "the link closed"} : Outcome();
      },
      abilities);
  KernelSettings settings{.probe = rules.probe};
  if (shared) {
    settings.shared = {[](Job job) { return job.source = "shared", job; }, [] {}};
  }
  Sessions sessions;
  KernelSubject subject(variant, target, OracleFor(variant), sessions, settings);
  decided.verdict = Decide(subject, rules).verdict;
  return decided;
}

std::string Told(const Decided& decided) {
  return std::string(Name(decided.verdict.status)) + " " + decided.runs;
}

TEST(Decide, APassIsRunOnceAndAFailureIsConfirmedWithNoCache) {
  EXPECT_EQ(Told(DecideOn("P")), "pass u");
  EXPECT_EQ(DecideOn("P").verdict.numerics, Numerics::kChecked);
  EXPECT_EQ(Told(DecideOn("W")), "fail un");
  EXPECT_EQ(DecideOn("WC").verdict.cause, Cause::kCrash);
}

TEST(Decide, OnlyTheSameWrongValuesFromAnotherWorkerSpareAFreshOne) {
  const TrialRules rules{.reuses_workers = true};
  EXPECT_EQ(Told(DecideOn("W", rules)), "fail uo");
  EXPECT_EQ(Told(DecideOn("WP", rules)), "flaky uo");
  EXPECT_EQ(Told(DecideOn("WX", rules)), "fail uon");
  EXPECT_EQ(Told(DecideOn("WXP", rules)), "flaky uon");
  EXPECT_EQ(Told(DecideOn("WLLW", rules)), "fail uoon");
  EXPECT_EQ(Told(DecideOn("C", rules)), "fail un");
  EXPECT_EQ(Told(DecideOn("W", rules, true)), "fail Un");
  EXPECT_EQ(Told(DecideOn("W", {.confirmations = 3, .reuses_workers = true})), "fail unff");
  EXPECT_EQ(Told(DecideOn("PW", {.probe = true, .repeats = 1, .reuses_workers = true})), "flaky uu");
}

TEST(Decide, AFailureThatGoesIsAFlake) {
  EXPECT_EQ(Told(DecideOn("WP")), "flaky un");
  EXPECT_EQ(DecideOn("CP").verdict.cause, Cause::kCrash);
}

TEST(Decide, ALostLinkIsTriedAgainAndUndoesNoFailure) {
  EXPECT_EQ(Told(DecideOn("LP")), "pass uu");
  EXPECT_EQ(Told(DecideOn("L")), "error uu");
  EXPECT_EQ(Told(DecideOn("L", {}, false, {.retries_lost_jobs = true})), "error u");
  const Decided seen = DecideOn("WL");
  EXPECT_EQ(Told(seen), "fail unn");
  EXPECT_THAT(seen.verdict.details, testing::Contains(testing::HasSubstr("seen once")));
}

TEST(Decide, ASharedProgramTakesTheBlameOnlyWhereItFailsEveryTime) {
  EXPECT_EQ(Told(DecideOn("WPPPPPW", {}, true)), "pass UnnnnnFFFFF");
  EXPECT_EQ(Told(DecideOn("WPPPPPWWP", {}, true)), "flaky UnnnnnFFF");
  EXPECT_EQ(Told(DecideOn("WPW", {}, true)), "flaky Unn");
  EXPECT_EQ(Told(DecideOn("BP", {}, true)), "pass Uu");
}

TEST(Decide, AProbeMustPassEachRepeat) {
  EXPECT_EQ(Told(DecideOn("W", {.probe = true, .repeats = 2})), "fail f");
  EXPECT_EQ(Told(DecideOn("P", {.probe = true, .repeats = 2})), "pass fff");
  EXPECT_EQ(Told(DecideOn("PPW", {.probe = true, .repeats = 2})), "flaky fff");
  EXPECT_EQ(Told(DecideOn("PL", {.probe = true, .repeats = 2})), "error fff");
}

TEST(Decide, ManyConfirmationsTellASteadyFailureFromAFlake) {
  EXPECT_EQ(Told(DecideOn("WWWWP", {.confirmations = 6})), "flaky unfff");
  EXPECT_EQ(Told(DecideOn("W", {.confirmations = 6})), "fail unfffff");
}

TEST(Decide, OnAnyScriptASeenFailureStandsAndNothingSeenIsNoPass) {
  std::mt19937 random(1);
  for (int turn = 0; turn < 2000; ++turn) {
    std::string script;
    for (int i = 0; i < 40; ++i) script += "PPWCLL"[random() % 6];
    const TrialRules rules{random() % 2 == 0, static_cast<int>(random() % 3),
                           1 + static_cast<int>(random() % 3)};
    const Decided decided = DecideOn(script, rules);
    const std::string seen = script.substr(0, decided.runs.size());
    const bool failed = seen.find_first_of("WC") != std::string::npos;
    ASSERT_EQ(decided.verdict.failed(), failed) << seen;
    ASSERT_EQ(decided.verdict.status == Status::kFlaky, failed && Contains(seen, "P")) << seen;
    ASSERT_TRUE(Contains(seen, "P") || !decided.verdict.succeeded()) << seen;
  }
}

}  // namespace
}  // namespace kcheck
