// Puts a kernel into loops over work-items, since a call for each would cost more than a light kernel does.
#pragma once

#include <llvm/IR/Module.h>

namespace kcheck::emulator {

// Replaces kItemName, and its coroutine's parts, by kStartName and kResumeName.
void AddItemLoops(llvm::Module& module, bool optimised);

}  // namespace kcheck::emulator
