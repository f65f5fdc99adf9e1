// Builds code on the values of a whole gang, and knows what each value of one work-item has become.
#pragma once

#include "devices/emulator/compiler/gangs/divergence.h"
#include "devices/emulator/compiler/gangs/gangs.h"
#include "devices/emulator/compiler/primitives.h"

namespace kcheck::emulator {

// For each component of one work-item's value, a vector over the lanes. So a float4 has four parts.
using Parts = llvm::SmallVector<llvm::Value*, 4>;

// A strided value has this beside its parts. Whichever is not used is dead code.
struct Stride {
  llvm::Value* first;
  llvm::Value* step;
  llvm::Value* wrong;  // A mask of the lanes for which the two may not hold.
};

unsigned ComponentCount(const llvm::Type* type);

class LaneBuilder : public llvm::IRBuilder<> {
 public:
  using Value = llvm::Value;

  LaneBuilder(llvm::Function& function, unsigned width);

  llvm::Function& function;
  const unsigned width;
  const Divergence divergence;
  Value* mask = nullptr;  // Of the block that is being written: a LaneMask, and never empty.
  bool all_lanes_are_here = false;
  llvm::DenseMap<const Value*, Parts> parts;
  llvm::DenseMap<const Value*, Stride> strides;

  llvm::Type* Wide(llvm::Type* scalar) const {
    return width == 1 ? scalar : llvm::FixedVectorType::get(scalar, width);
  }
  Value* Splat(Value* scalar) { return width == 1 ? scalar : CreateVectorSplat(width, scalar); }
  // These take uniform values too.
  Parts PartsOf(Value* value);
  Stride StrideOf(Value* value);
  // The value of one work-item, from scalars.
  Value* Join(llvm::Type* type, llvm::ArrayRef<Value*> components);

  // The same bits, cut into so many components of that scalar type.
  Parts Repack(const Parts& given, llvm::Type* scalar, unsigned count);

  // The mask of the present lanes in which a condition holds.
  Value* Where(Value* condition);
  // A vector of conditions.
  Value* LanesOf(Value* lanes);
  Value* FirstLane(Value* lanes) { return CreateBinaryIntrinsic(llvm::Intrinsic::cttz, lanes, getTrue()); }

  // Room for any value of a gang. What is put there is used at once, so a few serve the whole function.
  Value* Scratch(unsigned number);

  // Both split the block. `yes` and `no` give equally many values, and the result is those of the one that
  // ran.
  Parts IfElse(Value* condition, llvm::function_ref<Parts()> yes, llvm::function_ref<Parts()> no);
  // `step` gets the lanes that are left, and gives those that it has dealt with.
  void UntilAllLanesAreDone(llvm::function_ref<Value*(Value* left)> step);
  // Runs a copy of the instruction for each lane in turn, and gives its results.
  Parts LaneByLane(llvm::Instruction& instruction);

 private:
  llvm::SmallVector<Value*> scratch_;
};

}  // namespace kcheck::emulator
