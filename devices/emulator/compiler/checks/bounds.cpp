// Accesses outside their region, misaligned ones, and those against a buffer's flags. Where findings are
// reported, the kernel goes on: a read from outside gives zeros, and a bad write is dropped.
#include "devices/emulator/compiler/passes.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

// The first offset at which the access would not fit.
Value* LimitOf(Instrumenter& b, const Located& located, const Site& site) {
  const std::optional<uint32_t> known = Known(located.region());
  Value* limit = nullptr;
  if (known && b.plan.regions[*known].kind != RegionInfo::Kind::kArgument) {
    limit = b.getInt64(std::max<uint64_t>(b.plan.regions[*known].size + 1, site.size) - site.size);
  } else {
    limit = b.CreateBinaryIntrinsic(llvm::Intrinsic::usub_sat,
                                    b.RegionField(b.getInt64Ty(), located.region(), offsetof(Region, size)),
                                    b.getInt64(site.size - 1));
  }
  if (!site.writes() ||
      !b.MayReach(located.site(), [](const RegionInfo&, const RegionMode& mode) { return mode.read_only; }))
    return limit;
  Value* read_only = b.RegionField(b.getInt8Ty(), located.region(), offsetof(Region, read_only));
  return b.CreateSelect(b.CreateIsNull(read_only), limit, b.getInt64(0));
}

void CheckWriteOnly(Instrumenter& b, const Located& located, Value* inside) {
  const Site& site = b.sites[located.site()];
  // clang reads a whole vector to write one of its lanes.
  if (site.kind == Site::Kind::kWrite || (site.lane_bytes != 0 && site.lanes == 0) ||
      !b.MayReach(located.site(), [](const RegionInfo&, const RegionMode& mode) { return mode.write_only; }))
    return;
  Value* write_only = b.RegionField(b.getInt8Ty(), located.region(), offsetof(Region, write_only));
  b.Fault(b.CreateAnd(inside, b.CreateIsNotNull(write_only)), "ReportWriteOnly",
          [&]() -> llvm::SmallVector<Value*> {
            return {b.getInt32(located.site()), located.region(), located.offset()};
          });
}

}  // namespace

void CheckBounds(Instrumenter& b) {
  for (const Located& located : b.Accesses()) {
    b.SetInsertPoint(located.call);
    const uint32_t index = located.site() + (llvm::isa<llvm::AtomicCmpXchgInst>(located.access()) ? 1 : 0);
    const Site& site = b.sites[index];
    Value *limit = LimitOf(b, located, site), *low_bits = b.getInt64(site.alignment - 1);
    Value* inside = b.CreateICmpULT(located.offset(), limit);
    Value* fine = b.CreateAnd(inside, b.CreateIsNull(b.CreateAnd(located.offset(), low_bits)));
    if (fine == b.getTrue()) continue;
    CheckWriteOnly(b, located, inside);
    if (!b.reporting()) {
      CallPrimitive(b, Primitive::kRequireWithin, b.getVoidTy(), {located.offset(), limit, low_bits});
      continue;
    }
    b.Fault(b.CreateNot(fine), "ReportAccess", [&]() -> llvm::SmallVector<Value*> {
      return {b.getInt32(index), located.region(), located.offset()};
    });
    located.allowed() = site.is_atomic() ? fine : inside;  // The host could trap on a misaligned atomic.
  }
}

}  // namespace kcheck::emulator
