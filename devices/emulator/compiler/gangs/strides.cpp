// Values that step evenly from lane to lane. They are largest and least at the ends, so checking those is enough.
#include "devices/emulator/compiler/gangs/widener.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

Value* Long(LaneBuilder& b, Value* value) { return b.CreateSExt(value, b.getInt64Ty()); }

Value* AtLane(LaneBuilder& b, const Stride& stride, Value* lane) {
  return b.CreateAdd(Long(b, stride.first), b.CreateMul(Long(b, stride.step), lane));
}

Value* Exceeds(LaneBuilder& b, Value* number, unsigned bits) {
  return b.CreateICmpUGE(b.CreateAdd(number, b.getInt64(uint64_t{1} << (bits - 1))), b.getInt64(uint64_t{1} << bits));
}

Value* Either(LaneBuilder& b, Value* first, Value* second) {
  return first == b.getInt32(0) || first == second ? second : b.CreateOr(first, second);
}

// The first lane may be below zero and take no part, as in `if (i > 0) x[i - 1u]`. So both kinds count as signed.
Stride Extend(LaneBuilder& b, const Extension& extension, llvm::Type* type) {
  const Stride source = b.StrideOf(extension.source);
  Value* wraps = Exceeds(b, AtLane(b, source, b.getInt64(b.width - 1)), extension.bits);
  if (extension.bits < 32) wraps = b.CreateOr(wraps, Exceeds(b, Long(b, source.first), extension.bits));
  Value* wrong = Either(b, source.wrong, b.CreateSExt(wraps, b.getInt32Ty()));
  if (!extension.is_signed) wrong = b.CreateOr(wrong, b.Where(b.CreateIsNeg(b.PartsOf(extension.source)[0])));
  return {b.CreateSExt(source.first, type), b.CreateSExt(source.step, type), wrong};
}

}  // namespace

Stride WidenStride(LaneBuilder& b, llvm::Instruction& instruction) {
  using Op = llvm::Instruction;
  llvm::Type* type = instruction.getType();
  if (PrimitiveOf(&instruction) == Primitive::kLane) return {b.getInt64(0), b.getInt64(1), b.getInt32(0)};
  if (const auto extension = ExtensionOf(instruction)) return Extend(b, *extension, type);
  if (llvm::isa<llvm::SelectInst>(instruction)) {
    const Stride yes = b.StrideOf(instruction.getOperand(1)), no = b.StrideOf(instruction.getOperand(2));
    const auto choose = [&](Value* first, Value* second) { return first == second ? first : b.CreateSelect(instruction.getOperand(0), first, second); };
    return {choose(yes.first, no.first), choose(yes.step, no.step), choose(yes.wrong, no.wrong)};
  }
  Stride left = b.StrideOf(instruction.getOperand(0));
  if (llvm::isa<llvm::TruncInst>(instruction)) return {b.CreateTrunc(left.first, type), b.CreateTrunc(left.step, type), left.wrong};
  if (llvm::isa<llvm::FreezeInst>(instruction)) return {b.CreateFreeze(left.first), b.CreateFreeze(left.step), left.wrong};
  if (!instruction.isBinaryOp()) return left;
  Stride right = b.StrideOf(instruction.getOperand(1));
  const auto opcode = static_cast<Op::BinaryOps>(instruction.getOpcode());
  if (opcode == Op::Mul && b.divergence.IsUniform(instruction.getOperand(0))) std::swap(left, right);
  return {b.CreateBinOp(opcode, left.first, right.first),
          b.CreateBinOp(opcode, left.step, opcode == Op::Add || opcode == Op::Sub ? right.step : right.first),
          Either(b, left.wrong, right.wrong)};
}

llvm::Value* MayOverflowAtEnds(LaneBuilder& b, llvm::CallInst& call) {
  const auto opcode = static_cast<llvm::Instruction::BinaryOps>(ConstantOf(call.getArgOperand(0)));
  const Stride left = b.StrideOf(call.getArgOperand(1)), right = b.StrideOf(call.getArgOperand(2));
  Value* left_last = AtLane(b, left, b.getInt64(b.width - 1));
  Value* right_last = AtLane(b, right, b.getInt64(b.width - 1));
  Value* first = b.CreateBinOp(opcode, Long(b, left.first), Long(b, right.first));
  // One comparison for all, of numbers that are moved to start at zero.
  Value* all = b.getInt64(0);
  for (Value* number : {left_last, right_last, first, b.CreateBinOp(opcode, left_last, right_last)})
    all = b.CreateOr(b.CreateAdd(number, b.getInt64(uint64_t{1} << 31)), all);
  return b.CreateICmpUGT(all, b.getInt64(UINT32_MAX));
}

llvm::Value* AnyLaneOutside(LaneBuilder& b, llvm::CallInst& call) {
  Value *offset = call.getArgOperand(0), *limit = call.getArgOperand(1), *low_bits = call.getArgOperand(2);
  const auto is_outside = [&](Value* number, Value* end, Value* bits) {
    Value* beyond = b.CreateICmpUGE(number, end);
    return ConstantOf(low_bits) == 0 ? beyond : b.CreateOr(beyond, b.CreateIsNotNull(b.CreateAnd(number, bits)));
  };
  if (b.divergence.IsUniform(&call)) return is_outside(offset, limit, low_bits);
  if (b.divergence.ShapeOf(offset) == Shape::kVarying || !b.divergence.IsUniform(limit))
    return b.CreateIsNotNull(b.Where(is_outside(b.PartsOf(offset)[0], b.PartsOf(limit)[0], b.Splat(low_bits))));
  const Stride stride = b.StrideOf(offset);
  Value* last_lane = b.CreateXor(b.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, b.mask, b.getTrue()), 31);
  Value* first = AtLane(b, stride, b.CreateZExt(b.FirstLane(b.mask), b.getInt64Ty()));
  Value* last = AtLane(b, stride, b.CreateZExt(last_lane, b.getInt64Ty()));
  // A huge step could wrap between the ends.
  Value* is_odd = b.CreateOr(Exceeds(b, stride.step, 48), b.CreateIsNotNull(b.CreateAnd(stride.step, low_bits)));
  Value* outside = b.CreateOr(is_outside(first, limit, low_bits), b.CreateICmpUGE(last, limit));
  return b.CreateOr({outside, is_odd, b.CreateIsNotNull(b.CreateAnd(stride.wrong, b.mask))});
}

}  // namespace kcheck::emulator
