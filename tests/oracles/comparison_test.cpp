// Outputs against values and spreads: pass, fail, or inconclusive with the reason.
#include "harness/oracles/comparison.h"

#include "harness/oracles/expected.h"
#include "tests/oracles/small_job.h"

namespace kcheck::testing {
namespace {

using enum Comparison::Result;

Measurement Deviating(size_t count, double deviation) {
  return {.spreads = {{}, {Values(count), Values(count, deviation)}}};
}

Comparison Compared(const Values& actual, const Values& expected, const Measurement& own) {
  const ElementValues values = {{}, expected};
  const ElementValues floor = {
      {}, tolerance::Floor(ElementType::kFloat, expected, {}, tolerance::kUlpsOfUnknownOrigin)};
  const reference::Arithmetic arithmetic;
  const Job job = SmallJob(1, std::ssize(expected));
  return Compare(job, {{}, tolerance::AnyFinite(job.buffers[1].type)}, OutputsOf(actual),
                 {.values = values,
                  .floor = floor,
                  .arithmetic = arithmetic,
                  .own = own,
                  .checks_small_elements = true});
}

TEST(Comparison, FailsOnlyBeyondAKnownSpread) {
  EXPECT_EQ(Compared({1 + 0x1p-22}, {1}, {}).result, kPass);
  EXPECT_EQ(Compared({1.001}, {1}, Deviating(1, 1e-4)).result, kPass);
  EXPECT_EQ(Compared({1.001}, {1}, Deviating(1, 1e-6)).result, kFail);
  const Comparison unknown = Compared({1.001}, {1}, {.why_not = "it timed out"});
  EXPECT_EQ(unknown.result, kInconclusive);
  EXPECT_THAT(unknown.reason, HasSubstr("could not be measured: it timed out"));
}

TEST(Comparison, SmallElementsThatAreOffByOneFactorFail) {
  Values expected(256, 1), doubled = expected, scattered = expected;
  for (size_t i = 0; i < expected.size(); i += 16) {
    expected[i] = 1e-9;
    doubled[i] = 2e-9;
    scattered[i] = 1e-9 * static_cast<double>(2 + i);
  }
  EXPECT_EQ(Compared(expected, expected, Deviating(256, 0)).result, kPass);
  EXPECT_EQ(Compared(doubled, expected, Deviating(256, 0)).result, kFail);
  EXPECT_EQ(Compared(scattered, expected, Deviating(256, 0)).result, kInconclusive);
  EXPECT_EQ(Compared(doubled, expected, Deviating(256, 1e-9)).result, kPass);
}

// A device gives `y`, within the wide range round the values of a file, which are 1 and 2.
Checked CheckedAgainstFile(const Values& y, const Runners& runners) {
  const Job job = SmallJob(1, 2);
  Round round = FirstRound(job);
  round.accepted[1] = {TensorOf({0.9, 1.9}).data, TensorOf({1.1, 2.1}).data};
  const auto values = [] { return ElementValues{{}, {1, 2}}; };
  const Check check{
      .rounds = {round},
      .expected = std::make_shared<Expected>(ValueSource{Origin::kFiles}, Judged::kAsUsual, values)};
  const auto run = [&](const Job& /*job*/, bool /*wants_outputs*/) {
    return Outcome{.outputs = OutputsOf(y)};
  };
  return RunCheck(check, job, run, runners);
}

TEST(RunCheck, MeasuresNothingWhereTheOutputsFitTheFloor) {
  const Checked checked = CheckedAgainstFile({1, 2}, {});
  EXPECT_TRUE(checked.outcome.clean());
  EXPECT_EQ(checked.unchecked_because, "");
}

TEST(RunCheck, HoldsAnErrorAgainstTheKernelsOwnSpread) {
  EXPECT_TRUE(CheckedAgainstFile({1.001, 2}, NoisyEmulator({1.001, 2}, 0.001)).outcome.clean());
  EXPECT_EQ(CheckedAgainstFile({1.001, 2}, NoisyEmulator({1.001, 2}, 0)).outcome.faults.at(0).wrong, 1);
}

TEST(RunCheck, AMeasuringRunThatTimesOutLeavesThePassUnchecked) {
  const Checked checked = CheckedAgainstFile({1.001, 2}, FailingEmulator({.why_not = "it timed out"}));
  EXPECT_TRUE(checked.outcome.clean());
  EXPECT_THAT(checked.unchecked_because, HasSubstr("it timed out"));
}

TEST(RunCheck, AFaultInTheMeasuringRunIsTheKernels) {
  EXPECT_EQ(
      CheckedAgainstFile({1.001, 2}, FailingEmulator({.findings = {Finding()}})).outcome.findings.size(), 1);
}

}  // namespace
}  // namespace kcheck::testing
