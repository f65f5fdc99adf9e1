/* What the captured programs share: the first device, and calls that exit on an error. */
#ifndef KCHECK_TESTS_CAPTURE_HELPERS_H_
#define KCHECK_TESTS_CAPTURE_HELPERS_H_

#include <CL/cl.h>
#include <stdio.h>
#include <stdlib.h>

static cl_device_id device;
static cl_context context;
static cl_command_queue queue;

static inline void Check(cl_int code) {
  if (code == CL_SUCCESS) return;
  fprintf(stderr, "OpenCL error %d\n", code);
  exit(9);
}

static inline cl_command_queue NewQueue(cl_command_queue_properties properties) {
  cl_int code;
  cl_command_queue made = clCreateCommandQueue(context, device, properties, &code);
  Check(code);
  return made;
}

static inline void OpenDevice(cl_device_type type) {
  cl_platform_id platform;
  cl_int code;
  Check(clGetPlatformIDs(1, &platform, NULL));
  Check(clGetDeviceIDs(platform, type, 1, &device, NULL));
  context = clCreateContext(NULL, 1, &device, NULL, NULL, &code);
  Check(code);
  queue = NewQueue(0);
}

static inline cl_mem NewBuffer(cl_mem_flags flags, size_t size, void* host) {
  cl_int code;
  cl_mem buffer = clCreateBuffer(context, flags, size, host, &code);
  Check(code);
  return buffer;
}

/* Floats in (0, 1) that differ with `seed`. */
static inline float* Floats(size_t count, size_t seed) {
  float* values = malloc(count * sizeof(float));
  for (size_t i = 0; i < count; ++i) values[i] = (float)((i * 37 + seed * 11) % 101 + 1) / 103.0f;
  return values;
}

static inline cl_mem FloatBuffer(size_t count, size_t seed) {
  float* values = Floats(count, seed);
  cl_mem buffer = NewBuffer(CL_MEM_COPY_HOST_PTR, count * sizeof(float), values);
  free(values);
  return buffer;
}

static inline void PrintFirst(cl_mem buffer) {
  float value;
  Check(clEnqueueReadBuffer(queue, buffer, CL_TRUE, 0, sizeof value, &value, 0, NULL, NULL));
  printf("%a\n", value);
}

#endif
