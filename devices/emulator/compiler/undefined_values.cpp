// Results that OpenCL does not define. A division by zero gives any value, so its bits count as unset. A
// signed overflow, a conversion out of range and the like give a *doubtful* value: most compilers agree on
// it, so using it is only a risk. A doubt is the site that it came from. It follows each lane, and ends in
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
  return doubt != nullptr ? doubt
                          : llvm::Constant::getNullValue(value->getType()->getWithNewType(b_.getInt32Ty()));
}

// Where the lanes do not pair off, one doubt stands for all.
Translator::Value* Translator::DoubtAs(Value* doubt, llvm::Type* type) {
  if (doubt->getType() == type) return doubt;
  if (doubt->getType()->isVectorTy()) doubt = b_.CreateIntMaxReduce(doubt);
  const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
  return vector != nullptr ? b_.CreateVectorSplat(vector->getNumElements(), doubt) : doubt;
}

// What an instruction makes of its operands' doubts.
Translator::Value* Translator::InheritedDoubt(const llvm::Instruction& instruction, llvm::Type* type) {
  const auto doubt = [&](unsigned operand) { return DoubtOf(instruction.getOperand(operand)); };
  const auto value = [&](unsigned operand) { return Get(instruction.getOperand(operand)).value; };
  const auto either = [&](Value* a, Value* b) {
    return b_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, a, b);
  };
  Value* const none = llvm::Constant::getNullValue(type);
  const bool fixed_lane =
      llvm::isa<llvm::ConstantInt>(instruction.getOperand(instruction.getNumOperands() - 1));
  if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
    return b_.CreateShuffleVector(
        doubt(0), doubt(1),
        llvm::map_to_vector(shuffle->getShuffleMask(), [](int lane) { return std::max(lane, 0); }));
  }
  if (llvm::isa<llvm::ExtractElementInst>(instruction) && fixed_lane)
    return b_.CreateExtractElement(doubt(0), value(1));
  if (llvm::isa<llvm::InsertElementInst>(instruction) && fixed_lane)
    return b_.CreateInsertElement(doubt(0), doubt(1), value(2));
  if (llvm::isa<llvm::SelectInst>(instruction))
    return either(DoubtAs(doubt(0), type), b_.CreateSelect(value(0), doubt(1), doubt(2)));
  Value* result = none;
  for (unsigned i = 0; i < instruction.getNumOperands(); ++i) {
    if (doubts_.lookup(instruction.getOperand(i)) == nullptr) continue;
    Value* own = DoubtAs(doubt(i), type);
    // clang chooses between vectors with masks.
    if (instruction.getOpcode() == llvm::Instruction::And)
      own = b_.CreateSelect(b_.CreateIsNull(value(1 - i)), none, own);
    result = result == none ? own : either(result, own);
  }
  return result;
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
  Value* doubt = nullptr;
  if (doubts_.contains(&instruction)) doubt = InheritedDoubt(instruction, DoubtOf(&instruction)->getType());
  if (MayRaiseDoubt(instruction)) {
    auto [lanes, reason] = OwnDoubt(instruction);
    // What an unset lane holds is no one's choice.
    if (result.unset != nullptr) lanes = b_.CreateAnd(lanes, b_.CreateIsNull(result.unset));
    if (doubt == nullptr) return NoteUndefined(lanes);
    Value* own =
        llvm::ConstantInt::get(doubt->getType(), AddSite({.kind = Site::Kind::kUndefined, .name = reason}));
    doubt = b_.CreateSelect(b_.CreateAnd(lanes, b_.CreateIsNull(doubt)), own, doubt);
  }
  if (doubt != nullptr) doubts_[&instruction] = doubt;
}

void Translator::CheckDoubts(const llvm::Instruction& instruction) {
  const auto check = [&](const Value* value, Use use, const Value* pointer) {
    if (doubts_.lookup(value) == nullptr) return;
    Value* region = pointer != nullptr ? Get(pointer).region : b_.getInt32(0);
    Value* doubt = DoubtAs(DoubtOf(value), b_.getInt32Ty());
    Unless(b_.CreateIsNull(doubt), [&] {
      CallEngine("ReportDoubt", b_.getVoidTy(),
                 {b_.getInt32(AddSite({.kind = Site::Kind::kBranch})),
                  b_.getInt32(static_cast<uint32_t>(use)), region, doubt});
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
