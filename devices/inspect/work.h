// How much a launch has to do at the least, from the loops whose counts follow from its sizes and arguments.
#pragma once

#include <llvm-c/Core.h>

#include <nlohmann/json.hpp>

namespace kcheck::inspect {

// `launch` has "global", "local" and "scalars", the bits of each argument or null. Gives the operations of
// the busier of its first and last work-item as "longest", and of the idler as "each".
nlohmann::json WorkOf(LLVMValueRef kernel, const nlohmann::json& launch);

}  // namespace kcheck::inspect
