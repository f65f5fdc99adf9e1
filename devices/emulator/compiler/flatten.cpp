#include "devices/emulator/compiler/flatten.h"

#include <llvm/Analysis/TargetTransformInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/ReplaceConstant.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>
#include <llvm/Transforms/Utils/Cloning.h>
#include <llvm/Transforms/Utils/LowerMemIntrinsics.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "devices/emulator/builtins_contract.h"
#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/if_conversion.h"
#include "devices/emulator/compiler/jit.h"
#include "devices/emulator/compiler/lane_subscripts.h"
#include "devices/emulator/compiler/overflow_proofs.h"
#include "devices/emulator/compiler/primitives.h"
#include "devices/emulator/compiler/waits.h"
#include "devices/emulator/engine.h"

namespace kcheck::emulator {
namespace {

// Inlining drops the step to a first field, and the structure's type with it.
void MarkLastArrays(llvm::Function& function) {
  for (llvm::GetElementPtrInst* subscript : All<llvm::GetElementPtrInst>(function)) {
    const auto* field = llvm::dyn_cast<llvm::GetElementPtrInst>(subscript->getPointerOperand());
    if (field == nullptr || !field->getSourceElementType()->isStructTy() || field->getNumIndices() != 2)
      continue;
    const llvm::ArrayRef<llvm::Type*> later = field->getSourceElementType()->subtypes().drop_front(
        llvm::cast<llvm::ConstantInt>(field->getOperand(2))->getZExtValue() + 1);
    // clang pads a structure's end with an array of bytes.
    if (later.empty() ||
        (later.size() == 1 && later[0]->isArrayTy() && later[0]->getArrayElementType()->isIntegerTy(8)))
      subscript->setMetadata(kMayRunOn, llvm::MDNode::get(function.getContext(), {}));
  }
}

void InlineCalls(llvm::Function& kernel) {
  for (std::vector<llvm::CallBase*> calls = All<llvm::CallBase>(kernel); !calls.empty();) {
    llvm::CallBase* call = calls.back();
    calls.pop_back();
    if (call->getCalledFunction() == nullptr) {
      throw Unsupported(call->isInlineAsm() ? "inline assembly" : "calls through pointers");
    }
    if (Classify(*call->getCalledFunction()) != Callee::kInlined) continue;
    llvm::InlineFunctionInfo inlined;
    if (!llvm::InlineFunction(*call, inlined).isSuccess()) throw Unsupported("a call that cannot be inlined");
    llvm::append_range(calls, inlined.InlinedCallSites);
  }
}

void StoreUninitialized(llvm::IRBuilder<>& builder, llvm::Type* type, llvm::Value* address,
                        llvm::MDNode* name) {
  if (type->isStructTy() || type->isArrayTy()) {
    const uint64_t count = type->isStructTy() ? type->getStructNumElements() : type->getArrayNumElements();
    for (unsigned i = 0; i < count; ++i) {
      StoreUninitialized(builder, llvm::GetElementPtrInst::getTypeAtIndex(type, i),
                         builder.CreateConstGEP2_32(type, address, 0, i), name);
    }
    return;
  }
  std::string symbol(kUninitializedValue);
  llvm::raw_string_ostream(symbol) << '.' << *type;
  llvm::CallInst* value =
      builder.CreateCall(builder.GetInsertBlock()->getModule()->getOrInsertFunction(symbol, type));
  value->setMetadata(kUninitializedValue, name);
  builder.CreateStore(value, address);
}

// LLVM takes an uninitialized variable for whatever value suits it, so it gets a value that LLVM knows
// nothing of.
void MarkUninitialized(llvm::AllocaInst& variable) {
  std::vector<llvm::Instruction*> births;
  for (llvm::User* user : variable.users()) {
    auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(user);
    if (call != nullptr && call->getIntrinsicID() == llvm::Intrinsic::lifetime_start) births.push_back(call);
  }
  if (births.empty()) births.push_back(&variable);
  llvm::LLVMContext& context = variable.getContext();
  llvm::MDNode* name = llvm::MDNode::get(context, llvm::MDString::get(context, SourceName(variable)));
  for (llvm::Instruction* birth : births) {
    llvm::IRBuilder<> builder(birth->getNextNode());
    StoreUninitialized(builder, variable.getAllocatedType(), &variable, name);
  }
}

void PromoteVariables(llvm::Function& kernel) {
  llvm::DominatorTree dominators(kernel);
  // A variable whose address was passed to a function is free once that parameter has become a value.
  for (;;) {
    std::vector<llvm::AllocaInst*> variables = All<llvm::AllocaInst>(kernel);
    std::erase_if(variables, [](llvm::AllocaInst* variable) {
      llvm::Type* type = variable->getAllocatedType();
      return type->isAggregateType() || !llvm::isAllocaPromotable(variable) ||
             llvm::any_of(variable->users(), [&](llvm::User* user) {
               return llvm::isa<llvm::LoadInst, llvm::StoreInst>(user) &&
                      llvm::getLoadStoreType(user) != type;
             });
    });
    if (variables.empty()) return;
    for (llvm::AllocaInst* variable : variables) MarkUninitialized(*variable);
    llvm::PromoteMemToReg(variables, dominators);
    for (llvm::CallInst* call : All<llvm::CallInst>(kernel)) {
      if (call->use_empty() && call->hasMetadata(kUninitializedValue)) call->eraseFromParent();
    }
  }
}

bool HoldsPointers(llvm::Type* type) {
  return type->isPointerTy() || llvm::any_of(type->subtypes(), HoldsPointers);
}

// Whether every use of the pointer lies at a known place within its variable.
bool StaysWithin(const llvm::Value& pointer, uint64_t offset, uint64_t size, const llvm::DataLayout& layout) {
  return llvm::all_of(pointer.users(), [&](const llvm::User* user) {
    if (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(user)) {
      llvm::APInt more(layout.getIndexTypeSizeInBits(step->getType()), 0);
      return step->accumulateConstantOffset(layout, more) && !more.isNegative() &&
             StaysWithin(*user, offset + more.getZExtValue(), size, layout);
    }
    if (llvm::isa<llvm::AddrSpaceCastInst>(user)) return StaysWithin(*user, offset, size, layout);
    if (const auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(user)) {
      const auto* length = llvm::dyn_cast<llvm::ConstantInt>(copy->getLength());
      return length != nullptr && offset + length->getZExtValue() <= size;
    }
    if (llvm::getLoadStorePointerOperand(user) == &pointer) {
      return offset + layout.getTypeStoreSize(llvm::getLoadStoreType(user)) <= size;
    }
    return llvm::isa<llvm::LifetimeIntrinsic>(user);
  });
}

// A pointer that is read from memory must be looked up, and makes every buffer that it might mean look
// written. So small structures with pointers, such as a library's tensor descriptors, are split into values
// too. The pass that does it would drop a bad access, and so is kept from the other variables.
bool SplitStructuresWithPointers(llvm::Function& kernel) {
  constexpr uint64_t kLargest = 256;
  const llvm::DataLayout& layout = kernel.getDataLayout();
  std::vector<llvm::AllocaInst*> kept;
  bool any = false;
  for (llvm::AllocaInst* variable : All<llvm::AllocaInst>(kernel)) {
    const uint64_t size = layout.getTypeAllocSize(variable->getAllocatedType());
    if (HoldsPointers(variable->getAllocatedType()) && size <= kLargest &&
        StaysWithin(*variable, 0, size, layout)) {
      MarkUninitialized(*variable);
      any = true;
    } else {
      kept.push_back(variable);
    }
  }
  if (!any) return false;
  std::vector<llvm::Instruction*> guards;
  for (llvm::AllocaInst* variable : kept) {
    llvm::IRBuilder<> builder(variable->getNextNode());
    guards.push_back(builder.CreateCall(
        kernel.getParent()->getOrInsertFunction("__kcheck_keep", builder.getVoidTy(), variable->getType()),
        variable));
  }
  RunPasses(kernel, "sroa<preserve-cfg>");
  for (llvm::Instruction* guard : guards) guard->eraseFromParent();
  return true;
}

void ExpandCopiesOfUnknownSize(llvm::Function& kernel) {
  const llvm::TargetTransformInfo target(kernel.getDataLayout());
  for (llvm::MemIntrinsic* call : All<llvm::MemIntrinsic>(kernel)) {
    if (llvm::isa<llvm::ConstantInt>(call->getLength())) continue;
    if (auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(call)) {
      llvm::expandMemCpyAsLoop(copy, target);
    } else if (auto* fill = llvm::dyn_cast<llvm::MemSetInst>(call)) {
      llvm::expandMemSetAsLoop(fill);
    } else {
      throw Unsupported("__builtin_memmove of a variable size");
    }
    call->eraseFromParent();
  }
}

void ExpandConstantExpressions(llvm::Function& kernel) {
  llvm::SetVector<llvm::Constant*> expressions;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    for (llvm::Value* operand : instruction.operands()) {
      auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
      if (constant != nullptr && !llvm::isa<llvm::GlobalValue>(constant)) {
        if (llvm::isa<llvm::ConstantExpr>(constant) || constant->containsConstantExpression()) {
          expressions.insert(constant);
        }
      }
    }
  }
  // An expression's own operands must be named too, or they would stay.
  for (size_t i = 0; i < expressions.size(); ++i) {
    for (llvm::Value* operand : expressions[i]->operands()) {
      if (auto* inner = llvm::dyn_cast<llvm::ConstantExpr>(operand)) expressions.insert(inner);
    }
  }
  llvm::convertUsersOfConstantsToInstructions(expressions.getArrayRef(), &kernel,
                                              /*RemoveDeadConstants=*/false,
                                              /*IncludeSelf=*/true);
}

}  // namespace

void StateAlignmentOfCasts(llvm::Module& module) {
  const auto in_plain_array = [](const llvm::Value* pointer) {
    for (const auto* step = llvm::dyn_cast<llvm::GEPOperator>(pointer); step != nullptr;
         step = llvm::dyn_cast<llvm::GEPOperator>(step->getPointerOperand())) {
      if (step->getSourceElementType()->isStructTy()) return false;  // It may be a packed view.
    }
    const llvm::Value* root = llvm::getUnderlyingObject(pointer);
    llvm::Type* type = nullptr;
    if (const auto* global = llvm::dyn_cast<llvm::GlobalVariable>(root)) type = global->getValueType();
    if (const auto* variable = llvm::dyn_cast<llvm::AllocaInst>(root)) type = variable->getAllocatedType();
    if (type == nullptr || !type->isArrayTy()) return false;
    while (type->isArrayTy()) type = type->getArrayElementType();
    return !type->isStructTy();  // A structure may be packed.
  };
  for (llvm::Function& function : module) {
    for (llvm::Instruction& access : llvm::instructions(function)) {
      const llvm::Value* pointer = llvm::getLoadStorePointerOperand(&access);
      if (pointer == nullptr || !in_plain_array(pointer)) continue;
      llvm::setLoadStoreAlignment(&access,
                                  module.getDataLayout().getABITypeAlign(llvm::getLoadStoreType(&access)));
    }
  }
}

void Flatten(llvm::Function& kernel) {
  // Inlining folds a read of a constant, even one outside it. libclc's tables, in space 4, are not checked.
  for (llvm::GlobalVariable& variable : kernel.getParent()->globals()) {
    if (variable.getAddressSpace() == static_cast<unsigned>(AddressSpace::kConstant))
      variable.setConstant(false);
  }
  // Once for each function is far quicker than once for each call.
  for (llvm::Function& function : *kernel.getParent()) {
    if (Classify(function) != Callee::kInlined) continue;
    MarkLastArrays(function);
    MarkLaneSubscripts(function);
    PromoteVariables(function);
  }
  InlineCalls(kernel);
  llvm::EliminateUnreachableBlocks(kernel);
  PromoteVariables(kernel);
  if (SplitStructuresWithPointers(kernel)) PromoteVariables(kernel);
  ExpandCopiesOfUnknownSize(kernel);
  ExpandConstantExpressions(kernel);
  UnmarkSafeArithmetic(kernel);
  UnmarkSafeLaneSubscripts(kernel);
  TurnBranchesIntoSelects(kernel);
  AccessChosenLanesAlone(kernel);
  TellRoundsToBarriers(kernel);
  YieldInLoops(kernel);
  ReconvergeInLoops(kernel);
}

}  // namespace kcheck::emulator
