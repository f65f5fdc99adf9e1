// Creating images of every kind, and asking about them.
#include <algorithm>

#include "devices/emulator/api/boxes.h"
#include "devices/emulator/api/extensions.h"
#include "devices/emulator/api/image_formats.h"
#include "devices/emulator/api/image_shape.h"
#include "devices/emulator/api/lacks.h"
#include "devices/emulator/api/platform.h"

namespace kcheck::emulator::api {
namespace {

bool IsSrgb(const cl_image_format& format) {
  return format.image_channel_order >= CL_sRGB && format.image_channel_order <= CL_sBGRA;
}

// Whether the board may have the format for the access in `flags`.
bool MayHaveFormat(const cl_image_format& format, const ImageKind& kind, cl_mem_flags flags) {
  const Board& board = Board::Get();
  const auto same = [&](const cl_image_format& known) {
    return std::memcmp(&known, &format, sizeof format) == 0;
  };
  const bool is_written = (flags & (CL_MEM_WRITE_ONLY | CL_MEM_KERNEL_READ_AND_WRITE)) != 0;
  return std::ranges::any_of(board.image_formats(), same) &&
         (format.image_channel_order != CL_DEPTH || kind.axes == 2) &&
         (!IsSrgb(format) || !is_written || board.Has("cl_khr_srgb_image_writes")) &&
         ((flags & CL_MEM_KERNEL_READ_AND_WRITE) == 0 || board.HasFeature("read_write_images"));
}

bool IsSureFormat(const cl_image_format& format, const ImageKind& kind, cl_mem_flags flags) {
  if ((flags & CL_MEM_READ_ONLY) == 0) flags |= CL_MEM_WRITE_ONLY;
  return MayHaveFormat(format, kind, flags) &&
         (!Board::Get().guesses_formats() || IsCommonFormat(format, flags));
}

// A program that chooses from this list gets no risk.
std::vector<cl_image_format> FormatsFor(const ImageKind& kind, cl_mem_flags flags) {
  std::vector<cl_image_format> formats = Board::Get().image_formats();
  std::erase_if(formats, [&](const auto& format) { return !IsSureFormat(format, kind, flags); });
  return formats;
}

void RequireFormat(const cl_image_format& format, const ImageKind& kind, cl_mem_flags flags) {
  Require(MayHaveFormat(format, kind, flags), CL_IMAGE_FORMAT_NOT_SUPPORTED,
          "the board has no format {} for this type of image{}", FormatName(format),
          (flags & CL_MEM_WRITE_ONLY) != 0 ? ", to be written" : "");
  if (IsSureFormat(format, kind, flags)) return;
  ReportHostFault(
      {.cause = Cause::kMissingFeature,
       .summary = fmt::format("the board may not have the image format {}", FormatName(format)),
       .calls = {{ApiCall::Site(), "the image is made here"}},
       .status = Status::kRisk,
       .details = {"OpenCL does not require it for this access: ask clGetSupportedImageFormats"}});
}

// OpenCL asks this only of memory that the program supplied.
void RequireBaseAlignment(const MemoryObject& buffer, size_t pixel_bytes) {
  const void* host = (buffer.flags & CL_MEM_USE_HOST_PTR) != 0 ? buffer.host_data() : nullptr;
  const size_t alignment = BaseAlignment(pixel_bytes), past = reinterpret_cast<uintptr_t>(host) % alignment;
  Require(past == 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
          "the buffer's host pointer is {} bytes past a multiple of {}, which is the board's alignment of {} "
          "pixels",
          past, alignment, alignment / pixel_bytes);
}

void PlaceOver(MemoryObject& image, const std::shared_ptr<MemoryObject>& parent, cl_mem_flags flags) {
  constexpr cl_int kBad = CL_INVALID_IMAGE_DESCRIPTOR;
  const Board& board = Board::Get();
  ImageLayout& layout = image.image;
  Require(parent->context == image.context, kBad, "the object under the image is of another context");
  if (!parent->is_buffer()) {
    // Another order of channels over the same pixels.
    const ImageLayout& under = parent->image;
    Require(board.version() >= 200, kBad, "an image over an image needs OpenCL 2.0");
    Require(layout.type == CL_MEM_OBJECT_IMAGE2D && under.type == layout.type && under.size == layout.size,
            kBad, "an image over an image must be 2D and of its size, {} x {} pixels", under.size[0],
            under.size[1]);
    Require(under.channel_type == layout.channel_type && under.pixel_bytes == layout.pixel_bytes,
            CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "an image of format {} cannot lie over one of {}",
            FormatName({layout.channel_order, layout.channel_type}),
            FormatName({under.channel_order, under.channel_type}));
    layout.row_pitch = under.row_pitch;
    layout.slice_pitch = under.slice_pitch;
  } else if (layout.type != CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    if (layout.type != CL_MEM_OBJECT_IMAGE2D && board.Has("cl_ext_image_from_buffer"))
      RefuseLacking("cl_ext_image_from_buffer");
    Require(layout.type == CL_MEM_OBJECT_IMAGE2D, kBad,
            "this type of image cannot lie over a buffer without cl_ext_image_from_buffer");
    Require(board.Limit(&Profile::image_pitch_alignment) > 0, CL_INVALID_OPERATION,
            "the board does not have cl_khr_image2d_from_buffer");
    const size_t alignment = RowAlignment(layout.pixel_bytes);
    Require(layout.row_pitch % alignment == 0, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
            "the row pitch is {} bytes, and the board needs a multiple of {}, which is {} pixels",
            layout.row_pitch, alignment, alignment / layout.pixel_bytes);
    RequireBaseAlignment(*parent, layout.pixel_bytes);
  }
  image.flags = InheritFlags(flags, *parent);
  image.size = BytesOf(layout);
  Require(image.size <= parent->size, kBad, "the image needs {} bytes, and its buffer has {}", image.size,
          parent->size);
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
  Require(image->size <= Board::Get().Limit(&Profile::max_mem_alloc_size), CL_MEM_OBJECT_ALLOCATION_FAILURE,
          "the image needs {} bytes, and the board allows {}", image->size,
          Board::Get().Limit(&Profile::max_mem_alloc_size));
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
      ExtensionDefines(Place::kImageQuery, name);
      throw Refusal{CL_INVALID_VALUE};
  }
}

cl_mem NewImage(cl_context context, const cl_mem_properties* properties, cl_mem_flags flags,
                const cl_image_format* format, const cl_image_desc* description, void* host) {
  constexpr cl_int kBad = CL_INVALID_IMAGE_DESCRIPTOR;
  const Board& board = Board::Get();
  const auto image = MemoryObject::New();
  image->context = Context::From(context);
  image->properties = ReadProperties(Place::kMemoryProperty, properties, {}, CL_INVALID_PROPERTY);
  Require(board.has_images(), CL_INVALID_OPERATION, "the board has no images");
  RequireMemoryFlags(flags, host);
  RequirePixelBytes(format);
  Require(description != nullptr, kBad, "the image's description is null");
  const bool has_mipmaps = board.Has("cl_khr_mipmap_image");
  if (description->num_mip_levels > 1 && has_mipmaps) RefuseLacking("cl_khr_mipmap_image");
  Require(description->num_mip_levels <= (has_mipmaps ? 1 : 0) && description->num_samples == 0, kBad,
          "num_mip_levels is {} and num_samples is {}, and both must be 0", description->num_mip_levels,
          description->num_samples);
  const ImageKind& kind = KindOf(description->image_type, kBad);
  image->image = LayoutOf(*format, *description, kind);
  RequireFormat(*format, kind, flags);
  if (description->buffer != nullptr || kind.type == CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    PlaceOver(*image, MemoryObject::From(description->buffer, kBad), flags);
  } else {
    Require(host != nullptr || (description->image_row_pitch == 0 && description->image_slice_pitch == 0),
            kBad, "the pitches are {} and {} bytes, and must be 0 without a host pointer or a buffer",
            description->image_row_pitch, description->image_slice_pitch);
    PlaceAlone(image, flags, host);
  }
  return image->Retain();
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
    RequireVersion(300);
    return NewImage(context, properties, flags, format, description, host);
  });
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* description, void* host, cl_int* code) {
  return Create(code, [&] { return NewImage(context, nullptr, flags, format, description, host); });
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t row, void* host, cl_int* code) {
  const ApiCall call;
  return CreateOldImage(context, flags, format, {CL_MEM_OBJECT_IMAGE2D, width, height, 0, 0, row}, host,
                        code);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t row, size_t slice, void* host, cl_int* code) {
  const ApiCall call;
  return CreateOldImage(context, flags, format, {CL_MEM_OBJECT_IMAGE3D, width, height, depth, 0, row, slice},
                        host, code);
}

cl_int clGetSupportedImageFormats(cl_context context, cl_mem_flags flags, cl_mem_object_type type,
                                  cl_uint room, cl_image_format* formats, cl_uint* count) {
  return Call([&] {
    Context::From(context);
    Require(formats == nullptr || room > 0, CL_INVALID_VALUE, "the list has room for 0 formats");
    RequireAccessFlags(flags);
    const std::vector<cl_image_format> known = FormatsFor(KindOf(type, CL_INVALID_VALUE), flags);
    if (formats != nullptr) std::copy_n(known.begin(), std::min<size_t>(room, known.size()), formats);
    if (count != nullptr) *count = known.size();
  });
}

cl_int clGetImageInfo(cl_mem image, cl_image_info name, size_t room, void* value, size_t* size) {
  return Call([&] { ImageInfo(*MemoryObject::From(image), name).Give(room, value, size); });
}

}  // extern "C"

}  // namespace kcheck::emulator::api
