// A stand-in for drivers that we lack: an ICD that offers pocl's CPU and, beside it, a second pocl device
// that calls itself a GPU and misbehaves as KCHECK_STAND_IN says. It is no model of any hardware.
//
//   mali       refuses a work-group over the kernel's own limit with -5, then aborts at exit. That limit
//              falls with the source's VTHREADS macro.
//   videocore  throws out of the compiler where a private pointer is chosen with ?:.
//   whole      never finishes building a program of three kernels or more.
//   optimises  defines MISCOMPILED, unless it builds with -cl-opt-disable.
//   slips      after the 40th launch of a process, sets the third word of the first argument to 1.5.
//   counts     hides that it is pocl, and adds a line to the file KCHECK_STAND_IN_CONTEXTS for each context.
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <unistd.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <fstream>
#include <regex>
#include <string>

namespace {

cl_icd_dispatch pocl;  // Its functions, before ours took their places.
cl_platform_id platform = nullptr;
cl_device_id stand_in = nullptr;
std::string kind;
cl_mem first_argument = nullptr;

cl_int Answer(const void* value, size_t size, size_t room, void* into, size_t* size_out) {
  if (into != nullptr && room < size) return CL_INVALID_VALUE;
  if (into != nullptr) std::memcpy(into, value, size);
  if (size_out != nullptr) *size_out = size;
  return CL_SUCCESS;
}

std::string SourceOf(cl_program program) {
  size_t size = 0;
  pocl.clGetProgramInfo(program, CL_PROGRAM_SOURCE, 0, nullptr, &size);
  std::string source(size, '\0');
  pocl.clGetProgramInfo(program, CL_PROGRAM_SOURCE, size, source.data(), nullptr);
  return source;
}

size_t DeviceLimit() { return kind == "videocore" ? 12 : 256; }

size_t KernelLimit(cl_kernel kernel) {
  cl_program program = nullptr;
  pocl.clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof(cl_program), &program, nullptr);
  const std::string source = SourceOf(program);
  std::smatch threads;
  if (kind != "mali" || !std::regex_search(source, threads, std::regex(R"(#define VTHREADS (\d+))"))) {
    return DeviceLimit();
  }
  return threads[1] == "1" ? 256 : threads[1] == "2" ? 128 : 64;
}

cl_int GetDeviceInfo(cl_device_id device, cl_device_info query, size_t room, void* into, size_t* size) {
  const std::string name = kind == "mali"        ? "stand-in for Mali-T860 (not hardware)"
                           : kind == "videocore" ? "stand-in for VideoCore IV (not hardware)"
                                                 : "stand-in driver (not hardware)";
  const cl_device_type type = CL_DEVICE_TYPE_GPU;
  const size_t limit = DeviceLimit();
  switch (device == stand_in ? query : 0) {
    case CL_DEVICE_NAME:
      return Answer(name.c_str(), name.size() + 1, room, into, size);
    case CL_DEVICE_TYPE:
      return Answer(&type, sizeof type, room, into, size);
    case CL_DEVICE_MAX_WORK_GROUP_SIZE:
      return Answer(&limit, sizeof limit, room, into, size);
    default:
      return pocl.clGetDeviceInfo(device, query, room, into, size);
  }
}

cl_int GetDevices(cl_platform_id id, cl_device_type type, cl_uint room, cl_device_id* devices,
                  cl_uint* count) {
  if (type != CL_DEVICE_TYPE_GPU) return pocl.clGetDeviceIDs(id, type, room, devices, count);
  if (room > 0) devices[0] = stand_in;
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

cl_int GetKernelWorkGroupInfo(cl_kernel kernel, cl_device_id device, cl_kernel_work_group_info query,
                              size_t room, void* into, size_t* size) {
  if (device != stand_in || query != CL_KERNEL_WORK_GROUP_SIZE) {
    return pocl.clGetKernelWorkGroupInfo(kernel, device, query, room, into, size);
  }
  const size_t limit = KernelLimit(kernel);
  return Answer(&limit, sizeof limit, room, into, size);
}

cl_int BuildProgram(cl_program program, cl_uint count, const cl_device_id* devices, const char* options,
                    void(CL_CALLBACK* notify)(cl_program, void*), void* user) {
  const bool ours = count > 0 && devices[0] == stand_in;
  if (ours && kind == "videocore" &&
      std::regex_search(SourceOf(program), std::regex(R"(float\s*\*\s*\w+\s*=[^;]*\?)"))) {
    std::fputs(
        "terminate called after throwing an instance of 'vc4c::CompilationError'\n"
        "  what():  Normalizer: Invalid local type for memory area\n",
        stderr);
    std::abort();
  }
  std::string changed = options != nullptr ? options : "";
  if (ours && kind == "optimises" && changed.find("-cl-opt-disable") == std::string::npos)
    changed += " -DMISCOMPILED";
  const cl_int code = pocl.clBuildProgram(program, count, devices, changed.c_str(), notify, user);
  if (code != CL_SUCCESS || !ours) return code;
  size_t kernels = 0;
  pocl.clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof kernels, &kernels, nullptr);
  if (kind == "whole" && kernels >= 3) pause();
  return code;
}

cl_int SetArgument(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  if (index == 0 && size == sizeof(cl_mem) && value != nullptr)
    first_argument = *static_cast<const cl_mem*>(value);
  return pocl.clSetKernelArg(kernel, index, size, value);
}

cl_int EnqueueKernel(cl_command_queue queue, cl_kernel kernel, cl_uint axes, const size_t* offset,
                     const size_t* global, const size_t* local, cl_uint waits, const cl_event* wait_list,
                     cl_event* event) {
  cl_device_id device = nullptr;
  pocl.clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof(cl_device_id), &device, nullptr);
  size_t items = 1;
  for (cl_uint axis = 0; local != nullptr && axis < axes; ++axis) items *= local[axis];
  if (device == stand_in && items > DeviceLimit()) return CL_INVALID_WORK_GROUP_SIZE;
  if (device == stand_in && items > KernelLimit(kernel)) {
    std::atexit(std::abort);
    return CL_OUT_OF_RESOURCES;
  }
  const cl_int code =
      pocl.clEnqueueNDRangeKernel(queue, kernel, axes, offset, global, local, waits, wait_list, event);
  static int launches = 0;
  const float wrong = 1.5;
  if (device == stand_in && kind == "slips" && ++launches == 40)
    pocl.clEnqueueFillBuffer(queue, first_argument, &wrong, sizeof wrong, 8, sizeof wrong, 0, nullptr,
                             nullptr);
  return code;
}

cl_context CreateContext(const cl_context_properties* properties, cl_uint count, const cl_device_id* devices,
                         void(CL_CALLBACK* notify)(const char*, const void*, size_t, void*), void* user,
                         cl_int* code) {
  if (const char* file = std::getenv("KCHECK_STAND_IN_CONTEXTS"))
    std::ofstream(file, std::ios::app) << "context\n";
  return pocl.clCreateContext(properties, count, devices, notify, user, code);
}

cl_int GetPlatformInfo(cl_platform_id id, cl_platform_info query, size_t room, void* into, size_t* size) {
  const std::string name = "stand-in";
  if (kind == "counts" && query == CL_PLATFORM_NAME)
    return Answer(name.c_str(), name.size() + 1, room, into, size);
  return pocl.clGetPlatformInfo(id, query, room, into, size);
}

bool LoadPocl() {
  const char* chosen = std::getenv("KCHECK_STAND_IN");
  kind = chosen != nullptr ? chosen : "";
  setenv("POCL_DEVICES", "pthread pthread", 1);
  void* library = dlopen("libpocl.so.2", RTLD_NOW);
  if (library == nullptr) return false;
  const auto find = reinterpret_cast<void* (*)(const char*)>(dlsym(library, "clGetExtensionFunctionAddress"));
  reinterpret_cast<clIcdGetPlatformIDsKHR_fn>(find("clIcdGetPlatformIDsKHR"))(1, &platform, nullptr);
  // Every object of an ICD starts with a pointer to the one table that the loader calls through.
  cl_icd_dispatch& table = **reinterpret_cast<cl_icd_dispatch**>(platform);
  pocl = table;
  cl_device_id devices[2] = {};
  if (pocl.clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 2, devices, nullptr) != CL_SUCCESS) return false;
  stand_in = devices[1];
  table.clGetPlatformInfo = GetPlatformInfo;
  table.clCreateContext = CreateContext;
  table.clGetDeviceIDs = GetDevices;
  table.clGetDeviceInfo = GetDeviceInfo;
  table.clGetKernelWorkGroupInfo = GetKernelWorkGroupInfo;
  table.clSetKernelArg = SetArgument;
  table.clBuildProgram = BuildProgram;
  table.clEnqueueNDRangeKernel = EnqueueKernel;
  return true;
}

cl_int GetPlatforms(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  static const bool kLoaded = LoadPocl();
  if (!kLoaded) return CL_PLATFORM_NOT_FOUND_KHR;
  if (room > 0) platforms[0] = platform;
  if (count != nullptr) *count = 1;
  return CL_SUCCESS;
}

}  // namespace

extern "C" void* clGetExtensionFunctionAddress(const char* name) {
  if (std::strcmp(name, "clIcdGetPlatformIDsKHR") == 0) return reinterpret_cast<void*>(GetPlatforms);
  return std::strcmp(name, "clGetPlatformInfo") == 0 ? reinterpret_cast<void*>(GetPlatformInfo) : nullptr;
}
