#include "devices/emulator/compiler/callees.h"

#include <llvm/ADT/StringExtras.h>
#include <llvm/ADT/StringSwitch.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "devices/emulator/builtins_contract.h"
#include "devices/emulator/compiler/varied_rounding.h"

namespace kcheck::emulator {

llvm::StringRef PlainName(const llvm::Function& function) {
  llvm::StringRef name = function.getName();
  size_t length = 0;
  if (name.consume_front("_Z") && !name.consumeInteger(10, length)) return name.take_front(length);
  return function.getName();
}

Callee Classify(const llvm::Function& function) {
  if (function.isIntrinsic() || function.hasFnAttribute("kcheck-pure") ||
      function.getName() == llvm::StringRef(kRoundingSeed))
    return Callee::kPure;
  if (!function.isDeclaration()) return Callee::kInlined;
  const llvm::StringRef name = PlainName(function);
  if (llvm::any_of(HostFunctions(),
                   [&](const HostFunction& host) { return name == llvm::StringRef(host.name); })) {
    return Callee::kPure;
  }
  return llvm::StringSwitch<Callee>(name)
      .Cases({"get_work_dim", "get_global_size", "get_global_id", "get_local_size", "get_enqueued_local_size",
              "get_local_id", "get_num_groups", "get_group_id", "get_global_offset", "get_global_linear_id",
              "get_local_linear_id"},
             Callee::kWorkItem)
      .Cases({"get_sub_group_size", "get_max_sub_group_size", "get_num_sub_groups",
              "get_enqueued_num_sub_groups", "get_sub_group_id", "get_sub_group_local_id"},
             Callee::kSubGroupQuery)
      .Cases({"barrier", "work_group_barrier"}, Callee::kBarrier)
      .Case("sub_group_barrier", Callee::kSubGroupBarrier)
      .Cases({"mem_fence", "read_mem_fence", "write_mem_fence", "atomic_work_item_fence"}, Callee::kFence)
      .StartsWith("__kcheck_collective", Callee::kCollective)
      .StartsWith("__kcheck_image", Callee::kImage)
      .Case("__kcheck_copy", Callee::kCopy)
      .Case("__kcheck_copied", Callee::kCopied)
      .Case("__kcheck_await", Callee::kAwait)
      .Case(kReconverge, Callee::kReconvergence)
      .Case(kYieldName, Callee::kYield)
      .StartsWith("__kcheck_handle", Callee::kHandle)
      .Case("__translate_sampler_initializer", Callee::kSampler)
      .Cases({"__to_global", "__to_local", "__to_private"}, Callee::kToSpace)
      .Case("get_fence", Callee::kGetFence)
      .Case("printf", Callee::kPrint)
      .StartsWith(kUninitializedValue, Callee::kUninitializedValue)
      .StartsWith("__kcheck_doubt", Callee::kDoubt)
      .Case(kMisuse, Callee::kMisuse)
      .Case(kLaneSubscript, Callee::kLaneSubscript)
      .Default(Callee::kUndefined);
}

Reach ReachedFrom(llvm::ArrayRef<const llvm::GlobalValue*> roots) {
  Reach reach(roots.begin(), roots.end());
  const auto visit = [&](const auto& self, const llvm::User& user) -> void {
    for (const llvm::Value* operand : user.operands()) {
      if (const auto* global = llvm::dyn_cast_or_null<llvm::GlobalValue>(operand)) {
        reach.insert(global);
      } else if (const auto* constant = llvm::dyn_cast_or_null<llvm::Constant>(operand)) {
        self(self, *constant);
      }
    }
  };
  for (size_t i = 0; i < reach.size(); ++i) {
    if (const auto* function = llvm::dyn_cast<llvm::Function>(reach[i])) {
      for (const llvm::Instruction& instruction : llvm::instructions(*function)) visit(visit, instruction);
    } else {
      visit(visit, *reach[i]);
    }
  }
  return reach;
}

std::unique_ptr<llvm::Module> CopyOnly(const llvm::Module& module, const Reach& kept) {
  llvm::ValueToValueMapTy copies;
  std::unique_ptr<llvm::Module> copy = llvm::CloneModule(
      module, copies, [&](const llvm::GlobalValue* global) { return kept.contains(global); });
  for (const llvm::GlobalValue& global : module.global_values()) {
    if (!kept.contains(&global)) llvm::cast<llvm::GlobalValue>(copies[&global])->eraseFromParent();
  }
  return copy;
}

std::string SourceName(const llvm::Value& variable) {
  llvm::SmallVector<llvm::StringRef> parts;
  variable.getName().split(parts, '.', -1, /*KeepEmpty=*/false);
  llvm::erase_if(parts, [](llvm::StringRef part) { return llvm::isDigit(part.front()); });
  if (parts.empty()) return "(unnamed)";
  const llvm::StringRef name = llvm::isa<llvm::GlobalValue>(variable) ? parts.back() : parts.front();
  return name.starts_with("retval") ? "a function's result" : name.str();
}

}  // namespace kcheck::emulator
