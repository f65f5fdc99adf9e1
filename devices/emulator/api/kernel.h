// Kernel objects and their arguments.
#pragma once

#include "devices/emulator/api/memory_object.h"
#include "devices/emulator/api/program.h"

namespace kcheck::emulator::api {

struct SetArgument {
  Argument plain;
  // A kernel does not keep its arguments alive; a launch does.
  std::weak_ptr<void> owner;
};

struct Kernel : Object<Kernel, _cl_kernel, CL_INVALID_KERNEL> {
  ~Kernel() {
    if (program) --program->kernel_count;
  }

  std::shared_ptr<Context> context;
  std::shared_ptr<ProgramObject> program;
  std::shared_ptr<Program> code;
  size_t index = 0;
  std::vector<std::optional<SetArgument>> arguments;

  const KernelSignature& signature() const { return code->kernels()[index]; }
  // Its arrays and the `local` arguments that are set.
  size_t LocalBytes() const;
  size_t SubGroupSize() const;
};

// Checks a launch as the board would. Where `local` is null, it is chosen.
Range RangeOf(const Kernel& kernel, cl_uint dimensions, const size_t* offset, const size_t* global,
              const size_t* local);

}  // namespace kcheck::emulator::api
