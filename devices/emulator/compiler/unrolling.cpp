#include "devices/emulator/compiler/unrolling.h"

#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/Transforms/Utils/LoopUtils.h>

#include "devices/emulator/compiler/loop_analyses.h"

namespace kcheck::emulator {
namespace {

// In instructions. Beyond this, compiling takes longer than it saves.
constexpr size_t kLongestUnrolled = 1200;

// Gives the loop's length once it and its inner loops are unrolled, where they are to be.
size_t MarkLoop(llvm::Loop& loop, LoopAnalyses& analyses) {
  size_t length = 0;
  bool indexes = false;
  for (llvm::Loop* inner : loop) length += MarkLoop(*inner, analyses);
  for (llvm::BasicBlock* block : loop.blocks()) {
    if (analyses.loops.getLoopFor(block) == &loop) length += block->size();
    for (llvm::Instruction& instruction : *block) {
      auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction);
      if (step == nullptr || !llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(step))) continue;
      indexes |= llvm::SCEVExprContains(analyses.evolution.getSCEV(step), [&](const llvm::SCEV* part) {
        const auto* counter = llvm::dyn_cast<llvm::SCEVAddRecExpr>(part);
        return counter != nullptr && counter->getLoop() == &loop;
      });
    }
  }
  const size_t iterations = analyses.evolution.getSmallConstantTripCount(&loop);
  if (!indexes || iterations == 0 || iterations * length > kLongestUnrolled) return length;
  llvm::addStringMetadataToLoop(&loop, "llvm.loop.unroll.full", 1);
  return iterations * length;
}

}  // namespace

void MarkLoopsOverPrivateArrays(llvm::Function& function) {
  LoopAnalyses analyses(function);
  for (llvm::Loop* loop : analyses.loops) MarkLoop(*loop, analyses);
}

}  // namespace kcheck::emulator
