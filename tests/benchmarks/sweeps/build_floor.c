/* The least that a cold sweep can take: processes that only make a context and build gemm.cl, launching
   nothing. usage, in this folder: cc build_floor.c -lOpenCL && time ./a.out PROCESSES BUILDS */
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 120
#endif
#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/wait.h>
#include <unistd.h>

static int BuildShare(const char* source, int first, int step, int builds) {
  cl_platform_id platform = NULL;
  cl_device_id device = NULL;
  clGetPlatformIDs(1, &platform, NULL);
  clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
  cl_context context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL);
  for (int i = first; i < builds; i += step) {
    char options[128];
    snprintf(options, sizeof options, "-DWG_X=8 -DWG_Y=4 -DTILE_X=2 -DTILE_Y=2 -DTILE_K=8 -DUNCACHED=%d", i);
    cl_program program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
    if (clBuildProgram(program, 1, &device, options, NULL, NULL) != CL_SUCCESS) return 1;
  }
  return context == NULL;
}

int main(int count, char** words) {
  static char source[8192];
  FILE* file = fopen("gemm.cl", "r");
  if (count != 3 || !file || fread(source, 1, sizeof source - 1, file) == 0) return 2;
  const int processes = atoi(words[1]);
  for (int i = 0; i < processes; ++i) {
    if (fork() == 0) _exit(BuildShare(source, i, processes, atoi(words[2])));
  }
  int failed = 0;
  for (int status = 0; wait(&status) > 0;) failed |= status != 0;
  return failed;
}
