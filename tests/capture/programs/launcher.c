/* launcher FILE.cl STEP...: builds the file as a string, and does each step.
     KERNEL[:TIMES[:SIZE]]  launches kernel(global int* y[, int step]) over a buffer of SIZE, in groups of 16
     echo                   copies its input to its output
     build-and-exit         exits while another thread builds */
#define _POSIX_C_SOURCE 200809L
#include <pthread.h>
#include <string.h>
#include <time.h>

#include "helpers.h"

static char source[1 << 16];

static cl_program Build(const char* options) {
  const char* text = source;
  cl_program program = clCreateProgramWithSource(context, 1, &text, NULL, NULL);
  Check(clBuildProgram(program, 1, &device, options, NULL, NULL));
  return program;
}

static void* BuildForEver(void* unused) {
  for (int round = 0; round >= 0; ++round) {
    char options[32];
    snprintf(options, sizeof options, "-I. -DROUND=%d", round);
    clReleaseProgram(Build(options));
  }
  return unused;
}

static void LaunchStep(cl_program program, char* step) {
  const char* name = strtok(step, ":");
  const char* times = strtok(NULL, ":");
  const char* given_size = strtok(NULL, ":");
  const size_t size = given_size != NULL ? strtoul(given_size, NULL, 10) : 32, local = 16;
  cl_int code;
  cl_kernel kernel = clCreateKernel(program, name, &code);
  Check(code);
  cl_uint arguments = 0;
  Check(clGetKernelInfo(kernel, CL_KERNEL_NUM_ARGS, sizeof arguments, &arguments, NULL));
  void* zeros = calloc(size, sizeof(int));
  cl_mem buffer = NewBuffer(CL_MEM_COPY_HOST_PTR, size * sizeof(int), zeros);
  free(zeros);
  Check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &buffer));
  for (int i = 0; i < (times != NULL ? strtol(times, NULL, 10) : 1); ++i) {
    if (arguments > 1) Check(clSetKernelArg(kernel, 1, sizeof i, &i));
    Check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &local, 0, NULL, NULL));
  }
  int first = 0;
  Check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof first, &first, 0, NULL, NULL));
  clReleaseMemObject(buffer);
  clReleaseKernel(kernel);
}

int main(int count, char** words) {
  FILE* file = count > 1 ? fopen(words[1], "r") : NULL;
  if (file == NULL || fread(source, 1, sizeof source - 1, file) == 0) return 2;
  fclose(file);
  OpenDevice(CL_DEVICE_TYPE_ALL);
  cl_program program = Build("-I.");
  for (int i = 2; i < count; ++i) {
    if (strcmp(words[i], "echo") == 0) {
      for (int c = 0; (c = getchar()) != EOF;) putchar(c);
    } else if (strcmp(words[i], "build-and-exit") == 0) {
      pthread_t builder;
      pthread_create(&builder, NULL, BuildForEver, NULL);
      nanosleep(&(struct timespec){.tv_nsec = 30000000}, NULL);
      exit(0);
    } else {
      LaunchStep(program, words[i]);
    }
  }
  clReleaseProgram(program);
  clReleaseCommandQueue(queue);
  clReleaseContext(context);
  return 0;
}
