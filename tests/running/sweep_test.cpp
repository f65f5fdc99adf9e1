#include "harness/planning/sweep.h"

#include <gmock/gmock.h>

#include <random>
#include <set>

namespace kcheck {
namespace {

Space SpaceOfSizes(const std::vector<int>& sizes) {
  Space space;
  for (const int size : sizes) {
    Knob& knob = space.knobs.emplace_back(Knob{"K" + std::to_string(space.knobs.size())});
    for (int64_t value = 0; value < size; ++value) knob.values.emplace_back(value);
  }
  return space;
}

std::vector<Schedule> Chosen(const Space& space, const SweepSettings& settings) {
  return ChooseSchedules(space, std::vector<std::optional<int>>(space.knobs.size()), settings).schedules;
}

std::set<std::vector<size_t>> PairsIn(const std::vector<Schedule>& schedules) {
  std::set<std::vector<size_t>> pairs;
  for (const Schedule& schedule : schedules) {
    for (size_t i = 0; i < schedule.size(); ++i) {
      for (size_t j = 0; j < i; ++j)
        pairs.insert({i, j, static_cast<size_t>(schedule[i]), static_cast<size_t>(schedule[j])});
    }
  }
  return pairs;
}

TEST(Sweep, PairwiseCoversEveryPairThatTheFullSweepHas) {
  std::mt19937 random(2);
  for (uint64_t seed = 0; seed < 20; ++seed) {
    std::vector<int> sizes(3 + random() % 2);
    for (int& size : sizes) size = 2 + static_cast<int>(random() % 3);
    Space space = SpaceOfSizes(sizes);
    space.where.emplace_back("K0 + K1 + K2 != 2", Location());
    EXPECT_EQ(PairsIn(Chosen(space, {.pairwise = true, .seed = seed})), PairsIn(Chosen(space, {})));
  }
}

TEST(Sweep, AMillionSchedulesTakeUnderFortyPairwise) {
  const std::vector<Schedule> chosen = Chosen(SpaceOfSizes(std::vector<int>(10, 4)), {.pairwise = true});
  EXPECT_EQ(PairsIn(chosen).size(), 45U * 16);
  EXPECT_LT(chosen.size(), 40U);
}

TEST(Sweep, ASampleIsDistinctAllowedAndRepeatable) {
  Space space = SpaceOfSizes(std::vector<int>(30, 5));
  space.where.emplace_back("K0 > K1", Location());
  const std::vector<Schedule> chosen = Chosen(space, {.sample = 50});
  EXPECT_EQ(std::set<Schedule>(chosen.begin(), chosen.end()).size(), 50U);
  for (const Schedule& schedule : chosen) EXPECT_GT(schedule[0], schedule[1]);
  EXPECT_EQ(chosen, Chosen(space, {.sample = 50}));
  EXPECT_NE(chosen, Chosen(space, {.sample = 50, .seed = 2}));
}

TEST(Sweep, PairwiseGoesOnPastAFirstKnobThatIsMostlyRuledOut) {
  Space space = SpaceOfSizes({20, 20});
  space.where.emplace_back("K0 == 19", Location());
  EXPECT_EQ(Chosen(space, {.pairwise = true}).size(), 20U);
}

}  // namespace
}  // namespace kcheck
