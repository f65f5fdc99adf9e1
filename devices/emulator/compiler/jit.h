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

struct KernelCode;

// Before the names of the checks' and the scheduler's functions, in compiled code.
inline constexpr llvm::StringLiteral kEnginePrefix = "kcheck.";

// The translator's function for one work-item, and KernelCode's two functions, which EmitObject adds.
inline constexpr llvm::StringLiteral kItemName = "kcheck_item";
inline constexpr llvm::StringLiteral kStartName = "kcheck_start";
inline constexpr llvm::StringLiteral kResumeName = "kcheck_resume";

void SetHostTarget(llvm::Module& module);
// Tells hosts apart whose machine code differs.
std::string HostIdentity();

// Runs function passes, in the notation of LLVM's `opt`, on one function.
void RunPasses(llvm::Function& function, llvm::StringRef passes);
// Optimised code runs a few times as fast, but takes ten times as long to make, and far longer for a huge
// kernel.
std::string EmitObject(llvm::Module& module, bool optimised);

// Sets the functions of `code`. They stay loaded as long as the result lives.
std::shared_ptr<void> LoadObject(llvm::StringRef object, KernelCode& code);

}  // namespace kcheck::emulator
