#include "devices/emulator/builtins/pixels.h"

#include <CL/cl.h>
#include <CL/cl_half.h>

#include <algorithm>
#include <bit>
#include <cfenv>
#include <cmath>

#include "devices/emulator/builtins_contract.h"

namespace kcheck::emulator::builtins {
namespace {

constexpr int kAlpha = 3;

struct Order {
  int channels = 0;
  std::array<int, 4> component = {0, 1, 2, 3};  // Of each channel, in the order of memory.
  bool srgb = false;
};

Order OrderOf(const ImageLayout& layout) {
  switch (layout.channel_order) {
    case CL_A:
      return {1, {kAlpha}};
    case CL_RG:
    case CL_RGx:
      return {2};
    case CL_RA:
      return {2, {0, kAlpha}};
    case CL_RGB:
    case CL_RGBx:
      return {3};
    case CL_RGBA:
      return {4};
    case CL_BGRA:
      return {4, {2, 1, 0, kAlpha}};
    case CL_ARGB:
      return {4, {kAlpha, 0, 1, 2}};
    case CL_ABGR:
      return {4, {kAlpha, 2, 1, 0}};
    case CL_sRGB:
    case CL_sRGBx:
      return {.channels = 3, .srgb = true};
    case CL_sRGBA:
      return {.channels = 4, .srgb = true};
    case CL_sBGRA:
      return {4, {2, 1, 0, kAlpha}, true};
    default:
      return {1};  // CL_R, CL_Rx, CL_DEPTH, CL_INTENSITY and CL_LUMINANCE
  }
}

enum class Encoding { kUnsignedNormal, kSignedNormal, kUnsigned, kSigned, kFloat };

// Where a channel lies in a pixel, read as a little-endian number.
struct Channel {
  Encoding encoding;
  int first_bit;
  int bits;

  bool IsSigned() const { return encoding == Encoding::kSigned || encoding == Encoding::kSignedNormal; }
  int64_t Highest() const { return (int64_t{1} << (IsSigned() ? bits - 1 : bits)) - 1; }
  int64_t Lowest() const { return IsSigned() ? -Highest() - 1 : 0; }
};

Channel ChannelOf(const ImageLayout& layout, int index) {
  using enum Encoding;
  const auto whole = [&](Encoding encoding, int bits) { return Channel{encoding, index * bits, bits}; };
  switch (layout.channel_type) {
    case CL_SNORM_INT8:
      return whole(kSignedNormal, 8);
    case CL_SNORM_INT16:
      return whole(kSignedNormal, 16);
    case CL_UNORM_INT8:
      return whole(kUnsignedNormal, 8);
    case CL_UNORM_INT16:
      return whole(kUnsignedNormal, 16);
    case CL_UNORM_SHORT_565:
      return {kUnsignedNormal, index == 0 ? 11 : index == 1 ? 5 : 0, index == 1 ? 6 : 5};
    case CL_UNORM_SHORT_555:
      return {kUnsignedNormal, 10 - 5 * index, 5};
    case CL_UNORM_INT_101010:
      return {kUnsignedNormal, 20 - 10 * index, 10};
    case CL_UNORM_INT_101010_2:
      return index == kAlpha ? Channel{kUnsignedNormal, 0, 2} : Channel{kUnsignedNormal, 22 - 10 * index, 10};
    case CL_SIGNED_INT8:
      return whole(kSigned, 8);
    case CL_SIGNED_INT16:
      return whole(kSigned, 16);
    case CL_SIGNED_INT32:
      return whole(kSigned, 32);
    case CL_UNSIGNED_INT8:
      return whole(kUnsigned, 8);
    case CL_UNSIGNED_INT16:
      return whole(kUnsigned, 16);
    case CL_UNSIGNED_INT32:
      return whole(kUnsigned, 32);
    case CL_HALF_FLOAT:
      return whole(kFloat, 16);
    default:
      return whole(kFloat, 32);
  }
}

uint32_t Opaque(const ImageLayout& layout) {
  return ComponentsOf(layout) == Components::kFloats ? std::bit_cast<uint32_t>(1.0f) : 1;
}

float FromSrgb(double c) {
  return static_cast<float>(c <= 0.04045 ? c / 12.92 : std::pow((c + 0.055) / 1.055, 2.4));
}
double ToSrgb(double c) { return c < 0.0031308 ? 12.92 * c : 1.055 * std::pow(c, 1 / 2.4) - 0.055; }

// With no branch, so that lanes go together, and with no denormal float, which the board's mode may flush.
uint32_t WidenHalf(uint32_t half) {
  constexpr uint32_t kExponent = 0x1fU << 23, kBias = (127U - 15) << 23, kLeastNormal = kBias + (1U << 23);
  const uint32_t magnitude = (half & 0x7fff) << 13, exponent = magnitude & kExponent;
  const auto tiny = std::bit_cast<uint32_t>(std::bit_cast<float>(magnitude + kLeastNormal) -
                                            std::bit_cast<float>(kLeastNormal));
  const uint32_t usual = magnitude + (exponent == kExponent ? 2 * kBias : kBias);
  const uint32_t is_tiny = exponent == 0 ? ~0U : 0;
  return (tiny & is_tiny) | (usual & ~is_tiny) | (half & 0x8000) << 16;
}

uint32_t NarrowToHalf(uint32_t bits) {
  if ((bits & kSignallingHalfMask) == kInfinityBits) return (bits >> 16 & 0x8000) | (bits >> 13 & 0x7fff);
  const cl_half half = cl_half_from_float(std::bit_cast<float>(bits), CL_HALF_RTE);
  // As the processor's own conversion does. The screen for overflow reads that flag.
  if ((half & 0x7fff) == 0x7c00) std::feraiseexcept(FE_OVERFLOW);
  return half;
}

Words DecodeChannel(const Channel& channel, Words words, bool srgb) {
  const int spare = 32 - channel.bits, above = spare - channel.first_bit % 32;
  if (channel.IsSigned()) {
    for (uint32_t& word : words) word = static_cast<int32_t>(word << above) >> spare;
  } else {
    for (uint32_t& word : words) word = word << above >> spare;
  }
  if (channel.encoding == Encoding::kFloat && channel.bits == 16) {
    for (uint32_t& word : words) word = WidenHalf(word);
  }
  if (channel.encoding != Encoding::kSignedNormal && channel.encoding != Encoding::kUnsignedNormal)
    return words;
  const auto highest = static_cast<int32_t>(channel.Highest());
  for (uint32_t& word : words) {
    word = std::bit_cast<uint32_t>(static_cast<float>(std::max(static_cast<int32_t>(word), -highest)) /
                                   static_cast<float>(highest));
  }
  if (!srgb) return words;
  for (uint32_t& word : words) word = std::bit_cast<uint32_t>(FromSrgb(std::bit_cast<float>(word)));
  return words;
}

uint32_t EncodeChannel(const Channel& channel, uint32_t component, bool srgb) {
  const float real = std::bit_cast<float>(component);
  int64_t raw = 0;
  if (channel.encoding == Encoding::kFloat) {
    raw = channel.bits == 32 ? component : NarrowToHalf(component);
  } else if (channel.encoding == Encoding::kSigned || channel.encoding == Encoding::kUnsigned) {
    raw = channel.IsSigned() ? int64_t{static_cast<int32_t>(component)} : component;
    raw = std::clamp(raw, channel.Lowest(), channel.Highest());
  } else if (!std::isnan(real)) {
    const float scaled =
        (srgb ? static_cast<float>(ToSrgb(real)) : real) * static_cast<float>(channel.Highest());
    raw = static_cast<int64_t>(roundevenf(std::clamp<float>(scaled, channel.Lowest(), channel.Highest())));
  }
  const int spare = 32 - channel.bits;
  return (static_cast<uint32_t>(raw) << spare >> spare) << (channel.first_bit % 32);
}

}  // namespace

[[gnu::flatten]] Components ComponentsOf(const ImageLayout& layout) {
  const Encoding encoding = ChannelOf(layout, 0).encoding;
  return encoding == Encoding::kSigned     ? Components::kSigned
         : encoding == Encoding::kUnsigned ? Components::kUnsigned
                                           : Components::kFloats;
}

KCHECK_FOR_WIDE_VECTORS void DecodePixels(const ImageLayout& layout, Colours& pixels) {
  if (layout.channel_order == CL_RGBA && layout.pixel_bytes == sizeof(Colour)) return;
  // Buffers are mostly seen as images of single words.
  if (layout.channel_order == CL_R && layout.pixel_bytes == sizeof(uint32_t)) {
    pixels[1] = pixels[2] = {};
    return pixels[kAlpha].fill(Opaque(layout));
  }
  const Order order = OrderOf(layout);
  Colours decoded;
  for (int index = 0; index < order.channels; ++index) {
    const Channel channel = ChannelOf(layout, index);
    decoded[index] = DecodeChannel(channel, pixels[channel.first_bit / 32],
                                   order.srgb && order.component[index] != kAlpha);
  }
  const bool is_grey = layout.channel_order == CL_INTENSITY || layout.channel_order == CL_LUMINANCE;
  if (order.channels < 4) {
    pixels[0] = pixels[1] = pixels[2] = is_grey ? decoded[0] : Words{};
    pixels[kAlpha].fill(Opaque(layout));
  }
  for (int index = 0; index < order.channels; ++index) pixels[order.component[index]] = decoded[index];
  if (layout.channel_order == CL_INTENSITY) pixels[kAlpha] = decoded[0];
}

void EncodePixels(const ImageLayout& layout, LaneMask mask, Colours& colours) {
  if (layout.channel_order == CL_RGBA && layout.pixel_bytes == sizeof(Colour)) return;
  const Order order = OrderOf(layout);
  Colours pixels = {};
  for (int index = 0; index < order.channels; ++index) {
    const Channel channel = ChannelOf(layout, index);
    const int component = order.component[index];
    ForEachLane(mask, [&](unsigned lane) {
      pixels[channel.first_bit / 32][lane] |=
          EncodeChannel(channel, colours[component][lane], order.srgb && component != kAlpha);
    });
  }
  colours = pixels;
}

Colour EncodePixel(const ImageLayout& layout, const Colour& colour) {
  Colours colours = {Words{colour[0]}, Words{colour[1]}, Words{colour[2]}, Words{colour[3]}};
  EncodePixels(layout, 1, colours);
  return {colours[0][0], colours[1][0], colours[2][0], colours[3][0]};
}

Colour BorderColour(const ImageLayout& layout) {
  switch (layout.channel_order) {
    case CL_R:
    case CL_RG:
    case CL_RGB:
    case CL_sRGB:
    case CL_LUMINANCE:
      return {0, 0, 0, Opaque(layout)};
    default:
      return {};
  }
}

uint32_t StoredComponents(const ImageLayout& layout) {
  const Order order = OrderOf(layout);
  uint32_t stored = 0;
  for (int index = 0; index < order.channels; ++index) stored |= 1U << order.component[index];
  return stored;
}

}  // namespace kcheck::emulator::builtins

namespace kcheck::emulator {

ComponentBytes BytesOfComponents(const ImageLayout& layout) {
  const builtins::Order order = builtins::OrderOf(layout);
  ComponentBytes bytes = {};
  const bool packed = order.channels == 3 || layout.channel_type == CL_UNORM_INT_101010_2;
  if (packed || layout.channel_order == CL_INTENSITY || layout.channel_order == CL_LUMINANCE) {
    bytes.fill({0, layout.pixel_bytes});
    return bytes;
  }
  const uint32_t size = layout.pixel_bytes / order.channels;
  for (int index = 0; index < order.channels; ++index) bytes[order.component[index]] = {index * size, size};
  return bytes;
}

}  // namespace kcheck::emulator
