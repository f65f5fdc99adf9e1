// The OpenCL functions that the recorder stands in front of, and the way to the real ones.
#pragma once

#include <CL/cl_icd.h>

#include <memory>
#include <mutex>
#include <string>
#include <unordered_map>

// Each is defined, under its own name, by one file here. standin.map gives each its symbol version.
// clang-format off
#define KCHECK_HOOKED_CALLS(X) \
  X(clGetPlatformIDs) X(clGetDeviceIDs) X(clCreateContextFromType) \
  X(clCreateProgramWithSource) X(clCreateProgramWithBinary) \
  X(clCreateProgramWithIL) X(clCreateProgramWithBuiltInKernels) X(clBuildProgram) X(clCompileProgram) \
  X(clLinkProgram) X(clGetProgramInfo) X(clReleaseProgram) X(clCreateKernel) X(clCreateKernelsInProgram) \
  X(clCloneKernel) X(clReleaseKernel) X(clSetKernelArg) X(clSetKernelArgSVMPointer) X(clSetKernelExecInfo) \
  X(clCreateBuffer) X(clCreateBufferWithProperties) X(clCreateSubBuffer) X(clCreateImage) \
  X(clCreateImageWithProperties) X(clCreateImage2D) X(clCreateImage3D) X(clReleaseMemObject) \
  X(clCreateSampler) X(clCreateSamplerWithProperties) X(clReleaseSampler) X(clEnqueueNDRangeKernel) \
  X(clEnqueueTask) X(clCreateUserEvent) X(clSetUserEventStatus) X(clFlush) X(clFinish) X(clWaitForEvents) \
  X(clEnqueueReadBuffer) X(clEnqueueReadBufferRect) X(clEnqueueWriteBuffer) X(clEnqueueMapBuffer) \
  X(clEnqueueReadImage) X(clEnqueueMapImage) X(clGetProgramBuildInfo) X(clEnqueueNativeKernel) \
  X(clGetExtensionFunctionAddress) X(clGetExtensionFunctionAddressForPlatform)
// clang-format on

// The others that the recorder calls.
// clang-format off
#define KCHECK_USED_CALLS(X) \
  X(clGetKernelInfo) X(clGetKernelArgInfo) X(clGetMemObjectInfo) \
  X(clGetImageInfo) X(clGetSamplerInfo) X(clGetCommandQueueInfo) X(clGetEventInfo) X(clSetEventCallback) \
  X(clReleaseEvent) X(clEnqueueCopyBuffer) X(clEnqueueCopyImageToBuffer) X(clGetPlatformInfo) \
  X(clGetDeviceInfo) X(clGetKernelWorkGroupInfo) X(clEnqueueCopyBufferRect) X(clEnqueueCopyImage) \
  X(clEnqueueCopyBufferToImage) X(clEnqueueFillBuffer) X(clEnqueueFillImage) X(clGetContextInfo) \
  X(clRetainEvent) X(clEnqueueMarkerWithWaitList)
// clang-format on

namespace kcheck::capture {

// Defined by layer.cpp or by standin.cpp.
const cl_icd_dispatch& Driver();

// One value from a clGet...Info function; zero where the driver refuses.
template <typename Value, typename Getter, typename... Keys>
Value Query(Getter getter, Keys... keys) {
  Value value{};
  // NOLINTNEXTLINE(bugprone-sizeof-expression): handles are pointers.
  return getter(keys..., sizeof(Value), &value, nullptr) == CL_SUCCESS ? value : Value{};
}

template <typename Getter, typename... Keys>
std::string QueryText(Getter getter, Keys... keys) {
  size_t size = 0;
  if (getter(keys..., 0, nullptr, &size) != CL_SUCCESS) return {};
  std::string text(size + 1, '\0');
  if (getter(keys..., size, text.data(), nullptr) != CL_SUCCESS) return {};
  return text.erase(text.find('\0'));
}

// What is known of the program's objects, by handle. Safe from many threads.
template <typename State>
class Registry {
 public:
  void Put(const void* handle, std::shared_ptr<State> state) {
    const std::lock_guard lock(mutex_);
    if (handle != nullptr) states_[handle] = std::move(state);
  }
  std::shared_ptr<State> Find(const void* handle) {
    const std::lock_guard lock(mutex_);
    const auto found = states_.find(handle);
    return found == states_.end() ? nullptr : found->second;
  }
  void Forget(const void* handle) {
    const std::lock_guard lock(mutex_);
    states_.erase(handle);
  }

 private:
  std::mutex mutex_;
  std::unordered_map<const void*, std::shared_ptr<State>> states_;
};

// Never destroyed: programs and drivers make calls while the process exits.
template <typename Type>
Type& Lasting() {
  static Type* const kObject = new Type();
  return *kObject;
}

}  // namespace kcheck::capture
