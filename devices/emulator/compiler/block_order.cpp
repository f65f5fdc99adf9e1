#include "devices/emulator/compiler/block_order.h"

#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/IR/Dominators.h>

namespace kcheck::emulator {

std::vector<llvm::BasicBlock*> BlocksInOrder(llvm::Function& function) {
  const llvm::DominatorTree dominators(function);
  const llvm::LoopInfo loops(dominators);
  // An inner loop's header stands for all of it.
  llvm::DenseMap<const llvm::Loop*, std::vector<llvm::BasicBlock*>> members;
  for (llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&function)) {
    const llvm::Loop* loop = loops.getLoopFor(block);
    members[loop].push_back(block);
    if (loops.isLoopHeader(block)) members[loop->getParentLoop()].push_back(block);
  }
  std::vector<llvm::BasicBlock*> blocks;
  const auto add = [&](const auto& self, const llvm::Loop* loop) -> void {
    for (llvm::BasicBlock* block : members.at(loop))
      loops.getLoopFor(block) == loop ? blocks.push_back(block) : self(self, loops.getLoopFor(block));
  };
  add(add, nullptr);
  std::ranges::stable_partition(
      blocks, [](llvm::BasicBlock* block) { return !llvm::isa<llvm::ReturnInst>(block->getTerminator()); });
  return blocks;
}

std::vector<llvm::Instruction*> InstructionsInOrder(llvm::Function& function) {
  std::vector<llvm::Instruction*> instructions;
  for (llvm::BasicBlock* block : BlocksInOrder(function))
    llvm::append_range(instructions, llvm::make_pointer_range(*block));
  return instructions;
}

}  // namespace kcheck::emulator
