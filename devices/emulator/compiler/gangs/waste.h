// Code by which a gang counts its Group::gang_waste, from rough costs of its blocks.
#pragma once

#include "devices/emulator/compiler/gangs/lane_builder.h"

namespace kcheck::emulator {

class WasteCounter {
 public:
  // `sum` is a variable of 64 bits. The builder stands at the function's start.
  WasteCounter(LaneBuilder& b, llvm::AllocaInst* sum);

  // For the present block, whose instructions are still those of one work-item.
  void Count(llvm::ArrayRef<llvm::Instruction*> block);
  void HandOver();

 private:
  LaneBuilder& b_;
  llvm::AllocaInst* sum_;
};

}  // namespace kcheck::emulator
