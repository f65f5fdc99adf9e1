#include "devices/emulator/compiler/lane_subscripts.h"

#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/primitives.h"

namespace kcheck::emulator {
namespace {

std::vector<llvm::Instruction*> LaneSubscriptsIn(llvm::Function& function) {
  std::vector<llvm::Instruction*> found = All(function);
  std::erase_if(found, std::not_fn(llvm::IsaPred<llvm::ExtractElementInst, llvm::InsertElementInst>));
  return found;
}

llvm::Value* IndexOfSubscript(const llvm::Instruction& subscript) {
  return subscript.getOperand(subscript.getNumOperands() - 1);
}

uint64_t LanesOfSubscript(const llvm::Instruction& subscript) {
  return llvm::cast<llvm::FixedVectorType>(subscript.getOperand(0)->getType())->getNumElements();
}

bool IsSurelyBelow(const llvm::Value* index, uint64_t lanes) {
  return llvm::isa<llvm::ConstantInt>(index) && ConstantOf(index) < lanes;
}

bool IsLaneMark(const llvm::Instruction& instruction) {
  const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
  return call != nullptr && Classify(*call->getCalledFunction()) == Callee::kLaneSubscript;
}

// The load that serves only this subscript, if memory is still as it found it.
llvm::LoadInst* LoadBehind(llvm::Instruction& subscript) {
  llvm::Value* vector = subscript.getOperand(0);
  // A vector of three is read as one of four.
  if (auto* cut = llvm::dyn_cast<llvm::ShuffleVectorInst>(vector);
      cut != nullptr && cut->hasOneUse() && cut->isIdentityWithExtract())
    vector = cut->getOperand(0);
  auto* load = llvm::dyn_cast<llvm::LoadInst>(vector);
  if (load == nullptr || !load->hasOneUse() || load->getPointerAddressSpace() == 0 ||
      load->getParent() != subscript.getParent())
    return nullptr;
  for (const llvm::Instruction* at = load->getNextNode(); at != &subscript; at = at->getNextNode()) {
    if (at->mayWriteToMemory() && !IsLaneMark(*at)) return nullptr;
  }
  return load;
}

bool IsPutBack(const llvm::Instruction& changed, const llvm::LoadInst& load) {
  const auto* store = llvm::dyn_cast<llvm::StoreInst>(changed.getNextNode());
  return store != nullptr && changed.hasOneUse() && store->getValueOperand() == &changed &&
         store->getPointerOperand() == load.getPointerOperand();
}

}  // namespace

void MarkLaneSubscripts(llvm::Function& function) {
  for (llvm::Instruction* subscript : LaneSubscriptsIn(function)) {
    const uint64_t lanes = LanesOfSubscript(*subscript);
    if (IsSurelyBelow(IndexOfSubscript(*subscript), lanes)) continue;
    llvm::IRBuilder<> b(subscript);
    b.CreateCall(function.getParent()->getOrInsertFunction(kLaneSubscript, b.getVoidTy(), b.getInt64Ty(),
                                                           b.getInt64Ty()),
                 {b.CreateSExt(IndexOfSubscript(*subscript), b.getInt64Ty()), b.getInt64(lanes)});
  }
}

void UnmarkSafeLaneSubscripts(llvm::Function& kernel) {
  for (llvm::CallInst* call : All<llvm::CallInst>(kernel)) {
    if (!IsLaneMark(*call)) continue;
    const llvm::Value* index = call->getArgOperand(0);
    if (const auto* widened = llvm::dyn_cast<llvm::SExtInst>(index)) index = widened->getOperand(0);
    if (IsSurelyBelow(index, ConstantOf(call->getArgOperand(1)))) call->eraseFromParent();
  }
}

void AccessChosenLanesAlone(llvm::Function& kernel) {
  for (llvm::Instruction* subscript : LaneSubscriptsIn(kernel)) {
    llvm::Value* index = IndexOfSubscript(*subscript);
    llvm::LoadInst* whole = llvm::isa<llvm::Constant>(index) ? nullptr : LoadBehind(*subscript);
    const bool writes = llvm::isa<llvm::InsertElementInst>(subscript);
    if (whole == nullptr || (writes && !IsPutBack(*subscript, *whole))) continue;
    llvm::IRBuilder<> b(subscript);
    llvm::Type* type = whole->getType()->getScalarType();
    // As in LowerArithmetic, an index past the lanes wraps round once it has been reported.
    llvm::Value* lane =
        b.CreateURem(index, llvm::ConstantInt::get(index->getType(), LanesOfSubscript(*subscript)));
    llvm::Value* address = b.CreateGEP(type, whole->getPointerOperand(), lane);
    const llvm::Align alignment = llvm::commonAlignment(whole->getAlign(), type->getScalarSizeInBits() / 8);
    if (writes) {
      b.CreateAlignedStore(subscript->getOperand(1), address, alignment, whole->isVolatile());
      EraseAll({subscript->getNextNode(), subscript});
    } else {
      Replace(*subscript, b.CreateAlignedLoad(type, address, alignment, whole->isVolatile()));
    }
    whole->setMetadata(kOnlyPlaces, llvm::MDNode::get(kernel.getContext(), {}));
  }
}

}  // namespace kcheck::emulator
