// The order in which a GPU runs the blocks of divergent code, so that its lanes come together again soonest.
#pragma once

#include <llvm/IR/Function.h>

namespace kcheck::emulator {

// Each block comes after those that lead to it, but for a loop's header. A loop's blocks stand together.
std::vector<llvm::BasicBlock*> BlocksInOrder(llvm::Function& function);
std::vector<llvm::Instruction*> InstructionsInOrder(llvm::Function& function);

}  // namespace kcheck::emulator
