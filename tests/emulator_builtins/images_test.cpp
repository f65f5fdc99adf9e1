// Formats, addressing and filtering, on images in plain memory. This file stands in for the engine.
#include <CL/cl.h>
#include <CL/cl_half.h>
#include <gmock/gmock.h>

#include <bit>
#include <cmath>
#include <cstring>
#include <utility>

#include "devices/emulator/builtins/host_images.h"

namespace kcheck::emulator {
namespace {

std::vector<std::byte> image_bytes;
std::vector<std::vector<int64_t>> image_faults;
std::vector<std::string> image_misuses;

}  // namespace

void ReadPixels(const ImageCall& call, LaneMask mask, const uint64_t* offsets, Words* pixels) {
  ASSERT_EQ(mask, 1U);
  ASSERT_LE(offsets[0] + call.image.layout.pixel_bytes, image_bytes.size());
  std::memcpy(pixels, &image_bytes[offsets[0]], sizeof(uint32_t));
}

void WritePixels(const ImageCall&, LaneMask, const uint64_t*, const Words*) {
  ADD_FAILURE() << "a pixel is written";
}

void ReportImageFault(const ImageCall&, std::span<const int32_t> coordinates) {
  image_faults.emplace_back(coordinates.begin(), coordinates.end());
}

void ReportImageMisuse(const ImageCall&, std::string_view reason) { image_misuses.emplace_back(reason); }

namespace builtins {
namespace {

using testing::ElementsAre;
using testing::FloatNear;
using Reals = std::array<float, 4>;

constexpr uint32_t kNormalized = 1, kNone = 0, kEdge = 2, kBorder = 4, kRepeat = 6, kMirror = 8,
                   kLinear = 0x20;

ImageLayout Format(uint32_t order, uint32_t type) { return {.channel_order = order, .channel_type = type}; }

uint64_t Encoded(const ImageLayout& format, const Colour& colour) {
  return std::bit_cast<std::array<uint64_t, 2>>(EncodePixel(format, colour))[0];
}

uint64_t EncodedReals(const ImageLayout& format, const Reals& colour) {
  return Encoded(format, std::bit_cast<Colour>(colour));
}

Reals Decoded(const ImageLayout& format, uint64_t bits) {
  Colours pixels = {Words{static_cast<uint32_t>(bits)}, Words{static_cast<uint32_t>(bits >> 32)}};
  DecodePixels(format, pixels);
  return std::bit_cast<Reals>(Colour{pixels[0][0], pixels[1][0], pixels[2][0], pixels[3][0]});
}

TEST(Pixels, NormalisedChannelsRoundToEvenAndSaturate) {
  EXPECT_EQ(EncodedReals(Format(CL_RGBA, CL_UNORM_INT8), {0.5f, 2, -1, NAN}), 0x0000ff80U);
  EXPECT_EQ(EncodedReals(Format(CL_RG, CL_SNORM_INT8), {-1, 1}), 0x7f81U);
  EXPECT_THAT(Decoded(Format(CL_RG, CL_SNORM_INT8), 0x7f80), ElementsAre(-1, 1, 0, 1));
}

TEST(Pixels, IntegerChannelsSaturate) {
  EXPECT_EQ(Encoded(Format(CL_RG, CL_SIGNED_INT8), {300, static_cast<uint32_t>(-300)}), 0x807fU);
  EXPECT_EQ(Encoded(Format(CL_R, CL_UNSIGNED_INT16), {0xffffffff}), 0xffffU);
}

TEST(Pixels, OrdersPlaceTheirChannels) {
  EXPECT_THAT(Decoded(Format(CL_BGRA, CL_UNORM_INT8), 0x000000ff), ElementsAre(0, 0, 1, 0));
  EXPECT_THAT(Decoded(Format(CL_A, CL_HALF_FLOAT), 0x4000), ElementsAre(0, 0, 0, 2));
  EXPECT_THAT(Decoded(Format(CL_LUMINANCE, CL_HALF_FLOAT), 0x4000), ElementsAre(2, 2, 2, 1));
  EXPECT_THAT(Decoded(Format(CL_INTENSITY, CL_HALF_FLOAT), 0x4000), ElementsAre(2, 2, 2, 2));
  EXPECT_EQ(EncodedReals(Format(CL_RGB, CL_UNORM_SHORT_565), {1, 0, 1}), 0xf81fU);
  EXPECT_EQ(EncodedReals(Format(CL_RGB, CL_UNORM_INT_101010), {1, 0, 0}), 0x3ff00000U);
}

TEST(Pixels, EveryHalfBecomesItsFloat) {
  for (uint32_t half = 0; half <= UINT16_MAX; ++half) {
    const float decoded = Decoded(Format(CL_R, CL_HALF_FLOAT), half)[0], right = cl_half_to_float(half);
    ASSERT_TRUE(std::isnan(right) ? std::isnan(decoded)
                                  : std::bit_cast<uint32_t>(decoded) == std::bit_cast<uint32_t>(right))
        << half;
  }
}

TEST(Pixels, SrgbLeavesAlphaLinear) {
  EXPECT_THAT(Decoded(Format(CL_sRGBA, CL_UNORM_INT8), 0x80000080),
              ElementsAre(FloatNear(0.21586f, 1e-5f), 0, 0, FloatNear(0.50196f, 1e-5f)));
}

// Two rows, 10 20 30 40 and 50 60 70 80, with padding between them.
class Sampling : public testing::Test {
 protected:
  void SetUp() override {
    const std::array<float, 10> values = {10, 20, 30, 40, -1, 50, 60, 70, 80, -1};
    const auto bytes = std::as_bytes(std::span(values));
    image_bytes.assign(bytes.begin(), bytes.end());
    image_faults.clear();
    image_misuses.clear();
  }

  void TearDown() override { EXPECT_THAT(image_misuses, testing::IsEmpty()); }

  float Red(uint32_t sampler, float x, float y) const {
    const Points<float> at = {{{x}, {y}}};
    Colours colours;
    SampleImage(nullptr, 1, 0, &image_, Components::kFloats, sampler, &at, &colours);
    return std::bit_cast<float>(colours[0][0]);
  }

  ImageArgument image_{.layout = {CL_MEM_OBJECT_IMAGE2D, CL_R, CL_FLOAT, 4, {4, 2, 1}, 1, 20, 20}};
};

TEST_F(Sampling, EachAddressingModeHasItsOwnOutside) {
  EXPECT_EQ(Red(kEdge, 9, -3), 40);
  EXPECT_EQ(Red(kBorder, 4, 0), 0);
  EXPECT_EQ(Red(kRepeat | kNormalized, 1.3f, -0.25f), 60);
  EXPECT_EQ(Red(kMirror | kNormalized, 1.3f, -0.25f), 30);
  EXPECT_THAT(image_faults, testing::IsEmpty());
}

TEST_F(Sampling, WhatOpenClLeavesUndefinedIsAMisuse) {
  EXPECT_EQ(Red(kEdge, NAN, 1e30f), 50);
  Red(kRepeat, 1, 1);
  EXPECT_THAT(
      std::exchange(image_misuses, {}),
      ElementsAre("a coordinate is NaN or infinite", "a sampler that repeats needs normalised coordinates"));
}

TEST_F(Sampling, LinearFilteringWeighsNeighbours) {
  EXPECT_EQ(Red(kEdge | kLinear, 1, 1), 35);
  EXPECT_EQ(Red(kRepeat | kNormalized | kLinear, 0, 0.25f), 25);
  EXPECT_EQ(Red(kNone | kLinear, 3.5f, 1.5f), 80);
  EXPECT_THAT(image_faults, testing::IsEmpty());
}

TEST_F(Sampling, LeavingTheImageWithoutAddressingIsAFault) {
  Red(kNone, 4, 0);
  const Points<int32_t> at = {{{0}, {-1}}};
  const Colours colours = {};
  WriteImage(nullptr, 1, 0, &image_, Components::kFloats, &at, &colours);
  EXPECT_THAT(image_faults, ElementsAre(ElementsAre(4, 0), ElementsAre(0, -1)));
}

TEST_F(Sampling, ALayerIsRoundedAndClampedButNeverBlended) {
  image_.layout = {CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_R, CL_FLOAT, 4, {4, 1, 1}, 2, 16, 20};
  EXPECT_EQ(Red(kBorder | kLinear, 1, 0.6f), 55);
  EXPECT_EQ(Red(kBorder, 0, 7), 50);
}

}  // namespace
}  // namespace builtins
}  // namespace kcheck::emulator
