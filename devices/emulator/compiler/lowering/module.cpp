// Makes the module one for the host, with nothing in it but what decides its machine code.
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/jit.h"
#include "devices/emulator/compiler/passes.h"

namespace kcheck::emulator {
namespace {

// From the end, so that each split moves few instructions.
void BranchRoundConditionalCalls(Instrumenter& b) {
  const std::vector<llvm::CallInst*> calls = All<llvm::CallInst>(*b.function);
  for (llvm::CallInst* call : llvm::reverse(calls)) {
    const auto bundle = call->getOperandBundle(kOnlyIf);
    if (!bundle) continue;
    llvm::BasicBlock* before = call->getParent();
    llvm::MDNode* rarely =
        GangFunctionOf(call) ? nullptr : llvm::MDBuilder(b.getContext()).createUnlikelyBranchWeights();
    llvm::Instruction* end =
        llvm::SplitBlockAndInsertIfThen(bundle->Inputs[0], call, /*Unreachable=*/false, rarely);
    llvm::CallInst* plain =
        llvm::CallInst::Create(call, llvm::ArrayRef<llvm::OperandBundleDef>(), end->getIterator());
    llvm::PHINode* result = nullptr;
    if (!call->use_empty()) {
      result = llvm::PHINode::Create(call->getType(), 2, "", call->getIterator());
      result->addIncoming(plain, plain->getParent());
      result->addIncoming(llvm::Constant::getNullValue(call->getType()), before);
    }
    Replace(*call, result);
  }
}

// Gangs widen what is inlined, and call the rest for each lane.
void AdaptFunction(llvm::Function& function) {
  constexpr unsigned kLongestInlined = 200;
  function.setCallingConv(llvm::CallingConv::C);
  if (function.isDeclaration() || function.getName() == kRunName) return;
  for (const char* name : {"target-cpu", "target-features"}) function.removeFnAttr(name);
  function.setLinkage(llvm::GlobalValue::InternalLinkage);
  function.removeFnAttr(llvm::Attribute::AlwaysInline);
  function.removeFnAttr(llvm::Attribute::NoInline);
  const auto only_computes = [](const llvm::Instruction& instruction) {
    return !llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction) &&
           !instruction.getType()->isAggregateType();
  };
  if (function.getInstructionCount() <= kLongestInlined &&
      llvm::all_of(llvm::instructions(function), only_computes))
    function.addFnAttr(llvm::Attribute::AlwaysInline);
}

void AdaptInstruction(llvm::Instruction& instruction, unsigned own_memory) {
  instruction.setName("");
  instruction.dropUnknownNonDebugMetadata(
      {llvm::LLVMContext::MD_invariant_load, llvm::LLVMContext::MD_prof, own_memory});
  auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  if (call == nullptr || llvm::isa<llvm::IntrinsicInst>(call) ||
      Classify(*call->getCalledFunction()) != Callee::kPure)
    return;
  call->dropUBImplyingAttrsAndUnknownMetadata();
  call->removeFnAttr(llvm::Attribute::Convergent);
  call->setDoesNotAccessMemory();
  call->setDoesNotThrow();
  call->addFnAttr(llvm::Attribute::WillReturn);
}

}  // namespace

void LowerModule(Instrumenter& b) {
  BranchRoundConditionalCalls(b);
  for (llvm::Instruction& instruction : llvm::instructions(*b.function))
    AdaptInstruction(instruction, b.getContext().getMDKindID(kOwnMemory));
  llvm::StripDebugInfo(*b.module);
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(b.module->named_metadata()))
    node.eraseFromParent();
  b.module = CopyOnly(*b.module, ReachedFrom(b.function));
  b.function = b.module->getFunction(kRunName);
  SetHostTarget(*b.module);
  for (llvm::Function& function : *b.module) {
    if (!function.isIntrinsic()) AdaptFunction(function);
    for (llvm::CallInst* call : All<llvm::CallInst>(function)) call->setCallingConv(llvm::CallingConv::C);
  }
}

}  // namespace kcheck::emulator
