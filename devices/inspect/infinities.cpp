#include "devices/inspect/infinities.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Constants.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Operator.h>

#include "devices/inspect/module.h"

namespace kcheck::inspect {
namespace {

bool IsInfinite(const llvm::Value* value) {
  const auto* constant = llvm::dyn_cast<llvm::Constant>(value);
  if (constant != nullptr && constant->getType()->isVectorTy()) constant = constant->getSplatValue();
  const auto* number = llvm::dyn_cast_or_null<llvm::ConstantFP>(constant);
  return number != nullptr && number->isInfinity();
}

bool IsFiniteExponential(const llvm::Instruction& at) {
  const std::string name = BuiltInName(llvm::wrap(&at));
  return (name.starts_with("exp") || name.starts_with("native_exp") || name.starts_with("half_exp")) &&
         llvm::isa<llvm::FPMathOperator>(at) && at.hasNoInfs();
}

// What may be infinite, or hold an infinity, if an operand of `at` is. Null if nothing.
const llvm::Value* CarrierOf(const llvm::Instruction& at) {
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&at))
    return llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(store->getPointerOperand()));
  if (llvm::isa<llvm::CallInst>(at) && !llvm::isa<llvm::IntrinsicInst>(at)) return nullptr;
  return at.getType()->isFPOrFPVectorTy() || at.getType()->isPointerTy() ? &at : nullptr;
}

}  // namespace

std::set<unsigned> ExponentialsOfInfinity(LLVMValueRef function) {
  std::vector<const llvm::Instruction*> pending;
  for (const llvm::Instruction& at : llvm::instructions(*llvm::unwrap<llvm::Function>(function))) {
    if (llvm::any_of(at.operand_values(), IsInfinite)) pending.push_back(&at);
  }
  std::set<const llvm::Value*> carriers;
  std::set<unsigned> lines;
  while (!pending.empty()) {
    const llvm::Instruction& at = *pending.back();
    pending.pop_back();
    if (IsFiniteExponential(at)) lines.insert(LLVMGetDebugLocLine(llvm::wrap(&at)));
    const llvm::Value* carrier = CarrierOf(at);
    if (carrier == nullptr || !carriers.insert(carrier).second) continue;
    for (const llvm::User* user : carrier->users()) pending.push_back(llvm::cast<llvm::Instruction>(user));
  }
  return lines;
}

}  // namespace kcheck::inspect
