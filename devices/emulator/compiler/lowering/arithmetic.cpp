// Gives the board's result, or at least one that does not trap, where LLVM's instructions have none. It keeps
// none of the flags by which LLVM may assume that nothing overflows.
#include <llvm/IR/IntrinsicInst.h>

#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/passes.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

// In OpenCL these give any value, where the host would trap.
void GuardDivision(Instrumenter& b, llvm::Instruction& division) {
  llvm::Type* type = division.getType();
  Value* divisor = division.getOperand(1);
  if (!llvm::isa<llvm::Constant>(divisor)) divisor = b.CreateFreeze(divisor);
  Value* traps = b.CreateIsNull(divisor);
  Value* negates = b.CreateICmpEQ(divisor, llvm::Constant::getAllOnesValue(type));
  if ((division.getOpcode() == llvm::Instruction::SDiv || division.getOpcode() == llvm::Instruction::SRem) &&
      negates != llvm::Constant::getNullValue(negates->getType())) {
    Value* least = llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
    traps = b.CreateOr(traps, b.CreateAnd(negates, b.CreateICmpEQ(division.getOperand(0), least)));
  }
  division.setOperand(1, b.CreateSelect(traps, llvm::ConstantInt::get(type, 1), divisor));
}

// Out of range, GPUs saturate at 32 or 64 bits, whatever the host would do.
Value* Saturated(Instrumenter& b, llvm::Instruction& cast) {
  llvm::Type* type = cast.getType();
  const bool narrow = type->getScalarSizeInBits() < 32;
  return b.CreateTrunc(
      b.CreateIntrinsic(narrow ? type->getWithNewBitWidth(32) : type,
                        narrow || llvm::isa<llvm::FPToSIInst>(cast) ? llvm::Intrinsic::fptosi_sat
                                                                    : llvm::Intrinsic::fptoui_sat,
                        {cast.getOperand(0)}),
      type);
}

Value* Flushed(Instrumenter& b, Value* value) {
  llvm::Type* type = value->getType();
  const llvm::fltSemantics& semantics = type->getScalarType()->getFltSemantics();
  const unsigned width = type->getScalarSizeInBits();
  Value* bits = b.CreateBitCast(value, type->getWithNewType(b.getIntNTy(width)));
  Value* tiny = b.CreateIsNull(b.CreateAnd(bits, llvm::APFloat::getInf(semantics).bitcastToAPInt()));
  Value* sign = b.CreateAnd(bits, llvm::APInt::getSignMask(width));
  return b.CreateBitCast(b.CreateSelect(tiny, sign, bits), type);
}

// Where the processor's mode cannot do it: for half, and for float where it would flush doubles too.
// `flushed` has the results so far, which need not be flushed again.
void FlushDenormals(Instrumenter& b, llvm::Instruction& instruction, llvm::DenseSet<const Value*>& flushed) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const bool converts = llvm::isa<llvm::FPExtInst, llvm::FPTruncInst>(instruction);
  const bool computes = call == nullptr
                            ? converts || llvm::isa<llvm::BinaryOperator, llvm::FCmpInst>(instruction)
                            : call->getCalledFunction()->isDeclaration() &&
                                  Classify(*call->getCalledFunction()) == Callee::kPure &&
                                  call->getIntrinsicID() != llvm::Intrinsic::fabs &&
                                  call->getIntrinsicID() != llvm::Intrinsic::copysign;
  // vload_half and vstore_half, which are conversions, must keep denormals.
  const auto flushes = [&](const Value* value) {
    const llvm::Type* scalar = value->getType()->getScalarType();
    return computes && (scalar->isFloatTy() ? b.plan.flushes_floats_in_code
                                            : scalar->isHalfTy() && b.plan.flushes_halves && !converts);
  };
  for (llvm::Use& operand : instruction.operands()) {
    if (flushes(operand) && !flushed.contains(operand)) operand = Flushed(b, operand);
  }
  if (!flushes(&instruction)) return;
  const llvm::SmallVector<llvm::Use*> uses(llvm::make_pointer_range(instruction.uses()));
  b.InsertAfter(instruction);
  Value* result = Flushed(b, &instruction);
  flushed.insert(result);
  for (llvm::Use* use : uses) use->set(result);
}

// What a check that was left out, or had no need of it, has not taken. Null for other instructions.
Value* WithoutChecks(llvm::Instruction& instruction) {
  const Primitive primitive = PrimitiveOf(&instruction);
  if (primitive == Primitive::kUse || primitive == Primitive::kLaneSubscript) return &instruction;
  if (primitive == Primitive::kIsInitialized) return llvm::Constant::getAllOnesValue(instruction.getType());
  if (primitive == Primitive::kUndefine || instruction.hasMetadata(kDoubt)) return instruction.getOperand(0);
  return instruction.hasMetadata(kUninitializedValue) ? llvm::Constant::getNullValue(instruction.getType())
                                                      : nullptr;
}

}  // namespace

void LowerArithmetic(Instrumenter& b) {
  llvm::DenseSet<const Value*> flushed;
  for (llvm::Instruction* instruction : All(*b.function)) {
    b.SetInsertPoint(instruction);
    instruction->dropPoisonGeneratingAnnotations();
    if (llvm::isa<llvm::FPMathOperator>(instruction)) instruction->copyFastMathFlags(llvm::FastMathFlags());
    if (Value* plain = WithoutChecks(*instruction)) {
      Replace(*instruction, plain);
    } else if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
      Replace(*instruction, Saturated(b, *instruction));
    } else if (instruction->isIntDivRem()) {
      GuardDivision(b, *instruction);
    } else if (llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst>(instruction)) {
      llvm::Use& index = instruction->getOperandUse(instruction->getNumOperands() - 1);
      const unsigned lanes =
          llvm::cast<llvm::FixedVectorType>(instruction->getOperand(0)->getType())->getNumElements();
      index = b.CreateURem(index, llvm::ConstantInt::get(index->getType(), lanes));
    } else {
      FlushDenormals(b, *instruction, flushed);
    }
  }
}

}  // namespace kcheck::emulator
