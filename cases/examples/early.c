// Changes an array while a transfer that does not block may still be reading it.
#define CL_TARGET_OPENCL_VERSION 120
#include <CL/cl.h>

int main(void) {
  cl_context context = clCreateContextFromType(0, CL_DEVICE_TYPE_ALL, 0, 0, 0);
  cl_device_id device;
  clGetContextInfo(context, CL_CONTEXT_DEVICES, sizeof device, &device, 0);
  cl_command_queue queue = clCreateCommandQueue(context, device, 0, 0);
  float values[64] = {0};
  cl_mem buffer = clCreateBuffer(context, 0, sizeof values, 0, 0);
  clEnqueueWriteBuffer(queue, buffer, CL_FALSE, 0, sizeof values, values, 0, 0, 0);
  values[0] = 1;
  return clFinish(queue);
}
