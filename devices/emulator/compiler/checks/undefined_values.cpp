// Results that OpenCL does not define. A division by zero gives any value, so its bits count as
// uninitialized. A signed overflow, a conversion out of range and the like give a *doubtful* value: most
// compilers agree on it, so using it is only a risk. A doubt is the site that it came from. It follows each
// lane, also through local and private memory (checks/held_doubts.h). The quick tier gives up where any such
// result comes up.
#include <llvm/IR/IntrinsicInst.h>

#include "devices/emulator/compiler/block_order.h"
#include "devices/emulator/compiler/lowering/calls.h"
#include "devices/emulator/compiler/passes.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

bool MayRaiseDoubt(const llvm::Instruction& instruction) {
  using Op = llvm::Instruction;
  return (llvm::is_contained<unsigned>({Op::Add, Op::Sub, Op::Mul}, instruction.getOpcode()) &&
          instruction.hasNoSignedWrap()) ||
         llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction) || instruction.hasMetadata(kDoubt);
}

bool PassesDoubtOn(const llvm::Instruction& user) {
  return (user.getType()->isIntOrIntVectorTy() || user.getType()->isFPOrFPVectorTy()) &&
         AtomicAddress(user) == nullptr;
}

// The access by which the instruction reads memory, and that by which it writes.
std::optional<Located> ReadingAccess(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::MemTransferInst>(instruction)) return LocatedAt(instruction.getOperand(1));
  const bool reads = llvm::isa<llvm::LoadInst>(instruction) || AtomicAddress(instruction) != nullptr;
  return reads ? LocatedAt(instruction.getOperand(0)) : std::nullopt;
}

std::optional<Located> WritingAccess(llvm::Instruction& instruction) {
  if (llvm::isa<llvm::StoreInst>(instruction)) return LocatedAt(instruction.getOperand(1));
  const bool writes = llvm::isa<llvm::MemIntrinsic>(instruction) || AtomicAddress(instruction) != nullptr;
  return writes ? LocatedAt(instruction.getOperand(0)) : std::nullopt;
}

// What a store, an atomic or a fill puts into memory, or where a copy takes it from.
Value* WrittenValue(const llvm::Instruction& instruction) {
  return instruction.getOperand(llvm::isa<llvm::StoreInst>(instruction)           ? 0
                                : llvm::isa<llvm::AtomicCmpXchgInst>(instruction) ? 2
                                                                                  : 1);
}

class Doubts {
 public:
  explicit Doubts(Instrumenter& b) : b_(b), regions_in_doubt_(b.plan.regions.size()) {}

  void Run() {
    const std::vector<llvm::Instruction*> instructions = InstructionsInOrder(*b_.function);
    if (b_.reporting()) FindValuesInDoubt(instructions);
    for (llvm::Instruction* instruction : instructions) {
      b_.SetInsertPoint(instruction);
      if (llvm::isa<llvm::PHINode>(instruction)) {
        if (doubts_.contains(instruction))
          doubts_[instruction] = b_.CreatePHI(DoubtOf(instruction)->getType(), 2);
        continue;
      }
      CheckUses(*instruction);
      if (auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(instruction)) {
        FollowCopyOrFill(*copy);
      } else if (ReadingAccess(*instruction) || WritingAccess(*instruction)) {
        FollowAccess(*instruction);
      } else {
        Follow(*instruction);
      }
    }
    for (llvm::Instruction* instruction : instructions) {
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction); phi != nullptr && doubts_.contains(phi)) {
        for (unsigned i = 0; i < phi->getNumIncomingValues(); ++i)
          llvm::cast<llvm::PHINode>(doubts_[phi])
              ->addIncoming(DoubtOf(phi->getIncomingValue(i)), phi->getIncomingBlock(i));
      }
    }
    for (llvm::Instruction* instruction : instructions) {
      if (instruction->isIntDivRem()) CheckDivision(*instruction);
    }
  }

 private:
  // And the local and private regions that may hold one. Most cannot, and their accesses then cost nothing.
  void FindValuesInDoubt(const std::vector<llvm::Instruction*>& instructions) {
    auto found = llvm::to_vector(
        llvm::make_filter_range(instructions, [](llvm::Instruction* each) { return MayRaiseDoubt(*each); }));
    for (bool spreads = !found.empty(); spreads;) {
      while (!found.empty()) {
        llvm::Instruction* value = found.pop_back_val();
        if (!doubts_.try_emplace(value, nullptr).second) continue;
        for (llvm::User* user : value->users()) {
          if (PassesDoubtOn(*llvm::cast<llvm::Instruction>(user)))
            found.push_back(llvm::cast<llvm::Instruction>(user));
        }
      }
      spreads = SpreadToRegions(instructions);
      for (llvm::Instruction* each : instructions) {
        if (spreads && !each->getType()->isVoidTy() && MayHoldDoubts(ReadingAccess(*each)))
          found.push_back(each);
      }
    }
  }

  // Whether there are now more of them.
  bool SpreadToRegions(const std::vector<llvm::Instruction*>& instructions) {
    const size_t before = regions_in_doubt_.count();
    for (llvm::Instruction* instruction : instructions) {
      const std::optional<Located> write = WritingAccess(*instruction);
      const bool copies_doubts =
          llvm::isa<llvm::MemTransferInst>(instruction) &&
          (MayHoldDoubts(ReadingAccess(*instruction)) || stages_.contains(WrittenValue(*instruction)));
      if (copies_doubts && !write) stages_.insert(instruction->getOperand(0));
      if (!write || !(copies_doubts || doubts_.contains(WrittenValue(*instruction)))) continue;
      for (const unsigned region : b_.TargetsOf(write->site()).set_bits()) {
        const AddressSpace space = b_.plan.regions[region].space;
        if (space == AddressSpace::kLocal || space == AddressSpace::kPrivate) regions_in_doubt_.set(region);
      }
    }
    return regions_in_doubt_.count() != before;
  }

  bool MayHoldDoubts(const std::optional<Located>& access) const {
    return access && b_.TargetsOf(access->site()).anyCommon(regions_in_doubt_);
  }

  // Room for so many doubts. A work-item moves those of one access at a time.
  Value* Room(size_t count) {
    Value*& room = rooms_[count];
    if (room == nullptr) room = b_.NewVariable(count * sizeof(uint32_t));
    return room;
  }

  llvm::CallInst* Move(llvm::StringRef function, const Located& access, size_t count) {
    return b_.Engine(
        function, b_.getVoidTy(),
        {b_.getInt32(access.site()), access.region(), access.offset(), b_.getInt32(count), Room(count)});
  }

  static size_t CountIn(const llvm::Type* doubts) { return doubts->getPrimitiveSizeInBits() / 32; }

  Value* AreAnyHeld() {
    return b_.CreateIsNotNull(
        b_.CreateLoad(b_.getInt8Ty(), b_.At(b_.function->getArg(1), offsetof(Group, holds_doubts))));
  }

  Value* LoadDoubt(const Located& read, llvm::Type* type) {
    Value* held = AreAnyHeld();
    b_.OnlyIf(held, Move("LoadDoubts", read, CountIn(type)));
    return b_.CreateSelect(held, b_.CreateAlignedLoad(type, Room(CountIn(type)), llvm::Align(4)),
                           llvm::Constant::getNullValue(type));
  }

  void FollowAccess(llvm::Instruction& access) {
    const std::optional<Located> read = ReadingAccess(access), write = WritingAccess(access);
    Value* old = nullptr;
    if (read && MayHoldDoubts(read)) doubts_[&access] = old = LoadDoubt(*read, DoubtOf(&access)->getType());
    if (!write || !(MayHoldDoubts(write) || doubts_.lookup(WrittenValue(access)) != nullptr)) return;
    Value* doubt = DoubtOf(WrittenValue(access));
    const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&access);
    if (old != nullptr && (update == nullptr || update->getOperation() != llvm::AtomicRMWInst::Xchg))
      doubt = b_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, old, doubt);
    Value* matters = MayHoldDoubts(write) ? b_.CreateOr(AreAnyHeld(), b_.AnyBit(doubt)) : b_.AnyBit(doubt);
    b_.CreateAlignedStore(doubt, Room(CountIn(doubt->getType())), llvm::Align(4));
    b_.OnlyIf(matters, Move("StoreDoubts", *write, CountIn(doubt->getType())));
  }

  // Each byte takes its own doubt along. Those of a stage wait in their room.
  void FollowCopyOrFill(llvm::MemIntrinsic& call) {
    const std::optional<Located> read = ReadingAccess(call), write = WritingAccess(call);
    const size_t size = ConstantOf(call.getLength());
    if (read && MayHoldDoubts(read)) Move("LoadDoubts", *read, size);
    if (!write) return;
    if (MayHoldDoubts(read) || stages_.contains(WrittenValue(call))) {
      Move("StoreDoubts", *write, size);
    } else if (MayHoldDoubts(write)) {
      b_.CreateStore(DoubtOf(WrittenValue(call)), Room(1));
      Move("StoreDoubts", *write, 1);
    }
  }

  Value* DoubtOf(const Value* value) {
    Value* doubt = doubts_.lookup(value);
    return doubt != nullptr ? doubt
                            : llvm::Constant::getNullValue(value->getType()->getWithNewType(b_.getInt32Ty()));
  }

  // Where the lanes do not pair off, one doubt stands for all.
  Value* DoubtAs(Value* doubt, llvm::Type* type) {
    if (doubt->getType() == type) return doubt;
    if (doubt->getType()->isVectorTy()) doubt = b_.CreateIntMaxReduce(doubt);
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    return vector != nullptr ? b_.CreateVectorSplat(vector->getNumElements(), doubt) : doubt;
  }

  // What an instruction makes of its operands' doubts.
  Value* Inherited(const llvm::Instruction& instruction, llvm::Type* type) {
    const auto doubt = [&](unsigned operand) { return DoubtOf(instruction.getOperand(operand)); };
    const auto either = [&](Value* a, Value* b) {
      return b_.CreateBinaryIntrinsic(llvm::Intrinsic::umax, a, b);
    };
    Value* const none = llvm::Constant::getNullValue(type);
    Value* last = instruction.getOperand(instruction.getNumOperands() - 1);
    if (const auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction))
      return b_.CreateShuffleVector(doubt(0), doubt(1), shuffle->getShuffleMask());
    if (llvm::isa<llvm::ExtractElementInst>(instruction) && Known(last))
      return b_.CreateExtractElement(doubt(0), last);
    if (llvm::isa<llvm::InsertElementInst>(instruction) && Known(last))
      return b_.CreateInsertElement(doubt(0), doubt(1), last);
    if (llvm::isa<llvm::SelectInst>(instruction)) {
      Value* chosen = b_.CreateSelect(instruction.getOperand(0), doubt(1), doubt(2));
      return either(DoubtAs(doubt(0), type), chosen);
    }
    Value* result = none;
    for (unsigned i = 0; i < instruction.getNumOperands(); ++i) {
      if (doubts_.lookup(instruction.getOperand(i)) == nullptr) continue;
      Value* own = DoubtAs(doubt(i), type);
      // clang chooses between vectors with masks.
      if (instruction.getOpcode() == llvm::Instruction::And)
        own = b_.CreateSelect(b_.CreateIsNull(instruction.getOperand(1 - i)), none, own);
      result = result == none ? own : either(result, own);
    }
    return result;
  }

  // The lanes in which the instruction raises a doubt, and why.
  std::pair<Value*, std::string> Raised(llvm::Instruction& instruction, llvm::Type* lanes) {
    Value* first = instruction.getOperand(0);
    if (instruction.hasMetadata(kDoubt)) return {instruction.getOperand(1), TextOf(instruction, kDoubt)};
    if (llvm::isa<llvm::CastInst>(instruction)) {
      return {IsOutOfRange(b_, first, instruction.getType()->getScalarSizeInBits(),
                           llvm::isa<llvm::FPToSIInst>(instruction)),
              kConversionOutOfRange};
    }
    Value* second = instruction.getOperand(1);
    return {b_.reporting() ? Overflows(b_, instruction.getOpcode(), first, second)
                           : CallPrimitive(b_, Primitive::kMayOverflow, lanes,
                                           {b_.getInt32(instruction.getOpcode()), first, second}),
            "a signed overflow"};
  }

  void Follow(llvm::Instruction& instruction) {
    Value* doubt =
        doubts_.contains(&instruction) ? Inherited(instruction, DoubtOf(&instruction)->getType()) : nullptr;
    if (MayRaiseDoubt(instruction)) {
      b_.InsertAfter(instruction);
      llvm::Type* type = instruction.getType()->getWithNewType(b_.getInt1Ty());
      auto [lanes, reason] = Raised(instruction, type);
      // The value of an uninitialized lane is arbitrary, so it is not checked.
      lanes = b_.CreateAnd(lanes, CallPrimitive(b_, Primitive::kIsInitialized, type, &instruction));
      if (doubt == nullptr) return GiveUpIf(b_, b_.AnyBit(lanes));
      Value* own = llvm::ConstantInt::get(doubt->getType(),
                                          b_.AddSite({.kind = Site::Kind::kUndefined, .name = reason}));
      doubt = b_.CreateSelect(b_.CreateAnd(lanes, b_.CreateIsNull(doubt)), own, doubt);
    }
    if (doubt != nullptr) doubts_[&instruction] = doubt;
  }

  void Check(const Value* value, Use use, Value* region) {
    if (doubts_.lookup(value) == nullptr) return;
    Value* doubt = DoubtAs(DoubtOf(value), b_.getInt32Ty());
    b_.Fault(b_.CreateIsNotNull(doubt), "ReportDoubt", [&]() -> llvm::SmallVector<Value*> {
      return {b_.getInt32(b_.AddSite({.kind = Site::Kind::kBranch})), b_.getInt32(static_cast<uint32_t>(use)),
              region, doubt};
    });
  }

  void CheckUses(llvm::Instruction& instruction) {
    if (PrimitiveOf(&instruction) == Primitive::kUse) {
      const auto use = static_cast<Use>(ConstantOf(instruction.getOperand(1)));
      if (use != Use::kPrint) Check(instruction.getOperand(3), use, instruction.getOperand(2));
    } else if (IsCallOf(kWriteImage, &instruction)) {
      Check(instruction.getOperand(4), Use::kOutput,
            b_.getInt32(b_.TargetsOf(ConstantOf(instruction.getOperand(0))).find_first()));
    }
  }

  void CheckDivision(llvm::Instruction& division) {
    b_.InsertAfter(division);
    Value* by_zero = b_.CreateIsNull(division.getOperand(1));
    if (by_zero == llvm::Constant::getNullValue(by_zero->getType())) return;
    if (!b_.reporting()) return GiveUpIf(b_, b_.AnyBit(by_zero));
    const uint32_t site = b_.AddSite({.kind = Site::Kind::kUndefined, .name = "a division by zero"});
    llvm::CallInst* undefined =
        CallPrimitive(b_, Primitive::kUndefine, division.getType(), {&division, by_zero, b_.getInt32(site)});
    division.replaceUsesWithIf(undefined, [&](llvm::Use& use) { return use.getUser() != undefined; });
  }

  Instrumenter& b_;
  llvm::DenseMap<const Value*, Value*> doubts_;  // For all that may have one.
  llvm::SmallBitVector regions_in_doubt_;
  llvm::DenseSet<const Value*> stages_;  // Those that may hold doubts. See kStaged.
  llvm::DenseMap<size_t, Value*> rooms_;
};

}  // namespace

void CheckUndefinedValues(Instrumenter& b) { Doubts(b).Run(); }

}  // namespace kcheck::emulator
