// The extensions' queries about an image that is yet to be made over a buffer.
#include <algorithm>
#include <bit>

#include "devices/emulator/api/context.h"
#include "devices/emulator/api/extensions.h"
#include "devices/emulator/api/image_formats.h"
#include "devices/emulator/api/image_shape.h"
#include "devices/emulator/api/platform.h"
#include "devices/emulator/api/qualcomm.h"

namespace kcheck::emulator::api {
namespace {

constexpr size_t kLargestPixelBytes = 16;

// Where the description gives no row pitch, it is the least that the board takes.
ImageLayout AlignedLayout(const cl_image_format* format, const cl_image_desc* given) {
  const size_t pixel_bytes = RequirePixelBytes(format);
  Require(given != nullptr, CL_INVALID_IMAGE_DESCRIPTOR, "the image's description is null");
  cl_image_desc description = *given;
  const ImageKind& kind = KindOf(description.image_type, CL_INVALID_IMAGE_DESCRIPTOR);
  if (description.image_row_pitch == 0 && kind.type != CL_MEM_OBJECT_IMAGE1D_BUFFER) {
    const size_t alignment = RowAlignment(pixel_bytes);
    description.image_row_pitch =
        Plus(Times(description.image_width, pixel_bytes), alignment - 1) / alignment * alignment;
  }
  return LayoutOf(*format, description, kind);
}

// The least limit among the kinds that the description leaves open. Axis 3 stands for an array's layers.
cl_uint LargestExtent(const cl_image_desc* description, size_t axis) {
  const cl_mem_object_type type = description != nullptr ? description->image_type : 0;
  std::optional<size_t> least;
  for (const ImageKind& kind : kImageKinds) {
    if ((type != 0 && type != kind.type) || (axis == 3 ? !kind.layered : axis >= kind.axes)) continue;
    const size_t limit = Board::Get().Limit(axis == 3 ? &Profile::image_max_array_size : kind.limits[axis]);
    least = std::min(limit, least.value_or(CL_UINT_MAX));
  }
  Require(least.has_value(), CL_INVALID_IMAGE_DESCRIPTOR, "an image of type {:#x} has no such extent", type);
  return least.value_or(0);
}

Info Requirement(const cl_image_format* format, const cl_image_desc* description, cl_uint name) {
  // The answers must be powers of two.
  const size_t pixel_bytes =
      format != nullptr ? std::bit_ceil(RequirePixelBytes(format)) : kLargestPixelBytes;
  switch (name) {
    case CL_IMAGE_REQUIREMENTS_BASE_ADDRESS_ALIGNMENT_EXT:
      return BaseAlignment(pixel_bytes);
    case CL_IMAGE_REQUIREMENTS_SLICE_PITCH_ALIGNMENT_EXT:
      Require(Board::Get().Has("cl_ext_image_from_buffer"), CL_INVALID_VALUE);
      [[fallthrough]];
    case CL_IMAGE_REQUIREMENTS_ROW_PITCH_ALIGNMENT_EXT:
      return RowAlignment(pixel_bytes);
    case CL_IMAGE_REQUIREMENTS_SIZE_EXT:
      Require(format != nullptr && description != nullptr, CL_INVALID_VALUE,
              "an image's size needs both its format and its description");
      return BytesOf(AlignedLayout(format, description));
    default:
      Require(name >= CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT && name <= CL_IMAGE_REQUIREMENTS_MAX_ARRAY_SIZE_EXT,
              CL_INVALID_VALUE);
      return LargestExtent(description, name - CL_IMAGE_REQUIREMENTS_MAX_WIDTH_EXT);
  }
}

size_t QualcommImageFigure(const ImageLayout& layout, cl_uint name) {
  switch (name) {
    case CL_IMAGE_ELEMENT_SIZE:
      return layout.pixel_bytes;
    case CL_IMAGE_ROW_PITCH:
      return layout.row_pitch;
    case CL_IMAGE_SLICE_PITCH:
      return layout.slice_pitch;
    case CL_IMAGE_ROW_ALIGNMENT_QCOM:
    case CL_IMAGE_SLICE_ALIGNMENT_QCOM:
      return RowAlignment(layout.pixel_bytes);
    case kImageBaseAlignmentQuery:
      return BaseAlignment(layout.pixel_bytes);
    case kImageBytesQuery:
      return BytesOf(layout);
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

cl_int AnswerAsQualcomm(std::string_view extension, cl_device_id device, const cl_image_format* format,
                        const cl_image_desc* description, cl_uint name, size_t room, void* value,
                        size_t* size) {
  return Call([&] {
    RequireDevice(device);
    RequireExtension(extension);
    const size_t figure = QualcommImageFigure(AlignedLayout(format, description), name);
    // No public text gives these answers' widths, so a narrow one is taken too.
    const bool narrow = room == sizeof(cl_uint) && figure <= CL_UINT_MAX;
    (narrow ? Info(static_cast<cl_uint>(figure)) : Info(figure)).Give(room, value, size);
  });
}

}  // namespace

extern "C" {

cl_int clGetImageRequirementsInfoEXT(cl_context context, const cl_mem_properties* properties,
                                     cl_mem_flags flags, const cl_image_format* format,
                                     const cl_image_desc* description, cl_uint name, size_t room, void* value,
                                     size_t* size) {
  return Call([&] {
    Context::From(context);
    RequireExtension("cl_ext_image_requirements_info");
    ReadProperties(Place::kMemoryProperty, properties, {}, CL_INVALID_PROPERTY);
    RequireAccessFlags(flags);
    Requirement(format, description, name).Give(room, value, size);
  });
}

cl_int clGetDeviceImageInfoQCOM(cl_device_id device, size_t width, size_t height,
                                const cl_image_format* format, cl_uint name, size_t room, void* value,
                                size_t* size) {
  const ApiCall call;
  const cl_image_desc description = {CL_MEM_OBJECT_IMAGE2D, width, height};
  return AnswerAsQualcomm("cl_qcom_ext_host_ptr", device, format, &description, name, room, value, size);
}

cl_int clQueryImageInfoQCOM(cl_device_id device, cl_mem_flags /*flags*/, const cl_image_format* format,
                            const cl_image_desc* description, cl_uint name, size_t room, void* value,
                            size_t* size) {
  const ApiCall call;
  return AnswerAsQualcomm("cl_qcom_extended_query_image_info", device, format, description, name, room, value,
                          size);
}

}  // extern "C"

}  // namespace kcheck::emulator::api
