#include "devices/emulator/compiler/gangs/lane_builder.h"

#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include "devices/emulator/lanes.h"

namespace kcheck::emulator {

unsigned ComponentCount(const llvm::Type* type) {
  if (type->isAggregateType()) throw CannotWiden();
  return type->isVectorTy() ? llvm::cast<llvm::FixedVectorType>(type)->getNumElements() : 1;
}

LaneBuilder::LaneBuilder(llvm::Function& function, unsigned width)
    : IRBuilder(function.getContext()), function(function), width(width), divergence(function, width) {}

Parts LaneBuilder::PartsOf(Value* value) {
  if (!divergence.IsUniform(value)) return parts.at(value);
  if (value->getType()->isPointerTy()) throw CannotWiden();
  Parts splats;
  for (unsigned i = 0; i < ComponentCount(value->getType()); ++i)
    splats.push_back(Splat(value->getType()->isVectorTy() ? CreateExtractElement(value, i) : value));
  return splats;
}

Stride LaneBuilder::StrideOf(Value* value) {
  if (!divergence.IsUniform(value)) return strides.at(value);
  return {value, llvm::Constant::getNullValue(value->getType()), getInt64(0)};
}

llvm::Value* LaneBuilder::Join(llvm::Type* type, llvm::ArrayRef<Value*> components) {
  if (!type->isVectorTy()) return components[0];
  Value* vector = llvm::PoisonValue::get(type);
  for (const auto [index, component] : llvm::enumerate(components))
    vector = CreateInsertElement(vector, component, index);
  return vector;
}

Parts LaneBuilder::Repack(const Parts& given, llvm::Type* scalar, unsigned count) {
  llvm::Type* like = given[0]->getType();
  const unsigned from = like->getScalarSizeInBits(), to = scalar->getPrimitiveSizeInBits();
  if (from == 0 || to == 0) throw CannotWiden();
  llvm::Type* bits = like->getWithNewType(getIntNTy(to));
  Parts repacked;
  for (unsigned start = 0; start < count * to; start += to) {
    Value* part = nullptr;
    for (unsigned at = start / from * from; at < start + to && at / from < given.size(); at += from) {
      Value* piece = CreateBitCast(given[at / from], like->getWithNewType(getIntNTy(from)));
      piece = CreateZExtOrTrunc(at < start ? CreateLShr(piece, start - at) : piece, bits);
      if (at > start) piece = CreateShl(piece, at - start);
      part = part == nullptr ? piece : CreateOr(part, piece);
    }
    repacked.push_back(CreateBitCast(part, like->getWithNewType(scalar)));
  }
  return repacked;
}

// A lane that takes no part may hold poison.
llvm::Value* LaneBuilder::Where(Value* condition) {
  return CreateAnd(CreateZExt(CreateBitCast(CreateFreeze(condition), getIntNTy(width)), getInt64Ty()), mask);
}

llvm::Value* LaneBuilder::LanesOf(Value* lanes) {
  return CreateBitCast(CreateTrunc(lanes, getIntNTy(width)), Wide(getInt1Ty()));
}

llvm::Value* LaneBuilder::Scratch(unsigned number) {
  while (scratch_.size() <= number) {
    scratch_.push_back(
        new llvm::AllocaInst(llvm::ArrayType::get(getInt8Ty(), size_t{128} * std::max(width, kUsualWidth)), 0,
                             nullptr, llvm::Align(64), "", function.getEntryBlock().begin()));
  }
  return scratch_[number];
}

Parts LaneBuilder::IfElse(Value* condition, llvm::function_ref<Parts()> yes, llvm::function_ref<Parts()> no) {
  if (llvm::isa<llvm::ConstantInt>(condition)) return condition == getTrue() ? yes() : no();
  llvm::Instruction* after = &*GetInsertPoint();
  std::array<llvm::Instruction*, 2> ends = {};
  llvm::SplitBlockAndInsertIfThenElse(condition, after, ends.data(), &ends[1]);
  SetInsertPoint(ends[0]);
  const Parts first = yes();
  SetInsertPoint(ends[1]);
  const Parts second = no();
  SetInsertPoint(after);
  Parts merged;
  for (const auto [a, b] : llvm::zip(first, second)) {
    llvm::PHINode* phi = CreatePHI(a->getType(), 2);
    phi->addIncoming(a, ends[0]->getParent());
    phi->addIncoming(b, ends[1]->getParent());
    merged.push_back(phi);
  }
  return merged;
}

void LaneBuilder::UntilAllLanesAreDone(llvm::function_ref<Value*(Value* left)> step) {
  llvm::Instruction* after = &*GetInsertPoint();
  llvm::BasicBlock* before = after->getParent();
  llvm::BasicBlock* loop = before->splitBasicBlock(after);
  loop->splitBasicBlock(after);
  llvm::Instruction* end = loop->getTerminator();
  SetInsertPoint(end);
  llvm::PHINode* left = CreatePHI(getInt64Ty(), 2);
  Value* rest = CreateXor(left, step(left));
  left->addIncoming(mask, before);
  left->addIncoming(rest, end->getParent());
  Replace(*end, CreateCondBr(CreateIsNull(rest), after->getParent(), loop));
  SetInsertPoint(after);
}

Parts LaneBuilder::LaneByLane(llvm::Instruction& instruction) {
  const auto element = [&](unsigned slot, llvm::Type* scalar, unsigned component, Value* lane) {
    if (!llvm::isPowerOf2_32(scalar->getPrimitiveSizeInBits() / 8) || scalar->getPrimitiveSizeInBits() > 64)
      throw CannotWiden();
    return CreateGEP(scalar, Scratch(slot), CreateAdd(lane, getInt64(component * width)));
  };
  for (const llvm::Use& operand : instruction.operands()) {
    if (divergence.IsUniform(operand)) continue;
    for (const auto [index, part] : llvm::enumerate(parts.at(operand)))
      CreateAlignedStore(
          part, element(operand.getOperandNo() + 1, part->getType()->getScalarType(), index, getInt64(0)),
          llvm::Align());
  }
  const unsigned count = instruction.use_empty() ? 0 : ComponentCount(instruction.getType());
  llvm::Type* scalar = instruction.getType()->getScalarType();
  UntilAllLanesAreDone([&](Value* left) {
    Value* lane = FirstLane(left);
    llvm::Instruction* copy = instruction.clone();
    for (llvm::Use& operand : copy->operands()) {
      if (divergence.IsUniform(operand)) continue;
      Parts own;
      for (const auto [index, part] : llvm::enumerate(parts.at(operand))) {
        llvm::Type* type = part->getType()->getScalarType();
        own.push_back(CreateLoad(type, element(operand.getOperandNo() + 1, type, index, lane)));
      }
      operand = CreateBitOrPointerCast(Join(operand->getType(), own), operand->getType());
    }
    Insert(copy);
    for (unsigned index = 0; index < count; ++index)
      CreateStore(copy->getType()->isVectorTy() ? CreateExtractElement(copy, index) : copy,
                  element(0, scalar, index, lane));
    return CreateAnd(left, CreateNeg(left));
  });
  Parts results;
  for (unsigned index = 0; index < count; ++index)
    results.push_back(CreateAlignedLoad(Wide(scalar), element(0, scalar, index, getInt64(0)), llvm::Align()));
  return results;
}

}  // namespace kcheck::emulator
