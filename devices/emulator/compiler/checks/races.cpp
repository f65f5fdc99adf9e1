// Tells the engine of each access to memory that can race. Images tell it themselves.
#include <llvm/ADT/IntEqClasses.h>
#include <llvm/IR/IntrinsicInst.h>

#include <deque>

#include "devices/emulator/compiler/lowering/calls.h"
#include "devices/emulator/compiler/passes.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

bool FencesLocalMemory(const Instrumenter& b, const llvm::Instruction& instruction) {
  if (!IsCallOf(kWait, &instruction)) return false;
  const Site& site = b.sites[ConstantOf(instruction.getOperand(0))];
  return site.kind == Site::Kind::kBarrier && site.scope == CollectiveScope::kWorkGroup &&
         (Known(instruction.getOperand(1)).value_or(0) & kLocalFence) != 0;
}

// Most tiles are written between two barriers, and only read between the next two. Such a read cannot race,
// once the barriers are known not to diverge. Gives those reads' sites.
llvm::DenseSet<uint32_t> ReadsOfSettledTiles(const Instrumenter& b) {
  // Stretches of code that a path with no barrier joins are one class. A block's first has the block's
  // number.
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> numbers;
  for (const llvm::BasicBlock& block : *b.function) numbers.try_emplace(&block, numbers.size());
  unsigned count = numbers.size();
  llvm::IntEqClasses stretches(count);
  std::vector<std::pair<uint32_t, unsigned>> accesses;  // Sites and stretches.
  for (llvm::BasicBlock& block : *b.function) {
    unsigned stretch = numbers[&block];
    for (llvm::Instruction& instruction : block) {
      if (FencesLocalMemory(b, instruction)) stretches.grow((stretch = count++) + 1);
      if (const auto located = LocatedAt(&instruction)) accesses.emplace_back(located->site(), stretch);
    }
    for (const llvm::BasicBlock* next : llvm::successors(&block)) stretches.join(stretch, numbers[next]);
  }
  stretches.compress();
  llvm::SmallBitVector global(b.plan.regions.size());
  for (size_t region = 0; region < global.size(); ++region)
    global[region] = b.plan.regions[region].space != AddressSpace::kLocal;
  std::vector unsettled(stretches.getNumClasses(), global);
  for (const auto& [site, stretch] : accesses) {
    if (b.sites[site].kind != Site::Kind::kRead) unsettled[stretches[stretch]] |= b.TargetsOf(site);
  }
  llvm::DenseSet<uint32_t> reads;
  for (const auto& [site, stretch] : accesses) {
    if (!b.TargetsOf(site).anyCommon(unsettled[stretches[stretch]])) reads.insert(site);
  }
  return reads;
}

bool AreEqualNumbers(const Value* a, const Value* b, int depth = 12) {
  if (a == b) return true;
  const auto *first = llvm::dyn_cast<llvm::Instruction>(a), *second = llvm::dyn_cast<llvm::Instruction>(b);
  if (depth == 0 || first == nullptr || second == nullptr || !first->isSameOperationAs(second) ||
      llvm::isa<llvm::PHINode, llvm::AllocaInst>(first) ||
      (first->mayReadOrWriteMemory() && !first->hasMetadata(llvm::LLVMContext::MD_invariant_load)))
    return false;
  return llvm::all_of(llvm::zip(first->operands(), second->operands()), [&](const auto& pair) {
    return AreEqualNumbers(std::get<0>(pair), std::get<1>(pair), depth - 1);
  });
}

// In `y[i] += x`, the write can stand for the read. Adds such reads' sites.
void FindReadsBeforeWrites(Instrumenter& b, llvm::DenseSet<uint32_t>& reads) {
  constexpr size_t kMostRemembered = 16;
  for (llvm::BasicBlock& block : *b.function) {
    std::deque<Located> recent;
    for (llvm::Instruction& instruction : block) {
      if (const auto function = GangFunctionOf(&instruction); function && function->waits) recent.clear();
      const std::optional<Located> located = LocatedAt(&instruction);
      if (!located || b.sites[located->site()].lane_bytes != 0) continue;
      Site& site = b.sites[located->site()];
      if (site.kind == Site::Kind::kRead) recent.push_back(*located);
      if (recent.size() > kMostRemembered) recent.pop_front();
      for (const Located& read : recent) {
        if (site.kind != Site::Kind::kWrite || b.sites[read.site()].size != site.size ||
            read.region() != located->region() || !AreEqualNumbers(read.offset(), located->offset()))
          continue;
        reads.insert(read.site());
        site.is_read_first = true;
      }
    }
  }
}

// `value` may be null.
void TrackIf(Instrumenter& b, Value* condition, uint32_t site, const Located& located, Value* value) {
  const GangFunction track = {"Track", value != nullptr ? "uunw" : "uunu"};
  if (value == nullptr) value = llvm::ConstantPointerNull::get(b.getPtrTy());
  b.OnlyIf(condition, CallForGang(b, track, b.getVoidTy(),
                                  {b.getInt32(site), located.region(), located.offset(), value}));
}

// Writes of equal values are no race, so a report needs the bytes.
void TrackCopyOrFill(Instrumenter& b, const Located& located, llvm::MemIntrinsic& call) {
  Value* bytes = call.getArgOperand(1);
  if (llvm::isa<llvm::MemSetInst>(call)) {
    bytes = b.NewVariable(b.sites[located.site()].size);
    b.CreateMemSet(bytes, call.getArgOperand(1), call.getLength(), {});
  }
  b.OnlyIf(located.allowed(),
           b.Engine("TrackCopy", b.getVoidTy(),
                    {b.getInt32(located.site()), located.region(), located.offset(), bytes}));
}

}  // namespace

void CheckRaces(Instrumenter& b) {
  llvm::DenseSet<uint32_t> settled, before_writes;
  if (!b.reporting()) {
    settled = ReadsOfSettledTiles(b);
    FindReadsBeforeWrites(b, before_writes);
  }
  const auto can_race = [&](uint32_t site) {
    return !settled.contains(site) &&
           b.MayReach(site, [](const RegionInfo&, const RegionMode& mode) { return mode.tracked; });
  };
  b.is_repeatable = !b.reporting() && !b.plan.runs_backwards;
  for (uint32_t site = 0; site < b.sites.size(); ++site)
    b.is_repeatable &= b.sites[site].kind == Site::Kind::kWrite || !can_race(site);
  for (const Located& located : b.Accesses()) {
    const Site& site = b.sites[located.site()];
    if (!can_race(located.site()) || before_writes.contains(located.site()) ||
        (site.lane_bytes != 0 && site.lanes == 0))
      continue;
    // Before the valid bits are written too, since the engine saves both.
    b.InsertAfter(*located.call);
    llvm::Instruction& access = located.access();
    auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(&access);
    if (copy != nullptr && site.writes() && b.reporting()) {
      TrackCopyOrFill(b, located, *copy);
      continue;
    }
    const bool has_value = site.kind == Site::Kind::kWrite && copy == nullptr;
    TrackIf(b, located.allowed(), located.site(), located, has_value ? access.getOperand(0) : nullptr);
    if (!llvm::isa<llvm::AtomicCmpXchgInst>(access)) continue;
    b.InsertAfter(access);
    TrackIf(b, b.CreateAnd(b.CreateExtractValue(&access, 1), located.allowed()), located.site() + 1, located,
            nullptr);
  }
}

}  // namespace kcheck::emulator
