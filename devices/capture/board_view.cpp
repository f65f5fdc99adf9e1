// With --device, the program sees one kind of device, which answers queries as the board would.
#include <cstring>
#include <sstream>
#include <vector>

#include "devices/capture/driver.h"
#include "devices/capture/journal.h"

namespace kcheck::capture {
namespace {

struct BoardView {
  cl_device_type runs_on = Settings().value("device_type", cl_device_type{0});
  std::string platform = Settings().value("platform", "");
  // By cl_device_info: "limits" lower the device's own figure, and "facts" replace it.
  Json limits = Settings().value("limits", Json::object());
  Json facts = Settings().value("facts", Json::object());
  // The board's, or those that it is known to lack.
  Json extensions = Settings().value("extensions", Json());
  Json lacks = Settings().value("lacks", Json::array());
};

bool HasViewedDevice(cl_platform_id platform) {
  cl_uint count = 0;
  const cl_device_type type = Lasting<BoardView>().runs_on;
  const std::string& name = Lasting<BoardView>().platform;
  if (!name.empty() && QueryText(Driver().clGetPlatformInfo, platform, CL_PLATFORM_NAME) != name)
    return false;
  return type != 0 && Driver().clGetDeviceIDs(platform, type, 0, nullptr, &count) == CL_SUCCESS && count > 0;
}

std::vector<cl_platform_id> ViewedPlatforms() {
  cl_uint count = 0;
  if (Lasting<BoardView>().runs_on == 0 || Driver().clGetPlatformIDs(0, nullptr, &count) != CL_SUCCESS)
    return {};
  std::vector<cl_platform_id> platforms(count);
  Driver().clGetPlatformIDs(count, platforms.data(), nullptr);
  std::erase_if(platforms, [](cl_platform_id platform) { return !HasViewedDevice(platform); });
  return platforms;
}

bool BoardMayHave(const std::string& extension) {
  const auto& view = Lasting<BoardView>();
  const auto lists = [&](const Json& names) {
    return std::find(names.begin(), names.end(), extension) != names.end();
  };
  return !lists(view.lacks) && (view.extensions.is_null() || lists(view.extensions));
}

// Only those that both have: the program must still be able to run.
std::string SharedExtensions(cl_device_id device) {
  std::istringstream names(QueryText(Driver().clGetDeviceInfo, device, CL_DEVICE_EXTENSIONS));
  std::string shared;
  for (std::string name; names >> name;) {
    if (BoardMayHave(name)) shared += (shared.empty() ? "" : " ") + name;
  }
  return shared;
}

// Figures are 4 or 8 bytes wide, and every board is little-endian.
void Adjust(void* value, size_t size, uint64_t figure, bool only_lower) {
  uint64_t own = 0;
  if (size > sizeof own) return;
  std::memcpy(&own, value, size);
  if (!only_lower || figure < own) std::memcpy(value, &figure, size);
}

void AdjustFigure(cl_device_info name, void* value, size_t size) {
  const auto& view = Lasting<BoardView>();
  const std::string key = std::to_string(name);
  if (view.facts.contains(key)) Adjust(value, size, view.facts[key], false);
  if (name == CL_DEVICE_DOUBLE_FP_CONFIG && !BoardMayHave("cl_khr_fp64")) Adjust(value, size, 0, false);
  if (name == CL_DEVICE_HALF_FP_CONFIG && !BoardMayHave("cl_khr_fp16")) Adjust(value, size, 0, false);
  if (!view.limits.contains(key)) return;
  const Json& limit = view.limits[key];
  if (!limit.is_array()) return Adjust(value, size, limit, true);
  for (size_t i = 0; i < std::min(limit.size(), size / sizeof(size_t)); ++i) {
    Adjust(static_cast<size_t*>(value) + i, sizeof(size_t), limit[i], true);
  }
}

}  // namespace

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
  if (HasViewedDevice(platform)) type = Lasting<BoardView>().runs_on;
  return Driver().clGetDeviceIDs(platform, type, room, devices, count);
}

cl_context clCreateContextFromType(const cl_context_properties* properties, cl_device_type type,
                                   void (*notify)(const char*, const void*, size_t, void*), void* user,
                                   cl_int* code) {
  Quietly([&] {
    if (!ViewedPlatforms().empty()) type = Lasting<BoardView>().runs_on;
  });
  return Driver().clCreateContextFromType(properties, type, notify, user, code);
}

cl_int clGetDeviceInfo(cl_device_id device, cl_device_info name, size_t size, void* value, size_t* size_out) {
  std::optional<std::string> text;
  Quietly([&] {
    const auto& view = Lasting<BoardView>();
    const auto fact = view.facts.find(std::to_string(name));
    if (fact != view.facts.end() && fact->is_string()) text = fact->get<std::string>();
    const bool fewer = !view.extensions.is_null() || !view.lacks.empty();
    if (name == CL_DEVICE_EXTENSIONS && fewer) text = SharedExtensions(device);
  });
  if (text) {
    if (value != nullptr && size <= text->size()) return CL_INVALID_VALUE;
    if (value != nullptr) std::memcpy(value, text->c_str(), text->size() + 1);
    if (size_out != nullptr) *size_out = text->size() + 1;
    return CL_SUCCESS;
  }
  size_t given = 0;
  const cl_int code = Driver().clGetDeviceInfo(device, name, size, value, &given);
  if (code != CL_SUCCESS) return code;
  if (value != nullptr) Quietly([&] { AdjustFigure(name, value, given); });
  if (size_out != nullptr) *size_out = given;
  return code;
}

cl_int clGetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info name,
                                size_t size, void* value, size_t* size_out) {
  const cl_int code = Driver().clGetKernelWorkGroupInfo(kernel, device, name, size, value, size_out);
  if (code == CL_SUCCESS && value != nullptr && name == CL_KERNEL_WORK_GROUP_SIZE) {
    Quietly([&] { AdjustFigure(CL_DEVICE_MAX_WORK_GROUP_SIZE, value, sizeof(size_t)); });
  }
  return code;
}

}  // extern "C"

}  // namespace kcheck::capture
