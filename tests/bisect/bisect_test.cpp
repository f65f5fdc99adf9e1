// The bisector against brute force, and on the cases that mislead a plain bisection.
#include <gmock/gmock.h>

#include "tests/bisect/seeded_failures.h"

namespace kcheck {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// Every schedule has a verdict of its own, with figures that follow no rule.
SeededFailure Noise(FailureMaker& maker) {
  std::vector<int> sizes(maker.Between(1, 4));
  for (int& size : sizes) size = maker.Between(1, 4);
  SeededFailure failure{.space = SpaceOfSizes(sizes)};
  for (const int size : sizes) failure.failing.push_back(maker.Between(0, size - 1));
  const int rarity = maker.Between(2, 30);
  std::map<Schedule, Verdict> verdicts;
  ForEachSchedule(failure.space, [&](const Schedule& schedule) {
    const std::array<Verdict, 4> bad = {Fails(Cause::kCrash), Verdict{.status = Status::kFlaky},
                                        Verdict{.status = Status::kSkip},
                                        Needing(Cause::kLocalMemory, maker.Between(101, 104), 100)};
    verdicts[schedule] = maker.Between(1, rarity) == 1 ? Passes() : bad[maker.Between(0, 3)];
  });
  verdicts[failure.failing] = Needing(Cause::kLocalMemory, 102, 100);
  if (sizes.size() > 1 && maker.Between(0, 1) == 0)
    failure.space.where.emplace_back("K0 != 2 * K1", Location{});
  failure.behaviour = [verdicts](const Schedule& schedule) { return verdicts.at(schedule); };
  return failure;
}

TEST(Bisect, EqualsBruteForceOnRandomSmallSpaces) {
  FailureMaker maker(1);
  for (int round = 0; round < 500; ++round) {
    const SeededFailure failure = Noise(maker);
    std::set<Schedule> probed;
    Prober prober = ProberOf([&](const Schedule& schedule) {
      EXPECT_TRUE(failure.space.Allows(schedule));
      EXPECT_TRUE(probed.insert(schedule).second);
      return failure.behaviour(schedule);
    });
    prober.width = maker.Between(1, 5);
    const Diagnosis found = BisectSeeded(failure, prober);
    const Diagnosis truth = BruteForce(failure);
    ASSERT_EQ(FixesOf(found), FixesOf(truth)) << "round " << round;
    EXPECT_EQ(found.responsible, truth.responsible);
    EXPECT_EQ(found.probes, probed.size());
    EXPECT_TRUE(found.complete && !found.inferred);
  }
}

TEST(Bisect, KeepsToItsBudgetAndNeverBlamesWrongly) {
  FailureMaker maker(2);
  int incomplete = 0;
  int inferred = 0;
  for (int round = 0; round < 400; ++round) {
    const SeededFailure failure = maker.Make(round % 4 != 0, 100, 600);
    Prober prober = ProberOf(failure.behaviour);
    prober.budget = maker.Between(1, 99);
    prober.width = maker.Between(1, 3);
    const Diagnosis found = BisectSeeded(failure, prober);
    const Diagnosis truth = BruteForce(failure);
    SCOPED_TRACE(failure.kind + ", round " + std::to_string(round));
    EXPECT_LE(found.probes, prober.budget);
    EXPECT_TRUE(BlamesOnly(found, truth));
    EXPECT_TRUE(!found.complete || FixesOf(found) == FixesOf(truth));
    incomplete += !found.complete;
    inferred += found.complete && found.inferred;
  }
  EXPECT_GT(incomplete, 20);
  EXPECT_GT(inferred, 20);
}

TEST(Bisect, TakesTheEarlierValueOnATie) {
  const SeededFailure failure{"", SpaceOfSizes({5}), {2}, [](const Schedule& schedule) {
                                return schedule[0] == 2 ? Fails(Cause::kCrash) : Passes();
                              }};
  EXPECT_THAT(FixesOf(BisectSeeded(failure, ProberOf(failure.behaviour))), ElementsAre("K0=2"));
}

TEST(Bisect, FindsTwoKnobsAmongAMillionSchedulesAndRunsBothSidesOfTheBoundary) {
  std::set<Schedule> probed;
  const SeededFailure failure{
      "", SpaceOfSizes({10, 10, 10, 10, 10, 10}), {3, 9, 3, 3, 9, 3}, [&](const Schedule& s) {
        probed.insert(s);
        return Needing(Cause::kLocalMemory, (1 << s[1]) + (1 << s[4]), 64);
      }};
  const Diagnosis found = BisectSeeded(failure, ProberOf(failure.behaviour));
  ASSERT_THAT(FixesOf(found), ElementsAre("K1=32 K4=32"));
  EXPECT_EQ(found.fixes[0].needed, 64);
  EXPECT_TRUE(found.complete && found.inferred);
  EXPECT_LT(found.probes, 90);
  EXPECT_TRUE(probed.contains({3, 6, 3, 3, 5, 3}) && probed.contains({3, 5, 3, 3, 6, 3}));
}

TEST(Bisect, FindsAFarFixWhereTheBudgetCannotCoverAllPairs) {
  const SeededFailure failure{
      "", SpaceOfSizes(std::vector<int>(10, 6)), Schedule(10, 5),
      [](const Schedule& s) { return s[7] > 1 || s[8] > 0 ? Fails(Cause::kCrash) : Passes(); }};
  const Diagnosis found = BisectSeeded(failure, ProberOf(failure.behaviour));
  EXPECT_THAT(FixesOf(found), ElementsAre("K7=2 K8=1"));
  EXPECT_FALSE(found.complete);
}

TEST(Bisect, StopsInAVastSpaceThatNoKnobCures) {
  const SeededFailure failure{"", SpaceOfSizes(std::vector<int>(20, 4)), Schedule(20, 2),
                              [](const Schedule&) { return Needing(Cause::kLocalMemory, 200, 100); }};
  const Diagnosis found = BisectSeeded(failure, ProberOf(failure.behaviour));
  EXPECT_THAT(found.responsible, IsEmpty());
  EXPECT_TRUE(found.complete && found.inferred);
}

TEST(Bisect, BlamesNoPairPastAProbeThatWasLost) {
  const SeededFailure failure{"", SpaceOfSizes({2, 2}), {1, 1}, [](const Schedule& schedule) {
                                if (schedule == Schedule{0, 1}) return Verdict{.status = Status::kError};
                                return schedule[0] == 0 ? Passes() : Fails(Cause::kCrash);
                              }};
  const Diagnosis found = BisectSeeded(failure, ProberOf(failure.behaviour));
  EXPECT_THAT(found.responsible, IsEmpty());
  EXPECT_FALSE(found.complete);
}

TEST(Bisect, SpendsNoProbeOnWhatIsKnown) {
  FailureMaker maker(3);
  for (int round = 0; round < 50; ++round) {
    const SeededFailure failure = maker.Make(round % 2 == 0, 100, 600);
    const Diagnosis found = BisectSeeded(failure, {.known = failure.behaviour, .budget = 0});
    EXPECT_EQ(FixesOf(found), FixesOf(BruteForce(failure)));
    EXPECT_TRUE(found.complete);
  }
}

TEST(Bisect, AWrongResultIsNotCuredByAnUncheckedRun) {
  const Verdict wrong{.status = Status::kFail, .cause = Cause::kWrongResult, .numerics = Numerics::kChecked};
  const Diagnosis found =
      Bisect(SpaceOfSizes({2}), {1}, wrong, ProberOf([](const Schedule&) { return Verdict{}; }));
  EXPECT_THAT(found.fixes, IsEmpty());
  EXPECT_FALSE(found.complete);
}

TEST(Bisect, ARiskOfAnotherCauseIsAFixThatSaysSo) {
  const Verdict risky{.status = Status::kRisk, .cause = Cause::kRegisters, .numerics = Numerics::kChecked};
  const Prober prober = ProberOf([&](const Schedule&) { return Verdict(risky); });
  const Diagnosis found = Bisect(SpaceOfSizes({2}), {1}, Fails(Cause::kLocalMemory), prober);
  ASSERT_EQ(found.fixes.size(), 1);
  EXPECT_EQ(found.fixes[0].risk, Cause::kRegisters);
  EXPECT_THAT(Bisect(SpaceOfSizes({2}), {1}, risky, prober).fixes, IsEmpty());
}

TEST(Bisect, PassesOverSchedulesWhoseRuleCannotBeEvaluated) {
  Space space = SpaceOfSizes({3});
  space.where.emplace_back("8 / (K0 - 2)", Location{});
  const Prober prober = ProberOf([](const Schedule&) { return Passes(); });
  EXPECT_THAT(FixesOf(Bisect(space, {2}, Fails(Cause::kCrash), prober)), ElementsAre("K0=1"));
}

}  // namespace
}  // namespace kcheck
