#include "devices/emulator/api/platform.h"

#include <algorithm>
#include <chrono>

#include "core/portable/emulator_link.h"
#include "core/text.h"
#include "devices/emulator/api/extensions.h"

namespace kcheck::emulator::api {
namespace {

std::vector<std::string> PlatformExtensions(const Board& board) {
  std::vector<std::string> names;
  if (board.profile().platform_lists_extensions) names = board.extensions();
  // The loader takes no platform without it.
  if (std::ranges::count(names, "cl_khr_icd") == 0) names.emplace_back("cl_khr_icd");
  return names;
}

Info PlatformInfo(cl_platform_info name) {
  const Board& board = Board::Get();
  const Profile& profile = board.profile();
  const Answers added = ExtensionAnswers(&Extension::platform_answers);
  if (const auto found = added.find(name); found != added.end()) return found->second;
  Require(name < CL_PLATFORM_HOST_TIMER_RESOLUTION || name == CL_PLATFORM_ICD_SUFFIX_KHR ||
              board.version() >= (name == CL_PLATFORM_HOST_TIMER_RESOLUTION ? 210 : 300) ||
              board.Has("cl_khr_extended_versioning"),
          CL_INVALID_VALUE);
  switch (name) {
    case CL_PLATFORM_PROFILE:
      return profile.profile;
    case CL_PLATFORM_VERSION:
      return profile.platform_version;
    case CL_PLATFORM_NAME:
      return profile.platform;
    case CL_PLATFORM_VENDOR:
      return profile.vendor;
    case CL_PLATFORM_EXTENSIONS:
      return Join(PlatformExtensions(board), " ");
    case CL_PLATFORM_ICD_SUFFIX_KHR:
      return KC_EMULATOR_SUFFIX;
    case CL_PLATFORM_HOST_TIMER_RESOLUTION:
      return cl_ulong{1};
    case CL_PLATFORM_NUMERIC_VERSION:
      return NumericVersion(board.version());
    case CL_PLATFORM_EXTENSIONS_WITH_VERSION:
      return WithVersions(PlatformExtensions(board));
    default:
      throw Refusal{CL_INVALID_VALUE};
  }
}

template <typename Handle>
void GiveOnly(Handle handle, cl_uint room, Handle* handles, cl_uint* count) {
  Require(handles == nullptr ? count != nullptr : room > 0, CL_INVALID_VALUE);
  if (handles != nullptr) *handles = handle;
  if (count != nullptr) *count = 1;
}

}  // namespace

void RequireDevices(cl_uint count, const cl_device_id* devices) {
  Require((count == 0) == (devices == nullptr), CL_INVALID_VALUE,
          "the count of devices is {}, and their list is {}", count,
          devices == nullptr ? "null" : "not null");
  for (cl_uint i = 0; i < count; ++i) RequireDevice(devices[i]);
}

void RequireDeviceType(cl_device_type type) {
  Require(type == CL_DEVICE_TYPE_ALL || (type != 0 && type < 2 * CL_DEVICE_TYPE_CUSTOM),
          CL_INVALID_DEVICE_TYPE, "{:#x} is no type of device", type);
  const Board& board = Board::Get();
  // The generous device serves a program that asks for a CPU as well.
  const cl_device_type own = board.Limit(&Profile::type) | (board.generous() ? CL_DEVICE_TYPE_CPU : 0);
  Require((type & (own | CL_DEVICE_TYPE_DEFAULT)) != 0, CL_DEVICE_NOT_FOUND);
}

void RequireVersion(int version) {
  const int own = Board::Get().library_version();
  Require(own >= version, CL_INVALID_OPERATION, "it came with OpenCL {}.{}, and the board has {}.{}",
          version / 100, version / 10 % 10, own / 100, own / 10 % 10);
}

void RequireSharedMemory() {
  Require(Board::Get().svm_capabilities() != 0, CL_INVALID_OPERATION,
          "the board has no shared virtual memory");
}

cl_version NumericVersion(int version) { return CL_MAKE_VERSION(version / 100, version / 10 % 10, 0); }

std::vector<cl_name_version> NamesWithVersion(const std::vector<std::string>& names, int version) {
  std::vector<cl_name_version> list(names.size());
  for (size_t i = 0; i < names.size(); ++i) {
    list[i].version = NumericVersion(version);
    names[i].copy(list[i].name, sizeof list[i].name - 1);
  }
  return list;
}

cl_ulong Now() {
  return std::chrono::nanoseconds(std::chrono::steady_clock::now().time_since_epoch()).count();
}

extern "C" {

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return Call([&] {
    Board::Get();
    GiveOnly(ThePlatform(), room, platforms, count);
  });
}

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  return clGetPlatformIDs(room, platforms, count);
}

cl_int clGetPlatformInfo(cl_platform_id platform, cl_platform_info name, size_t room, void* value,
                         size_t* size) {
  return Call([&] {
    RequirePlatform(platform);
    PlatformInfo(name).Give(room, value, size);
  });
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  return Call([&] {
    RequirePlatform(platform);
    Require(devices == nullptr ? count != nullptr : room > 0, CL_INVALID_VALUE);
    if (count != nullptr) *count = 0;
    RequireDeviceType(type);
    GiveOnly(TheDevice(), room, devices, count);
  });
}

cl_int clRetainDevice(cl_device_id device) {
  return Call([&] { RequireDevice(device); });
}

cl_int clReleaseDevice(cl_device_id device) { return clRetainDevice(device); }

cl_int clCreateSubDevices(cl_device_id device, const cl_device_partition_property* /*properties*/,
                          cl_uint /*room*/, cl_device_id* /*devices*/, cl_uint* /*count*/) {
  return device == TheDevice() ? CL_INVALID_VALUE : CL_INVALID_DEVICE;
}

cl_int clGetHostTimer(cl_device_id device, cl_ulong* host) {
  return Call([&] {
    RequireDevice(device);
    RequireVersion(210);
    Require(host != nullptr, CL_INVALID_VALUE);
    *host = Now();
  });
}

cl_int clGetDeviceAndHostTimer(cl_device_id device, cl_ulong* on_device, cl_ulong* host) {
  const cl_int code = clGetHostTimer(device, on_device == nullptr ? nullptr : host);
  if (code == CL_SUCCESS) *on_device = *host;
  return code;
}

cl_int clUnloadCompiler() { return CL_SUCCESS; }

cl_int clUnloadPlatformCompiler(cl_platform_id platform) {
  return platform == ThePlatform() ? CL_SUCCESS : CL_INVALID_PLATFORM;
}

}  // extern "C"

}  // namespace kcheck::emulator::api
