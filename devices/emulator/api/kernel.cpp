// Creating kernels and setting their arguments.
#include "devices/emulator/api/kernel.h"

#include <algorithm>

#include "core/text.h"
#include "devices/emulator/api/extensions.h"
#include "devices/emulator/api/lacking_program.h"
#include "devices/emulator/api/lacks.h"
#include "devices/emulator/api/platform.h"
#include "devices/emulator/api/sampler.h"

namespace kcheck::emulator::api {
namespace {

std::shared_ptr<Kernel> NewKernel(const std::shared_ptr<ProgramObject>& program,
                                  std::shared_ptr<Program> code, size_t index) {
  auto kernel = Kernel::New();
  kernel->code = std::move(code);
  kernel->context = program->context;
  kernel->program = program;
  ++program->kernel_count;
  kernel->index = index;
  kernel->arguments.resize(kernel->signature().parameters.size());
  const Board& board = Board::Get();
  Require(LocalMemoryCheckOf(board.profile()) != LocalMemoryCheck::kAtCreateKernel ||
              kernel->LocalBytes() <= board.Limit(&Profile::local_mem_size),
          CL_INVALID_KERNEL);
  return kernel;
}

// "image2d_array_depth_t" takes a CL_MEM_OBJECT_IMAGE2D_ARRAY.
cl_mem_object_type ImageTypeOf(std::string_view name) {
  constexpr auto kTypes = std::to_array<std::pair<std::string_view, cl_mem_object_type>>({
      {"image1d_buffer", CL_MEM_OBJECT_IMAGE1D_BUFFER},
      {"image1d_array", CL_MEM_OBJECT_IMAGE1D_ARRAY},
      {"image2d_array", CL_MEM_OBJECT_IMAGE2D_ARRAY},
      {"image1d", CL_MEM_OBJECT_IMAGE1D},
      {"image2d", CL_MEM_OBJECT_IMAGE2D},
      {"image3d", CL_MEM_OBJECT_IMAGE3D},
  });
  for (const auto& [start, type] : kTypes) {
    if (name.starts_with(start)) return type;
  }
  return 0;
}

template <typename Handle>
Handle HandleIn(const void* value, size_t size, const std::string& name) {
  constexpr size_t kSize = sizeof(Handle);  // NOLINT(bugprone-sizeof-expression)
  Require(size == kSize, CL_INVALID_ARG_SIZE, "{} takes a handle of {} bytes, and is given {}", name, kSize,
          size);
  Handle handle = nullptr;
  if (value != nullptr) std::memcpy(&handle, value, size);
  return handle;
}

void RequireImageFor(const KernelParameter& parameter, const MemoryObject& image, const std::string& name) {
  Require(ImageTypeOf(parameter.base_type_name) == image.image.type &&
              Contains(parameter.base_type_name, "depth") == (image.image.channel_order == CL_DEPTH),
          CL_INVALID_ARG_VALUE, "{} is an {}, and is given another kind of image", name,
          parameter.base_type_name);
  const cl_mem_flags against = (parameter.access != "write_only" ? CL_MEM_WRITE_ONLY : 0) |
                               (parameter.access != "read_only" ? CL_MEM_READ_ONLY : 0);
  Require((image.flags & against) == 0, CL_INVALID_ARG_VALUE, "{} is {}, and the image's flags forbid that",
          name, parameter.access);
}

Argument ArgumentOver(Allocation& memory, size_t offset, size_t size, cl_mem_flags flags) {
  return {.memory = &memory,
          .offset = offset,
          .size = size,
          .read_only = (flags & CL_MEM_READ_ONLY) != 0,
          .write_only = (flags & CL_MEM_WRITE_ONLY) != 0};
}

SetArgument MemoryArgument(const Kernel& kernel, cl_uint index, size_t size, const void* value) {
  const KernelParameter& parameter = kernel.signature().parameters[index];
  const std::string name = kernel.NameArgument(index);
  const bool is_image = parameter.kind == KernelParameter::Kind::kImage;
  const auto handle = HandleIn<cl_mem>(value, size, name);
  if (handle == nullptr && !is_image) return {};
  Require(value != nullptr, CL_INVALID_ARG_VALUE, "{} is an image, and is given null", name);
  const auto object = MemoryObject::From(handle, CL_INVALID_MEM_OBJECT, name, kernel.signature().name);
  Require(object->context == kernel.context, CL_INVALID_MEM_OBJECT,
          "{} is given an object of another context", name);
  Require(object->is_buffer() != is_image, CL_INVALID_MEM_OBJECT, "{} is given {}", name,
          is_image ? "a buffer for an image" : "an image for a buffer");
  if (is_image) RequireImageFor(parameter, *object, name);
  SetArgument argument{ArgumentOver(*object->memory, object->offset, object->size, object->flags), handle};
  argument.plain.image = object->image;
  return argument;
}

SetArgument ArgumentFrom(const Kernel& kernel, cl_uint index, size_t size, const void* value) {
  const KernelParameter& parameter = kernel.signature().parameters[index];
  switch (parameter.kind) {
    case KernelParameter::Kind::kValue: {
      Require(size == parameter.size, CL_INVALID_ARG_SIZE,
              "argument {} ({} {}) has {} bytes, and is given {}", index, parameter.type_name, parameter.name,
              parameter.size, size);
      Require(value != nullptr, CL_INVALID_ARG_VALUE, "argument {} ({}) is given a null pointer to its value",
              index, parameter.name);
      const auto* bytes = static_cast<const std::byte*>(value);
      return {{.value = {bytes, bytes + size}}};
    }
    case KernelParameter::Kind::kLocal:
      Require(value == nullptr, CL_INVALID_ARG_VALUE,
              "argument {} ({}) is local memory, and is given a value", index, parameter.name);
      Require(size > 0, CL_INVALID_ARG_SIZE, "argument {} ({}) is local memory, and is given 0 bytes", index,
              parameter.name);
      return {{.size = size}};
    case KernelParameter::Kind::kSampler: {
      const std::string name = kernel.NameArgument(index);
      const auto handle = HandleIn<cl_sampler>(value, size, name);
      Require(value != nullptr, CL_INVALID_SAMPLER, "{} is a sampler, and is given null", name);
      const auto sampler = Sampler::From(handle, CL_INVALID_SAMPLER, name, kernel.signature().name);
      Require(sampler->context == kernel.context, CL_INVALID_SAMPLER,
              "{} is given a sampler of another context", name);
      return {.plain = {.sampler = sampler->bits()}, .sampler = handle};
    }
    case KernelParameter::Kind::kBuffer:
    case KernelParameter::Kind::kImage:
      break;
  }
  return MemoryArgument(kernel, index, size, value);
}

SetArgument SharedArgument(const Kernel& kernel, cl_uint index, const void* address) {
  RequireSharedMemory();
  const std::string name = kernel.NameArgument(index);
  Require(kernel.signature().parameters[index].kind == KernelParameter::Kind::kBuffer, CL_INVALID_ARG_VALUE,
          "{} is no pointer to global or constant memory", name);
  if (address == nullptr) return {};
  const auto [shared, offset] = FindShared(address);
  Require(shared != nullptr, CL_INVALID_ARG_VALUE, "{} is given a pointer that is not from clSVMAlloc", name);
  const std::shared_ptr<Allocation> memory = MemoryOf(*shared, name, kernel.signature().name);
  SetArgument argument{.plain = ArgumentOver(*memory, 0, memory->size(), shared->flags), .shared = shared};
  argument.plain.start = offset;
  return argument;
}

template <typename Make>
void SetArgumentOf(cl_kernel handle, cl_uint index, const Make& make) {
  const auto kernel = Kernel::From(handle);
  const size_t count = KernelsOf(*kernel->code)[kernel->index].parameters.size();
  try {
    Require(index < count, CL_INVALID_ARG_INDEX, "it sets argument {}, and the kernel has {}, counted from 0",
            index, count);
    kernel->arguments[index] = make(*kernel);
  } catch (Refusal& refusal) {
    refusal.kernel = kernel->signature().name;
    kernel->had_refusal = true;
    throw;
  }
}

}  // namespace

size_t Kernel::LocalBytes() const {
  size_t bytes = signature().local_bytes;
  for (size_t i = 0; i < arguments.size(); ++i) {
    const std::optional<SetArgument>& argument = arguments[i];
    if (argument && signature().parameters[i].kind == KernelParameter::Kind::kLocal)
      bytes = Plus(bytes, argument->plain.size, CL_OUT_OF_RESOURCES);
  }
  return bytes;
}

size_t Kernel::SubGroupSize() const {
  if (signature().required_sub_group_size != 0) return signature().required_sub_group_size;
  const Board& board = Board::Get();
  return board.has_sub_groups() ? board.profile().sub_group_sizes[0] : 1;
}

std::shared_ptr<Kernel> CloneOf(const Kernel& original) {
  auto clone = NewKernel(original.program, original.code, original.index);
  clone->arguments = original.arguments;
  clone->reaches = original.reaches;
  return clone;
}

extern "C" {

cl_kernel clCreateKernel(cl_program handle, const char* name, cl_int* code) {
  return Create(code, [&] {
    const auto program = ProgramObject::From(handle);
    const std::shared_ptr<Program> executable = program->Executable();
    Require(name != nullptr, CL_INVALID_VALUE);
    if (const LackingProgram* lacking = LackingProgram::Of(*executable)) {
      const std::vector<KernelSignature> named = {{.name = name}};
      return NewKernel(program, std::make_shared<LackingProgram>(lacking->feature(), named), 0)->Retain();
    }
    const std::vector<KernelSignature>& kernels = executable->kernels();
    const auto found = std::ranges::find(kernels, std::string_view(name), &KernelSignature::name);
    Require(found != kernels.end(), CL_INVALID_KERNEL_NAME);
    return NewKernel(program, executable, found - kernels.begin())->Retain();
  });
}

cl_int clCreateKernelsInProgram(cl_program handle, cl_uint room, cl_kernel* kernels, cl_uint* count) {
  return Call([&] {
    const auto program = ProgramObject::From(handle);
    const std::shared_ptr<Program> executable = program->Executable();
    const size_t total = KernelsOf(*executable).size();
    Require(kernels == nullptr || room >= total, CL_INVALID_VALUE);
    std::vector<std::shared_ptr<Kernel>> made;
    for (size_t i = 0; kernels != nullptr && i < total; ++i)
      made.push_back(NewKernel(program, executable, i));
    for (const auto& kernel : made) *kernels++ = kernel->Retain();
    if (count != nullptr) *count = total;
  });
}

cl_kernel clCloneKernel(cl_kernel handle, cl_int* code) {
  return Create(code, [&] {
    RequireVersion(210);
    return CloneOf(*Kernel::From(handle))->Retain();
  });
}

cl_int clRetainKernel(cl_kernel kernel) {
  return Call([&] { Kernel::From(kernel)->Retain(); });
}

cl_int clReleaseKernel(cl_kernel kernel) {
  return Call([&] { Kernel::From(kernel)->Release(); });
}

cl_int clSetKernelArg(cl_kernel handle, cl_uint index, size_t size, const void* value) {
  return Call([&] {
    SetArgumentOf(handle, index,
                  [&](const Kernel& kernel) { return ArgumentFrom(kernel, index, size, value); });
  });
}

cl_int clSetKernelArgSVMPointer(cl_kernel handle, cl_uint index, const void* address) {
  return Call([&] {
    SetArgumentOf(handle, index,
                  [&](const Kernel& kernel) { return SharedArgument(kernel, index, address); });
  });
}

cl_int clSetKernelExecInfo(cl_kernel handle, cl_kernel_exec_info name, size_t size, const void* value) {
  return Call([&] {
    const auto kernel = Kernel::From(handle);
    Require(value != nullptr, CL_INVALID_VALUE);
    if (ExtensionDefines(Place::kExecutionInfo, name)) return;  // A hint for speed alone.
    RequireSharedMemory();
    if (name == CL_KERNEL_EXEC_INFO_SVM_PTRS) {
      kernel->reaches.clear();
      for (const void* address : std::span(static_cast<const void* const*>(value), size / sizeof(void*)))
        kernel->reaches.push_back(FindShared(address).shared);
      return;
    }
    Require(name == CL_KERNEL_EXEC_INFO_SVM_FINE_GRAIN_SYSTEM, CL_INVALID_VALUE);
    Require(*static_cast<const cl_bool*>(value) == CL_FALSE, CL_INVALID_OPERATION);
  });
}

}  // extern "C"

}  // namespace kcheck::emulator::api
