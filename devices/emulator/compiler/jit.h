// LLVM's optimiser, code generator and loader, for the host.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>
#include <string>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace kcheck::emulator {

// Before the names of the checks' and the scheduler's functions, in compiled code.
inline constexpr llvm::StringLiteral kEnginePrefix = "kcheck.";

void SetHostTarget(llvm::Module& module);
// Tells hosts apart whose machine code differs.
std::string HostIdentity();

// Runs function passes, in the notation of LLVM's `opt`, on one function.
void RunPasses(llvm::Function& function, llvm::StringRef passes);
// Optimises the module, and gives an object file.
std::string EmitObject(llvm::Module& module);

// The address of `symbol` in the object, which stays loaded as long as the result lives.
std::shared_ptr<void> LoadObject(llvm::StringRef object, llvm::StringRef symbol);

}  // namespace kcheck::emulator
