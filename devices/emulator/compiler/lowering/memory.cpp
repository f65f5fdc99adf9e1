// Gives accesses their addresses on the host. Those in a region's memory are computed as numbers, which gangs
// can widen. A small private array is a variable, so that it can come to live in registers.
#include <llvm/IR/IntrinsicInst.h>

#include <map>

#include "devices/emulator/compiler/passes.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

// Fences leave no instruction behind, so atomics must keep their order by themselves. ARM would reorder
// relaxed ones, and a right kernel's results would depend on its threads.
void OrderFully(llvm::Instruction& atomic) {
  constexpr auto kOrder = llvm::AtomicOrdering::SequentiallyConsistent;
  llvm::setAtomicSyncScopeID(&atomic, llvm::SyncScope::System);
  if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&atomic)) load->setOrdering(kOrder);
  if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&atomic)) store->setOrdering(kOrder);
  if (auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic)) update->setOrdering(kOrder);
  if (auto* exchange = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&atomic)) {
    exchange->setSuccessOrdering(kOrder);
    exchange->setFailureOrdering(kOrder);
  }
}

class MemoryLowering {
 public:
  explicit MemoryLowering(Instrumenter& b) : b_(b) {}

  void Run() {
    CopyStructureArguments();
    for (llvm::CallInst* call : AllCalls(*b_.function, Primitive::kDeclare)) {
      b_.SetInsertPoint(call);
      const uint32_t region = ConstantOf(call->getArgOperand(0));
      Fill(region, /*shadow=*/true, 0);
      // After a finding, and in a twin, the kernel goes on. It must do the same in every run.
      if (b_.reporting() || b_.variant.twin != Twin::kNone) Fill(region, /*shadow=*/false, 0);
      call->eraseFromParent();
    }
    for (const Located& located : b_.Accesses()) LowerAccess(located);
  }

 private:
  bool IsVariable(uint32_t region) const {
    const RegionInfo& info = b_.plan.regions[region];
    return region != 0 && info.space == AddressSpace::kPrivate && !info.in_block;
  }

  Value* Base(Value* region, bool shadow) {
    return b_.RegionField(b_.getInt64Ty(), region,
                          shadow ? offsetof(Region, valid_bits) : offsetof(Region, data));
  }

  // A pointer into a variable, or else a number.
  Value* Address(Value* region, Value* offset, bool shadow, bool may_be_in_block) {
    if (const auto known = Known(region); known && IsVariable(*known)) {
      Value*& variable = variables_[{*known, shadow}];
      if (variable == nullptr) variable = b_.NewVariable(b_.plan.regions[*known].size);
      return b_.CreatePtrAdd(variable, offset);
    }
    Value* base = Base(region, shadow);
    if (may_be_in_block) {
      Value* stride = b_.RegionField(b_.getInt64Ty(), region, offsetof(Region, item_stride));
      base = b_.CreateAdd(base, b_.CreateMul(b_.CountedFrom(offsetof(WorkItem, number)), stride));
    }
    return b_.CreateAdd(base, offset);
  }

  Value* Pointer(Value* address) { return b_.CreateBitOrPointerCast(address, b_.getPtrTy()); }
  Value* Start(uint32_t region, bool shadow) {
    return Pointer(Address(b_.getInt32(region), b_.getInt64(0), shadow, true));
  }

  void Fill(uint32_t region, bool shadow, uint8_t byte) {
    b_.CreateMemSet(Start(region, shadow), b_.getInt8(byte), b_.plan.regions[region].size,
                    llvm::Align(IsVariable(region) ? 16 : 1));
  }

  void CopyStructureArguments() {
    for (const llvm::Argument& argument : b_.source.args()) {
      if (!argument.hasByValAttr()) continue;
      b_.SetInsertPoint(b_.function->getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
      const uint32_t region = b_.regions.RegionOf(&argument);
      const llvm::Align alignment(IsVariable(region) ? 16 : 1);
      Value* to = Start(region, /*shadow=*/false);
      b_.CreateMemCpy(to, alignment, b_.ArgumentBytes(argument.getArgNo()), {}, b_.plan.regions[region].size);
      Fill(region, /*shadow=*/true, 0xff);
    }
  }

  // `spare` is the field of Group that stands in where the access leads nowhere.
  Value* Place(const Located& located, bool shadow, size_t spare) {
    Value* address = Address(
        located.region(), located.offset(), shadow,
        b_.MayReach(located.site(), [](const RegionInfo& info, const RegionMode&) { return info.in_block; }));
    Value* allowed = located.allowed();
    if (shadow && b_.MayReach(located.site(),
                              [](const RegionInfo&, const RegionMode& mode) { return !mode.has_valid_bits; }))
      allowed = b_.CreateAnd(allowed, b_.CreateIsNotNull(Base(located.region(), shadow)));
    if (allowed != b_.getTrue())
      address = b_.CreateSelect(allowed, address, b_.GroupField(address->getType(), spare));
    return Pointer(address);
  }

  // clang writes a whole vector for `v.x = 1`, and another work-item may own its other lanes.
  void StoreOnlyLanes(llvm::StoreInst& store, const Site& site, Value* place) {
    b_.SetInsertPoint(&store);
    ForEachLane(site.lanes, [&](unsigned lane) {
      auto* number = llvm::dyn_cast<llvm::IntToPtrInst>(place);
      Value* own =
          number != nullptr
              ? Pointer(b_.CreateAdd(number->getOperand(0), b_.getInt64(size_t{lane} * site.lane_bytes)))
              : b_.At(place, size_t{lane} * site.lane_bytes);
      b_.CreateAlignedStore(b_.CreateExtractElement(store.getValueOperand(), lane), own, llvm::Align(),
                            store.isVolatile());
    });
    store.eraseFromParent();
  }

  // The host's address is aligned as the board's is only in a variable, and once that has been checked.
  void Redirect(llvm::CallInst& call, Value* place, const Site& site) {
    const bool is_aligned = !b_.reporting() && llvm::isa<llvm::GetElementPtrInst>(place);
    const llvm::Align alignment(is_aligned ? std::min(site.alignment, 16U) : 1);
    for (llvm::Use& use : llvm::make_early_inc_range(call.uses())) {
      auto* user = llvm::cast<llvm::Instruction>(use.getUser());
      use = place;
      if (auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(user)) {
        copy->removeParamAttr(use.getOperandNo(), llvm::Attribute::Alignment);
        copy->addParamAttr(use.getOperandNo(), llvm::Attribute::getWithAlignment(b_.getContext(), alignment));
      } else if (llvm::isa<llvm::StoreInst>(user) && site.lane_bytes != 0) {
        StoreOnlyLanes(*llvm::cast<llvm::StoreInst>(user), site, place);
      } else if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(user) && !user->isAtomic()) {
        llvm::setLoadStoreAlignment(user, alignment);
      } else if (user->isAtomic()) {
        OrderFully(*user);
      }
    }
    call.eraseFromParent();
  }

  void LowerAccess(const Located& located) {
    const Site& site = b_.sites[located.site()];
    for (llvm::User* user : llvm::to_vector(located.call->users())) {
      if (PrimitiveOf(user) != Primitive::kShadow) continue;
      auto& shadow = *llvm::cast<llvm::CallInst>(user);
      b_.SetInsertPoint(&shadow);
      const bool writes = ConstantOf(shadow.getArgOperand(1)) != 0;
      Redirect(shadow,
               Place(located, /*shadow=*/true, writes ? offsetof(Group, sink) : offsetof(Group, ones)), site);
    }
    b_.SetInsertPoint(located.call);
    const size_t spare = site.kind == Site::Kind::kRead ? offsetof(Group, zeros) : offsetof(Group, sink);
    Redirect(*located.call, Place(located, /*shadow=*/false, spare), site);
  }

  Instrumenter& b_;
  std::map<std::pair<uint32_t, bool>, Value*> variables_;  // By region: its data, and its valid bits.
};

}  // namespace

void LowerMemory(Instrumenter& b) { MemoryLowering(b).Run(); }

}  // namespace kcheck::emulator
