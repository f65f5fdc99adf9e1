// Which channel orders and types go together, how large their pixels are, and which every GPU has.
#pragma once

#include <CL/cl.h>

#include <string>
#include <vector>

namespace kcheck::emulator::api {

// 0 for a format that OpenCL does not define.
size_t PixelBytes(const cl_image_format& format);
std::vector<cl_image_format> AllImageFormats();
// "RGBA/HALF_FLOAT", with a number for a part that has no name.
std::string FormatName(const cl_image_format& format);

// Refuses flags that are not those of a query about images.
void RequireAccessFlags(cl_mem_flags flags);
// Whether a GPU can be relied on to have it, for the access in `flags`. This is OpenCL 2.0's minimum list.
// OpenCL 1.2 and 3.0 require fewer, but mobile runtimes use one and two channels on all of them.
bool IsCommonFormat(const cl_image_format& format, cl_mem_flags flags);

}  // namespace kcheck::emulator::api
