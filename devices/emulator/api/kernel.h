// Kernel objects and their arguments.
#pragma once

#include "devices/emulator/api/memory_object.h"
#include "devices/emulator/api/program.h"
#include "devices/emulator/api/shared_memory.h"

namespace kcheck::emulator::api {

// A kernel does not keep its arguments alive; a launch does.
struct SetArgument {
  Argument plain;
  cl_mem object = nullptr;
  cl_sampler sampler = nullptr;
  std::shared_ptr<SharedMemory> shared;
};

struct Kernel : Object<Kernel, _cl_kernel, CL_INVALID_KERNEL> {
  ~Kernel() override {
    if (program) --program->kernel_count;
  }

  std::shared_ptr<Context> context;
  std::shared_ptr<ProgramObject> program;
  std::shared_ptr<Program> code;
  size_t index = 0;
  std::vector<std::optional<SetArgument>> arguments;
  std::vector<std::shared_ptr<SharedMemory>> reaches;  // CL_KERNEL_EXEC_INFO_SVM_PTRS
  bool had_refusal = false;                            // Of an argument, which explains one that is missing.

  std::string Make() const override { return fmt::format("{} {}", index, program->Make()); }
  // "argument 2 (y)"
  std::string NameArgument(size_t place) const {
    return fmt::format("argument {} ({})", place, signature().parameters[place].name);
  }
  const KernelSignature& signature() const { return code->kernels()[index]; }
  // Its arrays and the `local` arguments that are set.
  size_t LocalBytes() const;
  size_t SubGroupSize() const;
};

// With its arguments. The program holds none of it yet.
std::shared_ptr<Kernel> CloneOf(const Kernel& original);

// Checks a launch as the board would. Where `local` is null, it is chosen.
Range RangeOf(const Kernel& kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
              const size_t* local);

}  // namespace kcheck::emulator::api
