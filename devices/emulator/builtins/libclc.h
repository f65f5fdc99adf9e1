// The built-ins that come from libclc: those on integers, floats and doubles that touch no memory.
#pragma once

namespace llvm {
class Module;
}

namespace kcheck::emulator::builtins {

// Defines those of the module's declarations that libclc has.
void LinkLibclc(llvm::Module& module);

}  // namespace kcheck::emulator::builtins
