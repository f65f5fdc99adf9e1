#include "devices/emulator/compiler/waits.h"

#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

#include "devices/emulator/checks/state.h"
#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/primitives.h"

namespace kcheck::emulator {
namespace {

// The ends of the loop's round that can be reached without the call.
llvm::SmallVector<llvm::BasicBlock*> LatchesThatSkip(const llvm::CallInst& call, const llvm::Loop& loop,
                                                     const llvm::DominatorTree& dominators) {
  llvm::SmallVector<llvm::BasicBlock*> latches;
  loop.getLoopLatches(latches);
  llvm::erase_if(latches,
                 [&](llvm::BasicBlock* latch) { return dominators.dominates(call.getParent(), latch); });
  return latches;
}

bool IsOfActiveOnly(const llvm::CallInst& call) {
  return llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))
      ->equalsInt(static_cast<uint32_t>(CollectiveScope::kActiveWorkItems));
}

// Counts the rounds of a loop from 0.
llvm::Value* RoundCounter(const llvm::Loop& loop) {
  llvm::BasicBlock* header = loop.getHeader();
  llvm::IRBuilder<> builder(header, header->begin());
  llvm::PHINode* round = builder.CreatePHI(builder.getInt32Ty(), 2);
  builder.SetInsertPoint(header->getFirstInsertionPt());
  llvm::Value* next = builder.CreateAdd(round, builder.getInt32(1));
  for (llvm::BasicBlock* from : llvm::predecessors(header))
    round->addIncoming(loop.contains(from) ? next : builder.getInt32(0), from);
  return round;
}

}  // namespace

void ReconvergeInLoops(llvm::Function& kernel) {
  std::vector<llvm::CallInst*> calls = All<llvm::CallInst>(kernel);
  std::erase_if(calls, [](llvm::CallInst* call) {
    const Callee callee = Classify(*call->getCalledFunction());
    return callee == Callee::kCollective ? !IsOfActiveOnly(*call) : callee != Callee::kReconvergence;
  });
  if (calls.empty()) return;
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  llvm::SetVector<llvm::BasicBlock*> latches;
  for (llvm::CallInst* call : calls) {
    for (llvm::Loop* loop = loops.getLoopFor(call->getParent()); loop != nullptr;
         loop = loop->getParentLoop()) {
      llvm::SmallVector<llvm::BasicBlock*> ends;
      loop->getLoopLatches(ends);
      // Work-items may leave an inner loop at different times.
      latches.insert_range(
          loop == loops.getLoopFor(call->getParent()) ? LatchesThatSkip(*call, *loop, dominators) : ends);
    }
  }
  for (llvm::BasicBlock* latch : latches) {
    llvm::IRBuilder<> builder(latch->getTerminator());
    builder.CreateCall(kernel.getParent()->getOrInsertFunction(kReconverge, builder.getVoidTy()));
  }
}

void TellRoundsToBarriers(llvm::Function& kernel) {
  std::vector<llvm::CallInst*> barriers = All<llvm::CallInst>(kernel);
  std::erase_if(barriers, [](llvm::CallInst* call) {
    const Callee callee = Classify(*call->getCalledFunction());
    return callee == Callee::kCollective ? IsOfActiveOnly(*call)
                                         : callee != Callee::kBarrier && callee != Callee::kSubGroupBarrier;
  });
  if (barriers.empty()) return;
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  llvm::DenseMap<const llvm::Loop*, llvm::Value*> counters;
  for (llvm::CallInst* barrier : barriers) {
    llvm::IRBuilder<> builder(barrier);
    llvm::Value* rounds = nullptr;
    for (const llvm::Loop* loop = loops.getLoopFor(barrier->getParent()); loop != nullptr;
         loop = loop->getParentLoop()) {
      if (LatchesThatSkip(*barrier, *loop, dominators).empty()) continue;
      if (!counters.contains(loop)) counters[loop] = RoundCounter(*loop);
      constexpr uint32_t kMixer = 40'503;
      rounds = rounds == nullptr
                   ? counters[loop]
                   : builder.CreateAdd(builder.CreateMul(rounds, builder.getInt32(kMixer)), counters[loop]);
    }
    if (rounds == nullptr) continue;
    const unsigned operation = Classify(*barrier->getCalledFunction()) == Callee::kCollective ? 2 : 0;
    barrier->setArgOperand(operation, builder.CreateXor(barrier->getArgOperand(operation),
                                                        builder.CreateShl(rounds, kLoopRoundsShift)));
  }
}

void YieldInLoops(llvm::Function& kernel) {
  std::vector<llvm::Instruction*> atomics = All<llvm::Instruction>(kernel);
  std::erase_if(atomics, [](llvm::Instruction* at) { return !at->isAtomic() || at->use_empty(); });
  if (atomics.empty()) return;
  const llvm::DominatorTree dominators(kernel);
  const llvm::LoopInfo loops(dominators);
  for (const llvm::Loop* loop : loops.getLoopsInPreorder()) {
    if (llvm::none_of(atomics, [&](llvm::Instruction* atomic) { return loop->contains(atomic); })) continue;
    llvm::SmallVector<llvm::BasicBlock*> latches;
    loop->getLoopLatches(latches);
    for (llvm::BasicBlock* latch : latches) {
      llvm::IRBuilder<> builder(latch->getTerminator());
      builder.CreateCall(kernel.getParent()->getOrInsertFunction(kYieldName, builder.getVoidTy()));
    }
  }
}

}  // namespace kcheck::emulator
