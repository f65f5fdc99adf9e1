/* Runs inside Mesa's own Debian tree, and builds one program after another: loading Mesa takes seconds.
 * It reads "OPTION_BYTES SOURCE_BYTES\n" and those bytes. It answers with all that Mesa prints, a line for
 * each kernel, or the build log, and a zero byte. */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/resource.h>
#include <unistd.h>

static cl_device_id device;

static char* ReadText(size_t size) {
  char* text = calloc(size + 1, 1);
  if (text == NULL || fread(text, 1, size, stdin) != size) exit(1);
  return text;
}

static unsigned long Figure(cl_kernel kernel, cl_kernel_work_group_info query) {
  cl_ulong figure = 0;
  clGetKernelWorkGroupInfo(kernel, device, query, sizeof figure, &figure, NULL);
  return figure;
}

static void PrintKernels(cl_program program) {
  cl_uint count = 0;
  clCreateKernelsInProgram(program, 0, NULL, &count);
  cl_kernel* kernels = calloc(count + 1, sizeof(cl_kernel));
  if (kernels == NULL || clCreateKernelsInProgram(program, count, kernels, NULL) != CL_SUCCESS) count = 0;
  for (cl_uint i = 0; i < count; ++i) {
    char name[4096] = "";
    clGetKernelInfo(kernels[i], CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
    printf("\nkcheck-kernel %s %lu %lu %lu\n", name, Figure(kernels[i], CL_KERNEL_WORK_GROUP_SIZE),
           Figure(kernels[i], CL_KERNEL_PRIVATE_MEM_SIZE), Figure(kernels[i], CL_KERNEL_LOCAL_MEM_SIZE));
    clReleaseKernel(kernels[i]);
  }
  free((void*)kernels);
}

static void PrintLog(cl_program program) {
  size_t size = 0;
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char* log = calloc(size + 1, 1);
  if (log == NULL) exit(1);
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  printf("\n%s\nkcheck-refused\n", log);
  free(log);
}

static void Build(cl_context context, const char* source, const char* options) {
  cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  (clBuildProgram(program, 1, &device, options, NULL, NULL) == CL_SUCCESS ? PrintKernels : PrintLog)(program);
  clReleaseProgram(program);
}

static void Serve(cl_context context) {
  for (char sizes[64]; putchar(0) == 0 && fgets(sizes, sizeof sizes, stdin) != NULL;) {
    char* rest = NULL;
    char* options = ReadText(strtoul(sizes, &rest, 10));
    char* source = ReadText(strtoul(rest, NULL, 10));
    Build(context, source, options);
    free(options);
    free(source);
  }
}

int main(void) {
  const struct rlimit no_core = {0, 0};
  setrlimit(RLIMIT_CORE, &no_core);
  dup2(STDOUT_FILENO, STDERR_FILENO);
  setvbuf(stdout, NULL, _IONBF, 0);
  cl_platform_id platform;
  if (clGetPlatformIDs(1, &platform, NULL) != CL_SUCCESS ||
      clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL) != CL_SUCCESS) {
    puts("Mesa offers no device");
    return 1;
  }
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  Serve(context);
  _exit(0); /* Mesa's exit handlers expect a GPU. */
}
