#include "devices/emulator/compiler/link_checks.h"

#include <fmt/format.h>
#include <llvm/Demangle/Demangle.h>
#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Instructions.h>

#include "devices/emulator/compiler/callees.h"

namespace kcheck::emulator {
namespace {

// `open` tells of each function seen whether its own calls are still being followed.
const llvm::Function* FindRecursion(const llvm::Function& function,
                                    llvm::DenseMap<const llvm::Function*, bool>& open) {
  if (const auto [seen, is_new] = open.try_emplace(&function, true); !is_new)
    return seen->second ? &function : nullptr;
  for (const llvm::Instruction& instruction : llvm::instructions(function)) {
    const auto* call = llvm::dyn_cast<llvm::CallBase>(&instruction);
    if (call == nullptr || call->getCalledFunction() == nullptr) continue;
    if (const llvm::Function* found = FindRecursion(*call->getCalledFunction(), open)) return found;
  }
  open[&function] = false;
  return nullptr;
}

}  // namespace

std::string RefuseLong(const llvm::Module& module) {
  const auto is_long = [](const llvm::Value& value) { return value.getType()->isIntOrIntVectorTy(64); };
  // __builtin_expect takes and gives a long.
  const auto is_hint = [](const llvm::Value* value) {
    const auto* call = llvm::dyn_cast<llvm::CallInst>(value);
    return call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::expect;
  };
  if (module.getDataLayout().getPointerSize() == 8) return {};
  for (const llvm::Function& function : module) {
    for (const llvm::Instruction& at : llvm::instructions(function)) {
      // clang widens the condition of a `?:` for its profiler, and leaves that unused.
      const bool uses_long = llvm::isa<llvm::StoreInst>(at)
                                 ? is_long(*at.getOperand(0))
                                 : is_long(at) && !is_hint(&at) && !llvm::all_of(at.users(), is_hint);
      if (uses_long && at.getDebugLoc() && at.getDebugLoc().getLine() > 0) {
        return fmt::format("{}:{}: error: the device has no 64-bit integers (cles_khr_int64)",
                           at.getDebugLoc()->getFilename().str(), at.getDebugLoc().getLine());
      }
    }
  }
  return {};
}

std::string RefuseImageFunctions(const llvm::Module& module) {
  for (const llvm::Function& function : module) {
    if (function.isDeclaration() && function.getName().contains("ocl_image"))
      return fmt::format("error: the device has no images, and so no function {}", PlainName(function).str());
  }
  return {};
}

std::string RefuseUndefinedAndRecursive(const llvm::Function& kernel) {
  for (const llvm::GlobalValue* reached : ReachedFrom(&kernel)) {
    const auto* function = llvm::dyn_cast<llvm::Function>(reached);
    if (!reached->isDeclaration() || (function != nullptr && Classify(*function) != Callee::kUndefined))
      continue;
    // Built-ins are overloaded, or else clang's own.
    const llvm::StringRef name = reached->getName();
    if (name.contains("_pipe") && name.starts_with("__")) throw Unsupported("pipes");
    if (name.starts_with("__enqueue_kernel") || name.starts_with("__get_kernel_"))
      throw Unsupported("device-side enqueue");
    if (function != nullptr && name.starts_with("_Z")) throw Unsupported(llvm::demangle(name));
    return fmt::format("error: '{}' is used, but never defined", name.str());
  }
  llvm::DenseMap<const llvm::Function*, bool> open;
  const llvm::Function* recursive = FindRecursion(kernel, open);
  if (recursive == nullptr) return {};
  return fmt::format("error: '{}' is recursive, which OpenCL C forbids", PlainName(*recursive).str());
}

}  // namespace kcheck::emulator
