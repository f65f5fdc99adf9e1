// The commonest steps of races.cpp, in line. Whatever they do not cover is a call.
#include <fmt/format.h>

#include "devices/emulator/checks/stamps.h"
#include "devices/emulator/compiler/translator.h"

namespace kcheck::emulator {
namespace {

constexpr uint32_t kMostCellsInLine = 4;
// In a long unrolled kernel, the rest would take longer to compile than they save.
constexpr uint32_t kMostLocalSteps = 96;

}  // namespace

Translator::Value* Translator::FenceStamp(bool global, uint64_t flags, bool own) {
  return Cache(fmt::format("stamp {} {} {}", global, flags, own), b_.getInt64Ty(), [=, this] {
    Value* stamp = Field(b_.getInt64Ty(), group_, offsetof(Group, fence) + (global ? 8 : 0));
    if (own) {
      Value* number =
          b_.CreateZExt(Field(b_.getInt32Ty(), item_, offsetof(WorkItem, number)), b_.getInt64Ty());
      stamp = b_.CreateOr(stamp, b_.CreateShl(number, stamps::kItemShift));
    }
    return b_.CreateOr(stamp, flags);
  });
}

// Without atomics or sub-group barriers, a stamp is from before the fence, or this work-item's own, or a
// conflict.
void Translator::StepLocalCell(Value* cell, bool writes, llvm::function_ref<void()> in_full) {
  Value* reader = Field(b_.getInt64Ty(), cell, offsetof(Cell, reader));
  const auto is_harmless = [&](Value* stamp, uint64_t flags) {
    return b_.CreateOr(b_.CreateICmpULT(stamp, FenceStamp(false, 0, false)),
                       b_.CreateICmpEQ(stamp, FenceStamp(false, flags, true)));
  };
  const auto writer_is_harmless = [&] {
    return is_harmless(Field(b_.getInt64Ty(), cell, offsetof(Cell, writer)), 0);
  };
  if (writes) {
    GiveUpUnless(is_harmless(reader, stamps::kPlainRead));
    Value* first = writer_is_harmless();
    Unless(first, in_full);  // The values may be equal.
    Value* stamp = b_.CreateSelect(first, FenceStamp(false, 0, true),
                                   Field(b_.getInt64Ty(), cell, offsetof(Cell, writer)));
    b_.CreateStore(stamp, At(cell, offsetof(Cell, writer)));
    return;
  }
  Value* shared = FenceStamp(false, stamps::kReadByGroup, false);
  const auto note_read = [&] {
    GiveUpUnless(writer_is_harmless());
    b_.CreateStore(b_.CreateSelect(is_harmless(reader, stamps::kPlainRead),
                                   FenceStamp(false, stamps::kPlainRead, true), shared),
                   At(cell, offsetof(Cell, reader)));
  };
  Unless(b_.CreateICmpEQ(reader, shared), note_read, /*is_rare=*/false);
}

void Translator::Track(const Tracked& pointer, Value* offset, uint32_t site_index, Value* written) {
  const Site site = sites_[site_index];
  const RegionInfo& info = kernel_.plan.regions[pointer.like];
  if (!modes_[pointer.like].tracked || (site.lane_bytes != 0 && site.lanes == 0)) return;
  const bool writes = site.kind == Site::Kind::kWrite;
  const bool atomic = !writes && site.kind != Site::Kind::kRead;
  const auto in_full = [&] {
    llvm::SmallVector<Value*> arguments = {b_.getInt32(site_index), pointer.region, offset};
    if (writes) arguments.push_back(Staged(written));
    CallEngine(atomic ? "TrackAtomic" : writes ? "TrackWrite" : "TrackRead", b_.getVoidTy(), arguments);
  };
  const uint32_t shift = modes_[pointer.like].granule_shift;
  const bool global = info.space != AddressSpace::kLocal;
  const bool steps = !global && !reporting_ && !kernel_.plan.has_sub_group_barriers && !info.has_atomics &&
                     local_steps_ < kMostLocalSteps;
  if (atomic || !kernel_.optimised || kernel_.plan.has_copies || site.size >> shift > kMostCellsInLine ||
      (writes && !steps) || (global && reporting_))
    return in_full();

  Value* first = b_.CreatePtrAdd(RegionField(b_.getPtrTy(), pointer.region, offsetof(Region, cells)),
                                 b_.CreateMul(offset, b_.getInt64(sizeof(Cell) >> shift)));
  Value* unchanged = nullptr;
  for (uint32_t at = 0; at < site.size; at += 1U << shift) {
    if (site.lane_bytes != 0 && (site.lanes >> (at / site.lane_bytes) & 1) == 0) continue;
    Value* cell = At(first, (at >> shift) * sizeof(Cell));
    if (steps) {
      ++local_steps_;
      StepLocalCell(cell, writes, in_full);
      continue;
    }
    // A tile is read many times between two barriers, and only the first two reads change its cells.
    Value* same = b_.CreateICmpEQ(Field(b_.getInt64Ty(), cell, offsetof(Cell, reader)),
                                  FenceStamp(global, stamps::kReadByGroup, false));
    unchanged = unchanged == nullptr ? same : b_.CreateAnd(unchanged, same);
  }
  if (unchanged != nullptr) Unless(unchanged, in_full);
}

}  // namespace kcheck::emulator
