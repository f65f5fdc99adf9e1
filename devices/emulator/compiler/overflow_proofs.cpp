#include "devices/emulator/compiler/overflow_proofs.h"

#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/Operator.h>
#include <llvm/Support/KnownBits.h>

#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/loop_analyses.h"
#include "devices/emulator/engine.h"

namespace kcheck::emulator {
namespace {

void StateRangesWithinGroup(llvm::Function& kernel) {
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr) continue;
    const Callee callee = Classify(*call->getCalledFunction());
    if (callee == Callee::kSubGroupQuery ||
        (callee == Callee::kWorkItem && PlainName(*call->getCalledFunction()).contains("local"))) {
      const bool is_size = PlainName(*call->getCalledFunction()).ends_with("_size");
      const unsigned bits = call->getType()->getIntegerBitWidth();
      call->addRangeRetAttr({llvm::APInt(bits, is_size ? 1 : 0), llvm::APInt(bits, kMaxWorkGroupSize + 1)});
    }
  }
}

// Scalar evolution takes no vectors. Most signed ones are widened bytes or masked bits.
llvm::ConstantRange RangeOfLanes(const llvm::Value& vector, const llvm::DataLayout& layout) {
  const unsigned bits = vector.getType()->getScalarSizeInBits();
  const unsigned significant = llvm::ComputeMaxSignificantBits(&vector, layout);
  return llvm::ConstantRange::fromKnownBits(llvm::computeKnownBits(&vector, layout), /*IsSigned=*/true)
      .intersectWith(
          llvm::ConstantRange::getNonEmpty(llvm::APInt::getSignedMinValue(significant).sext(bits),
                                           llvm::APInt::getSignedMaxValue(significant).sext(bits) + 1),
          llvm::ConstantRange::Signed);
}

}  // namespace

// The operands' ranges may rest on earlier marks. That is sound, since the first overflow is then still seen.
void UnmarkSafeArithmetic(llvm::Function& kernel) {
  StateRangesWithinGroup(kernel);
  LoopAnalyses analyses(kernel);
  llvm::ScalarEvolution& evolution = analyses.evolution;
  std::vector<llvm::Instruction*> safe;
  for (llvm::Instruction& instruction : llvm::instructions(kernel)) {
    const unsigned opcode = instruction.getOpcode();
    if ((opcode != llvm::Instruction::Add && opcode != llvm::Instruction::Sub &&
         opcode != llvm::Instruction::Mul) ||
        !instruction.hasNoSignedWrap())
      continue;
    const auto range = [&](unsigned operand) {
      llvm::Value* value = instruction.getOperand(operand);
      return value->getType()->isVectorTy() ? RangeOfLanes(*value, kernel.getDataLayout())
                                            : evolution.getSignedRange(evolution.getSCEV(value));
    };
    if (llvm::ConstantRange::makeGuaranteedNoWrapRegion(static_cast<llvm::Instruction::BinaryOps>(opcode),
                                                        range(1),
                                                        llvm::OverflowingBinaryOperator::NoSignedWrap)
            .contains(range(0)))
      safe.push_back(&instruction);
  }
  for (llvm::Instruction* instruction : safe) instruction->setHasNoSignedWrap(false);
}

}  // namespace kcheck::emulator
