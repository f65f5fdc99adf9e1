// How the recorder sees the launches that the emulator replays, from a command buffer or a recording.
#pragma once

#include <CL/cl.h>

namespace kcheck {

// Each recorded launch has a kernel of its own, which the emulator uses through these calls alone.
struct ReplayCalls {
  void (*note_clone)(cl_kernel original, cl_kernel clone);
  decltype(&clSetKernelArg) set_argument;
  decltype(&clSetKernelArgSVMPointer) set_pointer;
  decltype(&clSetKernelExecInfo) set_execution_info;
  decltype(&clEnqueueNDRangeKernel) launch;
  decltype(&clReleaseKernel) release;
};

// An extension function that no other driver has. `calls` must outlive the context.
inline constexpr const char* kReplayThroughName = "clReplayThroughKCHECK";
using ReplayThroughFunction = cl_int(cl_context context, const ReplayCalls* calls);

}  // namespace kcheck
