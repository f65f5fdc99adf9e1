// The translation of arithmetic. It keeps none of the flags by which LLVM may assume that nothing overflows.
#include <fmt/format.h>
#include <llvm/IR/GetElementPtrTypeIterator.h>

#include "devices/emulator/compiler/translator.h"

namespace kcheck::emulator {

// Images, samplers and events are numbers too.
llvm::Type* Translator::HostType(llvm::Type* type) {
  if (type->isPointerTy() || type->isTargetExtTy()) return offset_type_;
  if (type->isPtrOrPtrVectorTy()) throw Unsupported("vectors of pointers");
  return type;
}

Translator::Tracked Translator::Get(const Value* value) {
  if (const auto known = values_.find(value); known != values_.end()) return known->second;
  llvm::Type* type = HostType(value->getType());
  llvm::Constant* zero = llvm::Constant::getNullValue(type);
  const uint32_t region = kernel_.regions.RegionOf(value);
  if (llvm::isa<llvm::ConstantExpr>(value)) throw Unsupported("this constant expression");
  // The address of a function, which a block holds but is never called through, is null.
  if (value->getType()->isPointerTy()) return {.value = zero, .region = b_.getInt32(region), .like = region};
  if (const auto* argument = llvm::dyn_cast<llvm::Argument>(value)) {
    if (region != 0) return {llvm::ConstantInt::get(type, region)};  // An image.
    const size_t offset = kernel_.plan.argument_offsets[argument->getArgNo()];
    return {Cache(fmt::format("argument {}", offset), type, [=, this] {
      return Field(type, Field(b_.getPtrTy(), group_, offsetof(Group, arguments)), offset);
    })};
  }
  if (type != value->getType() || llvm::isa<llvm::UndefValue>(value)) return {zero};
  auto* constant = const_cast<llvm::Constant*>(llvm::cast<llvm::Constant>(value));
  return {llvm::Constant::replaceUndefsWith(constant, llvm::Constant::getNullValue(type->getScalarType()))};
}

Translator::Value* Translator::AddressOf(const Tracked& pointer) {
  if (pointer.region == b_.getInt32(0)) return pointer.value;
  Value* base = RegionField(b_.getInt64Ty(), pointer.region, offsetof(Region, address));
  return b_.CreateAdd(b_.CreateTrunc(base, offset_type_), pointer.value);
}

Translator::Tracked Translator::PointerTo(Tracked address, const llvm::Instruction& pointer) {
  address.region = b_.getInt32(0);
  if (kernel_.regions.OnlyTarget(&pointer)) return address;
  address.region = CallEngine("RegionAt", b_.getInt32Ty(), b_.CreateZExt(address.value, b_.getInt64Ty()));
  Value* base = RegionField(b_.getInt64Ty(), address.region, offsetof(Region, address));
  address.value = b_.CreateSub(address.value, b_.CreateTrunc(base, offset_type_));
  return address;
}

Translator::Value* Translator::Flushed(Value* value) {
  llvm::Type* type = value->getType();
  if (!kernel_.flushes_in_code || !type->getScalarType()->isFloatTy()) return value;
  Value* bits = b_.CreateBitCast(value, MaskType(type));
  Value* tiny = b_.CreateIsNull(b_.CreateAnd(bits, 0x7f800000));
  return b_.CreateBitCast(b_.CreateSelect(tiny, b_.CreateAnd(bits, 0x80000000), bits), type);
}

Translator::Tracked Translator::Binary(const llvm::BinaryOperator& operation) {
  const Tracked a = Get(operation.getOperand(0));
  const Tracked b = Get(operation.getOperand(1));
  const llvm::Instruction::BinaryOps opcode = operation.getOpcode();
  Value* right = b.value;
  Value* by_zero = nullptr;
  if (operation.isIntDivRem()) {  // In OpenCL these give any value, where the host would trap.
    llvm::Type* type = right->getType();
    right = b_.CreateFreeze(right);
    if (llvm::isa<llvm::Constant>(b.value)) right = b.value;
    Value* traps = by_zero = b_.CreateIsNull(right);
    if (opcode == llvm::Instruction::SDiv || opcode == llvm::Instruction::SRem) {
      Value* least =
          llvm::ConstantInt::get(type, llvm::APInt::getSignedMinValue(type->getScalarSizeInBits()));
      traps = b_.CreateOr(traps, b_.CreateAnd(b_.CreateICmpEQ(right, llvm::Constant::getAllOnesValue(type)),
                                              b_.CreateICmpEQ(a.value, least)));
    }
    right = b_.CreateSelect(traps, llvm::ConstantInt::get(type, 1), right);
  }
  const Tracked result{.value = Flushed(b_.CreateBinOp(opcode, Flushed(a.value), Flushed(right))),
                       .unset = BinaryMask(opcode, a, b),
                       .origin = FirstOrigin({a, b})};
  return by_zero != nullptr ? Undefined(result, by_zero, "a division by zero") : result;
}

Translator::Tracked Translator::Cast(const llvm::CastInst& cast) {
  using Op = llvm::Instruction;
  Tracked from = Get(cast.getOperand(0));
  llvm::Type* type = HostType(cast.getType());
  const Op::CastOps opcode = cast.getOpcode();
  if (cast.getSrcTy()->isPointerTy() && cast.getDestTy()->isPointerTy()) return from;
  if (cast.getSrcTy()->isPointerTy() || cast.getDestTy()->isPointerTy()) {
    const Tracked number{
        .value = b_.CreateZExtOrTrunc(from.region != nullptr ? AddressOf(from) : from.value, type),
        .unset = from.unset != nullptr ? b_.CreateZExtOrTrunc(from.unset, type) : nullptr,
        .origin = from.origin};
    return cast.getDestTy()->isPointerTy() ? PointerTo(number, cast) : number;
  }
  if (opcode == Op::Trunc || opcode == Op::ZExt || opcode == Op::SExt || opcode == Op::BitCast) {
    from.value = b_.CreateCast(opcode, from.value, type);
    if (from.unset != nullptr) from.unset = b_.CreateCast(opcode, from.unset, MaskType(type));
    return from;
  }
  if (!type->isIntOrIntVectorTy())
    return Depending(Flushed(b_.CreateCast(opcode, Flushed(from.value), type)), from);
  // Out of range, GPUs saturate at 32 or 64 bits, whatever the host would do.
  const bool narrow = type->getScalarSizeInBits() < 32;
  Value* wide = b_.CreateIntrinsic(
      narrow ? type->getWithNewBitWidth(32) : type,
      narrow || opcode == Op::FPToSI ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat,
      {from.value});
  return Depending(b_.CreateTrunc(wide, type), from);
}

Translator::Tracked Translator::Step(const llvm::GetElementPtrInst& step) {
  const Tracked base = Get(step.getPointerOperand());
  llvm::SmallVector<Tracked> inputs = {base};
  Value* offset = base.value;
  for (auto at = llvm::gep_type_begin(step); at != llvm::gep_type_end(step); ++at) {
    Value* bytes = nullptr;
    if (llvm::StructType* structure = at.getStructTypeOrNull()) {
      const uint64_t field = llvm::cast<llvm::ConstantInt>(at.getOperand())->getZExtValue();
      bytes =
          llvm::ConstantInt::get(offset_type_, layout_.getStructLayout(structure)->getElementOffset(field));
    } else {
      inputs.push_back(Get(at.getOperand()));
      bytes = b_.CreateMul(b_.CreateSExtOrTrunc(inputs.back().value, offset_type_),
                           llvm::ConstantInt::get(offset_type_, at.getSequentialElementStride(layout_)));
    }
    offset = offset == llvm::ConstantInt::get(offset_type_, 0) ? bytes : b_.CreateAdd(offset, bytes);
  }
  Tracked result = Depending(offset, inputs);
  result.region = base.region;
  return result;
}

Translator::Tracked Translator::Select(const Tracked& condition, const Tracked& yes, const Tracked& no) {
  Tracked result{.value = b_.CreateSelect(condition.value, yes.value, no.value)};
  if (yes.region != nullptr) result.region = b_.CreateSelect(condition.value, yes.region, no.region);
  if (yes.unset != nullptr || no.unset != nullptr) {
    result.unset = b_.CreateSelect(b_.CreateFreeze(condition.value), MaskOf(yes), MaskOf(no));
  }
  result.unset = Union(result.unset, Spread(condition.unset, result.value->getType()));
  result.origin = FirstOrigin({condition, yes, no});
  if (result.origin != nullptr && !condition.value->getType()->isVectorTy()) {
    Value* chosen = b_.CreateSelect(condition.value, OriginOf(yes), OriginOf(no));
    result.origin = FirstOrigin({condition, {.unset = result.unset, .origin = chosen}});
  }
  return result;
}

void Translator::CheckLane(Value* index, unsigned lanes) {
  index = b_.CreateSExt(index, b_.getInt64Ty());
  Value* fine = b_.CreateICmpULT(index, b_.getInt64(lanes));
  if (!reporting_ || fine == b_.getTrue()) return GiveUpUnless(fine);
  Unless(fine, [&] {
    CallEngine("ReportLane", b_.getVoidTy(),
               {b_.getInt32(AddSite({.kind = Site::Kind::kBranch})), index, b_.getInt64(lanes)});
  });
}

// Whatever happens to the lanes happens to their masks.
Translator::Tracked Translator::Rearrange(const llvm::Instruction& instruction) {
  const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction);
  const bool extracts = llvm::isa<llvm::ExtractElementInst>(instruction);
  const Tracked first = Get(instruction.getOperand(0));
  const Tracked second = extracts ? first : Get(instruction.getOperand(1));
  Tracked index;
  llvm::SmallVector<int> order;
  if (shuffle != nullptr) {
    for (const int lane : shuffle->getShuffleMask()) order.push_back(std::max(lane, 0));
  } else {
    index = Get(instruction.getOperand(extracts ? 1 : 2));
    const unsigned lanes = llvm::cast<llvm::FixedVectorType>(first.value->getType())->getNumElements();
    CheckLane(index.value, lanes);
    index.value = b_.CreateURem(index.value, llvm::ConstantInt::get(index.value->getType(), lanes));
  }
  const auto apply = [&](Value* a, Value* b) {
    if (shuffle != nullptr) return b_.CreateShuffleVector(a, b, order);
    return extracts ? b_.CreateExtractElement(a, index.value) : b_.CreateInsertElement(a, b, index.value);
  };
  Tracked result{.value = apply(first.value, second.value), .origin = FirstOrigin({index, second, first})};
  if (first.unset != nullptr || second.unset != nullptr) result.unset = apply(MaskOf(first), MaskOf(second));
  result.unset = Union(result.unset, Spread(index.unset, result.value->getType()));
  return result;
}

Translator::Tracked Translator::Compute(const llvm::Instruction& instruction) {
  if (const auto* operation = llvm::dyn_cast<llvm::BinaryOperator>(&instruction)) return Binary(*operation);
  if (const auto* cast = llvm::dyn_cast<llvm::CastInst>(&instruction)) return Cast(*cast);
  if (const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) return Step(*step);
  if (llvm::isa<llvm::ExtractElementInst, llvm::InsertElementInst, llvm::ShuffleVectorInst>(instruction)) {
    return Rearrange(instruction);
  }
  Tracked first = Get(instruction.getOperand(0));
  if (const auto* comparison = llvm::dyn_cast<llvm::CmpInst>(&instruction)) {
    const Tracked second = Get(instruction.getOperand(1));
    const auto number = [&](const Tracked& side) {
      return side.region != nullptr ? AddressOf(side) : Flushed(side.value);
    };
    return Depending(b_.CreateCmp(comparison->getPredicate(), number(first), number(second)),
                     {first, second});
  }
  if (const auto* part = llvm::dyn_cast<llvm::ExtractValueInst>(&instruction)) {
    return Depending(b_.CreateExtractValue(first.value, part->getIndices()), first);
  }
  switch (instruction.getOpcode()) {
    case llvm::Instruction::Select:
      return Select(first, Get(instruction.getOperand(1)), Get(instruction.getOperand(2)));
    case llvm::Instruction::FNeg:
      first.value = b_.CreateFNeg(first.value);
      return first;
    case llvm::Instruction::Freeze:
      first.value = b_.CreateFreeze(first.value);
      return first;
    default:
      throw Unsupported(fmt::format("LLVM's instruction {}", instruction.getOpcodeName()));
  }
}

}  // namespace kcheck::emulator
