// What the host can ask about a program's kernels.
#pragma once

#include <llvm/IR/Module.h>

#include "devices/emulator/compiler/options.h"
#include "devices/emulator/engine.h"

namespace kcheck::emulator {

inline constexpr llvm::StringLiteral kFlushesDenormals = "kcheck-flushes-denormals";

inline constexpr llvm::StringLiteral kAlwaysOptimised = "kcheck-always-optimised";
inline constexpr llvm::StringLiteral kGangWidth = "kcheck-gang-width";
inline constexpr llvm::StringLiteral kPrintsPasses = "kcheck-prints-passes";

// Notes on a newly compiled module's kernels what its options and attributes mean on this board, so that it
// outlasts a link. Returns an error for the build log, or nothing.
std::string MarkKernels(llvm::Module& module, const Profile& board, const BuildOptions& options);

KernelSignature SignatureOf(const llvm::Function& kernel);

}  // namespace kcheck::emulator
