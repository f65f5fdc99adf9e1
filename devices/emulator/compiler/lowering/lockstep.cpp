// On a board, a sub-group makes each access together. So before any that can race, its work-items wait for
// each other.
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>

#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/lowering/calls.h"
#include "devices/emulator/compiler/passes.h"
#include "devices/emulator/compiler/waits.h"

namespace kcheck::emulator {

void KeepInLockstep(Instrumenter& b) {
  if (b.variant.tier != Tier::kLockstep) return;
  const auto can_race = [&](const llvm::Value* operand) {
    const llvm::SmallBitVector targets = b.regions.Targets(operand);
    return llvm::any_of(targets.set_bits(), [&](unsigned region) { return b.variant.modes[region].tracked; });
  };
  for (llvm::Instruction* instruction : All(*b.function)) {
    if (!instruction->mayReadOrWriteMemory() || llvm::none_of(instruction->operands(), can_race)) continue;
    b.SetInsertPoint(instruction);
    b.CreateCall(b.module->getOrInsertFunction(kReconverge, b.getVoidTy()));
    // All read their structures before any writes its own.
    if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(instruction);
        copy != nullptr && can_race(copy->getRawSource()) && can_race(copy->getRawDest()))
      instruction->setMetadata(kStaged, llvm::MDNode::get(b.getContext(), {}));
  }
  ReconvergeInLoops(*b.function);
}

}  // namespace kcheck::emulator
