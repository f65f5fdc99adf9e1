#include "core/magnitudes.h"

#include <gtest/gtest.h>

#include "core/emulator_report.h"

namespace kcheck {
namespace {

TEST(Magnitudes, OfAMillionLaunchesStayFewAndKeepTheLargest) {
  Magnitudes magnitudes;
  for (int64_t launch = 1; launch <= 1'000'000; ++launch)
    magnitudes.Add({launch, "k", launch == 777'777 ? 60'000.0F : static_cast<float>(launch % 100)});
  EXPECT_EQ(magnitudes.launches_per_point, 2048);
  EXPECT_EQ(magnitudes.points.size(), 489U);
  EXPECT_EQ(magnitudes.Highest().launch, 777'777);
}

TEST(Magnitudes, OfTheProcessThatComesNearestToTheLimitAreKept) {
  const auto line = [](float largest) { return MagnitudesLine({.points = {{3, "norm", largest}}}); };
  EmulatorReport report;
  ReadReportLines(line(2) + line(900) + line(5), report);
  ASSERT_EQ(report.magnitudes.points.size(), 1U);
  EXPECT_EQ(report.magnitudes.points[0].largest, 900);
  EXPECT_EQ(report.magnitudes.points[0].kernel, "norm");
}

}  // namespace
}  // namespace kcheck
