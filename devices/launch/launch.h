/* Builds a program, launches its kernels over guarded buffers, and checks what they left.
   Plain C, because the worker and every repro.c use this same text. */
#ifndef KCHECK_LAUNCH_H_
#define KCHECK_LAUNCH_H_

#include <CL/cl.h>

#include "emulator_link.h"
#include "values.h"

#ifdef __cplusplus
extern "C" {
#endif

enum KcRole { KC_IN, KC_OUT, KC_INOUT, KC_SCRATCH };
enum KcArgumentKind { KC_BUFFER, KC_LOCAL, KC_SCALAR, KC_SAMPLER, KC_NULL };
enum KcPhase { KC_SETUP, KC_BUILD, KC_LAUNCH, KC_READ_BACK, KC_TEARDOWN };

struct KcImage {
  int rank;        /* 0 for a plain buffer. */
  size_t shape[4]; /* Slowest axis first, channels last. */
  int normalized, array, bgra, over_buffer;
};

struct KcBuffer {
  const char* name;
  enum KcRole role;
  enum KcType type;
  size_t count;
  struct KcImage image;
};

struct KcArgument {
  enum KcArgumentKind kind;
  int buffer;
  size_t offset, size; /* In bytes: a sub-buffer's region, or the size of a local or a scalar. */
  const void* bytes;
  int normalized, addressing, linear; /* A sampler's. */
};

struct KcLaunch {
  const char* kernel; /* "" for the program's only one. */
  cl_uint dimensions; /* 0 where the kernel is only built. */
  size_t global[3], local[3], offset[3];
  int argument_count;
  const struct KcArgument* arguments;
};

/* One buffer in one round. Any of these may be NULL. */
struct KcContents {
  const void *input, *low, *high;
};

/* What the checks found in one buffer; indices count elements from its start. */
struct KcFindings {
  uint64_t margin_elements;
  int64_t margin_index;
  uint64_t changed, first_changed;
  struct KcComparison comparison;
};

struct KcMemory {
  cl_mem whole;   /* With the margins. */
  cl_mem inside;  /* What the kernel gets. */
  cl_mem storage; /* Under an image over a buffer. */
  size_t margin, bytes;
  size_t region[3]; /* Of an image. */
};

/* What is under way or, once a function has returned 0, what was refused. */
struct KcStep {
  enum KcPhase phase;
  const char* call;
  cl_int code;
  int launch, argument, buffer;
};

struct KcRun {
  /* Set by the caller. */
  cl_device_id device;
  int buffer_count, launch_count;
  const struct KcBuffer* buffers;
  const struct KcLaunch* launches;
  int exact_buffers; /* No margins: they would blind a simulator. */
  void (*before_call)(const struct KcStep* step, void* user);
  void (*after_check)(int buffer, const void* data, const struct KcFindings* findings, void* user);
  /* Where it is set, it sees each finished launch's event, and launches are not held back. */
  void (*after_launch)(cl_event done, void* user);
  void* user;

  struct KcStep step;
  cl_context context;
  cl_command_queue queue;
  cl_program program;
  int builds_at_launch, heard_start;
  int emulated;
  int kernel_count;
  cl_kernel* kernels; /* One for each launch; with no launches, all of the program's. */
  struct KcMemory* memory;
  unsigned char* staging;
};

/* Each returns 0 where a call was refused. */
int KcOpen(struct KcRun* run);
int KcBuild(struct KcRun* run, const char* text, size_t size, int is_binary, const char* options);
int KcCreateKernels(struct KcRun* run);
int KcCreateMemory(struct KcRun* run, int index, struct KcMemory* memory);
/* `offset` counts from the start of the first margin. An image moves whole. */
int KcMove(struct KcRun* run, int index, const struct KcMemory* memory, int to_device, size_t offset,
           size_t size, void* data);
int KcReleaseMemory(struct KcRun* run, const struct KcMemory* memory);
int KcCreateBuffers(struct KcRun* run);
/* Without an input, the buffer is poisoned. */
int KcUpload(struct KcRun* run, int index, const void* input, enum KcPoison poison);
int KcLaunchAll(struct KcRun* run);
int KcRunRound(struct KcRun* run, const struct KcContents* contents, enum KcPoison poison);
int KcReleaseKernelsAndBuffers(struct KcRun* run);
int KcReleaseProgram(struct KcRun* run);

/* The caller frees it. NULL where there is none. */
char* KcBuildLog(const struct KcRun* run);
/* On the emulator, the answer to KC_DEVICE_FINDING_COUNT or KC_DEVICE_LACK_COUNT; elsewhere 0. */
cl_uint KcEmulatorCount(const struct KcRun* run, cl_device_info query);
int KcAnyFinding(const struct KcFindings* findings);

#ifdef __cplusplus
}
#endif

#endif
