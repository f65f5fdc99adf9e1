// What a board's compiler refuses, but clang's front end lets through. Each gives an error for the log, or
// nothing.
#pragma once

#include <llvm/IR/Module.h>

namespace kcheck::emulator {

// For a board without 64-bit integers, before the built-ins are defined.
std::string RefuseLong(const llvm::Module& module);
std::string RefuseImageFunctions(const llvm::Module& module);

// After the built-ins are defined. Throws Unsupported for a built-in that is still missing.
std::string RefuseUndefinedAndRecursive(const llvm::Function& kernel);

}  // namespace kcheck::emulator
