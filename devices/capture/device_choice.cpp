// With --device cpu or gpu, the program sees only that kind of device.
#include "devices/capture/device_choice.h"

#include <algorithm>
#include <vector>

#include "core/portable/emulator_link.h"
#include "devices/capture/progress.h"

namespace kcheck::capture {
namespace {

struct DeviceChoice {
  cl_device_type runs_on = Settings().value("device_type", cl_device_type{0});
  std::string platform = Settings().value("platform", "");
  bool emulated = Settings().value("emulated", false);
};

bool HasViewedDevice(cl_platform_id platform) {
  cl_uint count = 0;
  const cl_device_type type = Lasting<DeviceChoice>().runs_on;
  const std::string& name = Lasting<DeviceChoice>().platform;
  if (!name.empty() && QueryText(Driver().clGetPlatformInfo, platform, CL_PLATFORM_NAME) != name)
    return false;
  return type != 0 && Driver().clGetDeviceIDs(platform, type, 0, nullptr, &count) == CL_SUCCESS && count > 0;
}

std::vector<cl_platform_id> ViewedPlatforms() {
  cl_uint count = 0;
  if (Lasting<DeviceChoice>().runs_on == 0 || Driver().clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS)
    return {};
  std::vector<cl_platform_id> platforms(count);
  Driver().clGetPlatformIDs(count, platforms.data(), nullptr);
  std::erase_if(platforms, [](cl_platform_id platform) { return !HasViewedDevice(platform); });
  return platforms;
}

// Empty for the device that was asked for.
std::string OtherPlatformOf(cl_device_id device) {
  const DeviceChoice& choice = Lasting<DeviceChoice>();
  const auto platform = Query<cl_platform_id>(Driver().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
  const std::string name = QueryText(Driver().clGetPlatformInfo, platform, CL_PLATFORM_NAME);
  const auto type = Query<cl_device_type>(Driver().clGetDeviceInfo, device, CL_DEVICE_TYPE);
  const bool chosen =
      choice.emulated
          ? QueryText(Driver().clGetPlatformInfo, platform, KC_PLATFORM_SUFFIX) == KC_EMULATOR_SUFFIX
          : (choice.platform.empty() || name == choice.platform) && (type & choice.runs_on) != 0;
  return chosen ? "" : name.empty() ? "another platform" : name;
}

thread_local int own_calls = 0;

void TellEmulator(cl_bool begin) {
  static const auto kTell = reinterpret_cast<void (*)(cl_bool)>(
      RunsOnEmulator() ? Driver().clGetExtensionFunctionAddress(KC_OWN_CALLS) : nullptr);
  if (kTell != nullptr) kTell(begin);
}

}  // namespace

OwnCalls::OwnCalls() {
  if (own_calls++ == 0) TellEmulator(CL_TRUE);
}

OwnCalls::~OwnCalls() {
  if (--own_calls == 0) Quietly([] { TellEmulator(CL_FALSE); });
}

bool RunsOnEmulator() { return Lasting<DeviceChoice>().emulated; }

bool NoteDeviceOf(cl_command_queue queue) {
  if (!RunsOnEmulator() && Lasting<DeviceChoice>().runs_on == 0) return true;
  const auto device = Query<cl_device_id>(Driver().clGetCommandQueueInfo, queue, CL_QUEUE_DEVICE);
  if (device == nullptr) return true;
  auto& others = Lasting<Registry<const std::string>>();
  if (!others.Find(device)) others.Put(device, std::make_shared<std::string>(OtherPlatformOf(device)));
  const std::string& other = *others.Find(device);
  if (!other.empty()) CountMissed(kMissedDevice, other);
  return other.empty();
}

extern "C" {

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  std::vector<cl_platform_id> viewed;
  Quietly([&] { viewed = ViewedPlatforms(); });
  if (viewed.empty()) return Driver().clGetPlatformIDs(room, platforms, count);
  if (platforms == nullptr ? count == nullptr : room == 0) return CL_INVALID_VALUE;
  if (platforms != nullptr) std::copy_n(viewed.begin(), std::min<size_t>(room, viewed.size()), platforms);
  if (count != nullptr) *count = viewed.size();
  return CL_SUCCESS;
}

cl_int clGetDeviceIDs(cl_platform_id platform, cl_device_type type, cl_uint room, cl_device_id* devices,
                      cl_uint* count) {
  if (HasViewedDevice(platform)) type = Lasting<DeviceChoice>().runs_on;
  return Driver().clGetDeviceIDs(platform, type, room, devices, count);
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type,
                                   void (*notify)(const char*, const void*, size_t, void*), void* user,
                                   cl_int* code) {
  Quietly([&] {
    if (!ViewedPlatforms().empty()) type = Lasting<DeviceChoice>().runs_on;
  });
  return Driver().clCreateContextFromType(properties, type, notify, user, code);
}

}  // extern "C"

}  // namespace kcheck::capture
