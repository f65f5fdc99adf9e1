// Creating images of every kind, and asking about them.
#include <algorithm>

#include "devices/emulator/api/boxes.h"
#include "devices/emulator/api/image_formats.h"
#include "devices/emulator/api/platform.h"
#include "devices/emulator/api/report.h"

namespace kcheck::emulator::api {
namespace {

struct ImageKind {
  cl_mem_object_type type;
  size_t axes;
  bool layered;
  std::array<std::optional<int64_t> Profile::*, 3> limits;

  bool sliced() const { return layered || axes == 3; }
};
constexpr auto kImageKinds = std::to_array<ImageKind>({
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

const ImageKind& KindOf(cl_mem_object_type type, cl_int code) {
  const auto* kind = std::ranges::find(kImageKinds, type, &ImageKind::type);
  Require(kind != kImageKinds.end(), code);
  return *kind;
}

std::vector<cl_image_format> FormatsFor(const ImageKind& kind) {
  std::vector<cl_image_format> formats = Board::Get().image_formats();
  std::erase_if(formats,
                [&](const auto& format) { return format.image_channel_order == CL_DEPTH && kind.axes != 2; });
  return formats;
}

void RequireFormat(const cl_image_format& format, const ImageKind& kind) {
  const auto same = [&](const cl_image_format& known) {
    return std::memcmp(&known, &format, sizeof format) == 0;
  };
  Require(std::ranges::any_of(FormatsFor(kind), same), CL_IMAGE_FORMAT_NOT_SUPPORTED);
}

// With the pitches that the description gives, or else the tightest.
ImageLayout LayoutOf(const cl_image_format& format, const cl_image_desc& description, const ImageKind& kind) {
  constexpr cl_int kBad = CL_INVALID_IMAGE_DESCRIPTOR;
  const Board& board = Board::Get();
  ImageLayout layout{description.image_type, format.image_channel_order, format.image_channel_data_type,
                     static_cast<uint32_t>(PixelBytes(format))};
  const std::array sizes = {description.image_width, description.image_height, description.image_depth};
  for (size_t axis = 0; axis < kind.axes; ++axis) {
    Require(sizes[axis] > 0, kBad);
    Require(sizes[axis] <= board.Limit(kind.limits[axis]), CL_INVALID_IMAGE_SIZE);
    layout.size[axis] = sizes[axis];
  }
  if (kind.layered) layout.layers = description.image_array_size;
  Require(layout.layers > 0, kBad);
  Require(!kind.layered || layout.layers <= board.Limit(&Profile::image_max_array_size),
          CL_INVALID_IMAGE_SIZE);

  const size_t row = Times(layout.size[0], layout.pixel_bytes, kBad);
  layout.row_pitch = description.image_row_pitch != 0 ? description.image_row_pitch : row;
  Require(layout.row_pitch >= row && layout.row_pitch % layout.pixel_bytes == 0, kBad);
  const size_t slice = Times(layout.row_pitch, layout.size[1], kBad);
  layout.slice_pitch =
      kind.sliced() && description.image_slice_pitch != 0 ? description.image_slice_pitch : slice;
  Require(layout.slice_pitch >= slice && layout.slice_pitch % layout.row_pitch == 0, kBad);
  return layout;
}

size_t BytesOf(const ImageLayout& layout) {
  return Times(layout.slice_pitch, layout.size[2] * layout.layers, CL_INVALID_IMAGE_SIZE);
}

void PlaceOver(MemoryObject& image, const std::shared_ptr<MemoryObject>& parent, cl_mem_flags flags) {
  constexpr cl_int kBad = CL_INVALID_IMAGE_DESCRIPTOR;
  const Board& board = Board::Get();
  ImageLayout& layout = image.image;
  Require(parent->context == image.context, kBad);
  if (!parent->is_buffer()) {
    // Another order of channels over the same pixels.
    const ImageLayout& under = parent->image;
    Require(board.version() >= 200 && layout.type == CL_MEM_OBJECT_IMAGE2D && under.type == layout.type &&
                under.size == layout.size,
            kBad);
    Require(under.channel_type == layout.channel_type && under.pixel_bytes == layout.pixel_bytes,
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    layout.row_pitch = under.row_pitch;
    layout.slice_pitch = under.slice_pitch;
  } else if (layout.type != CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    if (layout.type != CL_MEM_OBJECT_IMAGE2D && board.Has("cl_ext_image_from_buffer"))
      RefuseLacking("cl_ext_image_from_buffer");
    Require(layout.type == CL_MEM_OBJECT_IMAGE2D, kBad);
    const size_t alignment = board.Limit(&Profile::image_pitch_alignment);
    Require(alignment > 0, CL_INVALID_OPERATION);
    Require(layout.row_pitch / layout.pixel_bytes % alignment == 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
  }
  image.flags = InheritFlags(flags, *parent);
  image.size = BytesOf(layout);
  Require(image.size <= parent->size, kBad);
  image.parent = parent;
  image.memory = parent->memory;
  image.offset = parent->offset;
}

void PlaceAlone(const std::shared_ptr<MemoryObject>& image, cl_mem_flags flags, void* host) {
  ImageLayout& layout = image->image;
  const ImageLayout on_host = layout;
  const bool uses_host = (flags & CL_MEM_USE_HOST_PTR) != 0;
  if (!uses_host) {
    layout.row_pitch = layout.size[0] * layout.pixel_bytes;
    layout.slice_pitch = layout.row_pitch * layout.size[1];
  }
  image->flags = flags == 0 ? CL_MEM_READ_WRITE : flags;
  image->size = BytesOf(layout);
  Require(image->size <= Board::Get().Limit(&Profile::max_mem_alloc_size), CL_MEM_OBJECT_ALLOCATION_FAILURE);
  if (uses_host) return PlaceOverHost(*image, host);
  image->memory = Allocate(image->size);
  if ((flags & CL_MEM_COPY_HOST_PTR) == 0) return;
  const Extent extent = {layout.row_pitch, layout.size[1], layout.size[2] * layout.layers};
  CopyFromHost(HostBox(host, kOrigin.data(), extent, on_host.row_pitch, on_host.slice_pitch),
               {Rows::Packed(image->data(), extent), image->memory, image});
}

Info ImageInfo(const MemoryObject& image, cl_image_info name) {
  const ImageLayout& layout = image.image;
  const ImageKind& kind = KindOf(layout.type, CL_INVALID_MEM_OBJECT);
  switch (name) {
    case CL_IMAGE_FORMAT:
      return cl_image_format{layout.channel_order, layout.channel_type};
    case CL_IMAGE_ELEMENT_SIZE:
      return size_t{layout.pixel_bytes};
    case CL_IMAGE_ROW_PITCH:
      return size_t{layout.row_pitch};
    case CL_IMAGE_SLICE_PITCH:
      return size_t{kind.sliced() ? layout.slice_pitch : 0};
    case CL_IMAGE_WIDTH:
    case CL_IMAGE_HEIGHT:
    case CL_IMAGE_DEPTH:
      return size_t{name - CL_IMAGE_WIDTH < kind.axes ? layout.size[name - CL_IMAGE_WIDTH] : 0};
    case CL_IMAGE_ARRAY_SIZE:
      return size_t{kind.layered ? layout.layers : 0};
    case CL_IMAGE_BUFFER:
      return image.parent ? image.parent->handle() : nullptr;
    case CL_IMAGE_NUM_MIP_LEVELS:
    case CL_IMAGE_NUM_SAMPLES:
      return 0U;
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

// OpenCL 1.1 has no descriptor, and so no code for a bad one.
cl_mem CreateOldImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                      const cl_image_desc& description, void* host, cl_int* code) {
  cl_mem image = clCreateImage(context, flags, format, &description, host, code);
  if (code != nullptr && *code == CL_INVALID_IMAGE_DESCRIPTOR) *code = CL_INVALID_IMAGE_SIZE;
  return image;
}

}  // namespace

extern "C" {

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties,
                                   cl_mem_flags flags, const cl_image_format* format,
                                   const cl_image_desc* description, void* host, cl_int* code) {
  return Create(code, [&] {
    constexpr cl_int kBad = CL_INVALID_IMAGE_DESCRIPTOR;
    const Board& board = Board::Get();
    const auto image = MemoryObject::New();
    image->context = Context::From(context);
    image->properties = {properties, {}, CL_INVALID_PROPERTY};
    Require(board.has_images(), CL_INVALID_OPERATION);
    RequireMemoryFlags(flags, host);
    if (format != nullptr && PixelBytes(*format) == 0 && format->image_channel_order >= 0x4000 &&
        board.Has("cl_qcom_other_image")) {
      RefuseLacking("cl_qcom_other_image");
    }
    Require(format != nullptr && PixelBytes(*format) > 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR);
    Require(description != nullptr, kBad);
    if (description->num_mip_levels > 1 && board.Has("cl_khr_mipmap_image"))
      RefuseLacking("cl_khr_mipmap_image");
    Require(description->num_mip_levels <= (board.Has("cl_khr_mipmap_image") ? 1 : 0) &&
                description->num_samples == 0,
            kBad);
    const ImageKind& kind = KindOf(description->image_type, kBad);
    image->image = LayoutOf(*format, *description, kind);
    RequireFormat(*format, kind);
    if (description->buffer != nullptr || kind.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
      PlaceOver(*image, MemoryObject::From(description->buffer, kBad), flags);
    } else {
      Require(host != nullptr || (description->image_row_pitch == 0 && description->image_slice_pitch == 0),
              kBad);
      PlaceAlone(image, flags, host);
    }
    return image->Retain();
  });
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* host, cl_int* code) {
  return clCreateImageWithProperties(context, nullptr, flags, format, description, host, code);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t row, void* host, cl_int* code) {
  return CreateOldImage(context, flags, format, {CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row}, host,
                        code);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t row, size_t slice, void* host, cl_int* code) {
  return CreateOldImage(context, flags, format, {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row, slice},
                        host, code);
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags /*flags*/, cl_mem_object_type type,
                                  cl_uint room, cl_image_format* formats, cl_uint* count) {
  return Call([&] {
    Context::From(context);
    Require(formats == nullptr || room > 0, CL_INVALID_VALUE);
    const std::vector<cl_image_format> known = FormatsFor(KindOf(type, CL_INVALID_VALUE));
    if (formats != nullptr) std::copy_n(known.begin(), std::min<size_t>(room, known.size()), formats);
    if (count != nullptr) *count = known.size();
  });
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t room, void* value, size_t* size) {
  return Call([&] { ImageInfo(*MemoryObject::From(image), name).Give(room, value, size); });
}

}  // extern "C"

}  // namespace kcheck::emulator::api
