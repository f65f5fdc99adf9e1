#include "devices/emulator/compiler/if_conversion.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "devices/emulator/compiler/callees.h"

namespace kcheck::emulator {
namespace {

// Both sides then run in every work-item.
constexpr size_t kLongestSide = 48, kCostOfCall = 16;

// It has no effect and no check of its own, so it may run where the source would not have run it. Nothing
// here traps: LowerArithmetic guards each division.
bool OnlyComputes(const llvm::Instruction& instruction) {
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    const Callee callee = Classify(*call->getCalledFunction());
    return !call->getType()->isVoidTy() &&
           llvm::is_contained({Callee::kPure, Callee::kWorkItem, Callee::kSubGroupQuery,
                               Callee::kUninitializedValue, Callee::kDoubt},
                              callee);
  }
  if (llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(instruction))
    return llvm::isa<llvm::Constant>(instruction.getOperand(instruction.getNumOperands() - 1));
  return llvm::isa<llvm::BinaryOperator, llvm::UnaryOperator, llvm::CastInst, llvm::CmpInst, llvm::SelectInst,
                   llvm::ShuffleVectorInst, llvm::GetElementPtrInst, llvm::FreezeInst>(instruction);
}

// Where `side` leads, if only one branch comes to it and it only computes. Otherwise `side` itself.
llvm::BasicBlock* Beyond(llvm::BasicBlock* side) {
  if (side->getSinglePredecessor() == nullptr || side->getSingleSuccessor() == nullptr) return side;
  size_t cost = 0;
  for (const llvm::Instruction& instruction : llvm::drop_end(*side)) {
    if (!OnlyComputes(instruction)) return side;
    cost += llvm::isa<llvm::CallInst>(instruction) && !llvm::isa<llvm::IntrinsicInst>(instruction)
                ? kCostOfCall
                : 1;
  }
  return cost <= kLongestSide ? side->getSingleSuccessor() : side;
}

bool Convert(llvm::BasicBlock& block) {
  auto* branch = llvm::dyn_cast<llvm::BranchInst>(block.getTerminator());
  if (branch == nullptr || !branch->isConditional()) return false;
  const std::array sides = {branch->getSuccessor(0), branch->getSuccessor(1)};
  llvm::BasicBlock* join = Beyond(sides[0]) == sides[1]   ? sides[1]
                           : Beyond(sides[1]) == sides[0] ? sides[0]
                                                          : Beyond(sides[0]);
  const auto leads_there = [&](llvm::BasicBlock* side) { return side == join || Beyond(side) == join; };
  if (sides[0] == sides[1] || join == &block || !llvm::all_of(sides, leads_there)) return false;

  const auto last_of = [&](llvm::BasicBlock* side) { return side == join ? &block : side; };
  for (llvm::BasicBlock* side : sides) {
    if (side != join)
      block.splice(branch->getIterator(), side, side->begin(), side->getTerminator()->getIterator());
  }
  llvm::IRBuilder<> builder(branch);
  for (llvm::PHINode& phi : join->phis()) {
    llvm::Value* yes = phi.removeIncomingValue(last_of(sides[0]), /*DeletePHIIfEmpty=*/false);
    llvm::Value* no = phi.removeIncomingValue(last_of(sides[1]), /*DeletePHIIfEmpty=*/false);
    phi.addIncoming(yes == no ? yes : builder.CreateSelect(branch->getCondition(), yes, no), &block);
  }
  builder.CreateBr(join);
  branch->eraseFromParent();
  for (llvm::BasicBlock* side : sides) {
    if (side != join) side->eraseFromParent();
  }
  return true;
}

}  // namespace

void TurnBranchesIntoSelects(llvm::Function& kernel) {
  // Inner branches come first. Only blocks that have had their turn are removed.
  const std::vector<llvm::WeakVH> blocks(llvm::po_begin(&kernel), llvm::po_end(&kernel));
  for (const llvm::WeakVH& handle : blocks) {
    auto* block = llvm::cast_or_null<llvm::BasicBlock>(handle);
    for (bool changed = block != nullptr; changed;) {
      llvm::BasicBlock* next = block->getSingleSuccessor();
      changed = next != nullptr ? llvm::MergeBlockIntoPredecessor(next) : Convert(*block);
    }
  }
}

}  // namespace kcheck::emulator
