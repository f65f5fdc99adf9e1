// The translation of loads, stores, atomics and copies. Where a pointer has one region, the usual case is
// checked in line; everything else goes through Access.
#include <fmt/format.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/IR/PatternMatch.h>

#include "devices/emulator/compiler/translator.h"

namespace kcheck::emulator {
namespace {

// The host's address need not be aligned as the board's is.
constexpr llvm::Align kAnywhere;

std::optional<uint32_t> Known(llvm::Value* region) {
  const auto* constant = llvm::dyn_cast<llvm::ConstantInt>(region);
  return constant != nullptr ? std::optional<uint32_t>(constant->getZExtValue()) : std::nullopt;
}

std::vector<std::pair<uint32_t, uint32_t>> FieldsOf(const llvm::MemIntrinsic& copy) {
  std::vector<std::pair<uint32_t, uint32_t>> fields;
  const llvm::MDNode* list = copy.getMetadata(llvm::LLVMContext::MD_tbaa_struct);
  const auto number = [&](unsigned at) {
    return llvm::mdconst::extract<llvm::ConstantInt>(list->getOperand(at))->getZExtValue();
  };
  for (unsigned at = 0; list != nullptr && at + 2 < list->getNumOperands(); at += 3) {
    if (number(at + 1) > 0) fields.emplace_back(number(at), number(at + 1));
  }
  return fields;
}

}  // namespace

Site Translator::AccessSite(Site::Kind kind, uint64_t size, llvm::Align alignment) {
  Site site{.kind = kind,
            .within_group = llvm::getAtomicSyncScopeID(current_) == llvm::SyncScope::SingleThread,
            .size = static_cast<uint32_t>(size),
            .alignment = static_cast<uint32_t>(alignment.value())};
  if (const std::optional<uint32_t> lanes = kernel_.regions.LanesOf(*current_)) {
    site.lanes = *lanes;
    site.lane_bytes = llvm::getLoadStoreType(current_)->getScalarSizeInBits() / 8;
  }
  return site;
}

Translator::Place Translator::PlaceIn(uint32_t region, Value* offset, Value* actual) {
  if (actual == nullptr) actual = b_.getInt32(region);
  const RegionInfo& info = kernel_.plan.regions[region];
  Place start;
  if (info.space != AddressSpace::kPrivate) {
    start.data = RegionField(b_.getPtrTy(), actual, offsetof(Region, data));
    if (modes_[region].has_set_bits) {
      start.set_bits = RegionField(b_.getPtrTy(), actual, offsetof(Region, set_bits));
    }
  } else if (info.in_block) {
    Value* block = Cache("block", b_.getPtrTy(),
                         [this] { return Field(b_.getPtrTy(), item_, offsetof(WorkItem, block)); });
    start = {At(block, info.block_offset), At(block, info.block_offset + info.size)};
  } else {
    Place& place = private_places_[region];
    llvm::Type* bytes = llvm::ArrayType::get(b_.getInt8Ty(), info.size);
    if (place.data == nullptr) place = {NewVariable(bytes), NewVariable(bytes)};
    start = place;
  }
  return {b_.CreatePtrAdd(start.data, offset),
          start.set_bits != nullptr ? b_.CreatePtrAdd(start.set_bits, offset) : nullptr};
}

void Translator::StartLife(uint32_t region) {
  const uint64_t size = kernel_.plan.regions[region].size;
  const Place place = PlaceIn(region, b_.getInt64(0));
  b_.CreateMemSet(place.set_bits, b_.getInt8(0), size, {});
  // After a finding the kernel goes on, and must do the same in every run.
  if (reporting_) b_.CreateMemSet(place.data, b_.getInt8(0), size, {});
}

// A value's bytes, for the check of equal writes. A copy gives their address instead.
Translator::Value* Translator::Staged(Value* written) {
  if (written == nullptr) return llvm::ConstantPointerNull::get(b_.getPtrTy());
  if (written->getType()->isPointerTy()) return written;
  Value* staged = At(group_, offsetof(Group, staged));
  b_.CreateAlignedStore(written, staged, kAnywhere);
  return staged;
}

// Pointers that are swapped between two arrays are common enough to be checked in line.
uint32_t Translator::LikeRegion(const Value* pointer) {
  const llvm::SmallBitVector targets = kernel_.regions.Targets(pointer);
  const int first = std::max(targets.find_first(), 0);
  const RegionInfo& info = kernel_.plan.regions[first];
  for (const unsigned other : targets.set_bits()) {
    const RegionInfo& rival = kernel_.plan.regions[other];
    if (static_cast<int>(other) != first &&
        (info.space == AddressSpace::kPrivate || rival.space != info.space ||
         modes_[other] != modes_[first] || rival.has_atomics != info.has_atomics)) {
      return 0;
    }
  }
  return first;
}

// These are risks, which the quick tier can tell of by itself.
void Translator::CheckPromises(const Tracked& pointer, Value* offset, uint32_t site) {
  if (modes_[pointer.like].aliased)
    CallEngine("NoteReached", b_.getVoidTy(), {b_.getInt32(site), pointer.region, offset});
  const uint64_t promised = kernel_.plan.regions[pointer.like].alignment;
  if (promised == 0 || sites_[site].alignment <= promised || !Known(pointer.region)) return;
  sites_[site].overaligned = pointer.like;
  b_.CreateStore(b_.getInt8(1), At(GroupField(b_.getPtrTy(), offsetof(Group, sites_run)), site));
}

Translator::Place Translator::Locate(const Tracked& pointer, uint32_t site_index, Value* written) {
  RequireSet(pointer, Use::kAddress, pointer.region, [&] { return site_index; });
  const Site site = sites_[site_index];
  Value* offset = b_.CreateSExt(pointer.value, b_.getInt64Ty());
  const auto in_full = [&]() -> Place {
    Value* data = CallEngine("Access", b_.getPtrTy(),
                             {b_.getInt32(site_index), pointer.region, offset, Staged(written)});
    return {data, Field(b_.getPtrTy(), group_, offsetof(Group, accessed_set_bits))};
  };
  const uint32_t region = pointer.like;
  if (region == 0 || (site.writes() && modes_[region].read_only)) {
    Place place = in_full();
    if (Known(pointer.region) && !modes_[region].has_set_bits) place.set_bits = nullptr;
    return place;
  }

  CheckPromises(pointer, offset, site_index);
  const RegionInfo& info = kernel_.plan.regions[region];
  Value* limit = b_.getInt64(info.size >= site.size ? info.size - site.size + 1 : 0);
  if (!Known(pointer.region)) {
    limit = b_.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat,
                                     RegionField(b_.getInt64Ty(), pointer.region, offsetof(Region, size)),
                                     b_.getInt64(site.size - 1));
  } else if (info.kind == RegionInfo::Kind::kArgument) {
    limit = Cache(fmt::format("limit {} {}", region, site.size), b_.getInt64Ty(),
                  [region, size = site.size, this] {
                    Value* regions = Field(b_.getPtrTy(), group_, offsetof(Group, regions));
                    return b_.CreateBinaryIntrinsic(
                        llvm::Intrinsic::usub_sat,
                        Field(b_.getInt64Ty(), regions, region * sizeof(Region) + offsetof(Region, size)),
                        b_.getInt64(size - 1));
                  });
  }
  Value* fine = b_.CreateAnd(b_.CreateICmpULT(offset, limit),
                             b_.CreateIsNull(b_.CreateAnd(offset, site.alignment - 1)));
  if (!reporting_ || fine == b_.getTrue()) {
    GiveUpUnless(fine);
    Track(pointer, offset, site_index, written);
    return PlaceIn(region, offset, pointer.region);
  }

  llvm::BasicBlock* usual = NewBlock();
  llvm::BasicBlock* faulty = NewBlock();
  llvm::BasicBlock* after = NewBlock();
  b_.CreateCondBr(fine, usual, faulty, llvm::MDBuilder(context_).createLikelyBranchWeights());
  b_.SetInsertPoint(faulty);
  const Place checked = in_full();
  b_.CreateBr(after);
  b_.SetInsertPoint(usual);
  Track(pointer, offset, site_index, written);
  const Place direct = PlaceIn(region, offset, pointer.region);
  usual = b_.GetInsertBlock();
  b_.CreateBr(after);
  b_.SetInsertPoint(after);
  const auto merge = [&](Value* a, Value* b) -> Value* {
    if (a == nullptr) return nullptr;
    llvm::PHINode* phi = b_.CreatePHI(b_.getPtrTy(), 2);
    phi->addIncoming(a, usual);
    phi->addIncoming(b, faulty);
    return phi;
  };
  return {merge(direct.data, checked.data), merge(direct.set_bits, checked.set_bits)};
}

// Only the subscripts of the very element that is accessed count: `(&tile[0][0])[i]` may cross rows. In a
// buffer, a structure's last array is often longer than it is declared.
void Translator::CheckInnerIndices(const Value* address, const Tracked& pointer, uint32_t site) {
  const RegionInfo& info = kernel_.plan.regions[pointer.like];
  const bool is_declared = pointer.like != 0 && info.kind != RegionInfo::Kind::kArgument;
  const auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(address);
  for (; step != nullptr && step->getNumIndices() == 2 &&
         llvm::PatternMatch::match(step->getOperand(1), llvm::PatternMatch::m_Zero());
       step = llvm::dyn_cast<llvm::GetElementPtrInst>(step->getPointerOperand())) {
    const llvm::Type* array = step->getSourceElementType();
    if (!array->isArrayTy() ||
        (is_declared ? layout_.getTypeAllocSize(step->getSourceElementType()) >= info.size
                     : step->hasMetadata(kMayRunOn)))
      continue;
    Value* index = b_.CreateSExt(Get(step->getOperand(2)).value, b_.getInt64Ty());
    Value* extent = b_.getInt64(array->getArrayNumElements());
    Value* fine = b_.CreateICmpULT(index, extent);
    if (!reporting_) {
      GiveUpUnless(fine);
      continue;
    }
    Unless(fine, [&] {
      CallEngine(
          "ReportIndex", b_.getVoidTy(),
          {b_.getInt32(site), pointer.region, b_.CreateSExt(pointer.value, b_.getInt64Ty()), index, extent});
    });
  }
}

bool Translator::MayRace(const Tracked& pointer) {
  const std::optional<uint32_t> region = Known(pointer.region);
  return !region || modes_[*region].tracked;
}

Translator::Value* Translator::IsIn(AddressSpace space, const Tracked& pointer) {
  if (const std::optional<uint32_t> region = Known(pointer.region)) {
    return b_.getInt1(kernel_.plan.regions[*region].space == space);
  }
  return b_.CreateICmpEQ(RegionField(b_.getInt32Ty(), pointer.region, offsetof(Region, space)),
                         b_.getInt32(static_cast<uint32_t>(space)));
}

Translator::Tracked Translator::ReadMask(Value* value, const Place& place, const Tracked& pointer,
                                         uint32_t site) {
  if (place.set_bits == nullptr) return {value};
  Tracked result{.value = value, .unset = b_.CreateNot(Field(MaskType(value->getType()), place.set_bits, 0))};
  if (!reporting_) return result;
  result.origin = OriginAt(site, pointer.region);
  if (IsIn(AddressSpace::kPrivate, pointer) != b_.getTrue() &&
      IsIn(AddressSpace::kLocal, pointer) != b_.getTrue()) {
    Unless(b_.CreateNot(AnyBit(result.unset)), [&] {
      CallEngine("LoadUnset", b_.getVoidTy(), {b_.getInt32(site), pointer.region, place.set_bits});
    });
  }
  return result;
}

void Translator::StoreMask(const Tracked& value, const Tracked& pointer, Value* set_bits, uint32_t site) {
  const auto put = [&](Value* mask) {
    if (set_bits != nullptr) b_.CreateAlignedStore(b_.CreateNot(mask), set_bits, kAnywhere);
  };
  if (value.unset == nullptr) return put(MaskOf(value));
  if (!reporting_) {
    Value* global = IsIn(AddressSpace::kGlobal, pointer);
    if (global != b_.getFalse()) GiveUpUnless(b_.CreateNot(b_.CreateAnd(global, AnyBit(value.unset))));
    return put(global == b_.getTrue() ? llvm::Constant::getNullValue(value.unset->getType()) : value.unset);
  }
  Value* none = llvm::Constant::getNullValue(value.unset->getType());
  put(none);
  Unless(b_.CreateNot(AnyBit(value.unset)), [&] {
    const bool is_private = IsIn(AddressSpace::kPrivate, pointer) == b_.getTrue();
    Value* kept = CallEngine(
        "StoreUnset", b_.getInt32Ty(),
        {b_.getInt32(site), pointer.region, set_bits != nullptr && !is_private ? set_bits : Staged(nullptr),
         b_.getInt32(layout_.getTypeStoreSize(none->getType())), OriginOf(value)});
    put(b_.CreateSelect(b_.CreateIsNotNull(kept), value.unset, none));
  });
}

Translator::Tracked Translator::Load(const llvm::LoadInst& load) {
  if (load.getType()->isAggregateType()) throw Unsupported("a structure as one value");
  const Tracked pointer = Get(load.getPointerOperand());
  const bool atomic = load.isAtomic() || kernel_.regions.PreparesAtomic(load);
  Site site = AccessSite(atomic ? Site::Kind::kAtomicRead : Site::Kind::kRead,
                         layout_.getTypeStoreSize(load.getType()), load.getAlign());
  site.acquires = load.isAtomic();
  const uint32_t index = AddSite(site);
  CheckInnerIndices(load.getPointerOperand(), pointer, index);
  const Place place = Locate(pointer, index, nullptr);
  llvm::LoadInst* value =
      b_.CreateAlignedLoad(HostType(load.getType()), place.data, kAnywhere, load.isVolatile());
  if (load.isAtomic()) {
    value->setAlignment(load.getAlign());
    value->setAtomic(load.getOrdering());
  }
  Tracked result = ReadMask(value, place, pointer, index);
  if (Value* origin = colour_origins_.lookup(load.getPointerOperand())) result.origin = origin;
  return load.getType()->isPointerTy() ? PointerTo(result, load) : result;
}

void Translator::Store(const llvm::StoreInst& store) {
  llvm::Type* type = store.getValueOperand()->getType();
  if (type->isAggregateType()) throw Unsupported("a structure as one value");
  Tracked value = Get(store.getValueOperand());
  if (value.region != nullptr) value.value = AddressOf(value);
  const Tracked pointer = Get(store.getPointerOperand());
  Site site = AccessSite(store.isAtomic() ? Site::Kind::kAtomicWrite : Site::Kind::kWrite,
                         layout_.getTypeStoreSize(type), store.getAlign());
  site.releases = llvm::isReleaseOrStronger(store.getOrdering());
  if (site.size > sizeof(Group::staged)) throw Unsupported("vectors of over 128 bytes");
  const uint32_t index = AddSite(site);
  CheckInnerIndices(store.getPointerOperand(), pointer, index);
  const Place place = Locate(pointer, index, MayRace(pointer) ? value.value : nullptr);
  const auto put = [&](const Tracked& part, size_t at) {
    StoreMask(part, pointer, place.set_bits != nullptr ? At(place.set_bits, at) : nullptr, index);
    return b_.CreateAlignedStore(part.value, At(place.data, at), kAnywhere, store.isVolatile());
  };
  if (site.lane_bytes == 0) {
    llvm::StoreInst* copy = put(value, 0);
    if (store.isAtomic()) {
      copy->setAlignment(store.getAlign());
      copy->setAtomic(store.getOrdering());
    }
    return;
  }
  for (uint32_t lane = 0; lane * site.lane_bytes < site.size; ++lane) {
    if ((site.lanes >> lane & 1) == 0) continue;
    put({.value = b_.CreateExtractElement(value.value, lane),
         .unset = value.unset != nullptr ? b_.CreateExtractElement(value.unset, lane) : nullptr,
         .origin = value.origin},
        lane * site.lane_bytes);
  }
}

Translator::Tracked Translator::Update(const llvm::Instruction& atomic) {
  const auto* update = llvm::dyn_cast<llvm::AtomicRMWInst>(&atomic);
  const Tracked pointer = Get(atomic.getOperand(0));
  const Tracked operand = Get(atomic.getOperand(1));
  const Tracked last = Get(atomic.getOperand(atomic.getNumOperands() - 1));
  if (operand.region != nullptr) throw Unsupported("atomics on pointers");
  const llvm::Align size(layout_.getTypeStoreSize(operand.value->getType()));
  Site site = AccessSite(Site::Kind::kAtomicWrite, size.value(), size);
  site.acquires = !atomic.use_empty();
  site.releases = llvm::isReleaseOrStronger(
      update != nullptr ? update->getOrdering()
                        : llvm::cast<llvm::AtomicCmpXchgInst>(atomic).getSuccessOrdering());
  const uint32_t as_write = AddSite(site);
  // A compare-and-swap is a read until it has succeeded.
  site.kind = Site::Kind::kAtomicRead;
  const uint32_t index = update != nullptr ? as_write : AddSite(site);
  const Place place = Locate(pointer, index, nullptr);
  const Tracked old = ReadMask(operand.value, place, pointer, index);
  const bool replaces = update != nullptr && update->getOperation() == llvm::AtomicRMWInst::Xchg;
  const Tracked stored = replaces ? operand : Depending(operand.value, {old, operand, last});
  StoreMask(stored, pointer, place.set_bits, index);
  constexpr auto kOrder = llvm::AtomicOrdering::SequentiallyConsistent;
  if (update != nullptr) {
    return Depending(b_.CreateAtomicRMW(update->getOperation(), place.data, operand.value, size, kOrder),
                     old);
  }
  Value* found = b_.CreateAtomicCmpXchg(place.data, operand.value, last.value, size, kOrder, kOrder);
  Unless(
      b_.CreateNot(b_.CreateExtractValue(found, 1)), [&] { Locate(pointer, as_write, nullptr); },
      /*is_rare=*/false);
  return Depending(found, old);
}

void Translator::CopyOrFill(const llvm::MemIntrinsic& call) {
  const uint64_t size = llvm::cast<llvm::ConstantInt>(call.getLength())->getZExtValue();
  if (size == 0) return;
  const Tracked target = Get(call.getRawDest());
  Place from;
  Tracked read;
  Value* byte = nullptr;
  if (const auto* copy = llvm::dyn_cast<llvm::MemTransferInst>(&call)) {
    const Tracked source = Get(copy->getRawSource());
    const uint32_t site = AddSite(AccessSite(Site::Kind::kRead, size, copy->getSourceAlign().valueOrOne()));
    from = Locate(source, site, nullptr);
    read = ReadMask(b_.getInt8(0), from, source, site);
  } else {
    byte = Get(call.getArgOperand(1)).value;
    if (MayRace(target)) {
      from.data = NewVariable(llvm::ArrayType::get(b_.getInt8Ty(), size));
      b_.CreateMemSet(from.data, byte, size, {});
    }
  }
  const uint32_t site = AddSite(AccessSite(Site::Kind::kWrite, size, call.getDestAlign().valueOrOne()));
  sites_[site].fields = FieldsOf(call);
  const Place to = Locate(target, site, MayRace(target) ? from.data : nullptr);
  byte != nullptr ? b_.CreateMemSet(to.data, byte, size, {})
                  : b_.CreateMemMove(to.data, {}, from.data, {}, size);

  if (from.set_bits == nullptr) {
    if (to.set_bits != nullptr) b_.CreateMemSet(to.set_bits, b_.getInt8(0xff), size, {});
  } else if (IsIn(AddressSpace::kGlobal, target) != b_.getFalse()) {
    CallEngine("CopyUnset", b_.getVoidTy(),
               {b_.getInt32(site), target.region, to.set_bits != nullptr ? to.set_bits : Staged(nullptr),
                from.set_bits, OriginOf(read)});
  } else if (to.set_bits != nullptr) {
    b_.CreateMemMove(to.set_bits, {}, from.set_bits, {}, size);
  }
}

}  // namespace kcheck::emulator
