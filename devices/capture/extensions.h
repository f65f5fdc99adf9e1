// The functions that a program gets by name.
#pragma once

#include <string_view>

#include "devices/capture/driver.h"

namespace kcheck::capture {

// Each gives the recorder's function in place of the driver's, or null.
void* CommandBufferFunction(cl_platform_id platform, std::string_view name);
void* LoaderFunction(std::string_view name);

}  // namespace kcheck::capture
