// `kcheck-inspect signatures`: what each kernel's arguments point to, and whether it reads or writes them.
#pragma once

#include <llvm-c/Core.h>

#include <nlohmann/json.hpp>

namespace kcheck::inspect {

// By kernel. The module must have typed pointers, and not be optimised: that changes the types of accesses.
nlohmann::json SignaturesOf(LLVMModuleRef module);

}  // namespace kcheck::inspect
