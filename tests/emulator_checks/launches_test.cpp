// What one launch leaves for the next, and what its arguments share.
#include <CL/cl.h>
#include <gmock/gmock.h>

#include <numeric>

#include "core/available_memory.h"
#include "tests/emulator_checks/launcher.h"

namespace kcheck::emulator {
namespace {

using testing::ElementsAre;
using testing::IsEmpty;

// The second kernel's first argument is the first kernel's.
LaunchResult AfterEachOther(const std::shared_ptr<Program>& program, const char* first, const char* second) {
  Launcher writer(program, first), reader(program, second);
  EXPECT_THAT(Summaries(writer.Run()), IsEmpty());
  reader.arguments[0] = writer.arguments[0];
  return reader.Run();
}

TEST(Launches, UninitializedLanesTravelThroughImagesAndKeepTheirOrigin) {
  const auto program = Built(PlainBoard(), R"(#define AT (int2)(get_global_id(0) % 8, get_global_id(0) / 8)
kernel void pack(write_only image2d_t scratch) { float4 v; v.xyz = 1; write_imagef(scratch, AT, v); }
kernel void three(read_only image2d_t scratch, global float* y) { y[get_global_id(0)] = read_imagef(scratch, AT).z; }
kernel void four(read_only image2d_t scratch, global float* y) { y[get_global_id(0)] = read_imagef(scratch, AT).w; })");
  EXPECT_THAT(Summaries(AfterEachOther(program, "pack", "three")), IsEmpty());
  const LaunchResult used = AfterEachOther(program, "pack", "four");
  ASSERT_THAT(
      Summaries(used),
      ElementsAre("4: uninitialized-read: uninitialized value from image scratch is written to argument y"));
  EXPECT_EQ(used.findings[0].sites.back().line, 2);
}

TEST(Launches, AnUndefinedValueKeepsItsCauseAndAStructureItsUninitializedLanes) {
  const auto program = Built(PlainBoard(), R"(#define I get_global_id(0)
typedef struct { char tag; int2 pair; } Item;
kernel void divide(global int* scratch) { scratch[I] = 5 / (int)I; }
kernel void fill(global Item* scratch) { Item item; item.tag = 1; item.pair.x = 2; scratch[I] = item; }
kernel void copy(global int* scratch, global int* y) { y[I] = scratch[I]; }
kernel void first_lane(global Item* scratch, global int* y) { y[I] = scratch[I].tag + scratch[I].pair.x; }
kernel void second_lane(global Item* scratch, global int* y) { y[I] = scratch[I].pair.y; })");
  EXPECT_THAT(
      Summaries(AfterEachOther(program, "divide", "copy")),
      ElementsAre("5: undefined-value: undefined value from argument scratch is written to argument y"));
  EXPECT_THAT(Summaries(AfterEachOther(program, "fill", "first_lane")), IsEmpty());
  EXPECT_THAT(
      Summaries(AfterEachOther(program, "fill", "second_lane")),
      ElementsAre(
          "7: uninitialized-read: uninitialized value from argument scratch is written to argument y"));
}

TEST(Launches, AnUninitializedStoreOutlastsACopyOfItsStructureAndAnyBuffersSize) {
  const auto program = Built(PlainBoard(), R"(#define I get_global_id(0)
typedef struct { int parts[4]; } Four;
kernel void pad(global int4* scratch) { int4 v; v.xyz = 1; scratch[I] = v; }
kernel void copy(global Four* scratch, global Four* y) { y[I] = scratch[I]; })");
  EXPECT_THAT(
      Summaries(AfterEachOther(program, "pad", "copy")),
      ElementsAre(
          "4: uninitialized-read: uninitialized value from argument scratch is written to argument y"));
  Launcher large(program, "pad");
  large.Write(0, std::vector<int>(20 << 20));
  EXPECT_THAT(Summaries(large.Run()), IsEmpty());
}

TEST(Launches, RestrictPointersMayShareABufferButNotItsBytes) {
  const auto program = Built(PlainBoard(), R"(
kernel void shift(global const int* restrict x, global int* restrict y, int by) { y[get_global_id(0) + by] = x[get_global_id(0)]; })");
  Launcher launcher(program, "shift");
  launcher.arguments[1] = launcher.arguments[0];
  EXPECT_THAT(Summaries(launcher.Run()), IsEmpty());
  launcher.arguments[2].value[0] = std::byte{0};
  EXPECT_THAT(
      Summaries(launcher.Run()),
      ElementsAre(
          "2: risk of undefined-value: argument y shares memory with argument x, against `restrict`"));
}

TEST(Launches, OneImageAsTwoArgumentsIsARisk) {
  const auto program = Built(PlainBoard(), R"(#define AT (int2)(get_global_id(0) % 8, get_global_id(0) / 8)
kernel void twice(read_only image2d_t x, write_only image2d_t y) { write_imagef(y, AT, 2 * read_imagef(x, AT)); })");
  Launcher launcher(program, "twice");
  EXPECT_THAT(Summaries(launcher.Run()), IsEmpty());
  launcher.arguments[1] = launcher.arguments[0];
  EXPECT_THAT(Summaries(launcher.Run()),
              ElementsAre("2: risk of undefined-value: image y shares memory with image x"));
}

TEST(Launches, EveryHalfKeepsItsBitsThroughAnImage) {
  Launcher launcher(Built(RichBoard(), R"(#pragma OPENCL EXTENSION cl_khr_fp16 : enable
kernel void k(read_only image2d_t x, write_only image2d_t y, global ushort4* bits) {
  const int i = get_global_id(0);
  const half4 pixel = read_imageh(x, (int2)(i % 128, i / 128));
  write_imageh(y, (int2)(i % 128, i / 128), pixel);
  bits[i] = as_ushort4(pixel);
})"),
                    "k");
  std::vector<uint16_t> all(1 << 16);
  for (const size_t output : {1, 2}) launcher.Write(output, all);
  std::iota(all.begin(), all.end(), 0);
  launcher.Write(0, all);
  for (const size_t image : {0, 1}) {
    launcher.arguments[image].image = {.type = CL_MEM_OBJECT_IMAGE2D,
                                       .channel_order = CL_RGBA,
                                       .channel_type = CL_HALF_FLOAT,
                                       .pixel_bytes = 8,
                                       .size = {128, 128, 1},
                                       .row_pitch = 1024};
  }
  launcher.range.global[0] = all.size() / 4;
  EXPECT_THAT(Summaries(launcher.Run()), IsEmpty());
  for (const size_t output : {1, 2})
    EXPECT_TRUE(launcher.Read<uint16_t>(output, all.size()) == all) << output;
}

TEST(Launches, ARaceBetweenTheFirstGroupAndTheLastIsFoundOnAnyThreads) {
  const auto program = Built(PlainBoard(), R"(#define I get_global_id(0)
kernel void once(global int* y, int n) { y[I == get_global_size(0) - 1 && n ? 0 : I] = I; }
kernel void twice(global int* y, int n) { y[I] = 0; y[I == get_global_size(0) - 1 && n ? 0 : I] = I; }
kernel void same(global int* y, int n) { y[I % 999] = n && I == get_global_size(0) - 1; })");
  for (const char* kernel : {"once", "twice", "same"}) {
    Launcher launcher(program, kernel);
    launcher.range.global[0] = 1 << 20;
    launcher.Write(0, std::vector<int>(1 << 20));
    launcher.arguments[1].value[0] = std::byte{0};
    const LaunchResult right = launcher.Run();
    EXPECT_THAT(Summaries(right), IsEmpty()) << kernel;
    EXPECT_GT(right.gang_width, 1U) << kernel;
    launcher.arguments[1].value[0] = std::byte{1};
    EXPECT_THAT(Summaries(launcher.Run()), testing::Contains(testing::HasSubstr("race on argument y")))
        << kernel;
  }
}

TEST(Launches, SaveOnlyThePagesThatTheyWrite) {
  const auto program =
      Built(PlainBoard(), "kernel void k(global int* y) { y[5 << 20] += get_global_id(0) + 1; }");
  Launcher launcher(program, "k");
  launcher.Write(0, std::vector<int>(15 << 20, 7));
  const LaunchResult result = launcher.Run();
  ASSERT_EQ(result.overwritten.size(), 1U);
  EXPECT_EQ(result.overwritten[0].memory.size(), 4096U);
  EXPECT_EQ(result.overwritten[0].before[0], std::byte{7});
}

TEST(Launches, MayFollowMoreBuffersThanAProcessHasMappings) {
  std::list<Memory> buffers;
  for (int i = 0; i < 70'000; ++i) buffers.emplace_back(64);
  for (Memory& buffer : buffers) buffer.MarkInitialized(0, 64);
  const auto program = Built(PlainBoard(), "kernel void k(global int* y) { y[get_global_id(0)] = 7; }");
  Launcher launcher(program, "k");
  EXPECT_THAT(Summaries(launcher.Run()), IsEmpty());
  EXPECT_THAT(launcher.Read<int>(0, 1), ElementsAre(7));
}

TEST(Launches, BuffersThatTogetherOutgrowTheMachineAreRefused) {
  const auto most = static_cast<size_t>(AvailableMemory() / 4 * 3);
  for (int round = 0; round < 2; ++round) {
    const Memory first(most);
    EXPECT_THROW(Memory{most}, std::bad_alloc);
  }
}

// On two threads the last group would look before the slow first one has set its flag.
TEST(Launches, ARaceBehindAFlagIsFoundHoweverLongItsWriterTakes) {
  const auto program = Built(PlainBoard(), R"(
kernel void late(global int* flag, global uint* data, global uint* y) {
  if (get_global_id(0) == 0) {
    uint hash = 1;
    for (int i = 0; i < 3000000; ++i) hash = hash * hash + data[1];
    data[0] = hash;
    atomic_xchg(flag, -1);
  }
  if (get_global_id(0) == 4095 && atomic_or(flag, 0) == -1) y[0] = data[0];
})");
  Launcher launcher(program, "late");
  launcher.range.global[0] = 4096;
  EXPECT_THAT(Summaries(launcher.Run()), ElementsAre(testing::HasSubstr("data-race")));
}

TEST(Launches, TheRunInAnotherOrderLeavesNoTrace) {
  const auto program = Built(PlainBoard(), R"(
kernel void claim(global int* count, global int* y) { y[atomic_inc(count)] = get_global_id(0); if (get_global_id(0) == 0) printf("once"); })");
  Launcher launcher(program, "claim");
  EXPECT_EQ(launcher.Run().printed, "once");
  EXPECT_THAT(launcher.Read<int>(0, 1), ElementsAre(64));
  EXPECT_THAT(launcher.Read<int>(1, 3), ElementsAre(0, 1, 2));
}

}  // namespace
}  // namespace kcheck::emulator
