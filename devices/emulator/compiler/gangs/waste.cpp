#include "devices/emulator/compiler/gangs/waste.h"

#include "devices/emulator/checks/state.h"

namespace kcheck::emulator {
namespace {

// Of a call of the engine, and of starting a work-item.
constexpr int64_t kCostOfEngineCall = 30;
// With masks and 64-bit addresses, a vector instruction does about this much.
constexpr int64_t kLanesForOneInstruction = 4;

}  // namespace

WasteCounter::WasteCounter(LaneBuilder& b, llvm::AllocaInst* sum) : b_(b), sum_(sum) {
  b_.CreateStore(b_.getInt64(0), sum_);
}

void WasteCounter::Count(llvm::ArrayRef<llvm::Instruction*> block) {
  int64_t for_one = llvm::isa<llvm::ReturnInst>(block.back()) ? kCostOfEngineCall : 0, for_gang = for_one;
  for (const llvm::Instruction* instruction : block) {
    const int64_t cost = GangFunctionOf(instruction) ? kCostOfEngineCall : 1;
    const bool is_wide =
        cost == 1 && !instruction->isTerminator() && b_.divergence.ShapeOf(instruction) == Shape::kVarying;
    for_one += cost;
    for_gang += is_wide ? b_.width / kLanesForOneInstruction : cost;
  }
  b_.SetInsertPoint(block.back());
  llvm::Value* lanes = b_.CreateUnaryIntrinsic(llvm::Intrinsic::ctpop, b_.mask);
  llvm::Value* waste = b_.CreateSub(b_.getInt64(for_gang), b_.CreateMul(lanes, b_.getInt64(for_one)));
  b_.CreateStore(b_.CreateAdd(b_.CreateLoad(b_.getInt64Ty(), sum_), waste), sum_);
}

void WasteCounter::HandOver() {
  llvm::Value* total =
      b_.CreateConstGEP1_64(b_.getInt8Ty(), b_.function.getArg(1), offsetof(Group, gang_waste));
  b_.CreateStore(b_.CreateAdd(b_.CreateLoad(b_.getInt64Ty(), total), b_.CreateLoad(b_.getInt64Ty(), sum_)),
                 total);
}

}  // namespace kcheck::emulator
