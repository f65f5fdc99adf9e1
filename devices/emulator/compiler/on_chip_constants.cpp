#include "devices/emulator/compiler/on_chip_constants.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

#include "devices/emulator/compiler/callees.h"

namespace kcheck::emulator {
namespace {

std::vector<llvm::CallInst*> CallsStartingWith(llvm::Function& function, llvm::StringRef prefix) {
  std::vector<llvm::CallInst*> calls;
  for (llvm::Instruction& instruction : llvm::instructions(function)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call != nullptr && call->getCalledOperand()->getName().starts_with(prefix)) calls.push_back(call);
  }
  return calls;
}

// What max_constant_size says, by the variable that holds each parameter.
std::map<const llvm::Value*, uint64_t> TakeConstantSizes(llvm::Function& function) {
  std::map<const llvm::Value*, uint64_t> sizes;
  for (llvm::CallInst* note : CallsStartingWith(function, "llvm.var.annotation")) {
    llvm::StringRef text;
    uint64_t bytes = 0;
    if (llvm::getConstantStringInfo(note->getArgOperand(1), text) && !text.trim("() ").getAsInteger(0, bytes))
      sizes[note->getArgOperand(0)->stripPointerCasts()] = bytes;
    note->eraseFromParent();
  }
  return sizes;
}

void ReplaceByPrivateArray(const llvm::Value& variable, uint64_t bytes, llvm::Function& function) {
  for (llvm::Argument& parameter : function.args()) {
    auto* store = parameter.hasOneUse() ? llvm::dyn_cast<llvm::StoreInst>(parameter.user_back()) : nullptr;
    if (store == nullptr || store->getPointerOperand()->stripPointerCasts() != &variable) continue;
    llvm::IRBuilder<> builder(&function.getEntryBlock().front());
    llvm::AllocaInst* array =
        builder.CreateAlloca(llvm::ArrayType::get(builder.getInt8Ty(), bytes), nullptr, parameter.getName());
    array->setAlignment(llvm::Align(128));
    builder.SetInsertPoint(store);
    store->setOperand(0, builder.CreateAddrSpaceCast(array, parameter.getType()));
  }
}

}  // namespace

void GiveOnChipConstantsToWorkItems(llvm::Module& module) {
  for (llvm::Function& function : module) {
    const std::map<const llvm::Value*, uint64_t> sizes = TakeConstantSizes(function);
    const std::vector<llvm::CallInst*> copies = CallsStartingWith(function, "__kcheck_on_chip");
    for (llvm::CallInst* copy : copies) {
      const auto* read = llvm::dyn_cast<llvm::LoadInst>(copy->getArgOperand(0));
      const auto size =
          read != nullptr ? sizes.find(read->getPointerOperand()->stripPointerCasts()) : sizes.end();
      if (size == sizes.end())
        throw Unsupported(
            "qcom_sub_group_constant_load8 into anything but a parameter whose max_constant_size is a "
            "number");
      ReplaceByPrivateArray(*size->first, size->second, function);
      copy->replaceAllUsesWith(
          llvm::IRBuilder<>(copy).CreateAddrSpaceCast(copy->getArgOperand(0), copy->getType()));
      copy->eraseFromParent();
    }
    // Any number will do to choose a part of a private array, and for nothing else.
    for (llvm::CallInst* query : CallsStartingWith(function, "qcom_get_physical_sub_group_id")) {
      if (copies.empty()) throw Unsupported("qcom_get_physical_sub_group_id");
      query->replaceAllUsesWith(llvm::ConstantInt::get(query->getType(), 0));
      query->eraseFromParent();
    }
  }
}

}  // namespace kcheck::emulator
