// Infinite constants in code that is built with a promise of finite values.
#pragma once

#include <llvm-c/Types.h>

#include <set>

namespace kcheck::inspect {

// The lines of the exponentials that such a constant can reach, as in `m = -INFINITY; exp(m - x)`. It is
// followed through arithmetic and private arrays, but not through a call such as `fmax`, which absorbs it.
std::set<unsigned> ExponentialsOfInfinity(LLVMValueRef function);

}  // namespace kcheck::inspect
