// Follows uninitialized bits from variables and memory, through the kernel's values (shadows.h), to where
// they decide something or are stored. Shadow memory holds the inverse, *valid bits*, so fresh pages are
// uninitialized.
#include <llvm/IR/IntrinsicInst.h>

#include "devices/emulator/compiler/block_order.h"
#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/checks/shadows.h"
#include "devices/emulator/compiler/lowering/calls.h"
#include "devices/emulator/compiler/passes.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

class UninitializedBits {
 public:
  explicit UninitializedBits(Instrumenter& b) : b_(b), shadows_(b) {}

  void Run() {
    const std::vector<llvm::Instruction*> instructions = InstructionsInOrder(*b_.function);
    FindValuesThatMayBeUninitialized(instructions);
    std::vector<llvm::PHINode*> phis;
    for (llvm::Instruction* instruction : instructions) {
      b_.SetInsertPoint(instruction);
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(instruction)) {
        if (may_be_uninitialized_.contains(phi)) StartPhi(*phis.emplace_back(phi));
      } else {
        shadows_.Set(instruction, Follow(*instruction));
      }
    }
    for (llvm::PHINode* phi : phis) FinishPhi(*phi);
  }

 private:
  static uint32_t SiteOf(const llvm::Instruction& call) { return ConstantOf(call.getOperand(0)); }

  static std::optional<Located> ReadBy(llvm::Instruction& instruction) {
    const bool reads = llvm::isa<llvm::LoadInst>(instruction) || AtomicAddress(instruction) != nullptr;
    return reads ? LocatedAt(instruction.getOperand(0)) : std::nullopt;
  }

  static bool ReadsImage(const llvm::Instruction& call) {
    return IsCallOf(kReadImage, &call) || IsCallOf(kSampleImage, &call);
  }

  bool HasValidBits(uint32_t site) const {
    return b_.MayReach(site, [](const RegionInfo&, const RegionMode& mode) { return mode.has_valid_bits; });
  }

  bool MayBeInMemory(uint32_t site) const {
    return b_.MayReach(site, [](const RegionInfo& info, const RegionMode&) {
      return info.space == AddressSpace::kGlobal || info.space == AddressSpace::kConstant;
    });
  }

  // A shuffle often names an absent work-item. After any other collective, the quick tier gives up for that.
  bool GivesUninitializedBits(llvm::Instruction& instruction) const {
    if (const auto located = ReadBy(instruction)) return HasValidBits(located->site());
    if (ReadsImage(instruction)) return HasValidBits(SiteOf(instruction));
    if (IsCallOf(kJoinCollective, &instruction))
      return b_.reporting() || !b_.sites[SiteOf(instruction)].uniform;
    return instruction.hasMetadata(kUninitializedValue) || PrimitiveOf(&instruction) == Primitive::kUndefine;
  }

  // Most values cannot be uninitialized, and their loops then carry no shadows.
  void FindValuesThatMayBeUninitialized(const std::vector<llvm::Instruction*>& instructions) {
    auto found = llvm::to_vector_of<Value*>(llvm::make_filter_range(
        instructions, [&](llvm::Instruction* each) { return GivesUninitializedBits(*each); }));
    while (!found.empty()) {
      Value* value = found.pop_back_val();
      if (value->getType()->isVoidTy() || value->getType()->isPointerTy() ||
          !may_be_uninitialized_.insert(value).second)
        continue;
      for (llvm::User* user : value->users()) {
        if (!ReadsImage(*llvm::cast<llvm::Instruction>(user))) found.push_back(user);
      }
    }
  }

  void StartPhi(llvm::PHINode& phi) {
    shadows_.Set(&phi, {b_.CreatePHI(shadows_.TypeFor(phi.getType()), 2),
                        b_.reporting() ? b_.CreatePHI(b_.getInt64Ty(), 2) : nullptr});
  }

  void FinishPhi(llvm::PHINode& phi) {
    const Shadow merged = shadows_.Of(&phi);
    for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
      const Value* incoming = phi.getIncomingValue(i);
      llvm::cast<llvm::PHINode>(merged.bits)->addIncoming(shadows_.BitsOf(incoming), phi.getIncomingBlock(i));
      if (merged.origin != nullptr)
        llvm::cast<llvm::PHINode>(merged.origin)
            ->addIncoming(shadows_.OriginOf(shadows_.Of(incoming)), phi.getIncomingBlock(i));
    }
  }

  Value* OriginAt(uint32_t site, Value* region) {
    if (!b_.reporting()) return nullptr;
    return b_.CreateOr(b_.CreateShl(b_.CreateZExt(region, b_.getInt64Ty()), 32), Origin(site, 0));
  }

  Value* Null() { return llvm::ConstantPointerNull::get(b_.getPtrTy()); }

  Value* ValidBitsAt(const Located& located, bool writes) {
    if (!HasValidBits(located.site())) return Null();
    return CallPrimitive(b_, Primitive::kShadow, b_.getPtrTy(), {located.call, b_.getInt1(writes)});
  }

  // A `site` of 0 stands for a new one.
  void RequireSet(Shadow shadow, Use use, uint32_t site, Value* region) {
    if (shadow.bits == nullptr) return;
    b_.Fault(b_.AnyBit(shadow.bits), "ReportUninitialized", [&]() -> llvm::SmallVector<Value*> {
      return {b_.getInt32(site != 0 ? site : b_.AddSite({.kind = Site::Kind::kBranch})),
              b_.getInt32(static_cast<uint32_t>(use)), region, shadows_.OriginOf(shadow)};
    });
  }

  Shadow Load(const Located& located, llvm::Type* type) {
    if (!HasValidBits(located.site())) return {};
    Value* valid_bits = ValidBitsAt(located, /*writes=*/false);
    Value* bits = b_.CreateNot(b_.CreateLoad(shadows_.TypeFor(type), valid_bits));
    if (b_.reporting() && MayBeInMemory(located.site())) {
      Value* any = b_.AnyBit(bits);
      b_.OnlyIf(any, b_.Engine("LoadUninitialized", b_.getVoidTy(),
                               {b_.getInt32(located.site()), located.region(), valid_bits}));
    }
    return {bits, OriginAt(located.site(), located.region())};
  }

  // Gives those of `bits` that the memory is to keep uninitialized.
  Value* NoteStore(const Located& located, Value* valid_bits, Value* bits, Value* origin) {
    Value* any = b_.AnyBit(bits);
    // The address of a private array's valid bits would keep them out of registers.
    if (b_.IsIn(AddressSpace::kPrivate, located.region()) == b_.getTrue()) valid_bits = Null();
    Value* size = b_.getInt32(b_.layout.getTypeStoreSize(bits->getType()));
    Value* kept =
        b_.OnlyIf(any, b_.Engine("StoreUninitialized", b_.getInt32Ty(),
                                 {b_.getInt32(located.site()), located.region(), valid_bits, size, origin}));
    return b_.CreateSelect(b_.CreateIsNotNull(kept), bits, llvm::Constant::getNullValue(bits->getType()));
  }

  void Store(const Located& located, llvm::Type* type, Shadow shadow) {
    const Site site = b_.sites[located.site()];
    Value* valid_bits = ValidBitsAt(located, /*writes=*/true);
    Value* const none = llvm::Constant::getNullValue(shadows_.TypeFor(type));
    Value* kept = shadow.bits != nullptr ? shadow.bits : none;
    if (shadow.bits != nullptr && site.lane_bytes != 0) {
      kept = none;
      ForEachLane(site.lanes, [&](unsigned lane) {
        Value* bits = b_.CreateExtractElement(shadow.bits, lane);
        if (b_.reporting())
          bits = NoteStore(
              located, valid_bits == Null() ? valid_bits : b_.At(valid_bits, size_t{lane} * site.lane_bytes),
              bits, shadows_.OriginOf(shadow));
        kept = b_.CreateInsertElement(kept, bits, lane);
      });
    } else if (shadow.bits != nullptr && b_.reporting()) {
      kept = NoteStore(located, valid_bits, kept, shadows_.OriginOf(shadow));
    }
    // The quick tier stores no uninitialized bits to global memory, since their origin must be kept.
    if (Value* global = b_.IsIn(AddressSpace::kGlobal, located.region());
        !b_.reporting() && kept != none && global != b_.getFalse()) {
      GiveUpIf(b_, b_.CreateAnd(b_.AnyBit(kept), global));
      if (global == b_.getTrue()) kept = none;
    }
    if (valid_bits != Null()) b_.CreateStore(b_.CreateNot(kept), valid_bits);
  }

  Shadow Update(llvm::Instruction& atomic, const Located& located) {
    llvm::Type* type = atomic.getOperand(1)->getType();
    const Shadow old = Load(located, type), operand = shadows_.Of(atomic.getOperand(1));
    const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic);
    const bool replaces = update != nullptr && update->getOperation() == llvm::AtomicRMWInst::Xchg;
    Store(located, type,
          replaces ? operand
                   : shadows_.Depending(
                         type, {old, operand, shadows_.Of(atomic.getOperand(atomic.getNumOperands() - 1))}));
    return shadows_.Depending(atomic.getType(), old);
  }

  struct CopySource {
    std::optional<Located> located;  // Nothing for a fill.
    Value* valid_bits = nullptr;
  };

  CopySource SourceOf(llvm::MemIntrinsic& call) {
    if (const auto staged = stages_.find(call.getArgOperand(1)); staged != stages_.end())
      return staged->second;
    const std::optional<Located> located = LocatedAt(call.getArgOperand(1));
    return {located, located ? ValidBitsAt(*located, /*writes=*/false) : Null()};
  }

  void NoteCopyFrom(const CopySource& source) {
    const Located located = source.located.value();
    if (b_.reporting() && MayBeInMemory(located.site()))
      b_.Engine("LoadUninitialized", b_.getVoidTy(),
                {b_.getInt32(located.site()), located.region(), source.valid_bits});
  }

  void Stage(llvm::MemIntrinsic& call) {
    CopySource source = SourceOf(call);
    if (source.valid_bits != Null()) {
      NoteCopyFrom(source);
      Value* kept = b_.NewVariable(ConstantOf(call.getLength()));
      b_.CreateMemCpy(kept, {}, std::exchange(source.valid_bits, kept), {}, call.getLength());
    }
    stages_[call.getRawDest()] = source;
  }

  void CopyOrFill(llvm::MemIntrinsic& call) {
    const std::optional<Located> target = LocatedAt(call.getRawDest());
    if (!target) return Stage(call);
    Value* to = ValidBitsAt(*target, /*writes=*/true);
    const CopySource source = SourceOf(call);
    if (source.valid_bits == Null()) {
      if (to != Null()) b_.CreateMemSet(to, b_.getInt8(0xff), call.getLength(), {});
    } else if (MayBeInMemory(target->site())) {
      const Located read = source.located.value();
      b_.Engine("CopyUninitialized", b_.getVoidTy(),
                {b_.getInt32(target->site()), target->region(), to, source.valid_bits,
                 shadows_.OriginOf({.origin = OriginAt(read.site(), read.region())})});
    } else if (to != Null()) {
      NoteCopyFrom(source);
      b_.CreateMemTransferInst(call.getIntrinsicID(), to, {}, source.valid_bits, {}, call.getLength());
    }
  }

  Shadow ReadImage(llvm::Instruction& call) {
    if (!HasValidBits(SiteOf(call))) return {};
    b_.InsertAfter(call);
    Value* components =
        b_.CreateVectorSplat(4, CallForGang(b_, {"TakeUninitializedComponents"}, b_.getInt32Ty(), {}));
    Value* uninitialized = b_.CreateAnd(
        components, llvm::ConstantDataVector::get(b_.getContext(), llvm::ArrayRef<uint32_t>{1, 2, 4, 8}));
    return {b_.CreateSExt(b_.CreateIsNotNull(uninitialized), call.getType()),
            OriginAt(SiteOf(call), b_.getInt32(b_.TargetsOf(SiteOf(call)).find_first()))};
  }

  void WriteImage(llvm::Instruction& call) {
    const Shadow colour = shadows_.Of(call.getOperand(4));
    if (colour.bits == nullptr) return;
    if (!b_.reporting()) return GiveUpIf(b_, b_.AnyBit(colour.bits));
    Value* components =
        b_.CreateZExt(b_.CreateBitCast(b_.CreateIsNotNull(colour.bits), b_.getIntNTy(4)), b_.getInt32Ty());
    b_.Engine("NoteUninitializedComponents", b_.getVoidTy(), {components, shadows_.OriginOf(colour)});
  }

  // The engine gives the value, and its shadow beside it.
  Shadow JoinCollective(llvm::Instruction& call) {
    const Shadow given = shadows_.Of(call.getOperand(2));
    if (given.bits != nullptr) call.setOperand(3, given.bits);
    const bool follows = b_.sites[SiteOf(call)].follows_uninitialized =
        given.bits != nullptr || GivesUninitializedBits(call);
    if (!follows) return {};
    b_.InsertAfter(call);
    return {b_.CreateShuffleVector(&call, {1, 1}), OriginAt(SiteOf(call), b_.getInt32(0))};
  }

  Shadow OfVariable(llvm::Instruction& call) {
    const std::string name = TextOf(call, kUninitializedValue);
    return {llvm::Constant::getAllOnesValue(shadows_.TypeFor(call.getType())),
            b_.reporting() ? b_.getInt64(Origin(b_.AddSite({.kind = Site::Kind::kVariable, .name = name}), 0))
                           : nullptr};
  }

  Shadow FollowPrimitive(llvm::Instruction& call, Primitive primitive) {
    if (primitive == Primitive::kUse)
      RequireSet(shadows_.Of(call.getOperand(3)), static_cast<Use>(ConstantOf(call.getOperand(1))),
                 SiteOf(call), call.getOperand(2));
    if (primitive == Primitive::kIsInitialized)
      call.replaceAllUsesWith(b_.CreateIsNull(shadows_.BitsOf(call.getOperand(0))));
    if (primitive != Primitive::kUndefine) return {};
    const Shadow own{shadows_.Spread(call.getOperand(1), call.getType()),
                     b_.getInt64(Origin(ConstantOf(call.getOperand(2)), 0))};
    return shadows_.Depending(call.getType(), {shadows_.Of(call.getOperand(0)), own});
  }

  Shadow Follow(llvm::Instruction& instruction) {
    if (const Primitive primitive = PrimitiveOf(&instruction); primitive != Primitive::kNone)
      return FollowPrimitive(instruction, primitive);
    if (const auto located = ReadBy(instruction))
      return llvm::isa<llvm::LoadInst>(instruction) ? Load(*located, instruction.getType())
                                                    : Update(instruction, *located);
    if (instruction.hasMetadata(kUninitializedValue)) return OfVariable(instruction);
    if (ReadsImage(instruction)) return ReadImage(instruction);
    if (IsCallOf(kJoinCollective, &instruction)) return JoinCollective(instruction);
    if (IsCallOf(kWriteImage, &instruction)) WriteImage(instruction);
    if (auto* call = llvm::dyn_cast<llvm::MemIntrinsic>(&instruction)) CopyOrFill(*call);
    if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      if (const auto located = LocatedAt(store->getPointerOperand()))
        Store(*located, store->getValueOperand()->getType(), shadows_.Of(store->getValueOperand()));
    }
    return may_be_uninitialized_.contains(&instruction) ? shadows_.Propagate(instruction) : Shadow();
  }

  Instrumenter& b_;
  Shadows shadows_;
  llvm::DenseSet<const Value*> may_be_uninitialized_;
  llvm::DenseMap<const Value*, CopySource> stages_;  // See kStaged.
};

}  // namespace

void CheckUninitializedBits(Instrumenter& b) { UninitializedBits(b).Run(); }

}  // namespace kcheck::emulator
