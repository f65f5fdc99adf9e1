// Makes a finding of each operation that a trait touches, so that its line is known.
#pragma once

#include "core/trait.h"

namespace llvm {
class Module;
}  // namespace llvm

namespace kcheck::emulator {

// A denormal shows only where the board keeps it.
void ForbidTrait(llvm::Module& module, Trait trait);

}  // namespace kcheck::emulator
