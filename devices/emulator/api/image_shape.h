// The kinds of image, and the layout and alignments that the board gives each.
#pragma once

#include <array>

#include "devices/emulator/api/board.h"

namespace kcheck::emulator::api {

struct ImageKind {
  cl_mem_object_type type;
  size_t axes;
  bool layered;
  std::array<std::optional<int64_t> Profile::*, 3> limits;

  bool sliced() const { return layered || axes == 3; }
};
inline constexpr auto kImageKinds = std::to_array<ImageKind>({
    {CL_MEM_OBJECT_IMAGE1D, 1, false, {&Profile::image2d_max_width}},
    {CL_MEM_OBJECT_IMAGE1D_BUFFER, 1, false, {&Profile::image_max_buffer_size}},
    {CL_MEM_OBJECT_IMAGE1D_ARRAY, 1, true, {&Profile::image2d_max_width}},
    {CL_MEM_OBJECT_IMAGE2D, 2, false, {&Profile::image2d_max_width, &Profile::image2d_max_height}},
    {CL_MEM_OBJECT_IMAGE2D_ARRAY, 2, true, {&Profile::image2d_max_width, &Profile::image2d_max_height}},
    {CL_MEM_OBJECT_IMAGE3D,
     3,
     false,
     {&Profile::image3d_max_width, &Profile::image3d_max_height, &Profile::image3d_max_depth}},
});

// Refuses with `code` a type that is no image's.
const ImageKind& KindOf(cl_mem_object_type type, cl_int code);
// Refuses a format that OpenCL does not define.
size_t RequirePixelBytes(const cl_image_format* format);
// With the pitches that the description gives, or else the tightest.
ImageLayout LayoutOf(const cl_image_format& format, const cl_image_desc& description, const ImageKind& kind);
size_t BytesOf(const ImageLayout& layout);

// In bytes, for an image over a buffer.
size_t RowAlignment(size_t pixel_bytes);
size_t BaseAlignment(size_t pixel_bytes);

}  // namespace kcheck::emulator::api
