// A private array comes to live in registers, and its valid bits vanish, once all its indices are constants.
#pragma once

#include <llvm/IR/Function.h>

namespace kcheck::emulator {

// Asks LLVM to unroll the short loops that index private arrays.
void MarkLoopsOverPrivateArrays(llvm::Function& function);

}  // namespace kcheck::emulator
