// On a board, a sub-group makes each access together.
#include <gmock/gmock.h>

#include "tests/emulator_checks/launcher.h"

namespace kcheck::emulator {
namespace {

using testing::Contains;
using testing::Each;
using testing::ElementsAre;
using testing::HasSubstr;
using testing::StartsWith;

// Two groups of 32, in sub-groups of 32.
Launcher InLockstep(const std::string& body, size_t narrowest) {
  const std::string source =
      "kernel void k(global int* y) { volatile local int tile[32]; const int l = get_local_id(0);\n" + body +
      "}";
  Launcher launcher(Built(RichBoard(), source), "k");
  launcher.range.sub_group_size = 32;
  launcher.range.lockstep_width = narrowest;
  return launcher;
}

constexpr const char* kSum =
    "tile[l] = l; for (int step = 16; step > 0; step /= 2) if (l < step) tile[l] += tile[l + step];"
    "if (l == 0) y[get_group_id(0)] = tile[0];";

TEST(Lockstep, ARaceWithinEverySubGroupIsARiskAndGivesTheBoardsNumbers) {
  Launcher launcher = InLockstep(kSum, 32);
  const std::vector<std::string> findings = Summaries(launcher.Run());
  EXPECT_THAT(findings, Contains(HasSubstr("ordered only by the lockstep of a sub-group")));
  EXPECT_THAT(findings, Each(StartsWith("2: risk of data-race")));
  EXPECT_THAT(launcher.Read<int>(0, 2), ElementsAre(496, 496));
}

TEST(Lockstep, ARaceThatANarrowerSubGroupWouldHaveFails) {
  for (const size_t narrowest : {1, 16})
    EXPECT_THAT(Summaries(InLockstep(kSum, narrowest).Run()), Contains(StartsWith("2: data-race")))
        << narrowest;
}

TEST(Lockstep, DoesNotChooseBetweenWritesThatAreMadeAtOnce) {
  EXPECT_THAT(Summaries(InLockstep("tile[l / 2] = l;", 32).Run()),
              ElementsAre(StartsWith("2: data-race: write-write")));
}

TEST(Lockstep, WorkItemsThatLeaveALoopEarlyWaitForTheOthers) {
  Launcher launcher = InLockstep(
      "tile[l] = 0; int sum = 0; for (int i = 0; i < 2; ++i) { sum += tile[31 - l]; int j = 0;"
      "do tile[l] += 1; while (++j <= l); } y[get_global_id(0)] = sum;",
      32);
  EXPECT_THAT(Summaries(launcher.Run()), Each(StartsWith("2: risk of data-race")));
  EXPECT_THAT(launcher.Read<int>(0, 2), ElementsAre(32, 31));
}

TEST(Lockstep, AllReadTheirStructuresBeforeAnyWrites) {
  Launcher launcher = InLockstep(
      "typedef struct { int a, b; } Pair; local Pair t[32]; t[l].a = l; if (l % 2 == 0) t[l].b = 100 + l;"
      "barrier(CLK_LOCAL_MEM_FENCE); t[l] = t[l ^ 1]; y[get_global_id(0)] = l % 2 == 0 ? t[l].a : t[l].b;",
      32);
  EXPECT_THAT(Summaries(launcher.Run()), Each(StartsWith("2: risk of data-race")));
  EXPECT_THAT(launcher.Read<int>(0, 4), ElementsAre(1, 100, 3, 102));
}

TEST(Lockstep, AStructureTakesItsDoubtsAlong) {
  const auto findings = [](const std::string& second) {
    return Summaries(
        InLockstep("typedef struct { int a, b; } Pair; local Pair t[32]; t[l].a = l;" + second +
                       "barrier(CLK_LOCAL_MEM_FENCE); t[l] = t[l ^ 1]; if (l == 1) y[0] = t[1].b;",
                   32)
            .Run());
  };
  EXPECT_THAT(findings("t[l].b = (l == 0 ? 64 : 0) * 0x7000000;"), Contains(HasSubstr("a signed overflow")));
  EXPECT_THAT(findings("t[l].b = (l == 1 ? 64 : 0) * 0x7000000;"), Each(HasSubstr("risk of data-race")));
}

}  // namespace
}  // namespace kcheck::emulator
