// Places that a launch reads through a `const` argument and overwrites through another.
#pragma once

#include <llvm-c/Types.h>

#include <nlohmann/json.hpp>
#include <set>

namespace kcheck::inspect {

// The lines of such reads, where nothing but the source's order keeps a read on its side of the write. So
// `y[i] = 2 * x[i]` has none, and a swap has two. `launch` has "scalars", and "buffers": for each argument
// null, or a buffer's number and an offset into it.
std::set<unsigned> OverwrittenConstReads(LLVMValueRef kernel, const nlohmann::json& launch);

}  // namespace kcheck::inspect
