/* A simulated board's OpenCL library: the real one, except that each launch first asks the test (lab.py),
   which may take its time, break the board or refuse. */
#define _GNU_SOURCE
#include <CL/cl_icd.h>
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/socket.h>
#include <sys/un.h>
#include <unistd.h>

static int MayLaunch(cl_kernel kernel, size_t items) {
  char name[64] = "", answer = 0;
  clGetKernelInfo(kernel, CL_KERNEL_FUNCTION_NAME, sizeof name, name, NULL);
  struct sockaddr_un address = {.sun_family = AF_UNIX};
  snprintf(address.sun_path, sizeof address.sun_path, "%s", getenv("LAUNCH_SOCKET"));
  const int test = socket(AF_UNIX, SOCK_STREAM, 0);
  const int answered = connect(test, (struct sockaddr*)&address, sizeof address) == 0 &&
                       dprintf(test, "%s %zu %d\n", name, items, getpid()) > 0 && read(test, &answer, 1) == 1;
  close(test);
  return answered && answer == 'y';
}

cl_int clEnqueueNDRangeKernel(cl_command_queue command_queue, cl_kernel kernel, cl_uint work_dim,
                              const size_t* global_work_offset, const size_t* global_work_size,
                              const size_t* local_work_size, cl_uint num_events_in_wait_list,
                              const cl_event* event_wait_list, cl_event* event) {
  if (!MayLaunch(kernel, global_work_size[0])) return CL_OUT_OF_RESOURCES;
  __typeof__(&clEnqueueNDRangeKernel) real = dlsym(RTLD_NEXT, "clEnqueueNDRangeKernel");
  return real(command_queue, kernel, work_dim, global_work_offset, global_work_size, local_work_size,
              num_events_in_wait_list, event_wait_list, event);
}
