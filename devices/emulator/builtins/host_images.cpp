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

// An array's layer is the coordinate that follows those within a layer.
struct Shape {
  int dimensions;
  bool is_array;
  std::array<int32_t, 3> size;
  std::array<uint64_t, 3> pitch;

  int Coordinates() const { return dimensions + (is_array ? 1 : 0); }

  LaneMask Outside(const Points<int32_t>& at) const {
    static constexpr Words kBits = [] {
      Words bits;
      for (unsigned lane = 0; lane < kUsualWidth; ++lane) bits[lane] = 1U << lane;
      return bits;
    }();
    uint32_t outside = 0;
    for (int axis = 0; axis < Coordinates(); ++axis) {
      for (unsigned lane = 0; lane < kUsualWidth; ++lane)
        outside |= kBits[lane] &
                   (static_cast<uint32_t>(at[axis][lane]) >= static_cast<uint32_t>(size[axis]) ? ~0U : 0);
    }
    return outside;
  }

  // Of the lanes that are inside.
  std::array<uint64_t, kUsualWidth> Offsets(const Points<int32_t>& at) const {
    std::array<uint64_t, kUsualWidth> offsets;
    for (unsigned lane = 0; lane < kUsualWidth; ++lane)
      offsets[lane] = static_cast<uint32_t>(at[0][lane]) * pitch[0];
    for (int axis = 1; axis < Coordinates(); ++axis) {
      for (unsigned lane = 0; lane < kUsualWidth; ++lane)
        offsets[lane] += static_cast<uint32_t>(at[axis][lane]) * pitch[axis];
    }
    return offsets;
  }
};

Shape ShapeOf(const ImageLayout& layout) {
  const auto extent = [&](size_t axis) { return static_cast<int32_t>(layout.size[axis]); };
  const auto layers = static_cast<int32_t>(layout.layers);
  const std::array<uint64_t, 3> pitch = {layout.pixel_bytes, layout.row_pitch, layout.slice_pitch};
  switch (layout.type) {
    case CL_MEM_OBJECT_IMAGE2D:
      return {2, false, {extent(0), extent(1), 1}, pitch};
    case CL_MEM_OBJECT_IMAGE3D:
      return {3, false, {extent(0), extent(1), extent(2)}, pitch};
    case CL_MEM_OBJECT_IMAGE2D_ARRAY:
      return {2, true, {extent(0), extent(1), layers}, pitch};
    case CL_MEM_OBJECT_IMAGE1D_ARRAY:
      return {1, true, {extent(0), layers, 1}, {pitch[0], pitch[2], 0}};
    default:
      return {1, false, {extent(0), 1, 1}, pitch};
  }
}

Addressing AddressingOf(uint32_t sampler) { return static_cast<Addressing>(sampler & kAddressingBits); }

// Any float, NaN too, as an index that is safe to add to.
int32_t Floor(float x) {
  constexpr float kFar = 0x1p30f;
  return static_cast<int32_t>(std::floor(x > -kFar ? std::min(x, kFar) : -kFar));
}

void ReportOutside(const ImageCall& call, const Shape& shape, const Points<int32_t>& at, unsigned lane) {
  const std::array coordinates = {at[0][lane], at[1][lane], at[2][lane]};
  ReportImageFault(call, std::span(coordinates).first(shape.Coordinates()));
}

void Clamp(std::array<int32_t, kUsualWidth>& indices, int32_t size) {
  for (int32_t& index : indices) index = std::min(std::max(index, 0), size - 1);
}

// Brings coordinates inside, where the image's kind or the sampler does.
void Address(const Shape& shape, Addressing addressing, Points<int32_t>& at) {
  if (shape.is_array) Clamp(at[shape.dimensions], shape.size[shape.dimensions]);
  if (addressing == Addressing::kNone || addressing == Addressing::kClamp) return;
  for (int axis = 0; axis < shape.dimensions; ++axis) {
    const int32_t size = shape.size[axis];
    if (addressing == Addressing::kRepeat) {
      for (int32_t& index : at[axis]) index = (index % size + size) % size;
    }
    Clamp(at[axis], size);
  }
}

void Fetch(const ImageCall& call, const Shape& shape, Addressing addressing, LaneMask mask,
           const Points<int32_t>& at, Colours& colours) {
  const Points<int32_t>* place = &at;
  Points<int32_t> moved;
  LaneMask outside = shape.Outside(at) & mask;
  if (outside != 0) {
    moved = at;
    Address(shape, addressing, moved);
    place = &moved;
    outside = shape.Outside(moved) & mask;
  }
  if (outside != mask) {
    ReadPixels(call, mask & ~outside, shape.Offsets(*place).data(), colours.data());
    DecodePixels(call.image.layout, colours);
  }
  if (outside == 0) return;
  if (addressing == Addressing::kNone) ReportOutside(call, shape, *place, FirstLane(outside));
  const Colour border = addressing == Addressing::kClamp ? BorderColour(call.image.layout) : Colour{};
  ForEachLane(outside, [&](unsigned lane) {
    for (size_t component = 0; component < border.size(); ++component)
      colours[component][lane] = border[component];
  });
}

float InPixels(float coordinate, int32_t size, uint32_t sampler) {
  if ((sampler & kNormalized) == 0) return coordinate;
  if (AddressingOf(sampler) == Addressing::kRepeat) coordinate -= std::floor(coordinate);
  if (AddressingOf(sampler) == Addressing::kMirroredRepeat) {
    coordinate = std::fabs(coordinate - 2 * roundevenf(0.5f * coordinate));
  }
  return coordinate * static_cast<float>(size);
}

// Weighs the 2, 4 or 8 pixels around `position`. One with no weight is not read.
Colours Blend(const ImageCall& call, const Shape& shape, Addressing addressing, LaneMask mask,
              Points<int32_t> first, const Points<float>& position) {
  Points<float> fraction = {};
  LaneMask strays = 0;
  for (int axis = 0; axis < shape.dimensions; ++axis) {
    ForEachLane(mask, [&](unsigned lane) {
      const float centre = position[axis][lane], shifted = centre - 0.5f;
      first[axis][lane] = Floor(shifted);
      fraction[axis][lane] = std::isfinite(shifted) ? shifted - std::floor(shifted) : 0;
      if (!(centre >= 0 && centre <= static_cast<float>(shape.size[axis]))) strays |= 1U << lane;
    });
  }
  // The kernel has kept its promise to stay inside, though the filter reaches over the edge.
  if (addressing == Addressing::kNone && strays == 0) addressing = Addressing::kClampToEdge;
  std::array<std::array<float, kUsualWidth>, 4> sums = {};
  for (int corner = 0; corner < 1 << shape.dimensions; ++corner) {
    Points<int32_t> at = first;
    std::array<float, kUsualWidth> weights;
    LaneMask weighed = 0;
    ForEachLane(mask, [&](unsigned lane) {
      weights[lane] = 1;
      for (int axis = 0; axis < shape.dimensions; ++axis) {
        const int far = corner >> axis & 1;
        at[axis][lane] += far;
        weights[lane] *= far != 0 ? fraction[axis][lane] : 1 - fraction[axis][lane];
      }
      if (weights[lane] != 0) weighed |= 1U << lane;
    });
    Colours colours;
    Fetch(call, shape, addressing, weighed, at, colours);
    ForEachLane(weighed, [&](unsigned lane) {
      for (size_t component = 0; component < sums.size(); ++component)
        sums[component][lane] += weights[lane] * std::bit_cast<float>(colours[component][lane]);
    });
  }
  return std::bit_cast<Colours>(sums);
}

void RequireComponents(const ImageCall& call, Components components) {
  static constexpr std::string_view kReasons[] = {"its format is for read_imagef and write_imagef",
                                                  "its format is for read_imagei and write_imagei",
                                                  "its format is for read_imageui and write_imageui"};
  const Components own = ComponentsOf(call.image.layout);
  if (own != components) ReportImageMisuse(call, kReasons[static_cast<size_t>(own)]);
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

KCHECK_FOR_WIDE_VECTORS void ReadImage(Gang* gang, LaneMask mask, uint32_t site, const ImageArgument* image,
                                       Components components, uint32_t sampler, const Points<int32_t>* at,
                                       Colours* colours) {
  const ImageCall call{gang, site, *image};
  RequireComponents(call, components);
  if ((sampler & (kNormalized | kLinear)) != 0 || AddressingOf(sampler) >= Addressing::kRepeat)
    ReportImageMisuse(call, "integer coordinates need a sampler that does not normalise, filter or repeat");
  Fetch(call, ShapeOf(image->layout), AddressingOf(sampler), mask, *at, *colours);
}

KCHECK_FOR_WIDE_VECTORS void SampleImage(Gang* gang, LaneMask mask, uint32_t site, const ImageArgument* image,
                                         Components components, uint32_t sampler, const Points<float>* at,
                                         Colours* colours) {
  const ImageCall call{gang, site, *image};
  RequireComponents(call, components);
  if (components != Components::kFloats && (sampler & kLinear) != 0)
    ReportImageMisuse(call, "integers cannot be filtered");
  if ((sampler & kNormalized) == 0 && AddressingOf(sampler) >= Addressing::kRepeat)
    ReportImageMisuse(call, "a sampler that repeats needs normalised coordinates");
  const Shape shape = ShapeOf(image->layout);
  Points<float> position = {};
  Points<int32_t> nearest = {};
  ForEachLane(mask, [&](unsigned lane) {
    for (int axis = 0; axis < shape.Coordinates(); ++axis) {
      const float given = (*at)[axis][lane];
      if (!std::isfinite(given)) ReportImageMisuse(call, "a coordinate is NaN or infinite");
      position[axis][lane] =
          axis < shape.dimensions ? InPixels(given, shape.size[axis], sampler) : roundevenf(given);
      nearest[axis][lane] = Floor(position[axis][lane]);
    }
  });
  if ((sampler & kLinear) == 0) return Fetch(call, shape, AddressingOf(sampler), mask, nearest, *colours);
  *colours = Blend(call, shape, AddressingOf(sampler), mask, nearest, position);
}

KCHECK_FOR_WIDE_VECTORS void WriteImage(Gang* gang, LaneMask mask, uint32_t site, const ImageArgument* image,
                                        Components components, const Points<int32_t>* at,
                                        const Colours* colours) {
  const ImageCall call{gang, site, *image};
  RequireComponents(call, components);
  const Shape shape = ShapeOf(image->layout);
  if (const LaneMask outside = shape.Outside(*at) & mask)
    return ReportOutside(call, shape, *at, FirstLane(outside));
  Colours pixels = *colours;
  EncodePixels(image->layout, mask, pixels);
  WritePixels(call, mask, shape.Offsets(*at).data(), pixels.data());
}

}  // namespace kcheck::emulator::builtins
