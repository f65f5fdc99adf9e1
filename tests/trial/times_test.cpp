// The statistics of --time, on scripted times.
#include <gmock/gmock.h>

#include <cmath>
#include <random>

#include "devices/worker/steady_times.h"
#include "harness/running/repetitions.h"

namespace kcheck {
namespace {

std::vector<double> SteadyTimesOf(const std::function<double(int pass)>& script, double warm_up = 0) {
  SteadyTimes steady(warm_up);
  double elapsed = 0;
  for (int pass = 0;; ++pass) {
    const double seconds = script(pass);
    if (!steady.Add(seconds, elapsed += seconds)) return steady.times();
  }
}

TEST(SteadyTimes, LeavesOutTheWarmUpAndAClockThatIsStillRising) {
  EXPECT_EQ(SteadyTimesOf([](int pass) { return pass < 30 ? 2e-3 : 1e-3; }, 0.07), std::vector(15, 1e-3));
  EXPECT_EQ(SteadyTimesOf([](int pass) { return pass < 40 ? 1e-4 * (41 - pass) : 1e-4; }),
            std::vector(15, 1e-4));
}

TEST(SteadyTimes, StopsAtItsBudgetAndThenKeepsEveryTime) {
  EXPECT_EQ(SteadyTimesOf([](int pass) { return pass / 5 % 2 == 0 ? 1e-5 : 2e-5; }).size(), 100);
  EXPECT_EQ(SteadyTimesOf([](int /*pass*/) { return 0.03; }).size(), 7);
  EXPECT_EQ(SteadyTimesOf([](int /*pass*/) { return 10.0; }).size(), 3);
}

TEST(SteadyTimes, ACoarseClockGivesTheMeanOfManyPassesOrNothing) {
  const auto measured = [](double truth, double tick) {
    double now = 0;
    const auto pass = [&] {
      const double start = now += 20.37e-6;
      return std::optional((std::floor((start + truth) / tick) - std::floor(start / tick)) * tick);
    };
    return ResolvedSeconds(tick, pass, [&] { return now; });
  };
  EXPECT_NEAR(measured(0.4e-6, 1e-6).value_or(0), 0.4e-6, 0.04e-6);
  EXPECT_NEAR(measured(1.4e-6, 1e-6).value_or(0), 1.4e-6, 0.14e-6);
  EXPECT_EQ(measured(0, 1e-9), std::nullopt);
  EXPECT_EQ(ComparePace({1, 1, 1, 1}, {}), Pace::kTooNoisy);
}

// One sweep on a device whose launches and repetitions scatter by so much.
struct ScriptedNight {
  std::vector<double> truths;
  double launch_noise = 0.01, repetition_noise = 0.01;
  std::optional<double> cpu_waiting;
  std::function<double(size_t variant, int repetition)> disturbance = [](size_t, int) { return 1.0; };
  int repetitions = 0;

  std::vector<KernelTime> Measure(uint32_t seed, const std::vector<KernelTime>& baseline = {}) {
    std::mt19937 random(seed);
    const auto scatter = [&](double noise) {
      return 1 + noise * (static_cast<double>(random() % 2001) / 1000 - 1);
    };
    Repetitions plan(cpu_waiting.has_value());
    for (size_t i = 0; i < truths.size(); ++i)
      plan.AddVariant(0, baseline.empty() ? std::nullopt : std::optional(baseline[i]));
    std::vector<int> had(truths.size());
    for (std::vector<size_t> next; !(next = plan.Next()).empty();) {
      for (const size_t i : next) {
        const double level = truths[i] * scatter(repetition_noise) * disturbance(i, had[i]++);
        Outcome outcome{.waiting = cpu_waiting.value_or(0)};
        while (outcome.times.size() < 15) outcome.times.push_back(level * scatter(launch_noise));
        plan.Record(i, outcome);
        ++repetitions;
      }
    }
    std::vector<KernelTime> times;
    times.reserve(truths.size());
    for (size_t i = 0; i < truths.size(); ++i) times.push_back(plan.TimeOf(i).value());
    return times;
  }
};

int CountPaces(const std::vector<KernelTime>& before, const std::vector<KernelTime>& now, Pace pace) {
  int count = 0;
  for (size_t i = 0; i < now.size(); ++i) count += ComparePace(before[i], now[i]) == pace ? 1 : 0;
  return count;
}

TEST(Repetitions, AQuietDeviceShowsEverySlowdownOfAFifthAndNothingElse) {
  ScriptedNight night{std::vector(100, 2e-5)};
  const std::vector<KernelTime> baseline = night.Measure(0);
  for (uint32_t seed = 1; seed <= 50; ++seed) {
    ScriptedNight slowed = night;
    slowed.truths[seed] *= 1.2;
    const std::vector<KernelTime> now = slowed.Measure(seed, baseline);
    EXPECT_EQ(ComparePace(baseline[seed], now[seed]), Pace::kSlower);
    EXPECT_EQ(CountPaces(baseline, now, Pace::kKept), 99);
  }
}

TEST(Repetitions, ADisturbanceThatPassesRaisesNoAlarm) {
  ScriptedNight night{std::vector(100, 1e-3)};
  const std::vector<KernelTime> baseline = night.Measure(0);
  night.disturbance = [](size_t /*variant*/, int repetition) { return repetition < 4 ? 3.0 : 1.0; };
  EXPECT_EQ(CountPaces(baseline, night.Measure(1, baseline), Pace::kSlower), 0);
}

TEST(Repetitions, ADriftingDeviceIsTooNoisyButStillShowsALargeSlowdown) {
  ScriptedNight night{.truths = std::vector(100, 1e-3), .repetition_noise = 0.2};
  const std::vector<KernelTime> baseline = night.Measure(0), again = night.Measure(1, baseline);
  EXPECT_EQ(CountPaces(baseline, again, Pace::kSlower), 0);
  EXPECT_GT(CountPaces(baseline, again, Pace::kTooNoisy), 70);
  night.truths.assign(100, 3e-3);
  EXPECT_EQ(CountPaces(baseline, night.Measure(2, baseline), Pace::kSlower), 100);
}

TEST(Repetitions, ASteadyLoadOnTheCpuIsNoiseAndNoSlowdown) {
  const std::vector<KernelTime> baseline = ScriptedNight{.truths = {1e-2}, .cpu_waiting = 0}.Measure(0);
  const auto pace = [&](double waiting) {
    return ComparePace(baseline[0],
                       ScriptedNight{.truths = {2e-2}, .cpu_waiting = waiting}.Measure(1, baseline)[0]);
  };
  EXPECT_EQ(pace(0.5), Pace::kTooNoisy);
  EXPECT_EQ(pace(0), Pace::kSlower);
}

TEST(Repetitions, ALuckyVariantDoesNotWinAndALargeSweepSitsLittleMoreThanOnce) {
  ScriptedNight night;
  for (int i = 0; i < 540; ++i) night.truths.push_back(1e-5 * (1 + 0.06 * std::abs(i - 301)));
  night.disturbance = [](size_t variant, int repetition) {
    return variant == 305 && repetition == 0 ? 0.7 : 1.0;
  };
  const std::vector<KernelTime> times = night.Measure(0);
  EXPECT_EQ(std::ranges::min_element(times, {}, &KernelTime::median) - times.begin(), 301);
  EXPECT_TRUE(std::ranges::all_of(times, &KernelTime::valid));
  EXPECT_LT(night.repetitions, 620);
}

TEST(Repetitions, NoTimeComesOfAFailureOrOfEventsThatReadZero) {
  for (const Outcome& outcome :
       {Outcome{.end = Outcome::End::kDied, .times = {1}}, Outcome{.times = {0, 0, 0}}, Outcome()}) {
    Repetitions plan(false);
    plan.AddVariant(0, std::nullopt);
    EXPECT_TRUE(plan.Record(0, {.times = {1e-3}}));
    EXPECT_FALSE(plan.Record(0, outcome));
    EXPECT_TRUE(plan.Next().empty());
    EXPECT_FALSE(plan.TimeOf(0));
  }
}

}  // namespace
}  // namespace kcheck
