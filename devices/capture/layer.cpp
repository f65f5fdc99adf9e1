// The way in through the ICD loader, which finds this library in OPENCL_LAYERS.
#include <CL/cl_layer.h>
#include <dlfcn.h>
#include <link.h>

#include <cstring>
#include <vector>

#include "devices/capture/driver.h"
#include "devices/capture/ways_in.h"

namespace {

constexpr cl_uint kDispatchEntries = sizeof(cl_icd_dispatch) / sizeof(void*);
cl_icd_dispatch below, ours;

// Whether a wrapper records the calls of the loader that holds `code`. They would be counted twice.
bool IsWrapped(const void* code) {
  std::vector<std::string> names;
  dl_iterate_phdr(
      [](dl_phdr_info* object, size_t /*size*/, void* into) {
        static_cast<std::vector<std::string>*>(into)->emplace_back(object->dlpi_name);
        return 0;
      },
      &names);
  bool wrapped = false;
  for (const std::string& name : names) {
    void* library = dlopen(name.c_str(), RTLD_LAZY | RTLD_NOLOAD);
    if (library == nullptr) continue;
    const auto sees = reinterpret_cast<bool (*)(const void*)>(dlsym(library, kcheck::capture::kWrapperSees));
    wrapped |= sees != nullptr && sees(code);
    dlclose(library);
  }
  dlerror();
  return wrapped;
}

}  // namespace

const cl_icd_dispatch& kcheck::capture::Driver() { return below; }

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value, size_t* size_out) {
  const cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (name != CL_LAYER_API_VERSION || (value != nullptr && size < sizeof version)) return CL_INVALID_VALUE;
  if (value != nullptr) std::memcpy(value, &version, sizeof version);
  if (size_out != nullptr) *size_out = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* entries_out,
                   const cl_icd_dispatch** dispatch_out) {
  // A second loader in one process would take over the calls of the first.
  if (entries < kDispatchEntries || below.clFinish != nullptr) return CL_INVALID_VALUE;
  if (IsWrapped(reinterpret_cast<const void*>(target->clFinish))) return CL_INVALID_VALUE;
  ours = below = *target;
#define KCHECK_HOOK(name) ours.name = name;
  KCHECK_HOOKED_CALLS(KCHECK_HOOK)
  *entries_out = kDispatchEntries;
  *dispatch_out = &ours;
  return CL_SUCCESS;
}
