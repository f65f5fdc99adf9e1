// A pointer becomes a region and an offset, so an access that lands in another buffer is still outside its
// own. Samplers and events become numbers, and arguments are read from their block.
#include <llvm/IR/GetElementPtrTypeIterator.h>
#include <llvm/IR/Module.h>

#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/passes.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

bool IsLowered(const llvm::Type* type) {
  if (type->isVectorTy() && type->isPtrOrPtrVectorTy()) throw Unsupported("vectors of pointers");
  return type->isPointerTy() || type->isTargetExtTy();
}

class PointerLowering {
 public:
  explicit PointerLowering(Instrumenter& b) : b_(b), offset_type_(b.layout.getIntPtrType(b.getContext())) {}

  void Run() {
    TakeArguments();
    for (llvm::CallInst* event : AllCalls(*b_.function, Primitive::kEvent)) {
      b_.SetInsertPoint(event);
      Keep(*event, {b_.getInt32(0), b_.CreateTrunc(event->getArgOperand(0), offset_type_)});
    }
    for (const llvm::WeakVH& original : b_.originals) {
      if (auto* instruction = llvm::cast_or_null<llvm::Instruction>(original)) Lower(*instruction);
    }
    for (llvm::Instruction* lowered : lowered_) {
      if (auto* phi = llvm::dyn_cast<llvm::PHINode>(lowered)) FinishPhi(*phi);
    }
    for (llvm::CallInst* call : AllCalls(*b_.function, Primitive::kRegion))
      Replace(*call, Get(call->getArgOperand(0)).region);
    for (llvm::CallInst* call : AllCalls(*b_.function, Primitive::kOffset)) {
      b_.SetInsertPoint(call);
      Replace(*call, b_.CreateSExt(Get(call->getArgOperand(0)).offset, b_.getInt64Ty()));
    }
    EraseAll(lowered_);
    b_.originals.clear();
  }

 private:
  struct Pointer {
    Value* region;
    Value* offset;
  };

  void TakeArguments() {
    b_.SetInsertPoint(&b_.function->getEntryBlock().front());
    for (llvm::Argument& argument : b_.source.args()) {
      const uint32_t region = b_.regions.RegionOf(&argument);
      if (argument.use_empty() || (region != 0 && !b_.variant.modes[region].starts_inside)) continue;
      Value* bytes = b_.ArgumentBytes(argument.getArgNo());
      if (region != 0 || argument.getType()->isTargetExtTy()) {
        pointers_[&argument] = {b_.getInt32(region), b_.Invariant(offset_type_, bytes)};
      } else {
        argument.replaceAllUsesWith(b_.Invariant(argument.getType(), bytes));
      }
    }
  }

  // The address of a function, which a block holds but is never called through, is null.
  Pointer Get(Value* value) {
    if (llvm::isa<llvm::ConstantExpr>(value)) throw Unsupported("this constant expression");
    const auto known = pointers_.find(value);
    if (known != pointers_.end()) return known->second;
    return {b_.getInt32(b_.regions.RegionOf(value)), llvm::ConstantInt::get(offset_type_, 0)};
  }

  void Keep(llvm::Instruction& instruction, Pointer pointer) {
    pointers_[&instruction] = pointer;
    lowered_.push_back(&instruction);
  }

  Value* Base(Value* region) {
    return b_.CreateTrunc(b_.RegionField(b_.getInt64Ty(), region, offsetof(Region, address)), offset_type_);
  }

  Value* AddressOf(Value* value) {
    const Pointer pointer = Get(value);
    return pointer.region == b_.getInt32(0) ? pointer.offset
                                            : b_.CreateAdd(Base(pointer.region), pointer.offset);
  }

  Pointer PointerAt(Value* address, const llvm::Instruction& pointer) {
    if (!pointer.getType()->isPointerTy() || b_.regions.OnlyTarget(&pointer))
      return {b_.getInt32(0), address};
    Value* region = b_.Engine(
        "RegionAt", b_.getInt32Ty(),
        {b_.CreateZExt(address, b_.getInt64Ty()), b_.getInt32(pointer.getType()->getPointerAddressSpace())});
    return {region, b_.CreateSub(address, Base(region))};
  }

  Pointer Step(llvm::GetElementPtrInst& step) {
    Pointer pointer = Get(step.getPointerOperand());
    for (auto at = llvm::gep_type_begin(step); at != llvm::gep_type_end(step); ++at) {
      llvm::StructType* structure = at.getStructTypeOrNull();
      Value* bytes = llvm::ConstantInt::get(
          offset_type_, structure != nullptr ? b_.layout.getStructLayout(structure)->getElementOffset(
                                                   ConstantOf(at.getOperand()))
                                             : at.getSequentialElementStride(b_.layout));
      if (structure == nullptr)
        bytes = b_.CreateMul(b_.CreateSExtOrTrunc(at.getOperand(), offset_type_), bytes);
      pointer.offset = pointer.offset == llvm::ConstantInt::get(offset_type_, 0)
                           ? bytes
                           : b_.CreateAdd(pointer.offset, bytes);
    }
    return pointer;
  }

  Pointer Select(Value* condition, Pointer yes, Pointer no) {
    return {b_.CreateSelect(condition, yes.region, no.region),
            b_.CreateSelect(condition, yes.offset, no.offset)};
  }

  Pointer FromCall(llvm::CallInst& call) {
    const Callee callee = Classify(*call.getCalledFunction());
    if (callee == Callee::kSampler)
      return {b_.getInt32(0), b_.CreateZExt(call.getArgOperand(0), offset_type_)};
    if (callee == Callee::kUninitializedValue) {
      llvm::CallInst* uninitialized = b_.CreateCall(
          b_.module->getOrInsertFunction((kUninitializedValue + ".offset").str(), offset_type_));
      uninitialized->copyMetadata(call);
      return {b_.getInt32(0), uninitialized};
    }
    if (callee != Callee::kToSpace) throw Unsupported(call.getCalledFunction()->getName().str());
    const Pointer given = Get(call.getArgOperand(0));
    return Select(b_.IsIn(static_cast<AddressSpace>(call.getType()->getPointerAddressSpace()), given.region),
                  given, {b_.getInt32(0), llvm::ConstantInt::get(offset_type_, 0)});
  }

  Pointer Make(llvm::Instruction& instruction) {
    if (auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(&instruction)) return Step(*step);
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return FromCall(*call);
    switch (instruction.getOpcode()) {
      case llvm::Instruction::PHI:
        return {b_.regions.OnlyTarget(&instruction) ? nullptr : b_.CreatePHI(b_.getInt32Ty(), 2),
                b_.CreatePHI(offset_type_, 2)};
      case llvm::Instruction::Alloca:
        return Get(&instruction);
      case llvm::Instruction::Select:
        return Select(instruction.getOperand(0), Get(instruction.getOperand(1)),
                      Get(instruction.getOperand(2)));
      case llvm::Instruction::Load:
        return PointerAt(b_.CreateAlignedLoad(offset_type_, instruction.getOperand(0),
                                              llvm::getLoadStoreAlignment(&instruction)),
                         instruction);
      case llvm::Instruction::IntToPtr:
        return PointerAt(b_.CreateZExtOrTrunc(instruction.getOperand(0), offset_type_), instruction);
      case llvm::Instruction::AddrSpaceCast:
      case llvm::Instruction::BitCast:
      case llvm::Instruction::Freeze:
        return Get(instruction.getOperand(0));
      default:
        throw Unsupported(std::string("LLVM's instruction ") + instruction.getOpcodeName());
    }
  }

  void Lower(llvm::Instruction& instruction) {
    b_.SetInsertPoint(&instruction);
    if (IsLowered(instruction.getType())) {
      Pointer pointer = Make(instruction);
      if (const auto only = b_.regions.OnlyTarget(&instruction)) pointer.region = b_.getInt32(*only);
      return Keep(instruction, pointer);
    }
    if (llvm::isa<llvm::PtrToIntInst>(instruction))
      return Replace(instruction,
                     b_.CreateZExtOrTrunc(AddressOf(instruction.getOperand(0)), instruction.getType()));
    if (!llvm::isa<llvm::ICmpInst, llvm::StoreInst>(instruction) ||
        !IsLowered(instruction.getOperand(0)->getType()))
      return;
    // Checks at a store's kLocate call need its value.
    if (llvm::isa<llvm::StoreInst>(instruction))
      b_.SetInsertPoint(llvm::cast<llvm::Instruction>(instruction.getOperand(1)));
    instruction.setOperand(0, AddressOf(instruction.getOperand(0)));
    if (llvm::isa<llvm::ICmpInst>(instruction))
      instruction.setOperand(1, AddressOf(instruction.getOperand(1)));
  }

  void FinishPhi(llvm::PHINode& phi) {
    const Pointer merged = pointers_[&phi];
    for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
      const Pointer incoming = Get(phi.getIncomingValue(i));
      llvm::cast<llvm::PHINode>(merged.offset)->addIncoming(incoming.offset, phi.getIncomingBlock(i));
      if (auto* region = llvm::dyn_cast<llvm::PHINode>(merged.region))
        region->addIncoming(incoming.region, phi.getIncomingBlock(i));
    }
  }

  Instrumenter& b_;
  llvm::IntegerType* offset_type_;
  llvm::DenseMap<const Value*, Pointer> pointers_;
  std::vector<llvm::Instruction*> lowered_;
};

}  // namespace

void LowerPointers(Instrumenter& b) { PointerLowering(b).Run(); }

}  // namespace kcheck::emulator
