// The names of OpenCL's channel orders and channel types, as a profile's `image_formats` spells them.
#pragma once

#include <cstdint>
#include <optional>
#include <string_view>

#include "core/names.h"

namespace kcheck {

// Each is its code less kFirstChannelOrder, or kFirstChannelType.
enum class ChannelOrderIndex {};
constexpr auto NamesOf(ChannelOrderIndex /*tag*/) {
  return NameTable("R", "A", "RG", "RA", "RGB", "RGBA", "BGRA", "ARGB", "INTENSITY", "LUMINANCE", "Rx", "RGx",
                   "RGBx", "DEPTH", "DEPTH_STENCIL", "sRGB", "sRGBx", "sRGBA", "sBGRA", "ABGR");
}
enum class ChannelTypeIndex {};
constexpr auto NamesOf(ChannelTypeIndex /*tag*/) {
  return NameTable("SNORM_INT8", "SNORM_INT16", "UNORM_INT8", "UNORM_INT16", "UNORM_SHORT_565",
                   "UNORM_SHORT_555", "UNORM_INT_101010", "SIGNED_INT8", "SIGNED_INT16", "SIGNED_INT32",
                   "UNSIGNED_INT8", "UNSIGNED_INT16", "UNSIGNED_INT32", "HALF_FLOAT", "FLOAT", "UNORM_INT24",
                   "UNORM_INT_101010_2");
}
inline constexpr uint32_t kFirstChannelOrder = 0x10B0;  // CL_R
inline constexpr uint32_t kFirstChannelType = 0x10D0;   // CL_SNORM_INT8

struct ChannelCodes {
  uint32_t order = 0;
  uint32_t type = 0;

  bool operator==(const ChannelCodes&) const = default;
};

// "RGBA/HALF_FLOAT" gives CL_RGBA and CL_HALF_FLOAT.
constexpr std::optional<ChannelCodes> ParseImageFormat(std::string_view text) {
  const size_t slash = text.find('/');
  const auto order = FromName<ChannelOrderIndex>(text.substr(0, slash));
  const auto type = FromName<ChannelTypeIndex>(text.substr(slash + 1));
  if (!order || !type) return std::nullopt;
  return ChannelCodes{kFirstChannelOrder + static_cast<uint32_t>(*order),
                      kFirstChannelType + static_cast<uint32_t>(*type)};
}

}  // namespace kcheck
