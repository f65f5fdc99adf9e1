#include "launch.h"

#include <sched.h>
#include <stdlib.h>
#include <string.h>

/* The worker opens its OpenCL library at run time, and calls through a table. */
#ifdef KC_LATE_BINDING
#include "opencl_library.h"
#else
#define KC_API(name) name
#endif

/* Both announce the call first, since it may never return. */
#define KC_CALL(run, name, ...) \
  (KcAnnounce(run, #name), ((run)->step.code = KC_API(name)(__VA_ARGS__)) == CL_SUCCESS)
#define KC_MAKE(run, handle, name, ...)                                             \
  (KcAnnounce(run, #name), (handle) = KC_API(name)(__VA_ARGS__, &(run)->step.code), \
   (run)->step.code == CL_SUCCESS)

static void KcAnnounce(struct KcRun* run, const char* call) {
  run->step.call = call;
  if (run->before_call) run->before_call(&run->step, run->user);
}

static void KcEnter(struct KcRun* run, enum KcPhase phase, int launch, int buffer) {
  const struct KcStep step = {phase, "", CL_SUCCESS, launch, -1, buffer};
  run->step = step;
}

static int KcRefuse(struct KcRun* run, const char* call, cl_int code) {
  run->step.call = call;
  run->step.code = code;
  return 0;
}

int KcOpen(struct KcRun* run) {
  cl_platform_id platform = NULL;
  char name[256] = "";
  KcEnter(run, KC_SETUP, -1, -1);
  KC_API(clGetDeviceInfo)(run->device, CL_DEVICE_PLATFORM, sizeof(cl_platform_id), &platform, NULL);
  KC_API(clGetPlatformInfo)(platform, CL_PLATFORM_NAME, sizeof name, name, NULL);
  run->builds_at_launch = strcmp(name, "Portable Computing Language") == 0;
  /* pocl's device with no threads deadlocks on a launch that waits for a user event. */
  KC_API(clGetDeviceInfo)(run->device, CL_DEVICE_NAME, sizeof name, name, NULL);
  if (strncmp(name, "basic", 5) == 0 || strncmp(name, "cpu-minimal", 11) == 0) run->builds_at_launch = 0;
  /* The emulator answers to a board's name, so only its suffix tells it. */
  KC_API(clGetPlatformInfo)(platform, KC_PLATFORM_SUFFIX, sizeof name, name, NULL);
  run->emulated = strcmp(name, KC_EMULATOR_SUFFIX) == 0;
  if (run->emulated) run->builds_at_launch = 0;
  const cl_context_properties printing[] = {KC_CONTEXT_ALWAYS_PRINTS, CL_TRUE, 0};
  return KC_MAKE(run, run->context, clCreateContext, run->emulated ? printing : NULL, 1, &run->device, NULL,
                 NULL) &&
         KC_MAKE(run, run->queue, clCreateCommandQueue, run->context, run->device, 0);
}

cl_uint KcEmulatorCount(const struct KcRun* run, cl_device_info query) {
  cl_uint count = 0;
  if (run->emulated) KC_API(clGetDeviceInfo)(run->device, query, sizeof count, &count, NULL);
  return count;
}

int KcBuild(struct KcRun* run, const char* text, size_t size, int is_binary, const char* options) {
  const unsigned char* binary = (const unsigned char*)text;
  KcEnter(run, KC_BUILD, -1, -1);
  const int made = is_binary
                       ? KC_MAKE(run, run->program, clCreateProgramWithBinary, run->context, 1, &run->device,
                                 &size, &binary, NULL)
                       : KC_MAKE(run, run->program, clCreateProgramWithSource, run->context, 1, &text, &size);
  /* The emulator tells what it lacks for a program only when asked about its kernels. */
  return made && KC_CALL(run, clBuildProgram, run->program, 1, &run->device, options, NULL, NULL) &&
         (!run->emulated ||
          KC_CALL(run, clGetProgramInfo, run->program, CL_PROGRAM_NUM_KERNELS, 0, NULL, NULL));
}

char* KcBuildLog(const struct KcRun* run) {
  size_t size = 0;
  if (!run->program) return NULL;
  KC_API(clGetProgramBuildInfo)(run->program, run->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char* log = (char*)calloc(size + 1, 1);
  if (log) KC_API(clGetProgramBuildInfo)(run->program, run->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return log;
}

static int KcCreateKernel(struct KcRun* run, int launch) {
  const char* name = run->launches[launch].kernel;
  cl_uint count = 0;
  KcEnter(run, KC_BUILD, launch, -1);
  if (*name) return KC_MAKE(run, run->kernels[launch], clCreateKernel, run->program, name);
  if (!KC_CALL(run, clCreateKernelsInProgram, run->program, 0, NULL, &count)) return 0;
  if (count != 1)
    return KcRefuse(run, count == 0 ? "clCreateKernel" : "clCreateKernelsInProgram", CL_INVALID_KERNEL_NAME);
  return KC_CALL(run, clCreateKernelsInProgram, run->program, 1, &run->kernels[launch], NULL);
}

int KcCreateKernels(struct KcRun* run) {
  cl_uint count = (cl_uint)run->launch_count;
  KcEnter(run, KC_BUILD, -1, -1);
  if (count == 0 && !KC_CALL(run, clCreateKernelsInProgram, run->program, 0, NULL, &count)) return 0;
  run->kernels = (cl_kernel*)calloc(count + 1, sizeof(cl_kernel));
  if (!run->kernels) return KcRefuse(run, "malloc", CL_OUT_OF_HOST_MEMORY);
  run->kernel_count = (int)count;
  if (run->launch_count == 0 && count > 0) {
    return KC_CALL(run, clCreateKernelsInProgram, run->program, count, run->kernels, NULL);
  }
  for (int i = 0; i < run->launch_count; ++i) {
    if (!KcCreateKernel(run, i)) return 0;
  }
  return 1;
}

static cl_mem_flags KcFlagsOf(const struct KcRun* run, const struct KcBuffer* buffer) {
  const cl_mem_flags own = buffer->role == KC_OUT       ? KC_MEM_POISONED
                           : buffer->role == KC_SCRATCH ? KC_MEM_POISONED | KC_MEM_SCRATCH
                                                        : 0;
  return CL_MEM_READ_WRITE | (run->emulated ? own : 0);
}

static int KcCreateImage(struct KcRun* run, const struct KcBuffer* buffer, struct KcMemory* memory) {
  static const cl_channel_type kPlain[] = {CL_SIGNED_INT8,
                                           CL_UNSIGNED_INT8,
                                           CL_SIGNED_INT16,
                                           CL_UNSIGNED_INT16,
                                           CL_SIGNED_INT32,
                                           CL_UNSIGNED_INT32,
                                           0,
                                           0,
                                           CL_HALF_FLOAT,
                                           CL_FLOAT,
                                           0};
  static const cl_channel_type kNormalized[] = {CL_SNORM_INT8, CL_UNORM_INT8, CL_SNORM_INT16, CL_UNORM_INT16};
  static const cl_mem_object_type kKinds[2][3] = {
      {CL_MEM_OBJECT_IMAGE1D, CL_MEM_OBJECT_IMAGE2D, CL_MEM_OBJECT_IMAGE3D},
      {0, CL_MEM_OBJECT_IMAGE1D_ARRAY, CL_MEM_OBJECT_IMAGE2D_ARRAY}};
  const struct KcImage* image = &buffer->image;
  const int axes = image->rank - 1;
  const size_t channels = image->shape[axes];
  const cl_image_format format = {
      image->bgra     ? CL_BGRA
      : channels == 1 ? CL_R
      : channels == 2 ? CL_RG
                      : CL_RGBA,
      image->normalized && buffer->type <= KC_USHORT ? kNormalized[buffer->type] : kPlain[buffer->type]};
  cl_image_desc description;
  for (int i = 0; i < 3; ++i) memory->region[i] = i < axes ? image->shape[axes - 1 - i] : 1;
  memset(&description, 0, sizeof description);
  description.image_type = kKinds[image->array != 0][axes - 1];
  description.image_width = memory->region[0];
  description.image_height = axes - image->array > 1 ? memory->region[1] : 0;
  description.image_depth = axes - image->array > 2 ? memory->region[2] : 0;
  description.image_array_size = image->array ? image->shape[0] : 0;
  if (image->over_buffer) {
    if (!KC_MAKE(run, memory->storage, clCreateBuffer, run->context, CL_MEM_READ_WRITE, memory->bytes, NULL))
      return 0;
    description.image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER;
    description.buffer = memory->storage;
  }
  return KC_MAKE(run, memory->whole, clCreateImage, run->context, KcFlagsOf(run, buffer), &format,
                 &description, NULL);
}

static int KcCreateBuffer(struct KcRun* run, const struct KcBuffer* buffer, struct KcMemory* memory) {
  cl_ulong largest = 0;
  KC_API(clGetDeviceInfo)(run->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof largest, &largest, NULL);
  /* Multiples of 4,096 suit every device's alignment. A margin must not be what makes a buffer too large. */
  memory->margin = run->exact_buffers ? 0 : memory->bytes > (1 << 20) ? 1 << 18 : 1 << 16;
  while (memory->margin > 0 && (cl_ulong)memory->bytes + 2 * memory->margin > largest) {
    memory->margin = memory->margin > 4096 ? memory->margin / 2 : 0;
  }
  /* OpenCL has no empty buffers. */
  const cl_buffer_region inside = {memory->margin, memory->bytes ? memory->bytes : 8};
  if (!KC_MAKE(run, memory->whole, clCreateBuffer, run->context, KcFlagsOf(run, buffer),
               inside.size + 2 * inside.origin, NULL)) {
    return 0;
  }
  return memory->margin == 0 || KC_MAKE(run, memory->inside, clCreateSubBuffer, memory->whole,
                                        CL_MEM_READ_WRITE, CL_BUFFER_CREATE_TYPE_REGION, &inside);
}

int KcCreateMemory(struct KcRun* run, int index, struct KcMemory* memory) {
  const struct KcBuffer* buffer = &run->buffers[index];
  KcEnter(run, KC_SETUP, -1, index);
  memory->bytes = buffer->count * KcSizeOf(buffer->type);
  if (!(buffer->image.rank ? KcCreateImage(run, buffer, memory) : KcCreateBuffer(run, buffer, memory)))
    return 0;
  if (!memory->inside) memory->inside = memory->whole;
  return 1;
}

int KcReleaseMemory(struct KcRun* run, const struct KcMemory* memory) {
  return (memory->inside == memory->whole || KC_CALL(run, clReleaseMemObject, memory->inside)) &&
         KC_CALL(run, clReleaseMemObject, memory->whole) &&
         (!memory->storage || KC_CALL(run, clReleaseMemObject, memory->storage));
}

int KcCreateBuffers(struct KcRun* run) {
  size_t largest = 1;
  KcEnter(run, KC_SETUP, -1, -1);
  run->memory = (struct KcMemory*)calloc((size_t)run->buffer_count + 1, sizeof(struct KcMemory));
  if (!run->memory) return KcRefuse(run, "malloc", CL_OUT_OF_HOST_MEMORY);
  for (int i = 0; i < run->buffer_count; ++i) {
    struct KcMemory* memory = &run->memory[i];
    if (!KcCreateMemory(run, i, memory)) return 0;
    if (memory->bytes + 2 * memory->margin > largest) largest = memory->bytes + 2 * memory->margin;
  }
  run->staging = (unsigned char*)malloc(largest);
  return run->staging ? 1 : KcRefuse(run, "malloc", CL_OUT_OF_HOST_MEMORY);
}

int KcMove(struct KcRun* run, int index, const struct KcMemory* memory, int to_device, size_t offset,
           size_t size, void* data) {
  static const size_t kOrigin[3] = {0, 0, 0};
  KcEnter(run, to_device ? KC_SETUP : KC_READ_BACK, -1, index);
  if (size == 0) return 1;
  if (run->buffers[index].image.rank) {
    return to_device ? KC_CALL(run, clEnqueueWriteImage, run->queue, memory->whole, CL_TRUE, kOrigin,
                               memory->region, 0, 0, data, 0, NULL, NULL)
                     : KC_CALL(run, clEnqueueReadImage, run->queue, memory->whole, CL_TRUE, kOrigin,
                               memory->region, 0, 0, data, 0, NULL, NULL);
  }
  return to_device ? KC_CALL(run, clEnqueueWriteBuffer, run->queue, memory->whole, CL_TRUE, offset, size,
                             data, 0, NULL, NULL)
                   : KC_CALL(run, clEnqueueReadBuffer, run->queue, memory->whole, CL_TRUE, offset, size, data,
                             0, NULL, NULL);
}

/* Moves a whole buffer, margins and all, between the device and run->staging. */
static int KcTransfer(struct KcRun* run, int index, int to_device) {
  const struct KcMemory* memory = &run->memory[index];
  return KcMove(run, index, memory, to_device, 0, memory->bytes + 2 * memory->margin, run->staging);
}

int KcUpload(struct KcRun* run, int index, const void* input, enum KcPoison poison) {
  const struct KcMemory* memory = &run->memory[index];
  const enum KcType type = run->buffers[index].type;
  const size_t before = input ? memory->margin : memory->margin + memory->bytes;
  KcFillPoison(type, run->staging, before / KcSizeOf(type), poison, (unsigned)index);
  if (input) memcpy(run->staging + memory->margin, input, memory->bytes);
  memcpy(run->staging + memory->margin + memory->bytes, run->staging, memory->margin);
  return KcTransfer(run, index, 1);
}

/* What one argument needs for the length of a launch. */
struct KcHeld {
  cl_mem part;
  cl_sampler sampler;
};

static int KcSetArgument(struct KcRun* run, cl_kernel kernel, const struct KcArgument* argument,
                         struct KcHeld* held) {
  const void* value = argument->bytes;
  size_t size = argument->size;
  if (argument->kind == KC_SAMPLER) {
    if (!KC_MAKE(run, held->sampler, clCreateSampler, run->context, (cl_bool)argument->normalized,
                 CL_ADDRESS_NONE + argument->addressing,
                 argument->linear ? CL_FILTER_LINEAR : CL_FILTER_NEAREST)) {
      return 0;
    }
    value = &held->sampler;
    size = sizeof(cl_sampler);
  } else if (argument->kind == KC_BUFFER || argument->kind == KC_NULL) {
    value = argument->kind == KC_BUFFER && argument->size == 0 ? &run->memory[argument->buffer].inside
                                                               : &held->part;
    size = sizeof(cl_mem);
  }
  if (argument->kind == KC_BUFFER && argument->size > 0) {
    const struct KcMemory* memory = &run->memory[argument->buffer];
    const cl_buffer_region region = {memory->margin + argument->offset, argument->size};
    if (!KC_MAKE(run, held->part, clCreateSubBuffer, memory->whole, CL_MEM_READ_WRITE,
                 CL_BUFFER_CREATE_TYPE_REGION, &region)) {
      return 0;
    }
  }
  return KC_CALL(run, clSetKernelArg, kernel, (cl_uint)run->step.argument, size, value);
}

static void CL_CALLBACK KcOnRunning(cl_event event, cl_int status, void* data) {
  struct KcRun* run = (struct KcRun*)data;
  const struct KcStep step = {KC_LAUNCH, "clFinish", CL_SUCCESS, run->step.launch, -1, -1};
  (void)event;
  (void)status;
  run->before_call(&step, run->user);
  __atomic_store_n(&run->heard_start, 1, __ATOMIC_RELEASE);
}

/* pocl does most of its compiling between the enqueue and the start of the kernel. To tell a compiler's death
   or hang from the kernel's, the launch is held back until we have asked to hear of its start. */
static int KcReleaseGate(struct KcRun* run, cl_event gate, cl_event done) {
  run->heard_start = 0;
  if (!KC_CALL(run, clSetEventCallback, done, CL_RUNNING, KcOnRunning, run)) return 0;
  run->step.phase = KC_BUILD;
  KcAnnounce(run, "clEnqueueNDRangeKernel");
  KC_API(clSetUserEventStatus)(gate, CL_COMPLETE);
  run->step.code = KC_API(clFinish)(run->queue);
  /* Newer releases call back from a thread of their own, perhaps only now. */
  for (int turn = 0; turn < 1000000 && !__atomic_load_n(&run->heard_start, __ATOMIC_ACQUIRE); ++turn)
    sched_yield();
  run->step.phase = KC_LAUNCH;
  run->step.call = "clFinish";
  KC_API(clReleaseEvent)(gate);
  return run->step.code == CL_SUCCESS;
}

static int KcEnqueueAndWait(struct KcRun* run, cl_kernel kernel, const struct KcLaunch* launch) {
  const int has_offset = launch->offset[0] || launch->offset[1] || launch->offset[2];
  cl_event gate = NULL, done = NULL;
  cl_int status = CL_COMPLETE;
  if (run->builds_at_launch && run->before_call && !run->after_launch &&
      !KC_MAKE(run, gate, clCreateUserEvent, run->context))
    return 0;
  if (!KC_CALL(run, clEnqueueNDRangeKernel, run->queue, kernel, launch->dimensions,
               has_offset ? launch->offset : NULL, launch->global, launch->local[0] ? launch->local : NULL,
               gate ? 1 : 0, gate ? &gate : NULL, &done) ||
      !(gate ? KcReleaseGate(run, gate, done) : KC_CALL(run, clFinish, run->queue))) {
    return 0;
  }
  /* Some drivers tell of a failed launch only here. */
  if (!KC_CALL(run, clGetEventInfo, done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof status, &status, NULL))
    return 0;
  if (status < 0) return KcRefuse(run, "clGetEventInfo", status);
  if (run->after_launch) run->after_launch(done, run->user);
  return KC_CALL(run, clReleaseEvent, done);
}

static int KcLaunchKernel(struct KcRun* run, int index) {
  const struct KcLaunch* launch = &run->launches[index];
  struct KcHeld* held = (struct KcHeld*)calloc((size_t)launch->argument_count + 1, sizeof(struct KcHeld));
  KcEnter(run, KC_LAUNCH, index, -1);
  int ok = held ? 1 : KcRefuse(run, "malloc", CL_OUT_OF_HOST_MEMORY);
  for (int i = 0; ok && i < launch->argument_count; ++i) {
    run->step.argument = i;
    ok = KcSetArgument(run, run->kernels[index], &launch->arguments[i], &held[i]);
  }
  if (ok) run->step.argument = -1;
  ok = ok && KcEnqueueAndWait(run, run->kernels[index], launch);
  /* After a refusal nothing more is asked of the driver, so that a second fault cannot hide the first. */
  for (int i = 0; ok && i < launch->argument_count; ++i) {
    if (held[i].part) KC_API(clReleaseMemObject)(held[i].part);
    if (held[i].sampler) KC_API(clReleaseSampler)(held[i].sampler);
  }
  free(held);
  return ok;
}

int KcLaunchAll(struct KcRun* run) {
  for (int i = 0; i < run->launch_count; ++i) {
    if (!KcLaunchKernel(run, i)) return 0;
  }
  return 1;
}

/* How many elements differ from `expected`, which moves on by `stride` bytes for each; and the first that
 * does. */
static uint64_t KcCountDifferences(const unsigned char* actual, size_t bytes, size_t size,
                                   const void* expected, size_t stride, uint64_t* first) {
  uint64_t count = 0;
  if (bytes == 0) return 0;
  if (stride ? memcmp(actual, expected, bytes) == 0
             : memcmp(actual, expected, size) == 0 && memcmp(actual, actual + size, bytes - size) == 0) {
    return 0;
  }
  for (size_t i = 0; i < bytes / size; ++i) {
    if (memcmp(actual + i * size, (const char*)expected + i * stride, size) != 0 && count++ == 0) *first = i;
  }
  return count;
}

static void KcCheck(struct KcRun* run, int index, const struct KcContents* contents, enum KcPoison poison) {
  const struct KcBuffer* buffer = &run->buffers[index];
  const size_t margin = run->memory[index].margin, bytes = run->memory[index].bytes,
               size = KcSizeOf(buffer->type);
  const unsigned char* data = run->staging + margin;
  uint64_t first_before = 0, first_after = 0;
  struct KcFindings found;
  void* poisoned = malloc(8); /* Memory from malloc may take any type. */
  if (!poisoned) abort();
  memset(&found, 0, sizeof found);
  KcFillPoison(buffer->type, poisoned, 1, poison, (unsigned)index);

  const uint64_t before = KcCountDifferences(run->staging, margin, size, poisoned, 0, &first_before);
  found.margin_elements = before + KcCountDifferences(data + bytes, margin, size, poisoned, 0, &first_after);
  found.margin_index =
      before ? (int64_t)first_before - (int64_t)(margin / size) : (int64_t)(buffer->count + first_after);
  if (buffer->role == KC_IN) {
    found.changed = KcCountDifferences(data, bytes, size, contents->input, size, &found.first_changed);
  } else if (buffer->role != KC_SCRATCH) {
    found.comparison = KcCompare(buffer->type, buffer->count, data, contents->low, contents->high,
                                 buffer->role == KC_OUT ? poisoned : NULL);
  }
  free(poisoned);
  run->after_check(index, data, &found, run->user);
}

int KcAnyFinding(const struct KcFindings* findings) {
  return findings->margin_elements || findings->changed || findings->comparison.wrong ||
         findings->comparison.unwritten;
}

int KcRunRound(struct KcRun* run, const struct KcContents* contents, enum KcPoison poison) {
  for (int i = 0; i < run->buffer_count; ++i) {
    if (!KcUpload(run, i, contents[i].input, poison)) return 0;
  }
  if (!KcLaunchAll(run)) return 0;
  for (int i = 0; i < run->buffer_count; ++i) {
    if (!KcTransfer(run, i, 0)) return 0;
    KcCheck(run, i, &contents[i], poison);
  }
  return 1;
}

int KcReleaseKernelsAndBuffers(struct KcRun* run) {
  KcEnter(run, KC_TEARDOWN, -1, -1);
  for (int i = 0; i < run->kernel_count; ++i) {
    if (!KC_CALL(run, clReleaseKernel, run->kernels[i])) return 0;
  }
  for (int i = 0; run->memory && i < run->buffer_count; ++i) {
    if (!KcReleaseMemory(run, &run->memory[i])) return 0;
  }
  free((void*)run->kernels);
  free(run->memory);
  free(run->staging);
  run->kernel_count = 0;
  run->kernels = NULL;
  run->memory = NULL;
  run->staging = NULL;
  return 1;
}

int KcReleaseProgram(struct KcRun* run) {
  cl_program program = run->program;
  run->program = NULL;
  KcEnter(run, KC_TEARDOWN, -1, -1);
  return !program || KC_CALL(run, clReleaseProgram, program);
}
