// Opens the OpenCL library, and asks it about devices and kernels.
#pragma once

#include <array>
#include <nlohmann/json.hpp>
#include <string>
#include <vector>

#include "launch.h"
#include "opencl_library.h"

namespace kcheck::worker {

// The ICD loader first; boards often have only the vendor's library.
inline constexpr std::array kLibraries = {"libOpenCL.so.1",  "libOpenCL.so", "libmali.so",
                                          "libGLES_mali.so", "libPVROCL.so", "libOpenCL-pixel.so"};

// Those, and on Android the paths of those that the linker may not find by name.
std::vector<std::string> LibrariesToTry();

// The devices of the first library that has any; with `library` set, of that one alone.
std::vector<cl_device_id> FindDevices(const std::string& library);

nlohmann::json DescribeDevice(cl_device_id device);
nlohmann::json DescribeKernel(cl_kernel kernel, const KcRun& run);
// Null where the driver does not say.
nlohmann::json SubGroupWidthOf(cl_kernel kernel, cl_device_id device, const KcLaunch& launch);
std::string EmulatorReportOf(cl_device_id device);
std::string ProgramBinary(cl_program program);

}  // namespace kcheck::worker
