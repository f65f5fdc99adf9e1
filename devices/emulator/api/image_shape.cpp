#include "devices/emulator/api/image_shape.h"

#include <algorithm>

#include "devices/emulator/api/extensions.h"
#include "devices/emulator/api/image_formats.h"

namespace kcheck::emulator::api {

const ImageKind& KindOf(cl_mem_object_type type, cl_int code) {
  const auto* kind = std::ranges::find(kImageKinds, type, &ImageKind::type);
  if (kind == kImageKinds.end()) ExtensionDefines(Place::kImageType, type);
  Require(kind != kImageKinds.end(), code, "{:#x} is no type of image", type);
  return *kind;
}

size_t RequirePixelBytes(const cl_image_format* format) {
  constexpr cl_int kBad = CL_INVALID_IMAGE_FORMAT_DESCRIPTOR;
  Require(format != nullptr, kBad, "the image's format is null");
  ExtensionDefines(Place::kImageChannels, format->image_channel_order);
  ExtensionDefines(Place::kImageChannels, format->image_channel_data_type);
  Require(PixelBytes(*format) > 0, kBad, "OpenCL has no format {}", FormatName(*format));
  return PixelBytes(*format);
}

ImageLayout LayoutOf(const cl_image_format& format, const cl_image_desc& description, const ImageKind& kind) {
  constexpr cl_int kBad = CL_INVALID_IMAGE_DESCRIPTOR;
  constexpr std::array kExtents = {"wide", "high", "deep"};
  const Board& board = Board::Get();
  ImageLayout layout{description.image_type, format.image_channel_order, format.image_channel_data_type,
                     static_cast<uint32_t>(PixelBytes(format))};
  const std::array sizes = {description.image_width, description.image_height, description.image_depth};
  for (size_t axis = 0; axis < kind.axes; ++axis) {
    const size_t limit = board.Limit(kind.limits[axis]);
    Require(sizes[axis] > 0, kBad, "the image is 0 pixels {}", kExtents[axis]);
    Require(sizes[axis] <= limit, CL_INVALID_IMAGE_SIZE, "the image is {} pixels {}, and the board allows {}",
            sizes[axis], kExtents[axis], limit);
    layout.size[axis] = sizes[axis];
  }
  if (kind.layered) layout.layers = description.image_array_size;
  const size_t most_layers = board.Limit(&Profile::image_max_array_size);
  Require(layout.layers > 0, kBad, "the array has 0 images");
  Require(!kind.layered || layout.layers <= most_layers, CL_INVALID_IMAGE_SIZE,
          "the array has {} images, and the board allows {}", layout.layers, most_layers);

  const size_t row = Times(layout.size[0], layout.pixel_bytes, kBad);
  layout.row_pitch = description.image_row_pitch != 0 ? description.image_row_pitch : row;
  Require(layout.row_pitch >= row && layout.row_pitch % layout.pixel_bytes == 0, kBad,
          "the row pitch is {} bytes, and must be at least {} and a multiple of {}", layout.row_pitch, row,
          layout.pixel_bytes);
  const size_t slice = Times(layout.row_pitch, layout.size[1], kBad);
  layout.slice_pitch =
      kind.sliced() && description.image_slice_pitch != 0 ? description.image_slice_pitch : slice;
  Require(layout.slice_pitch >= slice && layout.slice_pitch % layout.row_pitch == 0, kBad,
          "the slice pitch is {} bytes, and must be at least {} and a multiple of {}", layout.slice_pitch,
          slice, layout.row_pitch);
  return layout;
}

size_t BytesOf(const ImageLayout& layout) {
  return Times(layout.slice_pitch, layout.size[2] * layout.layers, CL_INVALID_IMAGE_SIZE);
}

size_t RowAlignment(size_t pixel_bytes) {
  return pixel_bytes * std::max<size_t>(1, Board::Get().Limit(&Profile::image_pitch_alignment));
}

size_t BaseAlignment(size_t pixel_bytes) {
  return pixel_bytes * std::max<size_t>(1, Board::Get().Limit(&Profile::image_base_address_alignment));
}

}  // namespace kcheck::emulator::api
