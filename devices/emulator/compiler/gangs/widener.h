// What one work-item's instructions become in a gang. Each function writes at the builder's insertion point.
#pragma once

#include "devices/emulator/compiler/gangs/lane_builder.h"

namespace kcheck::emulator {

// arithmetic.cpp: for an instruction that only computes, and is not uniform.
Parts WidenArithmetic(LaneBuilder& b, llvm::Instruction& instruction);

// strides.cpp

Stride WidenStride(LaneBuilder& b, llvm::Instruction& instruction);
// A number that is a uniform base, plus a power of two times a 32-bit index. Most addresses are, and their
// lanes then take half the room.
struct Indexed {
  llvm::Value* base;
  llvm::Value* index;
  unsigned shift;
  bool is_unsigned;  // The index must not be negative.
};
std::optional<Indexed> IndexedOf(LaneBuilder& b, llvm::Value* number);
// For kMayOverflow of ints that are strided.
llvm::Value* MayOverflowAtEnds(LaneBuilder& b, llvm::CallInst& call);
// The condition on which a kRequireWithin gives up.
llvm::Value* AnyLaneOutside(LaneBuilder& b, llvm::CallInst& call);

// engine_calls.cpp

Parts WidenLoad(LaneBuilder& b, llvm::LoadInst& load);
void WidenStore(LaneBuilder& b, llvm::StoreInst& store);
// Gives scalars where the result is uniform. `position` grows along the code.
Parts WidenGangCall(LaneBuilder& b, llvm::CallInst& call, const GangFunction& function, unsigned position);

}  // namespace kcheck::emulator
