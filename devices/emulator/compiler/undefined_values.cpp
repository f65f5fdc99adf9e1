// Results that OpenCL does not define. A division by zero gives any value, so its bits count as unset. A
// signed overflow, a conversion out of range and the like give a *doubtful* value: most compilers agree on
// it, so using it is only a risk. A doubt is the site that it came from. It follows whole values, and ends in
// memory. The quick tier only notes that some such result came up.
#include <llvm/IR/InstIterator.h>

#include "devices/emulator/compiler/translator.h"

namespace kcheck::emulator {
namespace {

llvm::Intrinsic::ID OverflowCheck(const llvm::Instruction& instruction) {
  const auto* operation = llvm::dyn_cast<llvm::OverflowingBinaryOperator>(&instruction);
  if (operation == nullptr || !operation->hasNoSignedWrap()) return llvm::Intrinsic::not_intrinsic;
  switch (instruction.getOpcode()) {
    case llvm::Instruction::Add:
      return llvm::Intrinsic::sadd_with_overflow;
    case llvm::Instruction::Sub:
      return llvm::Intrinsic::ssub_with_overflow;
    case llvm::Instruction::Mul:
      return llvm::Intrinsic::smul_with_overflow;
    default:
      return llvm::Intrinsic::not_intrinsic;
  }
}

const llvm::MDNode* DoubtOfBuiltin(const llvm::Instruction& instruction) {
  return llvm::isa<llvm::CallInst>(instruction) ? instruction.getMetadata(kDoubt) : nullptr;
}

bool MayRaiseDoubt(const llvm::Instruction& instruction) {
  return OverflowCheck(instruction) != llvm::Intrinsic::not_intrinsic ||
         llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction) || DoubtOfBuiltin(instruction) != nullptr;
}

bool PassesDoubtOn(const llvm::Instruction& user) {
  return !user.getType()->isVoidTy() && !llvm::isa<llvm::LoadInst>(user) && AtomicAddress(user) == nullptr;
}

}  // namespace

void Translator::FindValuesInDoubt() {
  std::vector<const llvm::Instruction*> found;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel_.function)) {
    if (reporting_ && MayRaiseDoubt(instruction)) found.push_back(&instruction);
  }
  while (!found.empty()) {
    const llvm::Instruction* value = found.back();
    found.pop_back();
    if (!doubts_.try_emplace(value, nullptr).second) continue;
    for (const llvm::User* user : value->users()) {
      if (PassesDoubtOn(*llvm::cast<llvm::Instruction>(user)))
        found.push_back(llvm::cast<llvm::Instruction>(user));
    }
  }
}

Translator::Value* Translator::DoubtOf(const Value* value) {
  Value* doubt = doubts_.lookup(value);
  return doubt != nullptr ? doubt : b_.getInt32(0);
}

void Translator::NoteUndefined(Value* lanes) {
  Value* any = AnyBit(lanes);
  if (any != b_.getFalse())
    b_.CreateStore(b_.CreateOr(b_.CreateLoad(b_.getInt1Ty(), undefined_), any), undefined_);
}

Translator::Tracked Translator::Undefined(Tracked result, Value* lanes, std::string reason) {
  if (!reporting_) return NoteUndefined(lanes), result;
  const Tracked own{
      .unset = Spread(lanes, result.value->getType()),
      .origin = b_.getInt64(Origin(AddSite({.kind = Site::Kind::kUndefined, .name = std::move(reason)}), 0))};
  result.origin = FirstOrigin({result, own});
  result.unset = Union(result.unset, own.unset);
  return result;
}

// The lanes in which the instruction raises a doubt, and why.
std::pair<Translator::Value*, std::string> Translator::OwnDoubt(const llvm::Instruction& instruction) {
  Value* first = Get(instruction.getOperand(0)).value;
  if (const llvm::MDNode* reason = DoubtOfBuiltin(instruction))
    return {Get(instruction.getOperand(1)).value,
            llvm::cast<llvm::MDString>(reason->getOperand(0))->getString().str()};
  if (llvm::isa<llvm::CastInst>(instruction)) {
    return {IsOutOfRange(b_, first, instruction.getType()->getScalarSizeInBits(),
                         llvm::isa<llvm::FPToSIInst>(instruction)),
            kConversionOutOfRange};
  }
  Value* checked =
      b_.CreateBinaryIntrinsic(OverflowCheck(instruction), first, Get(instruction.getOperand(1)).value);
  return {b_.CreateExtractValue(checked, 1), "a signed overflow"};
}

void Translator::FollowDoubts(const llvm::Instruction& instruction, const Tracked& result) {
  Value* doubt = b_.getInt32(0);
  if (MayRaiseDoubt(instruction)) {
    auto [lanes, reason] = OwnDoubt(instruction);
    // What an unset lane holds is no one's choice.
    if (result.unset != nullptr) lanes = b_.CreateAnd(lanes, b_.CreateIsNull(result.unset));
    if (!reporting_) return NoteUndefined(lanes);
    doubt = b_.CreateSelect(AnyBit(lanes),
                            b_.getInt32(AddSite({.kind = Site::Kind::kUndefined, .name = reason})), doubt);
  }
  if (!doubts_.contains(&instruction)) return;
  const auto take = [&](Value* earlier) {
    if (earlier != b_.getInt32(0))
      doubt =
          doubt == b_.getInt32(0) ? earlier : b_.CreateSelect(b_.CreateIsNotNull(earlier), earlier, doubt);
  };
  if (llvm::isa<llvm::SelectInst>(instruction) && !instruction.getOperand(0)->getType()->isVectorTy()) {
    take(b_.CreateSelect(Get(instruction.getOperand(0)).value, DoubtOf(instruction.getOperand(1)),
                         DoubtOf(instruction.getOperand(2))));
    take(DoubtOf(instruction.getOperand(0)));
  } else {
    for (const Value* operand : instruction.operands()) take(DoubtOf(operand));
  }
  doubts_[&instruction] = doubt;
}

void Translator::CheckDoubts(const llvm::Instruction& instruction) {
  const auto check = [&](const Value* value, Use use, const Value* pointer) {
    if (doubts_.lookup(value) == nullptr) return;
    Value* region = pointer != nullptr ? Get(pointer).region : b_.getInt32(0);
    Unless(b_.CreateIsNull(DoubtOf(value)), [&] {
      CallEngine("ReportDoubt", b_.getVoidTy(),
                 {b_.getInt32(AddSite({.kind = Site::Kind::kBranch})),
                  b_.getInt32(static_cast<uint32_t>(use)), region, DoubtOf(value)});
    });
  };
  if (!reporting_) return;
  const Value* address = llvm::getLoadStorePointerOperand(&instruction);
  if (address == nullptr) address = AtomicAddress(instruction);
  if (address != nullptr) {
    check(address, Use::kAddress, address);
    if (!llvm::isa<llvm::LoadInst>(instruction))
      check(instruction.getOperand(llvm::isa<llvm::StoreInst>(instruction) ? 0 : 1), Use::kOutput, address);
  } else if (instruction.isTerminator() && instruction.getNumSuccessors() > 1) {
    check(instruction.getOperand(0), Use::kBranch, nullptr);
  } else if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
             call != nullptr && Classify(*call->getCalledFunction()) == Callee::kImage) {
    for (const Value* argument : call->args()) check(argument, Use::kImage, nullptr);
  }
}

}  // namespace kcheck::emulator
