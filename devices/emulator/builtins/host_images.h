// Reading, sampling and writing images, as kernels call it. Coordinates that an image does not have are 0.
#pragma once

#include <cstdint>

#include "devices/emulator/builtins/pixels.h"
#include "devices/emulator/builtins_contract.h"

namespace kcheck::emulator::builtins {

enum class ImageQuery : uint32_t {
  kWidth,
  kHeight,
  kDepth,
  kLayers,
  kChannelOrder,
  kChannelType,
  kStoredComponents
};

uint32_t QueryImage(const ImageArgument* image, ImageQuery query);

// Three coordinates for each lane.
template <typename Number>
using Points = std::array<std::array<Number, kUsualWidth>, 3>;

// `components` are those of the function that the kernel called.
void ReadImage(Gang* gang, LaneMask mask, uint32_t site, const ImageArgument* image, Components components,
               uint32_t sampler, const Points<int32_t>* at, Colours* colours);
void SampleImage(Gang* gang, LaneMask mask, uint32_t site, const ImageArgument* image, Components components,
                 uint32_t sampler, const Points<float>* at, Colours* colours);
void WriteImage(Gang* gang, LaneMask mask, uint32_t site, const ImageArgument* image, Components components,
                const Points<int32_t>* at, const Colours* colours);

}  // namespace kcheck::emulator::builtins
