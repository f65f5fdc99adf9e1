#include "devices/emulator/api/image_formats.h"

#include <bit>

#include "core/image_formats.h"
#include "devices/emulator/api/extensions.h"

namespace kcheck::emulator::api {
namespace {

// 0 for a type that packs its channels.
size_t ChannelBytes(cl_channel_type type) {
  switch (type) {
    case CL_SNORM_INT8:
    case CL_UNORM_INT8:
    case CL_SIGNED_INT8:
    case CL_UNSIGNED_INT8:
      return 1;
    case CL_SNORM_INT16:
    case CL_UNORM_INT16:
    case CL_SIGNED_INT16:
    case CL_UNSIGNED_INT16:
    case CL_HALF_FLOAT:
      return 2;
    case CL_SIGNED_INT32:
    case CL_UNSIGNED_INT32:
    case CL_FLOAT:
      return 4;
    default:
      return 0;
  }
}

template <typename Index>
std::string NameOfCode(cl_uint code, cl_uint first) {
  constexpr auto kNames = NamesOf(Index());
  return code - first < kNames.size() ? std::string(kNames[code - first]) : fmt::format("{:#x}", code);
}

}  // namespace

size_t PixelBytes(const cl_image_format& format) {
  const cl_channel_type type = format.image_channel_data_type;
  const size_t channel = ChannelBytes(type);
  switch (format.image_channel_order) {
    case CL_R:
    case CL_Rx:
    case CL_A:
      return channel;
    case CL_RG:
    case CL_RGx:
    case CL_RA:
      return 2 * channel;
    case CL_RGBA:
      return type == CL_UNORM_INT_101010_2 ? 4 : 4 * channel;
    case CL_RGB:
    case CL_RGBx:
      return type == CL_UNORM_INT_101010                                ? 4
             : type == CL_UNORM_SHORT_565 || type == CL_UNORM_SHORT_555 ? 2
                                                                        : 0;
    case CL_BGRA:
    case CL_ARGB:
    case CL_ABGR:
      return channel == 1 ? 4 : 0;
    case CL_INTENSITY:
    case CL_LUMINANCE:
      return type >= CL_SIGNED_INT8 && type <= CL_UNSIGNED_INT32 ? 0 : channel;
    case CL_DEPTH:
      return type == CL_UNORM_INT16 || type == CL_FLOAT ? channel : 0;
    case CL_sRGB:
    case CL_sRGBx:  // Like CL_Rx's, its ignored channel takes no room in Khronos's tests.
      return type == CL_UNORM_INT8 ? 3 : 0;
    case CL_sRGBA:
    case CL_sBGRA:
      return type == CL_UNORM_INT8 ? 4 : 0;
    default:
      return 0;
  }
}

std::vector<cl_image_format> AllImageFormats() {
  std::vector<cl_image_format> formats;
  for (cl_channel_order order = CL_R; order <= CL_ABGR; ++order) {
    for (cl_channel_type type = CL_SNORM_INT8; type <= CL_UNORM_INT_101010_2; ++type) {
      if (PixelBytes({order, type}) > 0) formats.push_back({order, type});
    }
  }
  return formats;
}

std::string FormatName(const cl_image_format& format) {
  return NameOfCode<ChannelOrderIndex>(format.image_channel_order, kFirstChannelOrder) + "/" +
         NameOfCode<ChannelTypeIndex>(format.image_channel_data_type, kFirstChannelType);
}

void RequireAccessFlags(cl_mem_flags flags) {
  constexpr cl_mem_flags kAccess = CL_MEM_READ_WRITE | CL_MEM_WRITE_ONLY | CL_MEM_READ_ONLY;
  constexpr cl_mem_flags kOthers = CL_MEM_KERNEL_READ_AND_WRITE | CL_MEM_USE_HOST_PTR |
                                   CL_MEM_ALLOC_HOST_PTR | CL_MEM_COPY_HOST_PTR | CL_MEM_HOST_WRITE_ONLY |
                                   CL_MEM_HOST_READ_ONLY | CL_MEM_HOST_NO_ACCESS;
  const cl_mem_flags unknown = flags & ~(kAccess | kOthers | ExtensionFlags(Place::kMemoryFlag, flags));
  Require(unknown == 0, CL_INVALID_VALUE, "the board has no memory flags {:#x}", unknown);
  Require(std::popcount(flags & kAccess) <= 1, CL_INVALID_VALUE,
          "the flags {:#x} give a kernel more than one kind of access", flags);
}

bool IsCommonFormat(const cl_image_format& format, cl_mem_flags flags) {
  const auto [order, type] = format;
  if ((flags & CL_MEM_KERNEL_READ_AND_WRITE) != 0) {
    return (order == CL_R || order == CL_RGBA) && ChannelBytes(type) > 0 && type != CL_SNORM_INT8 &&
           type != CL_SNORM_INT16 && type != CL_UNORM_INT16;
  }
  if (order == CL_BGRA || order == CL_sRGBA) return type == CL_UNORM_INT8;
  return (order == CL_R || order == CL_RG || order == CL_RGBA || order == CL_DEPTH) && ChannelBytes(type) > 0;
}

}  // namespace kcheck::emulator::api
