// What a wrapper (see auditor.cpp) has beyond a stand-in. A loader that is linked into the program calls a
// driver only through the table that each of its objects points to, so the recorder goes into that table.
#include <dlfcn.h>
#include <sys/mman.h>
#include <unistd.h>

#include <atomic>
#include <cstddef>
#include <vector>

#include "devices/capture/extensions.h"
#include "devices/capture/journal.h"
#include "devices/capture/standin.h"

namespace kcheck::capture {
namespace {

using FunctionFinder = void*(cl_platform_id, const char*);
constexpr const char* kPlatformLister = "clIcdGetPlatformIDsKHR";
constexpr const char* kFunctionFinder = "clIcdGetFunctionAddressForPlatformKHR";

std::atomic<bool> entered_tables = false;

void* IcdFunction(const char* name) {
  // The symbol first: where a driver exports one, its own references to it may lead back here.
  void* function = DriverSymbol(name);
  return function != nullptr ? function : Driver().clGetExtensionFunctionAddress(name);
}

// An older driver's table ends early.
size_t TableBytes(const cl_icd_dispatch& table, cl_platform_id platform) {
  const std::string version = QueryText(table.clGetPlatformInfo, platform, CL_PLATFORM_VERSION);
  if (version >= "OpenCL 3.0") return sizeof table;
  if (version >= "OpenCL 2.1") return offsetof(cl_icd_dispatch, clSetProgramReleaseCallback);
  if (version >= "OpenCL 2.0") return offsetof(cl_icd_dispatch, clCloneKernel);
  if (version >= "OpenCL 1.2") return offsetof(cl_icd_dispatch, clGetDeviceIDsFromD3D11KHR);
  return offsetof(cl_icd_dispatch, clCreateSubDevicesEXT);
}

void EnterTable(cl_platform_id platform) {
  cl_icd_dispatch& table = **reinterpret_cast<cl_icd_dispatch**>(platform);
  if (table.clGetPlatformInfo == nullptr) return;
  const size_t bytes = TableBytes(table, platform);
  const size_t into_page = reinterpret_cast<uintptr_t>(&table) % sysconf(_SC_PAGESIZE);
  if (mprotect(reinterpret_cast<char*>(&table) - into_page, into_page + bytes, PROT_READ | PROT_WRITE) != 0)
    throw std::runtime_error("the driver's table of functions cannot be written");
  const auto enter = [&]<typename Function>(Function cl_icd_dispatch::*member, size_t offset, Function hook) {
    // The first entry is never called, and newer drivers keep a tag there.
    if (offset == 0 || offset >= bytes || table.*member == nullptr || table.*member == hook) return;
    DriverTable().*member = table.*member;
    if (hook != nullptr) table.*member = hook;
  };
#define KCHECK_USE(name) \
  enter(&cl_icd_dispatch::name, offsetof(cl_icd_dispatch, name), decltype(table.name){});
  KCHECK_USED_CALLS(KCHECK_USE)
#define KCHECK_ENTER(name) enter(&cl_icd_dispatch::name, offsetof(cl_icd_dispatch, name), name);
  KCHECK_HOOKED_CALLS(KCHECK_ENTER)
  entered_tables = true;
}

// From version 2 of cl_khr_icd on, the loader makes the table itself, by asking this for each function.
void* FindFunction(cl_platform_id platform, const char* wanted) {
  void* real = reinterpret_cast<FunctionFinder*>(IcdFunction(kFunctionFinder))(platform, wanted);
  if (real == nullptr) return nullptr;
  const std::string_view name = wanted;
#define KCHECK_KEEP(call) \
  if (name == #call) DriverTable().call = reinterpret_cast<decltype(DriverTable().call)>(real);
  KCHECK_USED_CALLS(KCHECK_KEEP)
  KCHECK_HOOKED_CALLS(KCHECK_KEEP)
#define KCHECK_GIVE(call) \
  if (name == #call) return reinterpret_cast<void*>(call);
  KCHECK_HOOKED_CALLS(KCHECK_GIVE)
  return real;
}

const void* FileHolding(const void* code) {
  Dl_info found{};
  return dladdr(code, &found) != 0 ? found.dli_fbase : nullptr;
}

}  // namespace

extern "C" {

cl_int clIcdGetPlatformIDsKHR(cl_uint room, cl_platform_id* platforms, cl_uint* count_out) {
  const auto list = reinterpret_cast<decltype(&clIcdGetPlatformIDsKHR)>(IcdFunction(kPlatformLister));
  if (list == nullptr) return CL_PLATFORM_NOT_FOUND_KHR;
  cl_uint count = 0;
  const cl_int code = list(room, platforms, &count);
  if (count_out != nullptr) *count_out = count;
  for (cl_uint i = 0; code == CL_SUCCESS && platforms != nullptr && i < std::min(room, count); ++i)
    Quietly([&] { EnterTable(platforms[i]); });
  return code;
}

bool kcheck_wrapper_sees(const void* code) {  // NOLINT(readability-identifier-naming)
  return entered_tables || FileHolding(code) == FileHolding(DriverSymbol("clGetExtensionFunctionAddress"));
}

}  // extern "C"

void* LoaderFunction(std::string_view name) {
  if (name == kPlatformLister) return reinterpret_cast<void*>(clIcdGetPlatformIDsKHR);
  return name == kFunctionFinder ? reinterpret_cast<void*>(FindFunction) : nullptr;
}

}  // namespace kcheck::capture
