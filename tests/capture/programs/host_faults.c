/* host_faults NAME [faulty]: one fault of a host program, or its mended form. It exits with 1 where it sees a
   wrong number. */
#include <math.h>
#include <pthread.h>
#include <string.h>

#include "helpers.h"

enum { kCount = 1024, kBytes = kCount * sizeof(float), kHalf = kBytes / 2 };

static const char* const kSource =
    "#define I get_global_id(0)\n"
    "kernel void twice(global const float* x, global float* y) { y[I] = 2 * x[I]; }\n"
    "kernel void odd(global const float* x, global float* y) { y[2 * I + 1] = 1; }\n"
    "kernel void even(global const float* x, global float* y) { y[2 * I] = 1; }\n"
    "kernel void before(global const float* x, global float* y) { y[I] = x[(int)I - 1]; }\n"
    "kernel void await(volatile global int* flag, global float* y) {\n"
    "  for (long turn = 0; turn < 20000000000 && *flag == 0; ++turn) {}\n"
    "  y[0] = *flag;\n"
    "}\n"
    "kernel void lanes(global const float4* x, global float4* y) { y[I].z = x[I].x; }\n";

static int faulty;
static cl_program program;
static cl_command_queue other;
static cl_mem x, y, z;
static float ones[kCount], got[kCount];

static cl_kernel Bound(const char* name, cl_mem from, cl_mem to) {
  cl_kernel kernel = clCreateKernel(program, name, NULL);
  if (from) clSetKernelArg(kernel, 0, sizeof(cl_mem), &from);
  if (to) clSetKernelArg(kernel, 1, sizeof(cl_mem), &to);
  return kernel;
}

static cl_event LaunchAfter(cl_command_queue on, cl_kernel kernel, size_t size, cl_event need) {
  cl_event done = NULL;
  clEnqueueNDRangeKernel(on, kernel, 1, NULL, &size, NULL, need != NULL, need ? &need : NULL, &done);
  return done;
}

static cl_event Twice(cl_command_queue on, cl_mem from, cl_mem to) {
  return LaunchAfter(on, Bound("twice", from, to), kCount, NULL);
}

static void Read(cl_mem buffer, cl_bool blocking, float* into) {
  Check(clEnqueueReadBuffer(queue, buffer, blocking, 0, kBytes, into, 0, NULL, NULL));
}

static int LastIs(cl_mem buffer, float value) {
  Read(buffer, CL_TRUE, got);
  return got[kCount - 1] == value;
}

static float* MapPart(cl_mem buffer, cl_map_flags flags, size_t size) {
  return clEnqueueMapBuffer(queue, buffer, CL_TRUE, flags, 0, size, 0, NULL, NULL, NULL);
}

static void Unmap(cl_mem buffer, void* mapped) {
  Check(clEnqueueUnmapMemObject(queue, buffer, mapped, 0, NULL, NULL));
}

/* Each gives 0 where it has seen a wrong number. */

static int EarlyRead(void) {
  Twice(queue, x, y);
  Read(y, CL_FALSE, got);
  faulty ? clFlush(queue) : clFinish(queue);
  const float seen = got[kCount - 1];
  clFinish(queue);
  return seen == 2;
}

static int NeverAwaited(void) {
  Twice(queue, x, y);
  Read(y, !faulty, got);
  return 1;
}

static int ReusedSource(void) {
  cl_event done;
  clEnqueueWriteBuffer(queue, y, CL_FALSE, 0, kBytes, ones, 0, NULL, &done);
  if (!faulty) clWaitForEvents(1, &done);
  ones[7] = 5;
  Twice(queue, y, z);
  return LastIs(z, 2);
}

static int FreedTarget(void) {
  float* target = malloc(kBytes);
  Twice(queue, x, y);
  Read(y, !faulty, target);
  free(target);
  clFinish(queue);
  return 1;
}

/* The second transfer needs the first one's results before the host has waited. */
static int ThroughHost(void) {
  Twice(queue, x, y);
  Read(y, CL_FALSE, got);
  clEnqueueWriteBuffer(faulty ? other : queue, z, CL_FALSE, 0, kBytes, got, 0, NULL, NULL);
  clFinish(other);
  return LastIs(z, 2);
}

static int TwoQueues(void) {
  cl_event first = Twice(queue, x, y);
  clFlush(queue);
  LaunchAfter(other, Bound("twice", y, z), kCount, faulty ? NULL : first);
  clFinish(other);
  return LastIs(z, 4);
}

static int Interleaved(void) {
  LaunchAfter(queue, Bound("odd", x, y), kCount / 2, NULL);
  LaunchAfter(other, Bound(faulty ? "odd" : "even", x, y), kCount / 2, NULL);
  clFinish(other);
  return LastIs(y, 1);
}

static int OverwrittenInput(void) {
  LaunchAfter(queue, Bound("twice", x, y), faulty ? kCount : kCount / 2, NULL);
  clEnqueueWriteBuffer(other, x, CL_TRUE, kHalf, kHalf, ones, 0, NULL, NULL);
  clFinish(queue);
  return 1;
}

static int OutOfOrder(void) {
  cl_command_queue any = NewQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  Twice(any, x, y);
  faulty ? clEnqueueMarkerWithWaitList(any, 0, NULL, NULL) : clEnqueueBarrierWithWaitList(any, 0, NULL, NULL);
  Twice(any, y, z);
  clFinish(any);
  return LastIs(z, 4);
}

static int Unflushed(void) {
  cl_event first = Twice(queue, x, y);
  if (!faulty) clFlush(queue);
  LaunchAfter(other, Bound("twice", y, z), kCount, first);
  clFinish(other);
  return LastIs(z, 4);
}

static int Polled(void) {
  cl_event done = Twice(queue, x, y);
  if (!faulty) clFlush(queue);
  for (cl_int status = CL_QUEUED; status != CL_COMPLETE;)
    clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL);
  Twice(other, y, z);
  clFinish(other);
  return LastIs(z, 4);
}

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t changed = PTHREAD_COND_INITIALIZER;
static int was_called;

static void CL_CALLBACK Signal(cl_event event, cl_int status, void* blocks) {
  (void)event;
  (void)status;
  if (blocks) clFinish(queue);
  pthread_mutex_lock(&mutex);
  was_called = 1;
  pthread_cond_signal(&changed);
  pthread_mutex_unlock(&mutex);
}

/* It holds the callback's lock throughout, which must not hang. */
static int AwaitCallback(int flushes, void* blocks) {
  cl_event done;
  pthread_mutex_lock(&mutex);
  Twice(queue, x, y);
  clEnqueueReadBuffer(queue, y, CL_FALSE, 0, kBytes, got, 0, NULL, &done);
  if (flushes) clFlush(queue);
  clSetEventCallback(done, CL_COMPLETE, Signal, blocks);
  while (!was_called) pthread_cond_wait(&changed, &mutex);
  pthread_mutex_unlock(&mutex);
  return got[0] == 2;
}

static int UnflushedCallback(void) { return AwaitCallback(!faulty, NULL); }
static int BlockingCallback(void) { return AwaitCallback(1, faulty ? &faulty : NULL); }

static int StillMapped(void) {
  float* mapped = MapPart(x, CL_MAP_WRITE, kBytes);
  mapped[kCount - 1] = 5;
  if (!faulty) Unmap(x, mapped);
  Twice(queue, x, y);
  return LastIs(y, faulty ? 2 : 10);
}

static int MappedPart(void) {
  MapPart(y, CL_MAP_READ, sizeof(float));
  LaunchAfter(queue, Bound(faulty ? "even" : "odd", x, y), kCount / 2, NULL);
  return 1;
}

static int WrittenReadMap(void) {
  float* mapped = MapPart(x, faulty ? CL_MAP_READ : CL_MAP_READ | CL_MAP_WRITE, kBytes);
  mapped[kCount - 1] = 5;
  Unmap(x, mapped);
  Twice(queue, x, y);
  return LastIs(y, faulty ? 2 : 10);
}

static int WrittenAfterUnmap(void) {
  float* mapped = MapPart(x, CL_MAP_WRITE, kBytes);
  if (!faulty) mapped[kCount - 1] = 5;
  Unmap(x, mapped);
  if (faulty) mapped[kCount - 1] = 5;
  Twice(queue, x, y);
  return LastIs(y, faulty ? 2 : 10);
}

static int Invalidated(void) {
  float* mapped = MapPart(x, faulty ? CL_MAP_WRITE_INVALIDATE_REGION : CL_MAP_WRITE, kBytes);
  mapped[kCount - 1] = 5;
  Unmap(x, mapped);
  Twice(queue, x, y);
  return LastIs(y, 10);
}

static int NeverWritten(void) {
  Twice(queue, x, z);
  Read(faulty ? y : z, CL_TRUE, got);
  return !isnan(got[0]);
}

static int IgnoredPitch(void) {
  const cl_image_format format = {CL_RGBA, CL_FLOAT};
  const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, 4, 2, 0, 0, 0, 0, 0, 0, {NULL}};
  const size_t origin[3] = {0, 0, 0}, region[3] = {4, 2, 1};
  cl_mem image = clCreateImage(context, CL_MEM_COPY_HOST_PTR, &format, &shape, ones, NULL);
  size_t pitch = 0;
  const float* mapped = clEnqueueMapImage(queue, image, CL_TRUE, CL_MAP_READ, origin, region, &pitch, NULL, 0,
                                          NULL, NULL, NULL);
  Twice(queue, x, y);
  return mapped[faulty ? 16 : pitch / sizeof(float)] == 1;
}

static int WrittenHostPointer(void) {
  cl_mem over = NewBuffer(CL_MEM_USE_HOST_PTR, kBytes, ones);
  ones[kCount - 1] = 5;
  if (!faulty) clEnqueueWriteBuffer(queue, over, CL_TRUE, 0, kBytes, ones, 0, NULL, NULL);
  Twice(queue, over, y);
  return LastIs(y, 10);
}

/* Clearing an output with no map does no harm. */
static int UnmappedHostPointer(void) {
  cl_mem over = NewBuffer(CL_MEM_USE_HOST_PTR, kBytes, got);
  got[0] = 7;
  Twice(queue, x, over);
  clFinish(queue);
  if (!faulty && MapPart(over, CL_MAP_READ, kBytes) != got) return 0;
  return got[0] == 2;
}

static int FreedHostPointer(void) {
  float* values = Floats(kCount, 1);
  cl_kernel kernel = Bound("twice", NewBuffer(CL_MEM_USE_HOST_PTR, kBytes, values), y);
  LaunchAfter(queue, kernel, kCount, NULL);
  if (faulty) free(values);
  clFinish(queue);
  if (!faulty) free(values);
  return 1;
}

static int SharedHostPointer(void) {
  cl_mem over = NewBuffer(CL_MEM_USE_HOST_PTR, kBytes, ones);
  Twice(queue, over, faulty ? NewBuffer(CL_MEM_USE_HOST_PTR, kBytes, ones) : over);
  return 1;
}

static int MisalignedHostPointer(void) {
  float* values = Floats(kCount + 1, 1);
  cl_mem over = NewBuffer(CL_MEM_USE_HOST_PTR, kBytes, values + faulty);
  LaunchAfter(queue, Bound("lanes", over, x), kCount / 4, NULL);
  return 1;
}

/* The kernel reads the element before its pointer. */
static int WithShared(int maps, int frees) {
  float* shared = clSVMAlloc(context, CL_MEM_READ_WRITE, kBytes, 0);
  if (maps) clEnqueueSVMMap(queue, CL_TRUE, CL_MAP_WRITE, shared, kBytes, 0, NULL, NULL);
  memcpy(shared, ones, kBytes);
  if (maps) clEnqueueSVMUnmap(queue, shared, 0, NULL, NULL);
  cl_kernel kernel = Bound("before", NULL, y);
  clSetKernelArgSVMPointer(kernel, 0, shared + 1);
  LaunchAfter(queue, kernel, kCount, NULL);
  if (frees) clSVMFree(context, shared);
  return LastIs(y, 1) && got[0] == 1;
}

static int UnmappedShared(void) { return WithShared(!faulty, 0); }
static int FreedShared(void) { return WithShared(1, faulty); }

static int OverrunShared(void) {
  void* shared = clSVMAlloc(context, CL_MEM_READ_WRITE, faulty ? kHalf : kBytes, 0);
  clEnqueueSVMMemcpy(queue, CL_TRUE, shared, ones, kBytes, 0, NULL, NULL);
  Twice(queue, x, y);
  return 1;
}

static int ReleasedArgument(void) {
  cl_kernel kernel = Bound("twice", x, y);
  Twice(queue, x, z);
  if (faulty) clReleaseMemObject(x);
  for (int i = 0; i < 8; ++i) NewBuffer(0, kBytes, NULL);
  LaunchAfter(queue, kernel, kCount, NULL);
  if (!faulty) clReleaseMemObject(x);
  return 1;
}

static int ReleasedTwice(void) {
  cl_event done = Twice(queue, x, y);
  clReleaseEvent(done);
  clReleaseEvent(faulty ? done : NULL);
  return 1;
}

/* An object may be asked for through another that holds it. */
static int ReleasedParent(void) {
  const cl_buffer_region all = {0, kBytes};
  cl_mem part = clCreateSubBuffer(x, 0, CL_BUFFER_CREATE_TYPE_REGION, &all, NULL);
  clReleaseMemObject(x);
  if (!faulty) clGetMemObjectInfo(part, CL_MEM_ASSOCIATED_MEMOBJECT, sizeof(cl_mem), &x, NULL);
  Twice(queue, part, y);
  return LastIs(x, 1);
}

static int WrongArgumentSize(void) {
  cl_kernel kernel = Bound("twice", x, NULL);
  Twice(queue, x, z);
  clSetKernelArg(kernel, 1, faulty ? 4 : sizeof(cl_mem), &y);
  LaunchAfter(queue, kernel, kCount, NULL);
  return 1;
}

static int IgnoredNull(void) {
  cl_kernel kernel = Bound("optional", NULL, NULL);
  if (faulty) LaunchAfter(queue, kernel, kCount, NULL);
  Twice(queue, x, y);
  return 1;
}

static int RefusedSizes(void) {
  cl_kernel kernel = Bound("twice", x, y);
  const size_t size = kCount, locals[] = {2048, 64, 1000};
  for (int i = 0; i < 3; ++i) {
    if (faulty && i == 2) clSetKernelArg(kernel, 1, sizeof(cl_mem), &z);
    clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &size, &locals[i], 0, NULL, NULL);
  }
  return LastIs(y, 2);
}

static int EarlyTimes(void) {
  cl_event done = Twice(NewQueue(CL_QUEUE_PROFILING_ENABLE), x, y);
  cl_ulong end = 0;
  if (!faulty) clWaitForEvents(1, &done);
  clGetEventProfilingInfo(done, CL_PROFILING_COMMAND_END, sizeof end, &end, NULL);
  return faulty || end > 0;
}

/* Writing one lane is no read. */
static int ReadWriteOnly(void) {
  cl_mem output = NewBuffer(CL_MEM_WRITE_ONLY | CL_MEM_COPY_HOST_PTR, kBytes, ones);
  LaunchAfter(queue, faulty ? Bound("lanes", output, x) : Bound("lanes", x, output), kCount / 4, NULL);
  return LastIs(x, 1);
}

/* Weights are made among commands too, but are used again. Their events are lost only at the start. */
static int Leak(void) {
  cl_kernel kernel = Bound("twice", x, y);
  cl_event lost;
  cl_mem weights[40];
  for (int i = 0; i < 40; ++i) {
    weights[i] = NewBuffer(0, 1 << 20, NULL);
    clEnqueueWriteBuffer(queue, weights[i], CL_TRUE, 0, kBytes, ones, 0, NULL, &lost);
  }
  for (int i = 0; i < 40; ++i) {
    cl_mem output = NewBuffer(0, kBytes, NULL);
    clSetKernelArg(kernel, 0, sizeof(cl_mem), &weights[i]);
    clSetKernelArg(kernel, 1, sizeof(cl_mem), &output);
    clReleaseEvent(LaunchAfter(queue, kernel, kCount, NULL));
    if (!faulty) clReleaseMemObject(output);
  }
  return 1;
}

static void ReleaseContext(void) { clReleaseContext(context); }

static int LateRelease(void) {
  if (!faulty) atexit(ReleaseContext);
  Twice(queue, x, y);
  return 1;
}

/* They wait for the host, and must not cost the square of their number. */
static int ManyWaiting(void) {
  cl_event gate = clCreateUserEvent(context, NULL);
  cl_command_queue any = NewQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_event last = Twice(queue, x, y);
  clFlush(queue);
  for (int i = 0; i < 50000; ++i) {
    cl_event needs[] = {gate, last};
    clEnqueueCopyBuffer(any, y, z, 0, 0, kBytes, 2, needs, &last);
    clReleaseEvent(needs[1]);
  }
  clSetUserEventStatus(gate, CL_COMPLETE);
  if (!faulty) clWaitForEvents(1, &last);
  return LastIs(z, 2);
}

/* It sees 1 only if the launch is still under way when the enqueue has returned, on a driver that shares the
   host's memory. */
static int RacingLaunch(void) {
  static volatile int flag[32] __attribute__((aligned(128)));
  LaunchAfter(queue, Bound("await", NewBuffer(CL_MEM_USE_HOST_PTR, sizeof flag, (void*)flag), x), 1, NULL);
  flag[0] = 1;
  Read(x, CL_TRUE, got);
  return got[0] == 1;
}

#define FAULT(name) \
  { #name, name }
static const struct {
  const char* name;
  int (*run)(void);
} kFaults[] = {FAULT(EarlyRead),
               FAULT(NeverAwaited),
               FAULT(ReusedSource),
               FAULT(FreedTarget),
               FAULT(ThroughHost),
               FAULT(TwoQueues),
               FAULT(Interleaved),
               FAULT(OverwrittenInput),
               FAULT(OutOfOrder),
               FAULT(Unflushed),
               FAULT(Polled),
               FAULT(UnflushedCallback),
               FAULT(BlockingCallback),
               FAULT(StillMapped),
               FAULT(MappedPart),
               FAULT(WrittenReadMap),
               FAULT(WrittenAfterUnmap),
               FAULT(Invalidated),
               FAULT(NeverWritten),
               FAULT(IgnoredPitch),
               FAULT(WrittenHostPointer),
               FAULT(UnmappedHostPointer),
               FAULT(FreedHostPointer),
               FAULT(SharedHostPointer),
               FAULT(MisalignedHostPointer),
               FAULT(UnmappedShared),
               FAULT(FreedShared),
               FAULT(OverrunShared),
               FAULT(ReleasedArgument),
               FAULT(ReleasedTwice),
               FAULT(ReleasedParent),
               FAULT(WrongArgumentSize),
               FAULT(IgnoredNull),
               FAULT(RefusedSizes),
               FAULT(EarlyTimes),
               FAULT(ReadWriteOnly),
               FAULT(Leak),
               FAULT(LateRelease),
               FAULT(ManyWaiting),
               FAULT(RacingLaunch)};

int main(int count, char** words) {
  if (count < 2) return 2;
  faulty = count > 2;
  if (faulty && strcmp(words[1], "LateRelease") == 0) atexit(ReleaseContext);
  for (int i = 0; i < kCount; ++i) ones[i] = 1;
  OpenDevice(CL_DEVICE_TYPE_ALL);
  other = NewQueue(0);
  const char* source = kSource;
  program = clCreateProgramWithSource(context, 1, &source, NULL, NULL);
  Check(clBuildProgram(program, 0, NULL, "", NULL, NULL));
  x = NewBuffer(CL_MEM_COPY_HOST_PTR, kBytes, ones);
  y = NewBuffer(0, kBytes, NULL);
  z = NewBuffer(0, kBytes, NULL);
  for (size_t i = 0; i < sizeof kFaults / sizeof *kFaults; ++i) {
    if (strcmp(words[1], kFaults[i].name) == 0) return !kFaults[i].run();
  }
  return 2;
}
