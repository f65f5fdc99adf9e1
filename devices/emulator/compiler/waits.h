// What loops need, so that work-items which wait for each other stay in the same iteration.
#pragma once

#include <llvm/IR/Function.h>

namespace kcheck::emulator {

// Mixes the iteration into the operation of a barrier or a collective. Otherwise a work-item that skips one
// would meet the others there in the next iteration, unnoticed.
void TellRoundsToBarriers(llvm::Function& kernel);
// Ends each iteration of a loop that uses an atomic's result in a kYieldName call. It may be waiting for a
// work-item that has not had its turn.
void YieldInLoops(llvm::Function& kernel);
// Ends each iteration of a loop in which only the active work-items meet in a kReconverge call.
void ReconvergeInLoops(llvm::Function& kernel);

}  // namespace kcheck::emulator
