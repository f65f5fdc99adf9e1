// How the loader, and a program that asks by name, find the entry points.
#include "core/portable/emulator_link.h"
#include "devices/emulator/api/context.h"
#include "devices/emulator/api/extensions.h"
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

// The loader exports these whatever the board lists, so each has an entry.
template <typename Function>
void EnterFromTable(Function*& entry, std::string_view name) {
  for (const Extension& extension : ExtensionTable()) {
    for (const ExtensionFunction& function : extension.functions) {
      if (function.name == name) entry = reinterpret_cast<Function*>(function.address);
    }
  }
}

cl_int ReplayThrough(cl_context context, const ReplayCalls* calls) {
  return Call([&] { Context::From(context)->replay_calls = calls; });
}

cl_icd_dispatch FillDispatchTable() {
  cl_icd_dispatch table{};
#define KCHECK_ENTER(name) table.name = name;
  KCHECK_ENTRY_POINTS(KCHECK_ENTER)
#define KCHECK_REFUSE(name) EnterFromTable(table.name, #name);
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
  if (name == nullptr) return nullptr;
  const std::string_view wanted = name;
  // The loader asks for these two.
  if (wanted == "clIcdGetPlatformIDsKHR") return AddressOf(clIcdGetPlatformIDsKHR);
  if (wanted == "clGetPlatformInfo") return AddressOf(clGetPlatformInfo);
  if (wanted == KC_OWN_CALLS) return AddressOf(clOwnCallsKCHECK);
  if (wanted == kReplayThroughName) return AddressOf<ReplayThroughFunction>(ReplayThrough);
  return Create(nullptr, [&] { return FindExtensionFunction(wanted); });
}

void* clGetExtensionFunctionAddressForPlatform(cl_platform_id platform, const char* name) {
  return platform == ThePlatform() ? clGetExtensionFunctionAddress(name) : nullptr;
}

}  // extern "C"

}  // namespace kcheck::emulator::api
