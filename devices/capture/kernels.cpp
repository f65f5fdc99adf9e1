// Follows kernels, their arguments, and the handles that those may hold.
#include "devices/capture/emulator_ties.h"
#include "devices/capture/objects.h"
#include "devices/capture/progress.h"
#include "devices/capture/trace.h"

namespace kcheck::capture {
namespace {

void RememberKernel(cl_kernel kernel, cl_program program) {
  auto state = std::make_shared<KernelState>();
  state->name = QueryText(Driver().clGetKernelInfo, kernel, CL_KERNEL_FUNCTION_NAME);
  const auto known = Programs().Find(program);
  state->program = known ? *known : ProgramState{.origin = "unknown"};
  state->arguments.resize(Query<cl_uint>(Driver().clGetKernelInfo, kernel, CL_KERNEL_NUM_ARGS));
  state->on_emulator = FollowReplays(program);
  Kernels().Put(kernel, std::move(state));
}

// A driver may refuse a kernel that needs too much only here. A wrong name is the program's own probing.
void NoteRefusedKernel(const char* call, cl_int code, cl_program program, const char* name) {
  const auto state = Programs().Find(program);
  if (!state || code == CL_INVALID_KERNEL_NAME) return;
  NoteFailure(call, code, {{"kernel", name != nullptr ? name : ""}, {"unbuilt", state->built}});
}

template <typename Function, typename... Arguments>
auto Create(const char* call, Handle kind, Function function, cl_int* code_out, Arguments... arguments) {
  cl_int code = CL_SUCCESS;
  const auto handle = function(arguments..., &code);
  Quietly([&] { Handles().Put(handle, std::make_shared<Handle>(kind)); });
  if (code_out != nullptr) *code_out = code;
  Checked(call, code);
  return handle;
}

#define KCHECK_CREATE(call, kind, ...) Create(#call, Handle::kind, Driver().call, code, __VA_ARGS__)

}  // namespace

void NoteClone(cl_kernel original, cl_kernel clone) {
  Quietly([&] {
    if (const auto state = Kernels().Find(original))
      Kernels().Put(clone, std::make_shared<KernelState>(*state));
  });
}

extern "C" {

cl_kernel clCreateKernel(cl_program program, const char* name, cl_int* code_out) {
  cl_int code = CL_SUCCESS;
  cl_kernel kernel = Driver().clCreateKernel(program, name, &code);
  Quietly([&] {
    if (kernel != nullptr) return RememberKernel(kernel, program);
    NoteRefusedKernel("clCreateKernel", code, program, name);
  });
  if (code_out != nullptr) *code_out = code;
  return kernel;
}

cl_int clCreateKernelsInProgram(cl_program program, cl_uint room, cl_kernel* kernels, cl_uint* count_out) {
  cl_uint count = 0;
  const cl_int code = Driver().clCreateKernelsInProgram(program, room, kernels, &count);
  Quietly([&] {
    if (code != CL_SUCCESS) return NoteRefusedKernel("clCreateKernelsInProgram", code, program, nullptr);
    for (cl_uint i = 0; kernels != nullptr && i < std::min(count, room); ++i)
      RememberKernel(kernels[i], program);
  });
  if (count_out != nullptr) *count_out = count;
  return code;
}

cl_kernel clCloneKernel(cl_kernel original, cl_int* code) {
  cl_kernel kernel = Driver().clCloneKernel(original, code);
  NoteClone(original, kernel);
  return kernel;
}

// An object that the driver still holds stays known until its address is used again.
cl_int clReleaseKernel(cl_kernel kernel) {
  if (Kernels().Find(kernel) &&
      Query<cl_uint>(Driver().clGetKernelInfo, kernel, CL_KERNEL_REFERENCE_COUNT) == 1) {
    Kernels().Forget(kernel);
  }
  return Driver().clReleaseKernel(kernel);
}

cl_int clSetKernelArg(cl_kernel kernel, cl_uint index, size_t size, const void* value) {
  const cl_int code = Driver().clSetKernelArg(kernel, index, size, value);
  Quietly([&] {
    const auto state = Kernels().Find(kernel);
    if (!state) return;
    if (code != CL_SUCCESS) {
      NoteFailure("clSetKernelArg", code, {{"kernel", state->name}, {"unbuilt", state->program.built}});
    }
    // Local memory that is refused here is kept, so that the replay fails as the program did.
    if (index >= state->arguments.size() || (code != CL_SUCCESS && value != nullptr)) return;
    ArgumentValue& argument = state->arguments[index];
    argument.set = true;
    argument.size = size;
    argument.bytes.assign(value != nullptr ? static_cast<const char*>(value) : "",
                          value != nullptr ? size : 0);
  });
  return code;
}

cl_int clSetKernelArgSVMPointer(cl_kernel kernel, cl_uint index, const void* pointer) {
  if (const auto state = Kernels().Find(kernel); state && index < state->arguments.size()) {
    state->arguments[index] = {};
  }
  return Driver().clSetKernelArgSVMPointer(kernel, index, pointer);
}

cl_int clSetKernelExecInfo(cl_kernel kernel, cl_kernel_exec_info name, size_t size, const void* value) {
  if (const auto state = Kernels().Find(kernel); state && name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
    state->uses_svm = true;
  }
  return Driver().clSetKernelExecInfo(kernel, name, size, value);
}

cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void* host, cl_int* code) {
  return KCHECK_CREATE(clCreateBuffer, kMemory, context, flags, size, host);
}

cl_mem clCreateBufferWithProperties(cl_context context, const cl_mem_properties* properties,
                                    cl_mem_flags flags, size_t size, void* host, cl_int* code) {
  return KCHECK_CREATE(clCreateBufferWithProperties, kMemory, context, properties, flags, size, host);
}

cl_mem clCreateSubBuffer(cl_mem parent, cl_mem_flags flags, cl_buffer_create_type type, const void* region,
                         cl_int* code) {
  return KCHECK_CREATE(clCreateSubBuffer, kMemory, parent, flags, type, region);
}

cl_mem clCreateImage(cl_context context, cl_mem_flags flags, const cl_image_format* format,
                     const cl_image_desc* shape, void* host, cl_int* code) {
  return KCHECK_CREATE(clCreateImage, kMemory, context, flags, format, shape, host);
}

cl_mem clCreateImageWithProperties(cl_context context, const cl_mem_properties* properties,
                                   cl_mem_flags flags, const cl_image_format* format,
                                   const cl_image_desc* shape, void* host, cl_int* code) {
  return KCHECK_CREATE(clCreateImageWithProperties, kMemory, context, properties, flags, format, shape, host);
}

cl_mem clCreateImage2D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t pitch, void* host, cl_int* code) {
  return KCHECK_CREATE(clCreateImage2D, kMemory, context, flags, format, width, height, pitch, host);
}

cl_mem clCreateImage3D(cl_context context, cl_mem_flags flags, const cl_image_format* format, size_t width,
                       size_t height, size_t depth, size_t row_pitch, size_t slice_pitch, void* host,
                       cl_int* code) {
  return KCHECK_CREATE(clCreateImage3D, kMemory, context, flags, format, width, height, depth, row_pitch,
                       slice_pitch, host);
}

cl_int clReleaseMemObject(cl_mem memory) {
  if (Handles().Find(memory) &&
      Query<cl_uint>(Driver().clGetMemObjectInfo, memory, CL_MEM_REFERENCE_COUNT) == 1) {
    Handles().Forget(memory);
    Quietly([&] { ForgetTraced(memory); });
  }
  return Driver().clReleaseMemObject(memory);
}

cl_sampler clCreateSampler(cl_context context, cl_bool normalized, cl_addressing_mode addressing,
                           cl_filter_mode filter, cl_int* code) {
  return KCHECK_CREATE(clCreateSampler, kSampler, context, normalized, addressing, filter);
}

cl_sampler clCreateSamplerWithProperties(cl_context context, const cl_sampler_properties* properties,
                                         cl_int* code) {
  return KCHECK_CREATE(clCreateSamplerWithProperties, kSampler, context, properties);
}

cl_int clReleaseSampler(cl_sampler sampler) {
  if (Handles().Find(sampler) &&
      Query<cl_uint>(Driver().clGetSamplerInfo, sampler, CL_SAMPLER_REFERENCE_COUNT) == 1) {
    Handles().Forget(sampler);
  }
  return Driver().clReleaseSampler(sampler);
}

}  // extern "C"

}  // namespace kcheck::capture
