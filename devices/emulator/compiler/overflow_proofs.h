// Signed arithmetic is checked for overflow wherever clang has marked it `nsw`. This takes the mark off what
// cannot overflow, such as most arithmetic on loop counters and local ids.
#pragma once

#include <llvm/IR/Function.h>

namespace kcheck::emulator {

void UnmarkSafeArithmetic(llvm::Function& kernel);

}  // namespace kcheck::emulator
