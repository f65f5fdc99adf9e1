// Image formats: between a pixel's bytes and the colour that a kernel sees.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "devices/emulator/lanes.h"
#include "devices/emulator/memory.h"

namespace kcheck::emulator::builtins {

// Runtimes keep packed integers in half images, and a conversion would change those that look like signalling
// NaNs. As a float, such a half has an infinity's bits under this mask.
inline constexpr uint32_t kSignallingHalfMask = 0x7fc01fff, kInfinityBits = 0x7f800000;

// Red, green, blue and alpha: integers for an integer format, and otherwise the bits of floats.
using Colour = std::array<uint32_t, 4>;
// Those of a gang, or the bytes of its pixels.
using Colours = std::array<Words, 4>;

// What a colour's components are: those of read_imagef and read_imageh, of read_imagei, or of read_imageui.
enum class Components : uint32_t { kFloats, kSigned, kUnsigned };
Components ComponentsOf(const ImageLayout& layout);

// These turn one into the other, in place.
void DecodePixels(const ImageLayout& layout, Colours& pixels);
void EncodePixels(const ImageLayout& layout, LaneMask mask, Colours& colours);
// The bytes of one pixel.
Colour EncodePixel(const ImageLayout& layout, const Colour& colour);
// What CLK_ADDRESS_CLAMP gives outside the image.
Colour BorderColour(const ImageLayout& layout);
// A bit for each component of a colour that the format stores.
uint32_t StoredComponents(const ImageLayout& layout);

}  // namespace kcheck::emulator::builtins
