// Turns the function of one work-item, checks and all, into that of a gang: each value becomes a vector with
// a lane for each work-item, and a mask says which lanes are in the present branch. ISPC, llvmpipe and RV
// work so.
//
// divergence.h finds the values that all lanes share, which stay scalar, and those that step evenly from lane
// to lane, whose accesses are one load or store and whose checks are scalar. widener.h does the rest.
#pragma once

#include <llvm/IR/Function.h>

namespace kcheck::emulator {

// Thrown for code that runs only one work-item at a time, such as printf.
struct CannotWiden {};

// Gives each lane its own private arrays, laid out so that one element of all lanes is one vector.
void InterleavePrivateArrays(llvm::Function& function, unsigned width);
// For a width above 1, each loop has one entry, one latch and closed SSA form.
void FormGangs(llvm::Function& function, unsigned width);
// Makes branches of the reasons to give up. Those that no access parts share one.
void LowerGivingUp(llvm::Function& function);

}  // namespace kcheck::emulator
