// Overflows from launch to launch, in images and in gangs. kernels/overflow_2_0.cl has single launches.
#include <CL/cl.h>
#include <fmt/format.h>
#include <gmock/gmock.h>

#include "tests/emulator_checks/launcher.h"

namespace kcheck::emulator {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;
using testing::IsEmpty;

constexpr std::string_view kSteps = R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
  #define I get_global_id(0)
  #define STEP(name, value) kernel void name(global half* x_scratch) { const half x = x_scratch[I]; x_scratch[I] = value; }
  STEP(count, I * 10)
  STEP(square, x * x)
  STEP(negate, -x)
  STEP(cancel, x - x)
  STEP(invert, (half)1 / ((half)1 + x))
  STEP(scale, x * (half)1000)
  STEP(limit, fmin(x, (half)6))
  STEP(exponent, exp(x))
  STEP(clear_most, I < 8 ? x : 0)
  kernel void paint(write_only image2d_t y) { write_imagef(y, (int2)(I % 8, I / 8), (float4)(1, I * 2000, 3, 4)); }
)";

// Launches on one buffer.
class Steps : public testing::Test {
 protected:
  void Run(std::initializer_list<std::string_view> kernels) {
    for (const std::string_view kernel : kernels) {
      Launcher launcher(program_, kernel);
      launcher.arguments[0] = {.memory = &memory_, .size = memory_.size()};
      last_ = launcher.Run();
      for (const auto& store : last_.uninitialized_stores)
        store->report = [this](const Finding& finding) { told_.push_back(finding); };
    }
  }

  // The kernels that are blamed once the host has read.
  std::vector<std::string> Read(const Memory& memory) {
    memory.ReportRead(0, memory.size());
    std::vector<std::string> kernels;
    for (const Finding& finding : std::exchange(told_, {})) kernels.push_back(finding.kernel);
    return kernels;
  }
  std::vector<std::string> After(std::initializer_list<std::string_view> kernels) {
    Run(kernels);
    return Read(memory_);
  }

  std::shared_ptr<Program> program_ = Built(RichBoard(), kSteps, "-kcheck-optimise");
  Memory memory_{128};
  LaunchResult last_;
  std::vector<Finding> told_;
};

TEST_F(Steps, ThatOnlyPassAnOverflowOnAreNotBlamed) {
  EXPECT_THAT(After({"count", "square", "negate", "cancel", "scale"}), ElementsAre("square"));
  EXPECT_THAT(After({"scale"}), IsEmpty());
  EXPECT_THAT(After({"count", "square"}), ElementsAre("square"));
  EXPECT_THAT(After({"cancel"}), IsEmpty());
  // Those squares that were finite overflow now.
  EXPECT_THAT(After({"count", "square", "scale"}), ElementsAre("scale", "square"));
}

TEST_F(Steps, CanMakeAnOverflowHarmless) {
  EXPECT_THAT(After({"count", "square", "limit"}), IsEmpty());
  EXPECT_THAT(After({"count", "square", "negate", "exponent"}), IsEmpty());
  EXPECT_THAT(After({"count", "square", "clear_most"}), IsEmpty());
  EXPECT_THAT(After({"count", "exponent", "invert", "scale"}), IsEmpty());
  EXPECT_THAT(After({"count", "exponent", "scale"}), testing::Contains("exponent"));
}

TEST_F(Steps, CanScaleUpAChangeThatWasTooFaintToCount) {
  EXPECT_THAT(After({"count", "square", "invert"}), IsEmpty());
  EXPECT_THAT(After({"scale"}), ElementsAre("square"));
}

TEST_F(Steps, LoseAnOverflowToTheHostsWriteAndKeepItInACopy) {
  Run({"count", "square"});
  Memory early(32), late(32);
  early.CopyFrom(memory_, 0, 0, 32);
  late.CopyFrom(memory_, 100, 4, 8);
  memory_.MarkInitialized(40, 88);
  EXPECT_THAT(Read(memory_), IsEmpty());
  EXPECT_THAT(Read(early), IsEmpty());
  EXPECT_THAT(Read(late), ElementsAre("square"));
}

TEST_F(Steps, KeepTheirValuesAndTheirGangsAndTellTheLargestFiniteHalf) {
  Run({"count"});
  EXPECT_EQ(last_.largest_half, 630);
  Run({"square"});
  EXPECT_EQ(last_.largest_half, 62496);
  EXPECT_GT(last_.gang_width, 1U);
  uint16_t last = 0;
  std::memcpy(&last, memory_.data() + 126, sizeof last);
  EXPECT_EQ(last, 0x7c00);
}

TEST_F(Steps, OverflowAnImageOfHalvesButNotOneOfFloats) {
  Launcher launcher(program_, "paint");
  EXPECT_THAT(Summaries(launcher.Run()), IsEmpty());
  launcher.arguments[0].image.channel_type = CL_HALF_FLOAT;
  launcher.arguments[0].image.pixel_bytes = 8;
  EXPECT_THAT(Summaries(launcher.Run()), ElementsAre("13: overflow: a half overflows in an image write"));
}

TEST(Overflow, IsToldAlikeInGangsOfAnyWidth) {
  constexpr std::string_view kSource = R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
    kernel void k(global half2* y) {
      const int i = get_global_id(0);
      half2 sum = 0;
      for (int j = 0; j < i % 7; ++j) sum += (half2)(1, i * 400);
      y[i] = (half2)1000 / (sum + (half2)1);
    })";
  std::vector<uint32_t> values;
  for (const unsigned width : {0, 1, 8, 16, 32, 64}) {
    Launcher launcher(Built(RichBoard(), kSource, fmt::format("-kcheck-width={}", width)), "k");
    launcher.range.local[0] = 64;
    const LaunchResult result = launcher.Run();
    ASSERT_EQ(result.findings.size(), 1U) << width;
    EXPECT_THAT(result.findings[0].sites[0].what,
                HasSubstr("work-item (33, 0, 0) of group (0, 0, 0), a sum of 52800 and 13200 is beyond"));
    EXPECT_EQ(result.gang_width, std::max(width, 1U));
    if (width == 0) values = launcher.Read<uint32_t>(0, 64);
    EXPECT_EQ(launcher.Read<uint32_t>(0, 64), values);
  }
}

}  // namespace
}  // namespace kcheck::emulator
