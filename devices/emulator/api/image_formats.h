// Which channel orders and types go together, and how large their pixels are.
#pragma once

#include <CL/cl.h>

#include <vector>

namespace kcheck::emulator::api {

// 0 for a format that OpenCL does not define.
size_t PixelBytes(const cl_image_format& format);
std::vector<cl_image_format> AllImageFormats();

}  // namespace kcheck::emulator::api
