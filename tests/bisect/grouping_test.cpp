// Groups of failures, and the rules that separate them.
#include "harness/diagnosis/grouping.h"

#include <gmock/gmock.h>

#include "tests/bisect/seeded_failures.h"

namespace kcheck {
namespace {

std::vector<Result> SweepOf(const Space& space, const Behaviour& behaviour) {
  std::vector<Result> results;
  ForEachSchedule(space, [&](const Schedule& schedule) {
    results.push_back({.test = "t", .knobs = space.ValuesOf(schedule), .verdict = behaviour(schedule)});
  });
  return results;
}

TEST(Grouping, FindsTheRuleThatAPersonWouldWrite) {
  Space space = SpaceOfSizes({5, 5, 3});
  space.knobs.push_back({"LAYOUT", {"rows", "columns", "tiles"}});
  for (const std::string rule :
       {"K0 <= 4", "K1 >= 4", "K0 != 4", "K0 >= 2 && K0 <= 8", "K2 == 2", "LAYOUT != 'tiles'",
        "K0 * K1 <= 32", "K0 + K1 <= 12", "K0 * K1 * K2 <= 64", "K1 <= K0", "K0 <= 4 || LAYOUT != 'rows'",
        "K1 <= 4 && K0 != 2", "(K1 != 2 || K2 != 2) && K0 <= 8"}) {
    const Expression passes(rule, {});
    const auto groups = GroupFailures(SweepOf(space, [&](const Schedule& schedule) {
      return passes.Evaluate(space.Bind(schedule)) != 0 ? Passes() : Fails(Cause::kCrash);
    }));
    ASSERT_EQ(groups.size(), 1);
    EXPECT_EQ(groups[0].where, rule);
  }
}

TEST(Grouping, EveryRuleKeepsThePassesAndDropsItsGroup) {
  FailureMaker maker(1);
  int rules = 0;
  for (int round = 0; round < 150; ++round) {
    const SeededFailure failure = maker.Make(round % 2 == 0, 16, 200);
    const std::vector<Result> results = SweepOf(failure.space, failure.behaviour);
    for (const FailureGroup& group : GroupFailures(results)) {
      if (group.where.empty()) continue;
      ++rules;
      const Expression rule(group.where, {});
      const auto keeps = [&](const Result& r) {
        return rule.Evaluate({r.knobs.begin(), r.knobs.end()}) != 0;
      };
      for (const size_t member : group.members) ASSERT_FALSE(keeps(results[member])) << group.where;
      for (const Result& result : results)
        ASSERT_TRUE(result.verdict.failed() || keeps(result)) << group.where;
    }
  }
  EXPECT_GT(rules, 80);
}

TEST(Grouping, TellsSignaturesAndDevicesApart) {
  std::vector<Result> results =
      SweepOf(SpaceOfSizes({4}), [](const Schedule&) { return Fails(Cause::kCrash); });
  results[1].verdict.signature = "another";
  results[2].device = "another";
  const auto groups = GroupFailures(results);
  ASSERT_EQ(groups.size(), 3);
  EXPECT_THAT(groups[0].members, testing::ElementsAre(0, 3));
  EXPECT_EQ(groups[0].where, "");
}

}  // namespace
}  // namespace kcheck
