#include "devices/emulator/compiler/checks/shadows.h"

#include <llvm/ADT/SmallVectorExtras.h>

namespace kcheck::emulator {

llvm::Type* Shadows::TypeFor(llvm::Type* type) {
  if (type->isAggregateType()) return b_.getInt1Ty();
  return type->getWithNewType(b_.getIntNTy(type->getScalarSizeInBits()));
}

llvm::Value* Shadows::BitsOf(const Value* value) {
  Value* bits = Of(value).bits;
  return bits != nullptr ? bits : llvm::Constant::getNullValue(TypeFor(value->getType()));
}

llvm::Value* Shadows::Spread(Value* bits, llvm::Type* type) {
  if (bits == nullptr) return nullptr;
  type = TypeFor(type);
  if (bits->getType()->getWithNewType(b_.getInt1Ty()) == type->getWithNewType(b_.getInt1Ty()))
    return b_.CreateSExt(b_.CreateIsNotNull(bits), type);
  return b_.CreateSelect(b_.AnyBit(bits), llvm::Constant::getAllOnesValue(type),
                         llvm::Constant::getNullValue(type));
}

llvm::Value* Shadows::Union(Value* a, Value* b) {
  return a == nullptr ? b : b == nullptr ? a : b_.CreateOr(a, b);
}

llvm::Value* Shadows::FirstOrigin(llvm::ArrayRef<Shadow> inputs) {
  Value* origin = nullptr;
  for (const Shadow& input : llvm::reverse(inputs)) {
    if (input.bits == nullptr || input.origin == nullptr || input.origin == origin) continue;
    origin = origin == nullptr ? input.origin : b_.CreateSelect(b_.AnyBit(input.bits), input.origin, origin);
  }
  return origin;
}

Shadow Shadows::Depending(llvm::Type* type, llvm::ArrayRef<Shadow> inputs) {
  Shadow result{.origin = FirstOrigin(inputs)};
  for (const Shadow& input : inputs) {
    if (input.bits != nullptr)
      result.bits =
          Union(result.bits, input.bits->getType() == TypeFor(type) ? input.bits : Spread(input.bits, type));
  }
  return result;
}

llvm::Value* Shadows::OfBinary(llvm::BinaryOperator& operation) {
  using Op = llvm::Instruction;
  const Op::BinaryOps opcode = operation.getOpcode();
  Value *left = Of(operation.getOperand(0)).bits, *right = Of(operation.getOperand(1)).bits;
  if (Op::isShift(opcode)) {
    Value* shifted =
        left == nullptr ? nullptr : b_.CreateFreeze(b_.CreateBinOp(opcode, left, operation.getOperand(1)));
    return Union(shifted, Spread(right, operation.getType()));
  }
  Value* bits = Union(left, right);
  if (opcode != Op::And && opcode != Op::Or && opcode != Op::Mul) return bits;
  // A bit that is set to 0, or for `or` to 1, decides the result alone. So does a zero in a product.
  for (Value* side : operation.operands()) {
    Value* value = llvm::isa<llvm::Constant>(side) ? side : b_.CreateFreeze(side);
    Value* open = Union(opcode == Op::Or ? b_.CreateNot(value) : value, Of(side).bits);
    bits = b_.CreateAnd(bits, opcode == Op::Mul ? Spread(open, side->getType()) : open);
  }
  return bits;
}

Shadow Shadows::OfSelect(llvm::SelectInst& select) {
  Value* condition = b_.CreateFreeze(select.getCondition());
  const Shadow yes = Of(select.getTrueValue()), no = Of(select.getFalseValue());
  Shadow chosen;
  if (yes.bits != nullptr || no.bits != nullptr) {
    chosen.bits = b_.CreateSelect(condition, BitsOf(select.getTrueValue()), BitsOf(select.getFalseValue()));
    if (b_.reporting())
      chosen.origin = condition->getType()->isVectorTy()
                          ? FirstOrigin({yes, no})
                          : b_.CreateSelect(condition, OriginOf(yes), OriginOf(no));
  }
  return Depending(select.getType(), {Of(select.getCondition()), chosen});
}

// Whatever happens to the lanes happens to their shadows.
Shadow Shadows::OfLanes(llvm::Instruction& instruction) {
  Value* first = instruction.getOperand(0);
  Value* second = instruction.getOperand(llvm::isa<llvm::ExtractElementInst>(instruction) ? 0 : 1);
  Shadow moved{.origin = FirstOrigin({Of(second), Of(first)})};
  if (auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction))
    return {b_.CreateShuffleVector(BitsOf(first), BitsOf(second), shuffle->getShuffleMask()), moved.origin};
  Value* index = instruction.getOperand(instruction.getNumOperands() - 1);
  moved.bits = first == second ? b_.CreateExtractElement(BitsOf(first), index)
                               : b_.CreateInsertElement(BitsOf(first), BitsOf(second), index);
  return Depending(instruction.getType(),
                   {{Spread(Of(index).bits, instruction.getType()), Of(index).origin}, moved});
}

Shadow Shadows::Propagate(llvm::Instruction& instruction) {
  const auto inputs =
      llvm::map_to_vector(instruction.operands(), [&](const Value* operand) { return Of(operand); });
  if (llvm::none_of(inputs, [](const Shadow& input) { return input.bits != nullptr; })) return {};
  if (auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(&instruction))
    return {OfBinary(*operation), FirstOrigin(inputs)};
  if (auto* select = llvm::dyn_cast<llvm::SelectInst>(&instruction)) return OfSelect(*select);
  if (llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst, llvm::ShuffleVectorInst>(instruction))
    return OfLanes(instruction);
  if (llvm::isa<llvm::TruncInst, llvm::ZExtInst, llvm::SExtInst, llvm::BitCastInst>(instruction)) {
    return {b_.CreateCast(llvm::cast<llvm::CastInst>(instruction).getOpcode(), inputs[0].bits,
                          TypeFor(instruction.getType())),
            inputs[0].origin};
  }
  return instruction.hasMetadata(kDoubt) ? inputs[0] : Depending(instruction.getType(), inputs);
}

}  // namespace kcheck::emulator
