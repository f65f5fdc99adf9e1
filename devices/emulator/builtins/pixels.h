// Image formats: between a pixel's bytes and the colour that a kernel sees.
#pragma once

#include <array>
#include <cstddef>
#include <cstdint>

#include "devices/emulator/memory.h"

namespace kcheck::emulator::builtins {

// Red, green, blue and alpha: integers for an integer format, and otherwise the bits of floats.
using Colour = std::array<uint32_t, 4>;
using Pixel = std::array<std::byte, 16>;

// What a colour's components are: those of read_imagef and read_imageh, of read_imagei, or of read_imageui.
enum class Components : uint32_t { kFloats, kSigned, kUnsigned };
Components ComponentsOf(const ImageLayout& layout);

Colour DecodePixel(const ImageLayout& layout, const Pixel& pixel);
Pixel EncodePixel(const ImageLayout& layout, const Colour& colour);
// What CLK_ADDRESS_CLAMP gives outside the image.
Colour BorderColour(const ImageLayout& layout);
// A bit for each component of a colour that the format stores.
uint32_t StoredComponents(const ImageLayout& layout);

}  // namespace kcheck::emulator::builtins
