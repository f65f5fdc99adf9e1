// Subscripts that leave a row, an array within a structure or a vector, though the access stays within its
// region.
#include <llvm/IR/PatternMatch.h>

#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/passes.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

// Only the subscripts of the very element that is accessed count: `(&tile[0][0])[i]` may cross rows. In a
// buffer, a structure's last array is often longer than it is declared.
void CheckInnerIndices(Instrumenter& b, const Located& located) {
  if (llvm::isa<llvm::CallInst>(located.access())) return;  // A copy may take several elements.
  b.SetInsertPoint(located.call);
  const bool is_declared = !b.MayReach(located.site(), [](const RegionInfo& info, const RegionMode&) {
    return info.kind == RegionInfo::Kind::kArgument || info.kind == RegionInfo::Kind::kNowhere;
  });
  auto* step =
      llvm::dyn_cast<llvm::GetElementPtrInst>(llvm::cast<llvm::CallInst>(located.offset())->getArgOperand(0));
  for (; step != nullptr && step->getNumIndices() == 2 &&
         llvm::PatternMatch::match(step->getOperand(1), llvm::PatternMatch::m_Zero());
       step = llvm::dyn_cast<llvm::GetElementPtrInst>(step->getPointerOperand())) {
    llvm::Type* array = step->getSourceElementType();
    const auto is_inner = [&](const RegionInfo& info, const RegionMode&) {
      return b.layout.getTypeAllocSize(array) < info.size;
    };
    if (!array->isArrayTy() ||
        (is_declared ? !b.MayReach(located.site(), is_inner) : step->hasMetadata(kMayRunOn)))
      continue;
    Value* index = b.CreateSExt(step->getOperand(2), b.getInt64Ty());
    Value* extent = b.getInt64(array->getArrayNumElements());
    if (!b.reporting()) {
      CallPrimitive(b, Primitive::kRequireWithin, b.getVoidTy(), {index, extent, b.getInt64(0)});
      continue;
    }
    b.Fault(b.CreateICmpUGE(index, extent), "ReportIndex", [&]() -> llvm::SmallVector<Value*> {
      return {b.getInt32(located.site()), located.region(), located.offset(), index, extent};
    });
  }
}

void CheckLane(Instrumenter& b, llvm::Instruction& subscript) {
  b.SetInsertPoint(&subscript);
  Value *index = subscript.getOperand(0), *lanes = subscript.getOperand(1);
  b.Fault(b.CreateICmpUGE(index, lanes), "ReportLane", [&]() -> llvm::SmallVector<Value*> {
    return {b.getInt32(b.AddSite({.kind = Site::Kind::kBranch})), index, lanes};
  });
}

}  // namespace

void CheckIndices(Instrumenter& b) {
  for (llvm::Instruction* instruction : All(*b.function)) {
    if (const auto located = LocatedAt(instruction)) CheckInnerIndices(b, *located);
    if (PrimitiveOf(instruction) == Primitive::kLaneSubscript) CheckLane(b, *instruction);
  }
}

}  // namespace kcheck::emulator
