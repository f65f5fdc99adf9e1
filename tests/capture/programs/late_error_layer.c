/* Stands for a board's driver that accepts the seventh launch, and reports its failure only at clFinish. */
#include <CL/cl_layer.h>

static cl_icd_dispatch below, ours;
static cl_event doomed;

static cl_int Enqueue(cl_command_queue queue, cl_kernel kernel, cl_uint dimensions, const size_t* offset,
                      const size_t* global, const size_t* local, cl_uint count, const cl_event* waits,
                      cl_event* event) {
  static int launches;
  if (++launches != 7)
    return below.clEnqueueNDRangeKernel(queue, kernel, dimensions, offset, global, local, count, waits,
                                        event);
  cl_context context;
  below.clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), &context, NULL);
  doomed = below.clCreateUserEvent(context, NULL);
  if (event && below.clRetainEvent(doomed) == CL_SUCCESS) *event = doomed;
  return CL_SUCCESS;
}

static cl_int Finish(cl_command_queue queue) {
  const cl_int code = below.clFinish(queue);
  return doomed ? CL_OUT_OF_RESOURCES : code;
}

cl_int clGetLayerInfo(cl_layer_info name, size_t size, void* value, size_t* size_out) {
  if (name != CL_LAYER_API_VERSION || (value && size < sizeof(cl_layer_api_version))) return CL_INVALID_VALUE;
  if (value) *(cl_layer_api_version*)value = CL_LAYER_API_VERSION_100;
  if (size_out) *size_out = sizeof(cl_layer_api_version);
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint entries, const cl_icd_dispatch* target, cl_uint* entries_out,
                   const cl_icd_dispatch** dispatch) {
  ours = below = *target;
  ours.clEnqueueNDRangeKernel = Enqueue;
  ours.clFinish = Finish;
  *entries_out = entries;
  *dispatch = &ours;
  return CL_SUCCESS;
}
