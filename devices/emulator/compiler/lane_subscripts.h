// Subscripts of a vector, as in `v[i]`.
#pragma once

#include <llvm/IR/Function.h>

namespace kcheck::emulator {

// Puts a kLaneSubscript call before each that may be past the lanes. Inlining would fold the subscript itself
// where all lanes are equal, or where its index becomes a constant.
void MarkLaneSubscripts(llvm::Function& function);
// Takes out those calls whose index has turned out to be a lane.
void UnmarkSafeLaneSubscripts(llvm::Function& kernel);

// clang reads and writes the whole vector for a lane that is chosen at run time, though other work-items may
// own the other lanes. This accesses the lane alone. The vector's load stays, as kOnlyPlaces, since the whole
// must be aligned and within bounds.
void AccessChosenLanesAlone(llvm::Function& kernel);

}  // namespace kcheck::emulator
