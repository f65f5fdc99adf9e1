// The one platform and its one device.
#pragma once

#include "devices/emulator/api/board.h"
#include "devices/emulator/api/object.h"

namespace kcheck::emulator::api {

inline cl_platform_id ThePlatform() { return &Lasting<_cl_platform_id>(); }
inline cl_device_id TheDevice() { return &Lasting<_cl_device_id>(); }

// Null stands for the platform too.
inline void RequirePlatform(cl_platform_id platform) {
  Require(platform == nullptr || platform == ThePlatform(), CL_INVALID_PLATFORM);
}
inline void RequireDevice(cl_device_id device) {
  Require(device == TheDevice(), CL_INVALID_DEVICE, "the device is {}",
          device == nullptr ? "null" : "not of this platform");
}
// A list that may be left out.
void RequireDevices(cl_uint count, const cl_device_id* devices);
void RequireDeviceType(cl_device_type type);
// For a call that came with that version of OpenCL, such as 200.
void RequireVersion(int version);
// For a call on shared virtual memory.
void RequireSharedMemory();

cl_version NumericVersion(int version);
std::vector<cl_name_version> NamesWithVersion(const std::vector<std::string>& names, int version);
// Nanoseconds, for the device and the host alike.
cl_ulong Now();

}  // namespace kcheck::emulator::api
