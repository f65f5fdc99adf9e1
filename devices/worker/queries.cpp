#include "queries.h"

#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>

#include "core/profile.h"
#include "core/vendor_library.h"

KcOpenCl kc_opencl;

namespace kcheck::worker {
namespace {

void* bound_library = nullptr;

bool Bind(const char* name) {
  void* library = bound_library = dlopen(name, RTLD_NOW);
  if (library == nullptr) return false;
  const auto bind = [&](auto& pointer, const char* function) {
    pointer = reinterpret_cast<std::remove_reference_t<decltype(pointer)>>(OpenClFunction(library, function));
    if (pointer == nullptr) std::fprintf(stderr, "%s lacks %s, which OpenCL 1.2 has\n", name, function);
    return pointer != nullptr;
  };
  bool complete = true;
#define KC_BIND(function) complete = complete && bind(KC_API(function), #function);
  KC_FUNCTIONS(KC_BIND)
#undef KC_BIND
  return complete;
}

// The answer to any clGet*Info or clGet*IDs call, whose last three arguments are alike; empty where it fails.
template <typename Item, typename Size, typename... Parameters, typename... Subject>
std::vector<Item> Ask(cl_int (*query)(Parameters...), Subject... subject) {
  constexpr size_t kUnit = std::is_same_v<Item, cl_platform_id> || std::is_same_v<Item, cl_device_id>
                               ? 1
                               : sizeof(Item);  // NOLINT
  Size size = 0;
  if (query(subject..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::vector<Item> items(size / kUnit);
  if (items.empty() || query(subject..., size, items.data(), nullptr) != CL_SUCCESS) return {};
  return items;
}

template <typename Query, typename... Subject>
std::string AskText(Query query, Subject... subject) {
  std::vector<char> text = Ask<char, size_t>(query, subject...);
  text.push_back('\0');
  return text.data();
}

// Null where the driver does not say. Every board that has OpenCL is little-endian.
template <typename Query, typename... Subject>
nlohmann::json AskNumber(Query query, Subject... subject) {
  const std::vector<unsigned char> bytes = Ask<unsigned char, size_t>(query, subject...);
  if (bytes.empty() || bytes.size() > sizeof(uint64_t)) return nullptr;
  uint64_t number = 0;
  std::memcpy(&number, bytes.data(), bytes.size());
  return std::min<uint64_t>(number, INT64_MAX);
}

std::vector<cl_device_id> DevicesOf(const char* library) {
  std::vector<cl_device_id> devices;
  if (!Bind(library)) return devices;
  for (cl_platform_id platform : Ask<cl_platform_id, cl_uint>(KC_API(clGetPlatformIDs))) {
    const auto own =
        Ask<cl_device_id, cl_uint>(KC_API(clGetDeviceIDs), platform, cl_device_type{CL_DEVICE_TYPE_ALL});
    devices.insert(devices.end(), own.begin(), own.end());
  }
  return devices;
}

}  // namespace

std::vector<std::string> LibrariesToTry() {
  std::vector<std::string> names(kLibraries.begin(), kLibraries.end());
  if (!kOnAndroid) return names;
  for (const std::string& folder : AndroidLibraryFolders()) {
    for (const char* name : kLibraries) {
      if (access((folder + name).c_str(), F_OK) == 0) names.push_back(folder + name);
    }
  }
  return names;
}

std::vector<cl_device_id> FindDevices(const std::string& library) {
  if (!library.empty()) return DevicesOf(library.c_str());
  for (const std::string& name : LibrariesToTry()) {
    if (std::vector<cl_device_id> devices = DevicesOf(name.c_str()); !devices.empty()) return devices;
  }
  return {};
}

nlohmann::json DescribeDevice(cl_device_id device) {
  const auto info = KC_API(clGetDeviceInfo);
  cl_platform_id platform = nullptr;
  info(device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, nullptr);
  nlohmann::json facts = {
      {"platform", AskText(KC_API(clGetPlatformInfo), platform, CL_PLATFORM_NAME)},
      {"platform_version", AskText(KC_API(clGetPlatformInfo), platform, CL_PLATFORM_VERSION)},
      {"extensions", AskText(info, device, CL_DEVICE_EXTENSIONS)},
      {"max_work_item_sizes", Ask<size_t, size_t>(info, device, CL_DEVICE_MAX_WORK_ITEM_SIZES)}};
  for (const auto& query : kTextQueries) facts[std::string(query.key)] = AskText(info, device, query.code);
  for (const auto& query : kNumberQueries)
    facts[std::string(query.key)] = AskNumber(info, device, query.code);
  for (const auto& query : kHintQueries) facts[std::string(query.key)] = AskNumber(info, device, query.code);
  return facts;
}

nlohmann::json DescribeKernel(cl_kernel kernel, const KcRun& run) {
  const auto info = KC_API(clGetKernelWorkGroupInfo);
  cl_device_id device = run.device;
  return {{"kernel", AskText(KC_API(clGetKernelInfo), kernel, CL_KERNEL_FUNCTION_NAME)},
          {"takes_any_width",
           run.emulated != 0 && AskNumber(KC_API(clGetKernelInfo), kernel, KC_KERNEL_TAKES_ANY_WIDTH) == 1},
          {"local_bytes", AskNumber(info, kernel, device, CL_KERNEL_LOCAL_MEM_SIZE)},
          {"private_bytes", AskNumber(info, kernel, device, CL_KERNEL_PRIVATE_MEM_SIZE)},
          {"max_work_group_size", AskNumber(info, kernel, device, CL_KERNEL_WORK_GROUP_SIZE)},
          {"required_local", Ask<size_t, size_t>(info, kernel, device, CL_KERNEL_COMPILE_WORK_GROUP_SIZE)}};
}

nlohmann::json SubGroupWidthOf(cl_kernel kernel, cl_device_id device, const KcLaunch& launch) {
  // OpenCL 2.1's, whose header the worker does not ask for.
  constexpr cl_uint kMaxNumSubGroups = 0x105C, kMaxSubGroupSizeForNdRange = 0x2033;
  using Query = cl_int(cl_kernel, cl_device_id, cl_uint, size_t, const void*, size_t, void*, size_t*);
  // A loader has both functions, and jumps through a null pointer where the driver lacks one.
  void* query = nullptr;
  if (AskNumber(KC_API(clGetDeviceInfo), device, kMaxNumSubGroups) > 0) {
    query = OpenClFunction(bound_library, "clGetKernelSubGroupInfo");
  } else if (AskText(KC_API(clGetDeviceInfo), device, CL_DEVICE_EXTENSIONS).find("cl_khr_subgroups") !=
             std::string::npos) {
    query = OpenClFunction(bound_library, "clGetKernelSubGroupInfoKHR");
  }
  size_t width = 0;
  if (query == nullptr || launch.local[0] == 0 ||
      reinterpret_cast<Query*>(query)(kernel, device, kMaxSubGroupSizeForNdRange,
                                      launch.dimensions * sizeof(size_t), launch.local, sizeof width, &width,
                                      nullptr) != CL_SUCCESS)
    return nullptr;
  return width;
}

std::string EmulatorReportOf(cl_device_id device) {
  return AskText(KC_API(clGetDeviceInfo), device, KC_DEVICE_REPORT);
}

std::string ProgramBinary(cl_program program) {
  const std::vector<size_t> sizes =
      Ask<size_t, size_t>(KC_API(clGetProgramInfo), program, CL_PROGRAM_BINARY_SIZES);
  if (sizes.size() != 1) return {};
  std::string binary(sizes[0], '\0');
  char* into = binary.data();
  const cl_int code = KC_API(clGetProgramInfo)(program, CL_PROGRAM_BINARIES, sizeof into, &into, nullptr);
  return code == CL_SUCCESS ? binary : std::string();
}

}  // namespace kcheck::worker
