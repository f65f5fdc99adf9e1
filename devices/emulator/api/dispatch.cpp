// How the loader, and a program that asks by name, find the entry points.
#include <array>
#include <tuple>

#include "core/portable/emulator_link.h"
#include "devices/emulator/api/platform.h"
#include "devices/emulator/api/queue.h"

// clang-format off
#define KCHECK_ENTRY_POINTS(X) \
  X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clCreateContext) \
  X(clCreateContextFromType) X(clRetainContext) X(clReleaseContext) X(clGetContextInfo) \
  X(clCreateCommandQueue) X(clRetainCommandQueue) X(clReleaseCommandQueue) X(clGetCommandQueueInfo) \
  X(clSetCommandQueueProperty) X(clCreateBuffer) X(clCreateImage2D) X(clCreateImage3D) \
  X(clRetainMemObject) X(clReleaseMemObject) X(clGetSupportedImageFormats) X(clGetMemObjectInfo) \
  X(clGetImageInfo) X(clCreateSampler) X(clRetainSampler) X(clReleaseSampler) X(clGetSamplerInfo) \
  X(clCreateProgramWithSource) X(clCreateProgramWithBinary) X(clRetainProgram) X(clReleaseProgram) \
  X(clBuildProgram) X(clUnloadCompiler) X(clGetProgramInfo) X(clGetProgramBuildInfo) X(clCreateKernel) \
  X(clCreateKernelsInProgram) X(clRetainKernel) X(clReleaseKernel) X(clSetKernelArg) X(clGetKernelInfo) \
  X(clGetKernelWorkGroupInfo) X(clWaitForEvents) X(clGetEventInfo) X(clRetainEvent) X(clReleaseEvent) \
  X(clGetEventProfilingInfo) X(clFlush) X(clFinish) X(clEnqueueReadBuffer) X(clEnqueueWriteBuffer) \
  X(clEnqueueCopyBuffer) X(clEnqueueReadImage) X(clEnqueueWriteImage) X(clEnqueueCopyImage) \
  X(clEnqueueCopyImageToBuffer) X(clEnqueueCopyBufferToImage) X(clEnqueueMapBuffer) X(clEnqueueMapImage) \
  X(clEnqueueUnmapMemObject) X(clEnqueueNDRangeKernel) X(clEnqueueTask) X(clEnqueueNativeKernel) \
  X(clEnqueueMarker) X(clEnqueueWaitForEvents) X(clEnqueueBarrier) X(clGetExtensionFunctionAddress) \
  X(clSetEventCallback) X(clCreateSubBuffer) X(clSetMemObjectDestructorCallback) X(clCreateUserEvent) \
  X(clSetUserEventStatus) X(clEnqueueReadBufferRect) X(clEnqueueWriteBufferRect) \
  X(clEnqueueCopyBufferRect) X(clCreateSubDevices) X(clRetainDevice) X(clReleaseDevice) X(clCreateImage) \
  X(clCreateProgramWithBuiltInKernels) X(clCompileProgram) X(clLinkProgram) X(clUnloadPlatformCompiler) \
  X(clGetKernelArgInfo) X(clEnqueueFillBuffer) X(clEnqueueFillImage) X(clEnqueueMigrateMemObjects) \
  X(clEnqueueMarkerWithWaitList) X(clEnqueueBarrierWithWaitList) \
  X(clGetExtensionFunctionAddressForPlatform) X(clCreateCommandQueueWithProperties) X(clCreatePipe) \
  X(clGetPipeInfo) X(clSVMAlloc) X(clSVMFree) X(clEnqueueSVMFree) X(clEnqueueSVMMemcpy) \
  X(clEnqueueSVMMemFill) X(clEnqueueSVMMap) X(clEnqueueSVMUnmap) X(clCreateSamplerWithProperties) \
  X(clSetKernelArgSVMPointer) X(clSetKernelExecInfo) X(clCloneKernel) X(clCreateProgramWithIL) \
  X(clEnqueueSVMMigrateMem) X(clGetDeviceAndHostTimer) X(clGetHostTimer) X(clGetKernelSubGroupInfo) \
  X(clSetDefaultDeviceCommandQueue) X(clSetProgramReleaseCallback) X(clSetProgramSpecializationConstant) \
  X(clCreateBufferWithProperties) X(clCreateImageWithProperties) X(clSetContextDestructorCallback)
#define KCHECK_GRAPHICS_ENTRY_POINTS(X) \
  X(clCreateFromGLBuffer) X(clCreateFromGLTexture2D) X(clCreateFromGLTexture3D) \
  X(clCreateFromGLRenderbuffer) X(clGetGLObjectInfo) X(clGetGLTextureInfo) X(clEnqueueAcquireGLObjects) \
  X(clEnqueueReleaseGLObjects) X(clGetGLContextInfoKHR) X(clCreateEventFromGLsyncKHR) \
  X(clCreateFromGLTexture) X(clCreateFromEGLImageKHR) X(clEnqueueAcquireEGLObjectsKHR) \
  X(clEnqueueReleaseEGLObjectsKHR) X(clCreateEventFromEGLSyncKHR)
// clang-format on

namespace kcheck::emulator::api {
namespace {

// No context here is shared with OpenGL or EGL.
template <typename Result, typename... Parameters>
void RefuseGraphics(Result (*&entry)(Parameters...)) {
  entry = []([[maybe_unused]] Parameters... parameters) -> Result {
    if constexpr (std::is_pointer_v<Result>) {
      cl_int* code = std::get<sizeof...(Parameters) - 1>(std::tie(parameters...));
      return Create(code, []() -> Result { throw Refusal{CL_INVALID_CONTEXT}; });
    } else {
      return CL_INVALID_CONTEXT;
    }
  };
}

cl_icd_dispatch FillDispatchTable() {
  cl_icd_dispatch table{};
#define KCHECK_ENTER(name) table.name = name;
  KCHECK_ENTRY_POINTS(KCHECK_ENTER)
#define KCHECK_REFUSE(name) RefuseGraphics(table.name);
  KCHECK_GRAPHICS_ENTRY_POINTS(KCHECK_REFUSE)
  table.clGetKernelSubGroupInfoKHR = clGetKernelSubGroupInfo;
  table.clRetainDeviceEXT = clRetainDevice;
  table.clReleaseDeviceEXT = clReleaseDevice;
  return table;
}

template <typename Function>
void* AddressOf(Function* function) {
  return reinterpret_cast<void*>(function);
}

}  // namespace

const cl_icd_dispatch* DispatchTable() {
  static const cl_icd_dispatch kTable = FillDispatchTable();
  return &kTable;
}

extern "C" {

void* clGetExtensionFunctionAddress(const char* name) {
  const auto functions = std::to_array<std::pair<std::string_view, void*>>({
      {"clIcdGetPlatformIDsKHR", AddressOf(clIcdGetPlatformIDsKHR)},
      {KC_OWN_CALLS, AddressOf(clOwnCallsKCHECK)},
      {"clGetPlatformInfo", AddressOf(clGetPlatformInfo)},
      {"clGetKernelSubGroupInfoKHR", AddressOf(clGetKernelSubGroupInfo)},
      {"clCreateCommandQueueWithPropertiesKHR", AddressOf(clCreateCommandQueueWithProperties)},
      {"clGetKernelSuggestedLocalWorkSizeKHR", AddressOf(clGetKernelSuggestedLocalWorkSizeKHR)},
      {"clCreateProgramWithILKHR", AddressOf(clCreateProgramWithIL)},
      {"clImportMemoryARM", AddressOf(clImportMemoryARM)},
  });
  for (const auto& [known, address] : functions) {
    if (name != nullptr && known == name) return address;
  }
  return nullptr;
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return platform == ThePlatform() ? clGetExtensionFunctionAddress(name) : nullptr;
}

}  // extern "C"

}  // namespace kcheck::emulator::api
