// What the recorder does differently where its driver is the emulator.
#pragma once

#include "devices/capture/driver.h"

namespace kcheck::capture {

bool IsEmulator(cl_platform_id platform);
bool IsOnEmulator(cl_program program);
// Gives whether it is. If so, the launches of command buffers and recordings in its context then come through
// the recorder as plain ones.
bool FollowReplays(cl_program program);
// The name under which to ask clGetKernelArgInfo, so that the emulator answers without a build option.
cl_kernel_arg_info ArgumentQuery(cl_kernel kernel, cl_kernel_arg_info name);

}  // namespace kcheck::capture
