// Values that step evenly from lane to lane. They are largest and least at the ends, so checking those is
// enough.
#include "devices/emulator/compiler/gangs/widener.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

Value* Long(LaneBuilder& b, Value* value) { return b.CreateSExt(value, b.getInt64Ty()); }

Value* AtLane(LaneBuilder& b, const Stride& stride, Value* lane) {
  return b.CreateAdd(Long(b, stride.first), b.CreateMul(Long(b, stride.step), lane));
}

Value* Exceeds(LaneBuilder& b, Value* number, unsigned bits) {
  return b.CreateICmpUGE(b.CreateAdd(number, b.getInt64(uint64_t{1} << (bits - 1))),
                         b.getInt64(uint64_t{1} << bits));
}

Value* Either(LaneBuilder& b, Value* first, Value* second) {
  return first == b.getInt64(0) || first == second ? second : b.CreateOr(first, second);
}

// The first lane may be below zero and take no part, as in `if (i > 0) x[i - 1u]`. So both kinds count as
// signed.
Stride Extend(LaneBuilder& b, const Extension& extension, llvm::Type* type) {
  const Stride source = b.StrideOf(extension.source);
  Value* wraps = Exceeds(b, AtLane(b, source, b.getInt64(b.width - 1)), extension.bits);
  if (extension.bits < 32) wraps = b.CreateOr(wraps, Exceeds(b, Long(b, source.first), extension.bits));
  Value* wrong = Either(b, source.wrong, b.CreateSExt(wraps, b.getInt64Ty()));
  if (!extension.is_signed) wrong = b.CreateOr(wrong, b.Where(b.CreateIsNeg(b.PartsOf(extension.source)[0])));
  return {b.CreateSExt(source.first, type), b.CreateSExt(source.step, type), wrong};
}

Value* AnyIndexOutside(LaneBuilder& b, const Indexed& offset, Value* limit, uint64_t low_bits) {
  const auto first_from = [&](Value* bytes, int64_t least) {
    Value* index = b.CreateAShr(
        b.CreateAdd(b.CreateSub(bytes, offset.base), b.getInt64((uint64_t{1} << offset.shift) - 1)),
        offset.shift);
    index = b.CreateBinaryIntrinsic(llvm::Intrinsic::smax, index, b.getInt64(least));
    return b.Splat(b.CreateTrunc(b.CreateBinaryIntrinsic(llvm::Intrinsic::smin, index, b.getInt64(INT32_MAX)),
                                 b.getInt32Ty()));
  };
  Value* below = b.CreateICmpSLT(offset.index, first_from(b.getInt64(0), offset.is_unsigned ? 0 : INT32_MIN));
  Value* outside = b.CreateOr(below, b.CreateICmpSGE(offset.index, first_from(limit, INT32_MIN)));
  if (low_bits >> offset.shift == 0)
    return b.CreateIsNotNull(b.CreateOr(b.Where(outside), b.CreateAnd(offset.base, low_bits)));
  Value* bytes = b.CreateShl(offset.index, offset.shift);
  bytes = b.CreateAdd(bytes, b.Splat(b.CreateTrunc(offset.base, b.getInt32Ty())));
  return b.CreateIsNotNull(b.Where(b.CreateOr(outside, b.CreateIsNotNull(b.CreateAnd(bytes, low_bits)))));
}

}  // namespace

std::optional<Indexed> IndexedOf(LaneBuilder& b, llvm::Value* number) {
  using Op = llvm::Instruction;
  auto* instruction = llvm::dyn_cast<Op>(number);
  if (instruction == nullptr || b.divergence.IsUniform(number)) return std::nullopt;
  const unsigned opcode = instruction->getOpcode();
  if (opcode == Op::SExt || opcode == Op::ZExt) {
    Value* source = instruction->getOperand(0);
    if (source->getType()->getIntegerBitWidth() > 32) return std::nullopt;
    return Indexed{b.getInt64(0),
                   b.CreateIntCast(b.PartsOf(source)[0], b.Wide(b.getInt32Ty()), opcode == Op::SExt), 0,
                   opcode == Op::ZExt};
  }
  if (opcode != Op::Add && opcode != Op::Mul && opcode != Op::Shl) return std::nullopt;
  const unsigned side = opcode != Op::Shl && b.divergence.IsUniform(instruction->getOperand(0)) ? 1 : 0;
  Value* other = instruction->getOperand(1 - side);
  std::optional<Indexed> indexed =
      b.divergence.IsUniform(other) ? IndexedOf(b, instruction->getOperand(side)) : std::nullopt;
  if (!indexed) return indexed;
  indexed->base = b.CreateBinOp(static_cast<Op::BinaryOps>(opcode), indexed->base, other);
  if (opcode == Op::Add) return indexed;
  const auto* factor = llvm::dyn_cast<llvm::ConstantInt>(other);
  if (factor == nullptr || (opcode == Op::Mul && !factor->getValue().isPowerOf2())) return std::nullopt;
  indexed->shift += opcode == Op::Mul ? factor->getValue().logBase2() : factor->getLimitedValue(64);
  return indexed->shift < 16 ? indexed : std::nullopt;
}

Stride WidenStride(LaneBuilder& b, llvm::Instruction& instruction) {
  using Op = llvm::Instruction;
  llvm::Type* type = instruction.getType();
  if (PrimitiveOf(&instruction) == Primitive::kLane) return {b.getInt64(0), b.getInt64(1), b.getInt64(0)};
  if (const auto extension = ExtensionOf(instruction)) return Extend(b, *extension, type);
  if (llvm::isa<llvm::SelectInst>(instruction)) {
    const Stride yes = b.StrideOf(instruction.getOperand(1)), no = b.StrideOf(instruction.getOperand(2));
    const auto choose = [&](Value* first, Value* second) {
      return first == second ? first : b.CreateSelect(instruction.getOperand(0), first, second);
    };
    return {choose(yes.first, no.first), choose(yes.step, no.step), choose(yes.wrong, no.wrong)};
  }
  Stride left = b.StrideOf(instruction.getOperand(0));
  if (llvm::isa<llvm::TruncInst>(instruction))
    return {b.CreateTrunc(left.first, type), b.CreateTrunc(left.step, type), left.wrong};
  if (llvm::isa<llvm::FreezeInst>(instruction))
    return {b.CreateFreeze(left.first), b.CreateFreeze(left.step), left.wrong};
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
    return ConstantOf(low_bits) == 0 ? beyond
                                     : b.CreateOr(beyond, b.CreateIsNotNull(b.CreateAnd(number, bits)));
  };
  if (b.divergence.IsUniform(&call)) return is_outside(offset, limit, low_bits);
  if (b.divergence.ShapeOf(offset) == Shape::kVarying && b.divergence.IsUniform(limit)) {
    if (const std::optional<Indexed> indexed = IndexedOf(b, offset))
      return AnyIndexOutside(b, *indexed, limit, ConstantOf(low_bits));
  }
  if (b.divergence.ShapeOf(offset) == Shape::kVarying || !b.divergence.IsUniform(limit))
    return b.CreateIsNotNull(
        b.Where(is_outside(b.PartsOf(offset)[0], b.PartsOf(limit)[0], b.Splat(low_bits))));
  const Stride stride = b.StrideOf(offset);
  Value* last_lane = b.CreateXor(b.CreateBinaryIntrinsic(llvm::Intrinsic::ctlz, b.mask, b.getTrue()), 63);
  Value* first = AtLane(b, stride, b.FirstLane(b.mask));
  Value* last = AtLane(b, stride, last_lane);
  // A huge step could wrap between the ends.
  Value* is_odd =
      b.CreateOr(Exceeds(b, stride.step, 48), b.CreateIsNotNull(b.CreateAnd(stride.step, low_bits)));
  Value* outside = b.CreateOr(is_outside(first, limit, low_bits), b.CreateICmpUGE(last, limit));
  return b.CreateOr({outside, is_odd, b.CreateIsNotNull(b.CreateAnd(stride.wrong, b.mask))});
}

}  // namespace kcheck::emulator
