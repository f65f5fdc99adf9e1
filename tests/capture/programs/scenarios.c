/* A small OpenCL program for each thing that capture must follow: scenarios NAME [ARGUMENT].
   Run it in this folder. `tour` also suits any real device: cc scenarios.c -lOpenCL -pthread */
#define _POSIX_C_SOURCE 200809L
#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#define CL_USE_DEPRECATED_OPENCL_1_1_APIS
#define CL_USE_DEPRECATED_OPENCL_1_2_APIS
#endif
#include <CL/cl_ext.h>
#include <pthread.h>
#include <string.h>

#include "helpers.h"

enum { kCount = 256, kBytes = kCount * 4 };
static const char* const kTwice =
    "kernel void twice(global const float* x, global float* y) { y[get_global_id(0)] = 2 * "
    "x[get_global_id(0)]; }";
static const char* argument = "";

static cl_program FromSource(const char* source) {
  return clCreateProgramWithSource(context, 1, &source, NULL, NULL);
}

static cl_program Built(cl_program program, const char* options) {
  Check(clBuildProgram(program, 1, &device, options, NULL, NULL));
  return program;
}

static cl_kernel KernelOf(cl_program program, const char* name, cl_mem first, cl_mem second) {
  cl_int code;
  cl_kernel kernel = clCreateKernel(program, name, &code);
  Check(code);
  Check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &first));
  Check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &second));
  return kernel;
}

static cl_kernel Twice(cl_program program) {
  return KernelOf(program, "twice", FloatBuffer(kCount, 1), FloatBuffer(kCount, 2));
}

static cl_kernel With(cl_kernel kernel, size_t size, const void* third) {
  Check(clSetKernelArg(kernel, 2, size, third));
  return kernel;
}

static void Launch(cl_kernel kernel, size_t global, size_t local) {
  Check(clEnqueueNDRangeKernel(queue, kernel, 1, NULL, &global, local ? &local : NULL, 0, NULL, NULL));
}

static cl_mem Part(cl_mem parent, size_t offset, size_t size) {
  const cl_buffer_region region = {offset, size};
  return clCreateSubBuffer(parent, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, NULL);
}

static cl_mem Filled(size_t size, float value, cl_mem_flags flags) {
  cl_mem buffer = NewBuffer(flags, size, NULL);
  Check(clEnqueueFillBuffer(queue, buffer, &value, sizeof value, 0, size, 0, NULL, NULL));
  return buffer;
}

/* Every way in which the host can change a buffer between two launches. */
static void Rewritten(void) {
  cl_program program = Built(FromSource(kTwice), "");
  cl_mem x = FloatBuffer(kCount, 1);
  cl_kernel kernel = KernelOf(program, "twice", x, FloatBuffer(kCount, 2));
  const float seven = 7;
  Launch(kernel, kCount, 0);
  Check(clEnqueueWriteBuffer(queue, x, CL_FALSE, 0, kBytes, Floats(kCount, 3), 0, NULL, NULL));
  Launch(kernel, kCount, 0);
  Check(clEnqueueFillBuffer(queue, Part(x, 0, 64), &seven, sizeof seven, 0, 64, 0, NULL, NULL));
  Launch(kernel, kCount, 0);
  Check(clEnqueueCopyBuffer(queue, FloatBuffer(kCount, 4), x, 0, 0, kBytes, 0, NULL, NULL));
  Launch(kernel, kCount, 0);
  float* values = clEnqueueMapBuffer(queue, x, CL_TRUE, CL_MAP_WRITE, 0, kBytes, 0, NULL, NULL, NULL);
  values[5] = seven;
  Check(clEnqueueUnmapMemObject(queue, x, values, 0, NULL, NULL));
  Launch(kernel, kCount, 0);
  Launch(KernelOf(program, "twice", FloatBuffer(kCount, 5), Part(x, 0, kBytes)), kCount, 0);
  Launch(kernel, kCount, 0);
}

static void TourOfMemory(cl_program program) {
  const float factor = 0.1f;
  cl_mem x = NewBuffer(CL_MEM_USE_HOST_PTR, kBytes, Floats(kCount, 1)), y = Filled(kBytes, 0, 0);
  for (int i = 0; i < 5; ++i)
    Launch(With(KernelOf(program, "scale", x, y), sizeof factor, &factor), kCount, 32);
  PrintFirst(y);

  cl_mem mapped = NewBuffer(CL_MEM_ALLOC_HOST_PTR, kBytes, NULL);
  float* values = clEnqueueMapBuffer(queue, mapped, CL_TRUE, CL_MAP_WRITE, 0, kBytes, 0, NULL, NULL, NULL);
  for (int i = 0; i < kCount; ++i) values[i] = (float)i;
  Check(clEnqueueUnmapMemObject(queue, mapped, values, 0, NULL, NULL));
  Launch(With(KernelOf(program, "add", mapped, x), sizeof(cl_mem), &mapped), kCount, 32);
  PrintFirst(mapped);

  cl_mem arena = FloatBuffer(64 * kCount, 3), apart = Part(arena, 16 * kBytes, kBytes);
  cl_kernel add =
      KernelOf(program, "add", Part(arena, 4 * kBytes, 2 * kBytes), Part(arena, 5 * kBytes, 2 * kBytes));
  Check(clEnqueueWriteBuffer(queue, apart, CL_TRUE, 0, kBytes, calloc(kBytes, 1), 0, NULL, NULL));
  Launch(With(add, sizeof(cl_mem), &apart), kCount, 32);
  PrintFirst(apart);

  cl_mem sums = Filled(kBytes / 32, 0, CL_MEM_HOST_NO_ACCESS);
  Launch(With(KernelOf(program, "block_sum", x, sums), 32 * sizeof(float), NULL), kCount, 32);
}

static void Tour(void) {
  cl_program program = Built(FromSource("#include \"kernels.cl\""), "-I . -I include -DBIAS=1");
  TourOfMemory(program);

  cl_mem x = FloatBuffer(kCount, 1), points = Filled(4 * kBytes, 7, 0), count = Filled(4, 0, 0);
  const struct {
    cl_int count;
    float gain;
  } settings = {3, 0.25f};
  Launch(
      With(KernelOf(program, "every_other", Filled(2 * kBytes, 1e30f, 0), NULL), sizeof settings, &settings),
      kCount, 0);
  Launch(With(KernelOf(program, "structs", x, Filled(4 * kBytes, 0, 0)), sizeof(cl_mem), &points), kCount,
         32);
  Launch(KernelOf(program, "histogram", x, Filled(16, 0, 0)), kCount, 32);
  Launch(With(KernelOf(program, "compact", x, Filled(kBytes, 0, 0)), sizeof(cl_mem), &count), kCount, 8);

  const cl_image_format reals = {CL_RGBA, CL_FLOAT}, levels = {CL_RGBA, CL_UNORM_INT8};
  cl_mem from = clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &reals, 16, 4, 0, Floats(kCount, 4), NULL);
  cl_mem to = clCreateImage2D(context, CL_MEM_COPY_HOST_PTR, &levels, 16, 4, 0, calloc(kCount, 1), NULL);
  cl_sampler sampler = clCreateSampler(context, CL_FALSE, CL_ADDRESS_CLAMP_TO_EDGE, CL_FILTER_NEAREST, NULL);
  const size_t pixels[] = {16, 4};
  cl_kernel shift = With(KernelOf(program, "shift", from, to), sizeof(cl_sampler), &sampler);
  Check(clEnqueueNDRangeKernel(queue, shift, 2, NULL, pixels, NULL, 0, NULL, NULL));
}

static void Simple(void) {
  Launch(Twice(Built(FromSource(kTwice), NULL)), argument[0] ? strtoul(argument, NULL, 10) : kCount, 32);
}

/* It asks for a GPU, and takes the largest group that this offers. */
static void Tuned(void) {
  size_t group;
  char name[256], extensions[8192];
  Check(clGetDeviceInfo(device, CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof group, &group, NULL));
  Check(clGetDeviceInfo(device, CL_DEVICE_NAME, sizeof name, name, NULL));
  Check(clGetDeviceInfo(device, CL_DEVICE_EXTENSIONS, sizeof extensions, extensions, NULL));
  printf("%s %zu %s\n", name, group, strstr(extensions, "cl_khr_fp64") ? "fp64" : "no fp64");
  Launch(Twice(Built(FromSource(kTwice), NULL)), kCount, group);
}

static void Folded(void) {
  const char* source =
      "kernel void folded(global float* x, global float* y) { int i = get_group_id(0) * 512 + "
      "get_local_id(0);"
      "  if (i < 1024) y[i] = x[i] + 1; if (get_local_size(0) != 512) y[0] = 0; }";
  Launch(KernelOf(Built(FromSource(source), NULL), "folded", FloatBuffer(1024, 1), FloatBuffer(1024, 2)),
         1024, 512);
  Launch(KernelOf(Built(FromSource(kTwice), NULL), "twice", FloatBuffer(1024, 1), FloatBuffer(1024, 2)), 1024,
         512);
}

/* A struct array with room to spare, offsets that depend on the order of atomics, and a write to a read-only
 * buffer. */
static void Loose(void) {
  const char* source =
      "typedef struct { float a, b; int c; } Item;"
      "kernel void spare(global float* x, global Item* y) {"
      "  int i = get_global_id(0); y[i] = (Item){exp(x[i]), sin(x[i]), i}; }"
      "kernel void offsets(global int* total, global int* at) {"
      "  int i = get_global_id(0); at[i] = atomic_add(total, i); }"
      "kernel void writes(global float* x, global float* y) { x[get_global_id(0)] += y[0]; }"
      "kernel void adds(global float* x, global float* y) { y[get_global_id(0)] += x[0]; }";
  cl_program program = Built(FromSource(source), NULL);
  Launch(KernelOf(program, "spare", FloatBuffer(kCount, 1), Filled(4 * kBytes, 0, CL_MEM_READ_WRITE)), kCount,
         0);
  Launch(KernelOf(program, "offsets", Filled(4, 0, CL_MEM_READ_WRITE), FloatBuffer(kCount, 1)), kCount, 0);
  Launch(KernelOf(program, "writes", Filled(kBytes, 1, CL_MEM_READ_ONLY), Filled(4, 1, CL_MEM_READ_WRITE)),
         kCount, 0);
  Launch(
      KernelOf(program, "adds", Filled(4, 1, CL_MEM_READ_WRITE), NewBuffer(CL_MEM_READ_WRITE, kBytes, NULL)),
      kCount, 0);
}

/* Like tinygrad, it runs only what it loads from a binary. With `stored`, that is one from an earlier run. */
static void Binary(void) {
  static unsigned char bytes[1 << 22];
  unsigned char* binary = bytes;
  size_t size;
  if (strcmp(argument, "stored") == 0) {
    size = fread(bytes, 1, sizeof bytes, stdin);
  } else {
    cl_program program = Built(FromSource(kTwice), NULL);
    Check(clGetProgramInfo(program, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, NULL));
    Check(clGetProgramInfo(program, CL_PROGRAM_BINARIES, sizeof binary, &binary, NULL));
    fwrite(bytes, 1, size, stdout);
  }
  Launch(Twice(Built(clCreateProgramWithBinary(context, 1, &device, &size, (const unsigned char**)&binary,
                                               NULL, NULL),
                     NULL)),
         kCount, 32);
}

static void Linked(void) {
  const char* name = "double.h";
  cl_program header = FromSource("float doubled(float v);");
  cl_program units[] = {
      FromSource("#include \"double.h\"\nfloat doubled(float v) { return 2 * v; }"),
      FromSource("#include \"double.h\"\nkernel void twice(global float* x, global float* y) {"
                 " y[get_global_id(0)] = doubled(x[get_global_id(0)]); }")};
  for (int i = 0; i < 2; ++i)
    Check(clCompileProgram(units[i], 1, &device, NULL, 1, &header, &name, NULL, NULL));
  Launch(Twice(clLinkProgram(context, 1, &device, NULL, 2, units, NULL, NULL, NULL)), kCount, 32);
}

static void SharedMemory(void) {
  cl_kernel kernel = Twice(Built(FromSource(kTwice), NULL));
  Check(clSetKernelArgSVMPointer(kernel, 1, clSVMAlloc(context, CL_MEM_READ_WRITE, kBytes, 0)));
  Launch(kernel, kCount, 32);
}

static void UserEvent(void) {
  cl_mem x = FloatBuffer(kCount, 1), y = FloatBuffer(kCount, 2);
  cl_event gate = clCreateUserEvent(context, NULL);
  Check(clEnqueueWriteBuffer(queue, x, CL_FALSE, 0, kBytes, Floats(kCount, 3), 1, &gate, NULL));
  Launch(KernelOf(Built(FromSource(kTwice), NULL), "twice", x, y), kCount, 32);
  Check(clSetUserEventStatus(gate, CL_COMPLETE));
  PrintFirst(y);
}

static cl_program shared_program;
static void* LaunchOnOwnQueue(void* size) {
  cl_command_queue own = NewQueue(CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE);
  cl_kernel kernel = Twice(shared_program);
  const size_t local = 32;
  cl_event last = NULL;
  for (int i = 0; i < 50; ++i)
    Check(clEnqueueNDRangeKernel(own, kernel, 1, NULL, size, &local, i > 0, i > 0 ? &last : NULL, &last));
  Check(clFinish(own));
  return NULL;
}

static void Threads(void) {
  size_t sizes[] = {32, 64, 96, 96};
  pthread_t threads[4];
  shared_program = Built(FromSource(kTwice), NULL);
  for (int i = 0; i < 4; ++i) pthread_create(&threads[i], NULL, LaunchOnOwnQueue, &sizes[i]);
  for (int i = 0; i < 4; ++i) pthread_join(threads[i], NULL);
}

/* The kernel follows an offset that turns wild at the launch that the argument counts to. */
static void Wild(void) {
  cl_program program =
      Built(FromSource("kernel void poke(global long* at, global float* y) { y[at[0]] = 1; }"), NULL);
  cl_mem at = Filled(8, 0, 0);
  cl_kernel kernel = KernelOf(program, "poke", at, Filled(4, 0, 0));
  for (long launch = 1; launch < strtol(argument, NULL, 10); ++launch) Launch(kernel, 1, 1);
  const cl_long far = 1LL << 50;
  Check(clEnqueueWriteBuffer(queue, at, CL_TRUE, 0, sizeof far, &far, 0, NULL, NULL));
  Launch(kernel, 1, 1);
}

static void Build(void) { Built(FromSource(argument), NULL); }

static void Refused(void) {
  cl_kernel kernel = Twice(Built(FromSource(kTwice), NULL));
  Launch(kernel, kCount, 32);
  Launch(kernel, kCount, 48);
}

/* So many launches of one kernel, whose length TURNS sets; with a step counter if the number is negative. */
static void Repeat(void) {
  const char* source =
      "kernel void spin(global float* x, global float* y, int turns, int step) { float v = "
      "x[get_global_id(0)];"
      "  for (int i = 0; i < turns; ++i) v = v * 0.999f + 0.001f; y[get_global_id(0)] = v + step; }";
  const char* given = getenv("TURNS");
  const cl_int turns = given ? (cl_int)strtol(given, NULL, 10) : 1;
  const long count = strtol(argument, NULL, 10);
  cl_mem y = FloatBuffer(kCount, 2);
  cl_kernel kernel = With(KernelOf(Built(FromSource(source), NULL), "spin", FloatBuffer(kCount, 1), y),
                          sizeof turns, &turns);
  for (cl_int launch = 0; launch < labs(count); ++launch) {
    const cl_int step = count < 0 ? launch : 0;
    Check(clSetKernelArg(kernel, 3, sizeof step, &step));
    Launch(kernel, kCount, 32);
    if (launch % 20 == 19) Check(clFinish(queue));
  }
  PrintFirst(y);
}

/* As version 0.9.0 of cl_khr_command_buffer has it: fill, launch, copy back, launch; all of that twice. */
static void CommandBuffer(void) {
  cl_platform_id platform;
  Check(clGetPlatformIDs(1, &platform, NULL));
#define EXTENSION(name) ((name##_fn)clGetExtensionFunctionAddressForPlatform(platform, #name))
  void* commands = EXTENSION(clCreateCommandBufferKHR)(1, &queue, NULL, NULL);
  cl_mem x = FloatBuffer(kCount, 1), y = FloatBuffer(kCount, 2);
  cl_kernel kernel = KernelOf(Built(FromSource(kTwice), NULL), "twice", x, y);
  const float three = 3;
  const size_t sizes[] = {kCount / 2, kCount};
  Check(EXTENSION(clCommandFillBufferKHR)(commands, NULL, x, &three, 4, 0, 4, 0, NULL, NULL, NULL));
  Check(EXTENSION(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL, &sizes[0], NULL, 0, NULL,
                                             NULL, NULL));
  Check(EXTENSION(clCommandCopyBufferKHR)(commands, NULL, y, x, 0, 0, kBytes, 0, NULL, NULL, NULL));
  Check(EXTENSION(clCommandNDRangeKernelKHR)(commands, NULL, NULL, kernel, 1, NULL, &sizes[1], NULL, 0, NULL,
                                             NULL, NULL));
  Check(EXTENSION(clFinalizeCommandBufferKHR)(commands));
  Check(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, NULL));
  PrintFirst(y);
  Check(EXTENSION(clEnqueueCommandBufferKHR)(0, NULL, commands, 0, NULL, NULL));
  Check(clFinish(queue));
  Check(EXTENSION(clReleaseCommandBufferKHR)(commands));
}

/* As MNN uses cl_qcom_recordable_queues. The second time, the last launch gets another output, and as many
   work-items as the argument says. */
static void Recording(void) {
  struct Argument {
    cl_uint launch, index;
    size_t size;
    const void* value;
  };
  struct Size {
    cl_uint launch;
    const size_t* size;
  };
  typedef void* (*New)(cl_command_queue, cl_int*);
  typedef cl_int (*End)(void*);
  typedef cl_int (*Enqueue)(cl_command_queue, void*, size_t, const struct Argument*, size_t, const void*,
                            size_t, const struct Size*, size_t, const struct Size*, cl_uint, const cl_event*,
                            cl_event*);
  cl_platform_id platform;
  Check(clGetPlatformIDs(1, &platform, NULL));
#define QUALCOMM(type, name) ((type)clGetExtensionFunctionAddressForPlatform(platform, name))
  cl_command_queue recordable = clCreateCommandQueue(context, device, 1u << 30, NULL);
  cl_mem x = FloatBuffer(kCount, 1), y = FloatBuffer(kCount, 2), z = FloatBuffer(kCount, 3);
  cl_kernel kernel = KernelOf(Built(FromSource(kTwice), NULL), "twice", x, y);
  const size_t sizes[] = {kCount, kCount / 2, (size_t)atoi(argument)};
  void* recording = QUALCOMM(New, "clNewRecordingQCOM")(recordable, NULL);
  Check(clEnqueueNDRangeKernel(recordable, kernel, 1, NULL, &sizes[0], NULL, 0, NULL, NULL));
  Check(clSetKernelArg(kernel, 0, sizeof(cl_mem), &y));
  Check(clSetKernelArg(kernel, 1, sizeof(cl_mem), &x));
  Check(clEnqueueNDRangeKernel(recordable, kernel, 1, NULL, &sizes[1], NULL, 0, NULL, NULL));
  Check(QUALCOMM(End, "clEndRecordingQCOM")(recording));
  const struct Argument output = {1, 1, sizeof(cl_mem), &z};
  const struct Size global = {1, &sizes[2]};
  for (size_t changes = 0; changes < 2; ++changes) {
    Check(QUALCOMM(Enqueue, "clEnqueueRecordingQCOM")(queue, recording, changes, &output, 0, NULL, changes,
                                                      &global, 0, NULL, 0, NULL, NULL));
  }
  float first[3];
  const cl_mem buffers[] = {x, y, z};
  for (int i = 0; i < 3; ++i)
    Check(clEnqueueReadBuffer(queue, buffers[i], CL_TRUE, 4, 4, &first[i], 0, NULL, NULL));
  printf("%g %g\n", first[1] / first[0], first[2] / first[0]);
  Check(QUALCOMM(End, "clReleaseRecordingQCOM")(recording));
}

/* The argument is the options of the build. */
static void ArgumentName(void) {
  char name[8] = "";
  const cl_int code = clGetKernelArgInfo(Twice(Built(FromSource(kTwice), argument)), 1, CL_KERNEL_ARG_NAME,
                                         sizeof name, name, NULL);
  printf("%d %s\n", code, name);
}

/* As in ggml, the image lies over a part of the buffer, and the kernel writes another part. */
static void ImageOverBuffer(void) {
  const char* source =
      "kernel void k(read_only image1d_buffer_t x, global float4* y) { int i = get_global_id(0);"
      "  y[i] = 2 * read_imagef(x, i + 64); }";
  const cl_image_format format = {CL_RGBA, CL_FLOAT};
  cl_mem arena = FloatBuffer(4 * kCount, 1);
  const cl_image_desc shape = {
      .image_type = CL_MEM_OBJECT_IMAGE1D_BUFFER, .image_width = 128, .buffer = Part(arena, 0, 2 * kBytes)};
  cl_mem image = clCreateImage(context, 0, &format, &shape, NULL, NULL);
  cl_program program = Built(FromSource(source), NULL);
  Launch(KernelOf(program, "k", image, arena), 64, 0);
  Launch(KernelOf(program, "k", image, Part(arena, 3 * kBytes, kBytes)), 64, 0);
}

/* The argument is what follows #include. */
static void Options(void) {
  char text[512];
  snprintf(text, sizeof text, "#define QUOTED(name) #name\n#include %s\n%s", argument, kTwice);
  cl_program program = Built(FromSource(text), "-I include -DHEADER=<scale.h> -DBIAS=1");
  Check(clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, sizeof text, text, NULL));
  puts(text);
  Launch(Twice(program), kCount, 32);
}

static void Flood(void) {
  cl_kernel kernel = Twice(Built(FromSource(kTwice), NULL));
  for (int i = 0; i < 2500; ++i) Launch(kernel, 1, 1);
}

static void Nothing(void* unused) { (void)unused; }
static void Native(void) {
  Check(clEnqueueNativeKernel(queue, Nothing, NULL, 0, 0, NULL, NULL, 0, NULL, NULL));
}

static void OddFormat(void) {
  const cl_image_format format = {CL_RG, CL_FLOAT};
  cl_int code;
  clCreateImage2D(context, 0, &format, 4, 4, 0, NULL, &code);
  Check(code);
}

#ifdef capture_scenarios_module_EXPORTS
/* Like MNN, it defines a function of OpenCL's, and must not be taken for a driver. */
void* clGetExtensionFunctionAddress(const char* name) {
  (void)name;
  return NULL;
}
#endif

int main(int count, char** words) {
  const struct {
    const char* name;
    void (*run)(void);
  } scenarios[] = {{"tour", Tour},
                   {"simple", Simple},
                   {"tuned", Tuned},
                   {"folded", Folded},
                   {"loose", Loose},
                   {"binary", Binary},
                   {"linked", Linked},
                   {"svm", SharedMemory},
                   {"user-event", UserEvent},
                   {"threads", Threads},
                   {"wild", Wild},
                   {"build", Build},
                   {"refused", Refused},
                   {"repeat", Repeat},
                   {"rewritten", Rewritten},
                   {"command-buffer", CommandBuffer},
                   {"recording", Recording},
                   {"argument-name", ArgumentName},
                   {"image-over-buffer", ImageOverBuffer},
                   {"options", Options},
                   {"flood", Flood},
                   {"native", Native},
                   {"odd-format", OddFormat}};
  if (count > 2) argument = words[2];
  for (size_t i = 0; count > 1 && i < sizeof scenarios / sizeof scenarios[0]; ++i) {
    if (strcmp(words[1], scenarios[i].name) != 0) continue;
    OpenDevice(scenarios[i].run == Tuned ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_ALL);
    scenarios[i].run();
    Check(clFinish(queue));
    return 0;
  }
  fputs("no such scenario\n", stderr);
  return 2;
}
