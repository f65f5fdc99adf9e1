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
// `components` are those of the function that the kernel called.
void ReadImage(const ImageArgument* image, Components components, uint32_t sampler, int32_t x, int32_t y,
               int32_t z, Colour* colour);
void SampleImage(const ImageArgument* image, Components components, uint32_t sampler, float x, float y,
                 float z, Colour* colour);
void WriteImage(const ImageArgument* image, Components components, int32_t x, int32_t y, int32_t z,
                const Colour* colour);

}  // namespace kcheck::emulator::builtins
