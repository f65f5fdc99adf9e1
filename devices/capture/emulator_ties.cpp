#include "devices/capture/emulator_ties.h"

#include "core/portable/emulator_link.h"
#include "core/portable/replay_link.h"
#include "devices/capture/device_choice.h"
#include "devices/capture/objects.h"

namespace kcheck::capture {
namespace {

cl_context ContextOf(cl_program program) {
  return Query<cl_context>(Driver().clGetProgramInfo, program, CL_PROGRAM_CONTEXT);
}

// Null for a context of several devices, which the emulator does not have.
cl_platform_id PlatformOf(cl_context context) {
  if (context == nullptr || Query<cl_uint>(Driver().clGetContextInfo, context, CL_CONTEXT_NUM_DEVICES) != 1)
    return nullptr;
  const auto device = Query<cl_device_id>(Driver().clGetContextInfo, context, CL_CONTEXT_DEVICES);
  return Query<cl_platform_id>(Driver().clGetDeviceInfo, device, CL_DEVICE_PLATFORM);
}

}  // namespace

bool IsEmulator(cl_platform_id platform) {
  return platform != nullptr &&
         QueryText(Driver().clGetPlatformInfo, platform, KC_PLATFORM_SUFFIX) == KC_EMULATOR_SUFFIX;
}

bool IsOnEmulator(cl_program program) {
  const OwnCalls own;
  return IsEmulator(PlatformOf(ContextOf(program)));
}

bool FollowReplays(cl_program program) {
  static constexpr ReplayCalls kCalls = {
      NoteClone,           clSetKernelArg,         clSetKernelArgSVMPointer,
      clSetKernelExecInfo, clEnqueueNDRangeKernel, clReleaseKernel};
  const OwnCalls own;
  cl_context context = ContextOf(program);
  cl_platform_id platform = PlatformOf(context);
  if (!IsEmulator(platform)) return false;
  void* function = Driver().clGetExtensionFunctionAddressForPlatform(platform, kReplayThroughName);
  if (function != nullptr) reinterpret_cast<ReplayThroughFunction*>(function)(context, &kCalls);
  return true;
}

cl_kernel_arg_info ArgumentQuery(cl_kernel kernel, cl_kernel_arg_info name) {
  const auto state = Kernels().Find(kernel);
  return state && state->on_emulator ? KC_ARGUMENT_INFO_ALWAYS + name : name;
}

}  // namespace kcheck::capture
