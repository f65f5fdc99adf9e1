/* The least of an ICD loader: it opens the driver that OWN_DRIVER names, and calls through
   the table that each of the driver's objects points to. It has what the `simple` scenario needs. */
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdlib.h>

/* Where a real loader looks. Capture tells a loader by this text. */
const char kVendorsFolder[] = "/etc/OpenCL/vendors";

static cl_platform_id only_platform;
#define TABLE (*(const cl_icd_dispatch**)only_platform)

void* clGetExtensionFunctionAddress(const char* name) {
  void* driver = dlopen(getenv("OWN_DRIVER"), RTLD_LAZY);
  return driver ? ((void* (*)(const char*))dlsym(driver, "clGetExtensionFunctionAddress"))(name) : NULL;
}

cl_int clGetPlatformIDs(cl_uint room, cl_platform_id* platforms, cl_uint* count) {
  const clIcdGetPlatformIDsKHR_fn list =
      (clIcdGetPlatformIDsKHR_fn)clGetExtensionFunctionAddress("clIcdGetPlatformIDsKHR");
  const cl_int code = list ? list(room, platforms, count) : CL_PLATFORM_NOT_FOUND_KHR;
  if (code == CL_SUCCESS && platforms) only_platform = platforms[0];
  return code;
}

#define FORWARD(Result, name, parameters, arguments) \
  Result name parameters { return TABLE->name arguments; }

FORWARD(cl_int, clGetDeviceIDs, (cl_platform_id a, cl_device_type b, cl_uint c, cl_device_id* d, cl_uint* e),
        (a, b, c, d, e))
FORWARD(cl_context, clCreateContext,
        (const cl_context_properties* a, cl_uint b, const cl_device_id* c,
         void (*d)(const char*, const void*, size_t, void*), void* e, cl_int* f),
        (a, b, c, d, e, f))
FORWARD(cl_command_queue, clCreateCommandQueue,
        (cl_context a, cl_device_id b, cl_command_queue_properties c, cl_int* d), (a, b, c, d))
FORWARD(cl_mem, clCreateBuffer, (cl_context a, cl_mem_flags b, size_t c, void* d, cl_int* e), (a, b, c, d, e))
FORWARD(cl_program, clCreateProgramWithSource,
        (cl_context a, cl_uint b, const char** c, const size_t* d, cl_int* e), (a, b, c, d, e))
FORWARD(cl_int, clBuildProgram,
        (cl_program a, cl_uint b, const cl_device_id* c, const char* d, void (*e)(cl_program, void*),
         void* f),
        (a, b, c, d, e, f))
FORWARD(cl_kernel, clCreateKernel, (cl_program a, const char* b, cl_int* c), (a, b, c))
FORWARD(cl_int, clSetKernelArg, (cl_kernel a, cl_uint b, size_t c, const void* d), (a, b, c, d))
FORWARD(cl_int, clEnqueueNDRangeKernel,
        (cl_command_queue a, cl_kernel b, cl_uint c, const size_t* d, const size_t* e, const size_t* f,
         cl_uint g, const cl_event* h, cl_event* i),
        (a, b, c, d, e, f, g, h, i))
FORWARD(cl_int, clFinish, (cl_command_queue a), (a))
