#include "devices/emulator/compiler/forbidden_trait.h"

#include <llvm/IR/IntrinsicInst.h>

#include "devices/emulator/builtins_contract.h"
#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/primitives.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

const llvm::Function* BuiltinOf(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  const llvm::Function* callee = call != nullptr ? call->getCalledFunction() : nullptr;
  return callee != nullptr && callee->isDeclaration() ? callee : nullptr;
}

// Its result and operands of that type, where it computes and does not only move them.
std::vector<Value*> NumbersOf(llvm::Instruction& instruction, const llvm::Type* scalar) {
  std::vector<Value*> numbers;
  const llvm::Function* builtin = BuiltinOf(instruction);
  if (builtin != nullptr
          ? PlainName(*builtin).starts_with("vload") || PlainName(*builtin).starts_with("vstore")
          : !llvm::isa<llvm::BinaryOperator, llvm::FCmpInst, llvm::FPTruncInst, llvm::FPExtInst>(instruction))
    return numbers;
  numbers.assign(instruction.value_op_begin(), instruction.value_op_end());
  numbers.push_back(&instruction);
  std::erase_if(numbers, [&](const Value* value) { return value->getType()->getScalarType() != scalar; });
  return numbers;
}

// By its bits, since a comparison of floats may itself flush.
Value* IsDenormal(llvm::IRBuilder<>& b, Value* number) {
  llvm::Type* type = number->getType();
  const unsigned size = type->getScalarSizeInBits();
  llvm::Type* bits = type->getWithNewType(b.getIntNTy(size));
  Value* magnitude = b.CreateAnd(b.CreateBitCast(number, bits), (uint64_t{1} << (size - 1)) - 1);
  const uint64_t least_normal = uint64_t{1} << (type->getScalarType()->getFPMantissaWidth() - 1);
  return b.CreateAnd(b.CreateIsNotNull(magnitude),
                     b.CreateICmpULT(magnitude, llvm::ConstantInt::get(bits, least_normal)));
}

// Null for what is no arithmetic on floats.
Value* IsInexact(llvm::IRBuilder<>& b, llvm::Instruction& instruction) {
  if (!instruction.getType()->getScalarType()->isFloatTy()) return nullptr;
  const auto wide = [&](Value* value) {
    return b.CreateFPExt(value, value->getType()->getWithNewType(b.getDoubleTy()));
  };
  const auto operand = [&](unsigned i) { return wide(instruction.getOperand(i)); };
  const llvm::Function* builtin = BuiltinOf(instruction);
  Value* exact = nullptr;
  if (const auto* binary = llvm::dyn_cast<llvm::BinaryOperator>(&instruction)) {
    exact = b.CreateBinOp(binary->getOpcode(), operand(0), operand(1));
  } else if (builtin != nullptr && (builtin->getIntrinsicID() == llvm::Intrinsic::fmuladd ||
                                    PlainName(*builtin) == "mad" || PlainName(*builtin) == "fma")) {
    exact = b.CreateFAdd(b.CreateFMul(operand(0), operand(1)), operand(2));
  }
  return exact != nullptr ? b.CreateFCmpONE(exact, wide(&instruction)) : nullptr;
}

// Conditions, each of one lane or several.
std::vector<Value*> TouchesOf(llvm::IRBuilder<>& b, llvm::Instruction& instruction, Trait trait) {
  std::vector<Value*> touches;
  const llvm::Function* builtin = BuiltinOf(instruction);
  switch (trait) {
    case Trait::kFlushedDenormals:
    case Trait::kFlushedHalves:
      for (Value* number :
           NumbersOf(instruction, trait == Trait::kFlushedHalves ? b.getHalfTy() : b.getFloatTy()))
        touches.push_back(IsDenormal(b, number));
      break;
    case Trait::kRounding:
      if (Value* inexact = IsInexact(b, instruction)) touches.push_back(inexact);
      break;
    case Trait::kHalf:
      if (!NumbersOf(instruction, b.getHalfTy()).empty()) touches.push_back(b.getTrue());
      break;
    case Trait::kSubGroupWidth:
      if (builtin != nullptr && PlainName(*builtin).contains("sub_group")) touches.push_back(b.getTrue());
      break;
  }
  return touches;
}

}  // namespace

void ForbidTrait(llvm::Module& module, Trait trait) {
  llvm::IRBuilder<> b(module.getContext());
  const llvm::FunctionCallee misuse = module.getOrInsertFunction(kMisuse, b.getVoidTy(), b.getInt1Ty());
  llvm::MDNode* reason = llvm::MDNode::get(
      b.getContext(), llvm::MDString::get(b.getContext(), std::string(kForbidTrait).append(Name(trait))));
  for (llvm::Function& function : module) {
    for (llvm::Instruction* instruction : All(function)) {
      if (instruction->isTerminator() || llvm::isa<llvm::PHINode>(instruction)) continue;
      b.SetInsertPoint(instruction->getNextNode());
      b.SetCurrentDebugLocation(instruction->getDebugLoc());
      Value* any = nullptr;
      for (Value* touch : TouchesOf(b, *instruction, trait)) {
        const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(touch->getType());
        for (unsigned i = 0; i < (vector != nullptr ? vector->getNumElements() : 1); ++i) {
          Value* lane = vector != nullptr ? b.CreateExtractElement(touch, i) : touch;
          any = any != nullptr ? b.CreateOr(any, lane) : lane;
        }
      }
      if (any != nullptr) b.CreateCall(misuse, any)->setMetadata(kMisuse, reason);
    }
  }
}

}  // namespace kcheck::emulator
