// Samplers.
#pragma once

#include "devices/emulator/api/context.h"

namespace kcheck::emulator::api {

struct Sampler : Object<Sampler, _cl_sampler, CL_INVALID_SAMPLER> {
  std::shared_ptr<Context> context;
  Properties<cl_sampler_properties> properties;
  bool normalized = false;
  cl_addressing_mode addressing = CL_ADDRESS_NONE;
  cl_filter_mode filter = CL_FILTER_NEAREST;

  // As OpenCL C's CLK_* constants give it.
  uint32_t bits() const {
    return (normalized ? 1 : 0) | (addressing - CL_ADDRESS_NONE) << 1 |
           (filter == CL_FILTER_LINEAR ? 0x20 : 0x10);
  }
};

}  // namespace kcheck::emulator::api
