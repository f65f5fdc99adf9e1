// Gangs of any width, and the screens for races, give the findings and values of work-items that run one by
// one with every access described.
#include <fmt/format.h>
#include <gmock/gmock.h>

#include <cstdlib>
#include <numeric>
#include <random>

#include "tests/emulator_checks/launcher.h"
#include "tests/fuzz/kernel_writer.h"

namespace kcheck::emulator {
namespace {

struct Ran {
  std::vector<std::string> findings;
  std::vector<uint32_t> values;
  unsigned gang_width;
};

Ran RunAtWidth(const Profile& board, const std::string& source, const Range& range, unsigned width) {
  Launcher launcher(Built(board, source, fmt::format("-cl-std=CL2.0 -kcheck-width={}", width)), "k");
  std::vector<uint32_t> values(KernelWriter::kElements);
  std::iota(values.begin(), values.end(), 11);
  launcher.Write(0, values);
  launcher.Write(1, values);
  launcher.range = range;
  const LaunchResult result = launcher.Run();
  return {Summaries(result), launcher.Read<uint32_t>(0, values.size()), result.gang_width};
}

// KCHECK_GANG_SEEDS=FIRST,COUNT runs other seeds.
TEST(Gangs, OfAnyWidthGiveTheFindingsAndValuesOfOneWorkItemAtATime) {
  int first = 0, count = 24, in_gangs = 0, faulty = 0;
  if (const char* seeds = std::getenv("KCHECK_GANG_SEEDS")) {
    char* end = nullptr;
    first = static_cast<int>(std::strtol(seeds, &end, 10));
    count = static_cast<int>(std::strtol(end + 1, nullptr, 10));
  }
  for (int seed = first; seed < first + count; ++seed) {
    std::mt19937 random(seed);
    std::string bytes(100 + random() % 300, 0);
    for (char& byte : bytes) byte = static_cast<char>(random() >> 8);
    KernelWriter writer{Choices(bytes)};
    const std::string source = "#define KEPT\n#define LOOP\n" + writer.Source();
    Profile board = RichBoard();
    board.address_bits = random() % 4 == 0 ? 32 : 64;
    constexpr std::array<std::array<size_t, 3>, 6> kGroups = {
        {{64, 1, 1}, {32, 1, 1}, {16, 2, 1}, {8, 4, 1}, {4, 4, 1}, {2, 8, 1}}};
    Range range{.dimensions = 2,
                .local = kGroups[random() % kGroups.size()],
                .sub_group_size = size_t{8} << random() % 4};
    range.global = {KernelWriter::kItems / range.local[1], range.local[1], 1};

    const Ran right = RunAtWidth(board, source, range, 0);
    faulty += right.findings.empty() ? 0 : 1;
    if (!writer.faulty()) {
      ASSERT_THAT(right.findings, testing::IsEmpty()) << "seed " << seed << '\n' << source;
    }
    for (const unsigned width : {1U, 8U << random() % 4}) {
      const Ran ran = RunAtWidth(board, source, range, width);
      ASSERT_EQ(ran.findings, right.findings) << "seed " << seed << ", width " << width << '\n' << source;
      ASSERT_EQ(ran.values, right.values) << "seed " << seed << ", width " << width << '\n' << source;
      in_gangs += ran.gang_width > 1 ? 1 : 0;
    }
  }
  // Falling back to one work-item at a time would pass the rest.
  EXPECT_GE(in_gangs, (count - faulty) * 3 / 4);
  EXPECT_GT(faulty, 0);
  std::printf("%d kernels: %d with findings, %d ran in gangs\n", count, faulty, in_gangs);
}

TEST(Gangs, GiveWayToSingleWorkItemsWhileFewLanesHaveWork) {
  Launcher launcher(Built(RichBoard(), R"(kernel void k(global uint* x, global uint* y, int busy) {
      uint sum = get_global_id(0);
      if (get_local_id(0) < busy)
        for (int i = 0; i < 400000; ++i) sum = sum * 3 + x[sum & 255];
      y[get_global_id(0)] = sum;
    })"),
                    "k");
  launcher.range = {.global = {256, 1, 1}, .local = {64, 1, 1}};
  const auto width_with = [&](uint8_t busy) {
    launcher.arguments[2].value[0] = std::byte{busy};
    return launcher.Run().gang_width;
  };
  EXPECT_GT(width_with(1), 1U);
  const std::vector<uint32_t> in_gangs = launcher.Read<uint32_t>(1, 256);
  EXPECT_EQ(width_with(1), 1U);
  EXPECT_EQ(launcher.Read<uint32_t>(1, 256), in_gangs);
  for (int launch = 1; launch < 16; ++launch) EXPECT_EQ(width_with(0), 1U);
  EXPECT_GT(width_with(64), 1U);
  EXPECT_GT(width_with(1), 1U);
  EXPECT_GT(width_with(1), 1U);
}

}  // namespace
}  // namespace kcheck::emulator
