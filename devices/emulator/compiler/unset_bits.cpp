// Follows unset bits through a kernel's values. Bitwise operations, casts and lanes are exact; arithmetic
// passes on the bits of its operands without their carries.
#include <llvm/IR/InstIterator.h>

#include "devices/emulator/compiler/translator.h"

namespace kcheck::emulator {

// Most values cannot be unset, and their loops then carry no masks.
void Translator::FindValuesThatMayBeUnset() {
  std::vector<const Value*> found;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel_.function)) {
    const Value* pointer =
        llvm::isa<llvm::LoadInst>(instruction) ? instruction.getOperand(0) : AtomicAddress(instruction);
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (pointer != nullptr) {
      const std::optional<uint32_t> only = kernel_.regions.OnlyTarget(pointer);
      if (!only || modes_[*only].has_set_bits) found.push_back(&instruction);
    } else if (call != nullptr && llvm::is_contained({Callee::kUnsetValue, Callee::kMeeting, Callee::kImage},
                                                     Classify(*call->getCalledFunction()))) {
      found.push_back(call);
    } else if (reporting_ && instruction.isIntDivRem()) {
      found.push_back(&instruction);
    }
  }
  while (!found.empty()) {
    const Value* value = found.back();
    found.pop_back();
    if (!may_be_unset_.insert(value).second) continue;
    for (const llvm::User* user : value->users()) {
      if (!llvm::isa<llvm::LoadInst>(user)) found.push_back(user);
    }
  }
}

llvm::Type* Translator::MaskType(llvm::Type* type) {
  if (type->isAggregateType()) return b_.getInt1Ty();
  return type->getWithNewType(b_.getIntNTy(type->getScalarSizeInBits()));
}

Translator::Value* Translator::MaskOf(const Tracked& value) {
  return value.unset != nullptr ? value.unset
                                : llvm::Constant::getNullValue(MaskType(value.value->getType()));
}

Translator::Value* Translator::OriginOf(const Tracked& value) {
  return value.origin != nullptr ? value.origin : b_.getInt64(0);
}

Translator::Value* Translator::OriginAt(uint32_t site, Value* region) {
  return b_.CreateOr(b_.CreateShl(b_.CreateZExt(region, b_.getInt64Ty()), 32), Origin(site, 0));
}

Translator::Value* Translator::AnyBit(Value* mask) {
  return b_.CreateIsNotNull(mask->getType()->isVectorTy() ? b_.CreateOrReduce(mask) : mask);
}

Translator::Value* Translator::Spread(Value* mask, llvm::Type* type) {
  if (mask == nullptr) return nullptr;
  type = MaskType(type);
  if (mask->getType()->getWithNewType(b_.getInt1Ty()) == type->getWithNewType(b_.getInt1Ty())) {
    return b_.CreateSExt(b_.CreateIsNotNull(mask), type);
  }
  return b_.CreateSelect(AnyBit(mask), llvm::Constant::getAllOnesValue(type),
                         llvm::Constant::getNullValue(type));
}

Translator::Value* Translator::Union(Value* a, Value* b) {
  return a == nullptr ? b : b == nullptr ? a : b_.CreateOr(a, b);
}

Translator::Value* Translator::FirstOrigin(llvm::ArrayRef<Tracked> inputs) {
  Value* origin = nullptr;
  for (const Tracked& input : llvm::reverse(inputs)) {
    if (input.unset == nullptr || input.origin == nullptr || input.origin == origin) continue;
    origin = origin == nullptr ? input.origin : b_.CreateSelect(AnyBit(input.unset), input.origin, origin);
  }
  return origin;
}

Translator::Tracked Translator::Depending(Value* value, llvm::ArrayRef<Tracked> inputs) {
  Tracked result{.value = value, .origin = FirstOrigin(inputs)};
  llvm::Type* type = MaskType(value->getType());
  for (const Tracked& input : inputs) {
    if (input.unset == nullptr) continue;
    result.unset =
        Union(result.unset, input.unset->getType() == type ? input.unset : Spread(input.unset, type));
  }
  return result;
}

Translator::Value* Translator::BinaryMask(unsigned opcode, const Tracked& a, const Tracked& b) {
  using Op = llvm::Instruction;
  if (a.unset == nullptr && b.unset == nullptr) return nullptr;
  if (opcode == Op::And || opcode == Op::Or) {
    // A bit that is set to 0, or for `or` to 1, decides the result alone.
    const auto leaves_open = [&](const Tracked& side) {
      Value* value = b_.CreateFreeze(side.value);
      return Union(opcode == Op::And ? value : b_.CreateNot(value), side.unset);
    };
    return b_.CreateAnd(Union(a.unset, b.unset), b_.CreateAnd(leaves_open(a), leaves_open(b)));
  }
  if (opcode == Op::Mul) {  // A zero decides an integer product alone.
    const auto may_be_nonzero = [&](const Tracked& side) {
      return Spread(Union(b_.CreateFreeze(side.value), side.unset), side.value->getType());
    };
    return b_.CreateAnd(Union(a.unset, b.unset), b_.CreateAnd(may_be_nonzero(a), may_be_nonzero(b)));
  }
  if (Op::isShift(opcode)) {
    Value* shifted =
        a.unset == nullptr
            ? nullptr
            : b_.CreateFreeze(b_.CreateBinOp(static_cast<Op::BinaryOps>(opcode), a.unset, b.value));
    return Union(shifted, Spread(b.unset, a.value->getType()));
  }
  return Union(a.unset, b.unset);
}

void Translator::RequireSet(const Tracked& value, Use use, Value* region,
                            llvm::function_ref<uint32_t()> site) {
  if (value.unset == nullptr) return;
  Value* fine = b_.CreateNot(AnyBit(value.unset));
  if (!reporting_) return GiveUpUnless(fine);
  Unless(fine, [&] {
    CallEngine("ReportUnset", b_.getVoidTy(),
               {b_.getInt32(site()), b_.getInt32(static_cast<uint32_t>(use)), region, OriginOf(value)});
  });
}

void Translator::RequireSet(const Tracked& value, Use use) {
  RequireSet(value, use, b_.getInt32(0), [&] { return AddSite({.kind = Site::Kind::kBranch}); });
}

}  // namespace kcheck::emulator
