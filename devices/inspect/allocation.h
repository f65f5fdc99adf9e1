// `kcheck-inspect registers`: LLVM's own register allocator on each kernel, for its AMDGPU target.
#pragma once

#include <llvm-c/Core.h>

#include <nlohmann/json.hpp>

namespace kcheck::inspect {

// By kernel: the 32-bit registers of each work-item, and those that a whole wave shares. The module is
// clang's for amdgcn, not yet optimised, and with no library linked in.
nlohmann::json AllocatedRegisters(LLVMModuleRef module);

}  // namespace kcheck::inspect
