// Formats, addressing and filtering, on images in plain memory. This file stands in for the engine.
#include <CL/cl.h>
#include <gmock/gmock.h>

#include <bit>
#include <cstring>

#include "devices/emulator/builtins/host_images.h"

namespace kcheck::emulator {
namespace {

std::vector<std::byte> image_bytes;
std::vector<std::vector<int64_t>> image_faults;

}  // namespace

void AccessImage(const ImageArgument& image, uint64_t offset, void* pixel, bool write) {
  ASSERT_LE(offset + image.layout.pixel_bytes, image_bytes.size());
  void* place = image_bytes.data() + offset;
  std::memcpy(write ? place : pixel, write ? pixel : place, image.layout.pixel_bytes);
}

void ReportImageFault(const ImageArgument&, std::span<const int64_t> coordinates, bool) {
  image_faults.emplace_back(coordinates.begin(), coordinates.end());
}

void ReportImageMisuse(const ImageArgument&, std::string_view reason, bool) { ADD_FAILURE() << reason; }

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
  return std::bit_cast<Reals>(DecodePixel(format, std::bit_cast<Pixel>(std::array<uint64_t, 2>{bits})));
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
  }

  float Red(uint32_t sampler, float x, float y) const {
    Colour colour;
    SampleImage(&image_, Components::kFloats, sampler, x, y, 0, &colour);
    return std::bit_cast<float>(colour[0]);
  }

  ImageArgument image_{.layout = {CL_MEM_OBJECT_IMAGE2D, CL_R, CL_FLOAT, 4, {4, 2, 1}, 1, 20, 20}};
};

TEST_F(Sampling, EachAddressingModeHasItsOwnOutside) {
  EXPECT_EQ(Red(kEdge, 9, -3), 40);
  EXPECT_EQ(Red(kBorder, 4, 0), 0);
  EXPECT_EQ(Red(kRepeat | kNormalized, 1.3f, -0.25f), 60);
  EXPECT_EQ(Red(kMirror | kNormalized, 1.3f, -0.25f), 30);
  EXPECT_EQ(Red(kEdge, NAN, INFINITY), 50);
  EXPECT_THAT(image_faults, testing::IsEmpty());
}

TEST_F(Sampling, LinearFilteringWeighsNeighbours) {
  EXPECT_EQ(Red(kEdge | kLinear, 1, 1), 35);
  EXPECT_EQ(Red(kRepeat | kNormalized | kLinear, 0, 0.25f), 25);
  EXPECT_EQ(Red(kNone | kLinear, 3.5f, 1.5f), 80);
  EXPECT_THAT(image_faults, testing::IsEmpty());
}

TEST_F(Sampling, LeavingTheImageWithoutAddressingIsAFault) {
  Red(kNone, 4, 0);
  const Colour colour = {};
  WriteImage(&image_, Components::kFloats, 0, -1, 0, &colour);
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
