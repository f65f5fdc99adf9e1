// Private vectors that are reached through a pointer to scalars.
#pragma once

#include <llvm-c/Types.h>

#include <vector>

namespace kcheck::inspect {

struct PunnedAccess {
  unsigned line = 0;
  bool of_other_size = false;  // Than the vector's elements.
};

// Pointers must be in registers already, as SROA leaves them. It also removes each vector that is only
// reached at constant places.
std::vector<PunnedAccess> PunnedAccessesOf(LLVMValueRef function);

}  // namespace kcheck::inspect
