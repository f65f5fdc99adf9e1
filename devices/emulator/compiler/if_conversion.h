// A branch on an uninitialized value is a finding. But one whose sides only compute values decides nothing
// yet: a GPU runs both and selects, and the result may never be used.
#pragma once

#include <llvm/IR/Function.h>

namespace kcheck::emulator {

void TurnBranchesIntoSelects(llvm::Function& kernel);

}  // namespace kcheck::emulator
