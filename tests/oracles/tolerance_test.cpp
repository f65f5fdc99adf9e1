// Spreads from runs, and widths and ranges from spreads.
#include "harness/oracles/tolerance.h"

#include "tests/oracles/small_job.h"

namespace kcheck::testing {
namespace {

using ::testing::DoubleNear;
using enum ElementType;

TEST(Spread, IsTheBiasAndTheDeviationOfEachElement) {
  const Spread spread =
      SpreadOf({1, 5, INFINITY}, {TensorOf({2, 5, 1}), TensorOf({3, 5, 2}), TensorOf({4, 5, 3})});
  EXPECT_THAT(spread.bias, ElementsAre(2, 0, 0));
  EXPECT_THAT(spread.deviation, ElementsAre(1, 0, 0));
}

TEST(Spread, OfAnIntegerIsItsFarthestRun) {
  const Spread spread = SpreadOf({7}, {TensorOf({7}, kInt), TensorOf({4}, kInt), TensorOf({8}, kInt)});
  EXPECT_THAT(spread.bias, ElementsAre(3));
  EXPECT_THAT(spread.deviation, ElementsAre(0));
}

TEST(Spread, LeavesOutTheLastRoundingToAHalf) {
  const Tensor low = TensorOf({1}, kHalf), high = TensorOf({1 + 0x1p-10}, kHalf);
  EXPECT_THAT(SpreadOf({1}, {low, high, low, high}).deviation, ElementsAre(0));
}

TEST(Spread, IsMeasuredOrGivesAFindingOrAReason) {
  const Job job = SmallJob(1, 1);
  const auto measure = [&](const Runners& runners) {
    return MeasureSpread(job, FirstRound(job), {}, 4, runners);
  };
  EXPECT_THAT(measure(NoisyEmulator({8}, 0.75)).spreads.at(1).deviation,
              ElementsAre(DoubleNear(0.866, 0.001)));
  EXPECT_EQ(measure(FailingEmulator({.findings = {Finding()}})).findings.size(), 1);
  const Measurement late = measure(FailingEmulator({.why_not = "it timed out"}));
  EXPECT_FALSE(late.has_spread());
  EXPECT_EQ(late.why_not, "it timed out");
}

TEST(Tolerance, TheFloorFollowsEachElementsTypeAndSize) {
  EXPECT_THAT(tolerance::Floor(kFloat, {1, -1024}, {}, 0),
              ElementsAre(DoubleNear(0x1p-21, 1e-30), DoubleNear(0x1p-11, 1e-30)));
  EXPECT_THAT(tolerance::Floor(kHalf, {1}, {}, 0), ElementsAre(DoubleNear(0x1p-9, 0x1p-23)));
  EXPECT_THAT(tolerance::Floor(kInt, {100}, {}, 16), ElementsAre(0));
  // Further ulps are also of the median, so that an element that cancels to zero has some.
  EXPECT_NEAR(tolerance::Floor(kFloat, {0, 2, 2, 2}, {}, 16)[0], 0x1p-18, 1e-30);
}

TEST(Tolerance, APooledSpreadLiftsADeviationThatIsLowByChance) {
  const Spread spread{.bias = {1, 0}, .deviation = {0.5, 0}};
  tolerance::Widths own(2), pooled(2);
  tolerance::AddSpread(spread, tolerance::Pooling::kOwn, own);
  tolerance::AddSpread(spread, tolerance::Pooling::kPooled, pooled);
  EXPECT_THAT(own, ElementsAre(10, 0));
  EXPECT_THAT(pooled, ElementsAre(10, 8));
}

TEST(Tolerance, NarrowingNeverLeavesTheBoundAndWideningKeepsIt) {
  const TensorType type{kFloat, {2}};
  const Accepted bound{TensorOf({0, 0}).data, TensorOf({4, 4}).data};
  const Accepted narrow = tolerance::Narrowed(type, bound, {2, 2}, {1, 100});
  EXPECT_THAT(ToDoubles({type, narrow.low}), ElementsAre(1, 0));
  EXPECT_THAT(ToDoubles({type, narrow.high}), ElementsAre(3, 4));
  EXPECT_THAT(ToDoubles({type, tolerance::Widened(type, bound, {2, 2}, {1, 100}).high}), ElementsAre(4, 102));
}

}  // namespace
}  // namespace kcheck::testing
