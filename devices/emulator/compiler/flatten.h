// Makes one function of a kernel, with its variables as values. It drops no access and hides no uninitialized
// value.
#pragma once

#include <llvm/IR/Function.h>

namespace kcheck::emulator {

// For `*(float4*)(array + i)`, clang states only the array's alignment, but boards' older compilers assume
// the type's. Call it before the built-ins are defined, whose accesses mean what they state.
void StateAlignmentOfCasts(llvm::Module& module);

// Where a variable is declared, it gets the result of a kUninitializedValue call, whose metadata of that kind
// names it.
void Flatten(llvm::Function& kernel);

}  // namespace kcheck::emulator
