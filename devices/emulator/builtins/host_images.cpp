// The rules are those of "Image Addressing and Filtering" in the OpenCL C specification.
#include "devices/emulator/builtins/host_images.h"

#include <CL/cl.h>

#include <algorithm>
#include <bit>
#include <cmath>

namespace kcheck::emulator::builtins {
namespace {

// A sampler's bits, as OpenCL C defines them.
constexpr uint32_t kNormalized = 0x1, kLinear = 0x20, kAddressingBits = 0xe;
enum class Addressing { kNone = 0, kClampToEdge = 2, kClamp = 4, kRepeat = 6, kMirroredRepeat = 8 };

using Point = std::array<int64_t, 3>;

// An array's layer is the coordinate that follows those within a layer.
struct Shape {
  int dimensions;
  bool is_array;
  Point size;
  Point pitch;

  int Coordinates() const { return dimensions + (is_array ? 1 : 0); }
  bool Holds(const Point& at) const {
    return at[0] >= 0 && at[0] < size[0] && at[1] >= 0 && at[1] < size[1] && at[2] >= 0 && at[2] < size[2];
  }
  uint64_t Offset(const Point& at) const { return at[0] * pitch[0] + at[1] * pitch[1] + at[2] * pitch[2]; }
};

Shape ShapeOf(const ImageLayout& layout) {
  const auto point = [](uint64_t x, uint64_t y, uint64_t z) {
    return std::bit_cast<Point>(std::array{x, y, z});
  };
  const auto [width, height, depth] = layout.size;
  const Point pitch = point(layout.pixel_bytes, layout.row_pitch, layout.slice_pitch);
  switch (layout.type) {
    case CL_MEM_OBJECT_IMAGE2D:
      return {2, false, point(width, height, 1), pitch};
    case CL_MEM_OBJECT_IMAGE3D:
      return {3, false, point(width, height, depth), pitch};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return {2, true, point(width, height, layout.layers), pitch};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return {1, true, point(width, layout.layers, 1), {pitch[0], pitch[2], 0}};
    default:
      return {1, false, point(width, 1, 1), pitch};
  }
}

Addressing AddressingOf(uint32_t sampler) { return static_cast<Addressing>(sampler & kAddressingBits); }

// Any float, NaN too, as an index that is safe to add to.
int64_t Floor(float x) {
  constexpr float kFar = 0x1p40f;
  return static_cast<int64_t>(std::floor(x > -kFar ? std::min(x, kFar) : -kFar));
}

Colour Fetch(const ImageArgument& image, const Shape& shape, Addressing addressing, Point at) {
  if (shape.is_array)
    at[shape.dimensions] = std::clamp<int64_t>(at[shape.dimensions], 0, shape.size[shape.dimensions] - 1);
  if (!shape.Holds(at)) {
    if (addressing == Addressing::kClamp) return BorderColour(image.layout);
    if (addressing == Addressing::kNone) {
      ReportImageFault(image, std::span(at).first(shape.Coordinates()), false);
      return {};
    }
    for (int axis = 0; axis < shape.dimensions; ++axis) {
      const int64_t size = shape.size[axis];
      at[axis] = addressing == Addressing::kRepeat ? (at[axis] % size + size) % size
                                                   : std::clamp<int64_t>(at[axis], 0, size - 1);
    }
  }
  Pixel pixel = {};
  AccessImage(image, shape.Offset(at), pixel.data(), false);
  return DecodePixel(image.layout, pixel);
}

float InPixels(float coordinate, int64_t size, uint32_t sampler) {
  if ((sampler & kNormalized) == 0) return coordinate;
  if (AddressingOf(sampler) == Addressing::kRepeat) coordinate -= std::floor(coordinate);
  if (AddressingOf(sampler) == Addressing::kMirroredRepeat) {
    coordinate = std::fabs(coordinate - 2 * roundevenf(0.5f * coordinate));
  }
  return coordinate * static_cast<float>(size);
}

// Weighs the 2, 4 or 8 pixels around `position`. One with no weight is not read.
Colour Blend(const ImageArgument& image, const Shape& shape, Addressing addressing, Point first,
             const std::array<float, 3>& position) {
  std::array<float, 3> fraction = {};
  bool inside = true;
  for (int axis = 0; axis < shape.dimensions; ++axis) {
    const float shifted = position[axis] - 0.5f;
    first[axis] = Floor(shifted);
    fraction[axis] = std::isfinite(shifted) ? shifted - std::floor(shifted) : 0;
    inside &= position[axis] >= 0 && position[axis] <= static_cast<float>(shape.size[axis]);
  }
  // The kernel has kept its promise to stay inside, though the filter reaches over the edge.
  if (addressing == Addressing::kNone && inside) addressing = Addressing::kClampToEdge;
  std::array<float, 4> sum = {};
  for (int corner = 0; corner < 1 << shape.dimensions; ++corner) {
    Point at = first;
    float weight = 1;
    for (int axis = 0; axis < shape.dimensions; ++axis) {
      const int far = corner >> axis & 1;
      at[axis] += far;
      weight *= far != 0 ? fraction[axis] : 1 - fraction[axis];
    }
    if (weight == 0) continue;
    const auto colour = std::bit_cast<std::array<float, 4>>(Fetch(image, shape, addressing, at));
    for (size_t component = 0; component < sum.size(); ++component)
      sum[component] += weight * colour[component];
  }
  return std::bit_cast<Colour>(sum);
}

void RequireComponents(const ImageArgument& image, Components components, bool write) {
  static constexpr std::string_view kReasons[] = {"its format is for read_imagef and write_imagef",
                                                  "its format is for read_imagei and write_imagei",
                                                  "its format is for read_imageui and write_imageui"};
  const Components own = ComponentsOf(image.layout);
  if (own != components) ReportImageMisuse(image, kReasons[static_cast<size_t>(own)], write);
}

}  // namespace

uint32_t QueryImage(const ImageArgument* image, ImageQuery query) {
  const ImageLayout& layout = image->layout;
  switch (query) {
    case ImageQuery::kLayers:
      return layout.layers;
    case ImageQuery::kChannelOrder:
      return layout.channel_order;
    case ImageQuery::kChannelType:
      return layout.channel_type;
    case ImageQuery::kStoredComponents:
      return StoredComponents(layout);
    default:
      return layout.size[static_cast<size_t>(query)];
  }
}

void ReadImage(const ImageArgument* image, Components components, uint32_t sampler, int32_t x, int32_t y,
               int32_t z, Colour* colour) {
  RequireComponents(*image, components, false);
  if ((sampler & (kNormalized | kLinear)) != 0 || AddressingOf(sampler) >= Addressing::kRepeat) {
    ReportImageMisuse(*image, "integer coordinates need a sampler that does not normalise, filter or repeat",
                      false);
  }
  *colour = Fetch(*image, ShapeOf(image->layout), AddressingOf(sampler), {x, y, z});
}

void SampleImage(const ImageArgument* image, Components components, uint32_t sampler, float x, float y,
                 float z, Colour* colour) {
  RequireComponents(*image, components, false);
  if (components != Components::kFloats && (sampler & kLinear) != 0)
    ReportImageMisuse(*image, "integers cannot be filtered", false);
  const Shape shape = ShapeOf(image->layout);
  std::array<float, 3> position = {x, y, z};
  Point at = {};
  for (int axis = 0; axis < shape.dimensions; ++axis) {
    position[axis] = InPixels(position[axis], shape.size[axis], sampler);
    at[axis] = Floor(position[axis]);
  }
  if (shape.is_array) at[shape.dimensions] = Floor(roundevenf(position[shape.dimensions]));
  *colour = (sampler & kLinear) != 0 ? Blend(*image, shape, AddressingOf(sampler), at, position)
                                     : Fetch(*image, shape, AddressingOf(sampler), at);
}

void WriteImage(const ImageArgument* image, Components components, int32_t x, int32_t y, int32_t z,
                const Colour* colour) {
  RequireComponents(*image, components, true);
  const Shape shape = ShapeOf(image->layout);
  const Point at = {x, y, z};
  if (!shape.Holds(at)) return ReportImageFault(*image, std::span(at).first(shape.Coordinates()), true);
  Pixel pixel = EncodePixel(image->layout, *colour);
  AccessImage(*image, shape.Offset(at), pixel.data(), true);
}

}  // namespace kcheck::emulator::builtins
