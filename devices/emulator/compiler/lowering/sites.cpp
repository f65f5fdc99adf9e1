// Gives each access a site and a kLocate call for its address, and turns each call that the engine provides
// into the engine's own.
#include <llvm/IR/IntrinsicInst.h>

#include "devices/emulator/compiler/block_order.h"
#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/lowering/calls.h"
#include "devices/emulator/compiler/lowering/fields.h"
#include "devices/emulator/compiler/passes.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

Site AccessSite(Instrumenter& b, const llvm::Instruction& access, Site::Kind kind, llvm::Type* type,
                llvm::Align alignment) {
  if (type->isAggregateType()) throw Unsupported("a structure as one value");
  const llvm::SyncScope::ID scope = llvm::getAtomicSyncScopeID(&access).value_or(llvm::SyncScope::System);
  Site site{.kind = kind,
            .within_group = scope != llvm::SyncScope::System,
            .within_sub_group = scope == b.getContext().getOrInsertSyncScopeID(kSubGroupScope),
            .size = static_cast<uint32_t>(b.layout.getTypeStoreSize(type)),
            .alignment = static_cast<uint32_t>(alignment.value())};
  if (site.size > 128) throw Unsupported("vectors of over 128 bytes");
  if (const std::optional<uint32_t> lanes = b.regions.LanesOf(access)) {
    site.lanes = *lanes;
    site.lane_bytes = type->getScalarSizeInBits() / 8;
  }
  return site;
}

Value* Locate(Instrumenter& b, Value* pointer, const Site& site) {
  const uint32_t index = b.AddSite(site, b.regions.Targets(pointer));
  Value *region = b.RegionOf(pointer), *offset = b.OffsetOf(pointer);
  b.NoteUse(offset, Use::kAddress, index, region);
  return CallPrimitive(b, Primitive::kLocate, b.getPtrTy(), {b.getInt32(index), region, offset, b.getTrue()});
}

void NumberLoad(Instrumenter& b, llvm::LoadInst& load) {
  const bool atomic = load.isAtomic() || b.regions.PreparesAtomic(load);
  Site site = AccessSite(b, load, atomic ? Site::Kind::kAtomicRead : Site::Kind::kRead, load.getType(),
                         load.getAlign());
  site.acquires = load.isAtomic();
  load.setOperand(0, Locate(b, load.getPointerOperand(), site));
}

void NumberStore(Instrumenter& b, llvm::StoreInst& store) {
  Site site = AccessSite(b, store, store.isAtomic() ? Site::Kind::kAtomicWrite : Site::Kind::kWrite,
                         store.getValueOperand()->getType(), store.getAlign());
  site.releases = llvm::isReleaseOrStronger(store.getOrdering());
  store.setOperand(1, Locate(b, store.getPointerOperand(), site));
}

// A compare-and-swap is a read until it has succeeded. The next site is the same as a write.
void NumberUpdate(Instrumenter& b, llvm::Instruction& atomic) {
  llvm::Type* type = atomic.getOperand(1)->getType();
  if (type->isPointerTy()) throw Unsupported("atomics on pointers");
  const auto* swap = llvm::dyn_cast<llvm::AtomicCmpXchgInst>(&atomic);
  Site site = AccessSite(b, atomic, swap != nullptr ? Site::Kind::kAtomicRead : Site::Kind::kAtomicWrite,
                         type, llvm::Align(b.layout.getTypeStoreSize(type)));
  site.acquires = !atomic.use_empty();
  site.releases = llvm::isReleaseOrStronger(
      swap != nullptr ? swap->getSuccessOrdering() : llvm::cast<llvm::AtomicRMWInst>(atomic).getOrdering());
  atomic.setOperand(0, Locate(b, atomic.getOperand(0), site));
  site.kind = Site::Kind::kAtomicWrite;
  if (swap != nullptr) b.AddSite(site);
}

void NumberCopyOrFill(Instrumenter& b, llvm::MemIntrinsic& call) {
  const uint32_t size = ConstantOf(call.getLength());
  if (size == 0) return Replace(call, nullptr);
  const auto site = [&](Site::Kind kind, llvm::MaybeAlign alignment) {
    return Site{
        .kind = kind, .size = size, .alignment = static_cast<uint32_t>(alignment.valueOrOne().value())};
  };
  const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call);
  Value* from = copy != nullptr
                    ? Locate(b, copy->getRawSource(), site(Site::Kind::kRead, copy->getSourceAlign()))
                    : nullptr;
  Site write = site(Site::Kind::kWrite, call.getDestAlign());
  if (copy != nullptr) write.fields = FieldsOf(*copy);
  llvm::MaybeAlign from_alignment = copy != nullptr ? copy->getSourceAlign() : llvm::MaybeAlign();
  if (call.hasMetadata(kStaged)) {
    Value* stage = b.NewVariable(size);
    b.CreateMemCpy(stage, {}, std::exchange(from, stage), std::exchange(from_alignment, {}),
                   b.getInt64(size));
    WaitForSubGroup(b);
  }
  Value* to = Locate(b, call.getRawDest(), write);
  if (copy == nullptr) {
    b.CreateMemSet(to, call.getArgOperand(1), size, call.getDestAlign());
  } else {
    b.CreateMemTransferInst(
        llvm::isa<llvm::MemMoveInst>(copy) ? llvm::Intrinsic::memmove : llvm::Intrinsic::memcpy, to,
        call.getDestAlign(), from, from_alignment, b.getInt64(size));
  }
  call.eraseFromParent();
}

// Gangs need one end, at which all their lanes come together.
void JoinEnds(Instrumenter& b) {
  const std::vector<llvm::Instruction*> instructions = All(*b.function);
  auto* end = llvm::BasicBlock::Create(b.getContext(), "", b.function);
  llvm::ReturnInst::Create(b.getContext(), end);
  for (llvm::Instruction* last : instructions) {
    if (!last->isTerminator()) continue;
    if (llvm::isa<llvm::IndirectBrInst>(last)) throw Unsupported("jumps to computed labels");
    b.SetInsertPoint(last);
    if (last->getNumSuccessors() > 1) b.NoteUse(last->getOperand(0), Use::kBranch);
    if (last->getNumSuccessors() == 0) Replace(*last, b.CreateBr(end));
  }
}

}  // namespace

void NumberSites(Instrumenter& b) {
  for (llvm::Instruction* instruction : InstructionsInOrder(*b.function)) {
    b.SetInsertPoint(instruction);
    if (auto* load = llvm::dyn_cast<llvm::LoadInst>(instruction)) {
      NumberLoad(b, *load);
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(instruction)) {
      NumberStore(b, *store);
    } else if (AtomicAddress(*instruction) != nullptr) {
      NumberUpdate(b, *instruction);
    } else if (auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(instruction)) {
      NumberCopyOrFill(b, *copy);
    } else if (auto* call = llvm::dyn_cast<llvm::CallInst>(instruction)) {
      LowerCall(b, *call);
    } else if (llvm::isa<llvm::AllocaInst>(instruction)) {
      CallPrimitive(b, Primitive::kDeclare, b.getVoidTy(), b.RegionOf(instruction));
    } else if (llvm::isa<llvm::FenceInst>(instruction)) {
      LowerFence(b, {});
      instruction->eraseFromParent();
    }
  }
  JoinEnds(b);
}

}  // namespace kcheck::emulator
