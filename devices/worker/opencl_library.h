/* The OpenCL functions that the worker uses, from a library that it opens at run time. */
#ifndef KCHECK_OPENCL_LIBRARY_H_
#define KCHECK_OPENCL_LIBRARY_H_

#include <CL/cl.h>

/* clang-format off */
#define KC_FUNCTIONS(X)                                                                                    \
  X(clBuildProgram) X(clCreateBuffer) X(clCreateCommandQueue) X(clCreateContext) X(clCreateImage)          \
  X(clCreateKernel) X(clCreateKernelsInProgram) X(clCreateProgramWithBinary) X(clCreateProgramWithSource)  \
  X(clCreateSampler) X(clCreateSubBuffer) X(clCreateUserEvent) X(clEnqueueNDRangeKernel)                   \
  X(clEnqueueReadBuffer) X(clEnqueueReadImage) X(clEnqueueWriteBuffer) X(clEnqueueWriteImage) X(clFinish)  \
  X(clGetDeviceIDs) X(clGetDeviceInfo) X(clGetEventInfo) X(clGetKernelInfo) X(clGetKernelWorkGroupInfo)    \
  X(clGetPlatformIDs) X(clGetPlatformInfo) X(clGetProgramBuildInfo) X(clGetProgramInfo) X(clReleaseEvent)  \
  X(clReleaseKernel) X(clReleaseMemObject) X(clReleaseProgram) X(clReleaseSampler) X(clSetEventCallback)   \
  X(clSetKernelArg) X(clSetUserEventStatus) X(clGetEventProfilingInfo)
/* clang-format on */

#define KC_API(name) kc_opencl.name##_pointer

#ifdef __cplusplus
extern "C" {
#endif

struct KcOpenCl {
#define KC_DECLARE(name) __typeof__(name)* name##_pointer; /* NOLINT(bugprone-macro-parentheses) */
  KC_FUNCTIONS(KC_DECLARE)
#undef KC_DECLARE
};
extern struct KcOpenCl kc_opencl;

#ifdef __cplusplus
}
#endif

#endif
