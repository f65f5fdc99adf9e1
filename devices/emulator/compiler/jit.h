// LLVM's optimiser, code generator and loader, for the host.
#pragma once

#include <llvm/ADT/StringRef.h>

#include <memory>
#include <optional>
#include <string>

namespace llvm {
class Function;
class Module;
}  // namespace llvm

namespace kcheck::emulator {

struct KernelCode;

// Before the names of the checks' and the scheduler's functions, in compiled code.
inline constexpr llvm::StringLiteral kEnginePrefix = "kcheck.";

// KernelCode::run.
inline constexpr llvm::StringLiteral kRunName = "kcheck_run";

void SetHostTarget(llvm::Module& module);
// Tells hosts apart whose machine code differs.
std::string HostIdentity();
bool HostHasAvx2();

// glibc's form of a function of libm that takes so many doubles at once.
struct VectorMaths {
  std::string symbol;
  unsigned lanes;
};
std::optional<VectorMaths> FindVectorMaths(llvm::StringRef name, unsigned arguments);
// Of a function that runs in a mode for which those were not written.
inline constexpr llvm::StringLiteral kRoundsToZero = "kcheck-rounds-to-zero";

// Of a function that accesses memory of the host's own.
inline constexpr llvm::StringLiteral kUsesHostsMemory = "kcheck-uses-hosts-memory";

// Runs function passes, in the notation of LLVM's `opt`, on one function.
void RunPasses(llvm::Function& function, llvm::StringRef passes);
// The same for module passes, which know the host.
void Optimise(llvm::Module& module, llvm::StringRef passes);
std::string EmitObject(llvm::Module& module, bool optimised);

// Sets the function of `code`, and the size of its stack. It stays loaded as long as the result lives.
std::shared_ptr<void> LoadObject(llvm::StringRef object, KernelCode& code);

}  // namespace kcheck::emulator
