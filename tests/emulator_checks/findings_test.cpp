// What findings say, and how launches behave round them.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/emulator_checks/launcher.h"

namespace kcheck::emulator {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

std::string Told(const LaunchResult& result) {
  std::string text;
  for (const Finding& finding : result.findings) {
    text += fmt::format("{}: {}\n", finding.kernel, finding.summary);
    for (const FindingSite& site : finding.sites) {
      text += fmt::format("{}:{} `{}` {}\n", site.file, site.line, site.text, site.what);
    }
  }
  return text;
}

TEST(Findings, NameBothSidesOfARace) {
  Launcher launcher(Built(PlainBoard(), R"(kernel void k(global int* y) {
    local int tile[4][8];
    tile[get_local_id(1)][get_local_id(0)] = 1;
#line 40 "other.cl"
    if (get_group_id(1) == 1 && get_local_id(1) == 2) y[get_global_id(0)] = tile[1][3];
  })"),
                    "k");
  launcher.range = {.dimensions = 2, .global = {8, 8, 1}, .local = {8, 4, 1}};
  EXPECT_EQ(
      Told(launcher.Run()),
      "k: read-write race on local array tile\n"
      ":3 `tile[get_local_id(1)][get_local_id(0)] = 1;` work-item (3, 1, 0) of group (0, 1, 0) writes "
      "tile[1][3]\n"
      "other.cl:40 `if (get_group_id(1) == 1 && get_local_id(1) == 2) y[get_global_id(0)] = tile[1][3];` "
      "work-item (0, 2, 0) of group (0, 1, 0) reads tile[1][3]\n");
}

TEST(Findings, AreTheSameInEveryRunOnManyCores) {
  const auto program = Built(PlainBoard(), R"(kernel void k(global int* count, global int* y) {
    const int id = get_global_id(0), slot = atomic_inc(count);
    y[slot + 1] = id;
    if (id % 9000 == 8999) y[0] = id;
  })");
  for (int run = 0; run < 10; ++run) {
    Launcher launcher(program, "k");
    launcher.range.global[0] = 20480;
    launcher.Write(1, std::vector<int>(20480));
    EXPECT_EQ(Told(launcher.Run()),
              "k: write-write race on argument y between work-groups\n"
              ":4 `if (id % 9000 == 8999) y[0] = id;` work-item (7, 0, 0) of group (281, 0, 0) writes y[0]\n"
              ":4 `if (id % 9000 == 8999) y[0] = id;` work-item (15, 0, 0) of group (562, 0, 0) writes y[0]\n"
              "k: write outside argument y\n"
              ":3 `y[slot + 1] = id;` work-item (31, 0, 0) of group (639, 0, 0) writes y[20480], but y has "
              "20480 elements\n");
    EXPECT_THAT(launcher.Read<int>(0, 1), ElementsAre(20480)) << "the first attempt must leave no trace";
  }
}

TEST(Findings, OneRaceBetweenTwoThreadsIsNeverMissed) {
  const auto program = Built(PlainBoard(), R"(kernel void k(global int* y) {
    if (get_global_id(0) == 0) y[1] = y[0];
    if (get_global_id(0) == 511) y[0] = 0;
  })");
  for (int run = 0; run < 200; ++run) {
    Launcher launcher(program, "k");
    launcher.range = {.global = {512, 1, 1}, .local = {256, 1, 1}};
    ASSERT_THAT(Summaries(launcher.Run()),
                ElementsAre("3: data-race: read-write race on argument y between work-groups"));
  }
}

TEST(Findings, ASubBufferEndsWithinItsParentWhichIsUnharmed) {
  Launcher launcher(Built(PlainBoard(), "kernel void k(global int* y) { y[get_global_id(0)] = -1; }"), "k");
  launcher.range = {.global = {4, 1, 1}};
  launcher.arguments[0].offset = 4;
  launcher.arguments[0].size = 8;
  EXPECT_THAT(Summaries(launcher.Run()), ElementsAre("1: out-of-bounds: write outside argument y"));
  EXPECT_THAT(launcher.Read<int>(0, 5), ElementsAre(0, -1, -1, 3, 4));
}

TEST(Findings, TwoArgumentsRaceWhereTheyOverlap) {
  Launcher launcher(
      Built(
          PlainBoard(),
          "kernel void k(global const int* x, global int* y) { y[get_global_id(0)] = x[get_global_id(0)]; }"),
      "k");
  launcher.range.global[0] = 32;
  launcher.arguments[1] = launcher.arguments[0];
  EXPECT_THAT(Summaries(launcher.Run()), IsEmpty());
  launcher.arguments[1].size = launcher.arguments[1].offset = 128;
  EXPECT_THAT(Summaries(launcher.Run()), IsEmpty());
  launcher.arguments[1].offset = 64;
  EXPECT_THAT(Summaries(launcher.Run()), ElementsAre("1: data-race: read-write race on argument x"));
}

TEST(Findings, AReadOnlyBufferIsNotWritten) {
  Launcher launcher(Built(PlainBoard(), "kernel void k(global int* y) { y[1] = 9; }"), "k");
  launcher.arguments[0].read_only = true;
  EXPECT_THAT(Summaries(launcher.Run()), ElementsAre("1: out-of-bounds: write to read-only argument y"));
  EXPECT_THAT(launcher.Read<int>(0, 2), ElementsAre(0, 1));
}

TEST(Findings, WhatOneLaunchSetsIsSetInTheNextAndRacesWithNothing) {
  const auto program = Built(PlainBoard(), R"(
    kernel void fill(global int* fresh) { fresh[get_global_id(0)] = 1; }
    kernel void use(global int* x, global int* y) { y[get_global_id(0)] = x[get_global_id(0) ^ 33]; })");
  Launcher fill(program, "fill");
  Launcher use(program, "use");
  use.arguments[0] = fill.arguments[0];
  EXPECT_THAT(Summaries(fill.Run()), IsEmpty());
  EXPECT_THAT(Summaries(use.Run()), IsEmpty());
  use.range.global[0] = 96;
  EXPECT_THAT(
      Summaries(use.Run()),
      ElementsAre("3: uninitialized-read: uninitialized value from argument x is written to argument y"));
}

TEST(Launch, PrintsOnceAndInTheOrderOfTheGroups) {
  Launcher launcher(Built(PlainBoard(), R"(kernel void k(global int* y) {
    if (get_local_id(0) == 0) printf("%d%s", (int)get_group_id(0), ",");
    y[get_global_id(0) / 2] = 0;
  })"),
                    "k");
  launcher.range = {.global = {512, 1, 1}, .local = {128, 1, 1}};
  EXPECT_EQ(launcher.Run().printed, "0,1,2,3,");
  launcher.range.global[0] = 640;
  const LaunchResult faulty = launcher.Run();
  EXPECT_EQ(faulty.printed, "0,1,2,3,4,");
  EXPECT_EQ(faulty.findings.size(), 1);
}

}  // namespace
}  // namespace kcheck::emulator
