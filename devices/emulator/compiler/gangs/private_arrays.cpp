// A private array that has not become registers is cut into granules, and each granule is followed by the
// same one of the next lane. All lanes mostly use the same index, and their accesses are then consecutive.
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/Transforms/Utils/BasicBlockUtils.h>

#include <numeric>

#include "devices/emulator/compiler/gangs/lane_builder.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

llvm::AllocaInst* ArrayAt(Value* pointer) {
  return llvm::dyn_cast<llvm::AllocaInst>(llvm::getUnderlyingObject(pointer, 0));
}

// A gang has no copy or fill of its own.
void ExpandCopyOrFill(llvm::MemIntrinsic& call) {
  if (llvm::isa<llvm::MemMoveInst>(call)) throw CannotWiden();
  auto* copy = llvm::dyn_cast<llvm::MemCpyInst>(&call);
  const uint64_t size = ConstantOf(call.getLength());
  uint64_t unit = std::gcd<uint64_t>(size, 4);
  if (ArrayAt(call.getRawDest()) != nullptr) unit = std::gcd(unit, call.getDestAlign().valueOrOne().value());
  if (copy != nullptr && ArrayAt(copy->getRawSource()) != nullptr)
    unit = std::gcd(unit, copy->getSourceAlign().valueOrOne().value());
  llvm::IRBuilder<> b(&call);
  const auto [body, index] =
      llvm::SplitBlockAndInsertSimpleForLoop(b.getInt64(size / unit), call.getIterator());
  b.SetInsertPoint(body);
  Value* offset = b.CreateMul(index, b.getInt64(unit));
  const auto at = [&](Value* start) {
    auto* number = llvm::dyn_cast<llvm::IntToPtrInst>(start);
    return number != nullptr ? b.CreateIntToPtr(b.CreateAdd(number->getOperand(0), offset), b.getPtrTy())
                             : b.CreatePtrAdd(start, offset);
  };
  llvm::Type* type = b.getIntNTy(8 * unit);
  Value* value = copy != nullptr ? b.CreateAlignedLoad(type, at(copy->getRawSource()), llvm::Align(unit))
                                 : b.CreateBitCast(b.CreateVectorSplat(unit, call.getArgOperand(1)), type);
  b.CreateAlignedStore(value, at(call.getRawDest()), llvm::Align(unit));
  call.eraseFromParent();
}

struct ArrayAccess {
  llvm::Instruction* instruction;
  Value* offset;
};

// `steps` gets the addresses in between.
void FindAccesses(Value& pointer, Value* offset, std::vector<ArrayAccess>& accesses,
                  std::vector<llvm::Instruction*>& steps) {
  for (llvm::User* user : pointer.users()) {
    auto* instruction = llvm::cast<llvm::Instruction>(user);
    auto* step = llvm::dyn_cast<llvm::GetElementPtrInst>(user);
    if (llvm::getLoadStorePointerOperand(user) == &pointer && !instruction->isAtomic()) {
      accesses.push_back({instruction, offset});
    } else if (step != nullptr && step->getSourceElementType()->isIntegerTy(8)) {
      llvm::IRBuilder<> b(step);
      FindAccesses(*steps.emplace_back(step),
                   b.CreateAdd(b.CreateSExt(step->getOperand(1), b.getInt64Ty()), offset), accesses, steps);
    } else {
      throw CannotWiden();
    }
  }
}

void SplitIntoGranules(const ArrayAccess& access, llvm::AllocaInst& array, unsigned granule, unsigned width) {
  llvm::IRBuilder<> b(access.instruction);
  llvm::Type* type = llvm::getLoadStoreType(access.instruction);
  const unsigned count = array.getDataLayout().getTypeStoreSize(type) / granule;
  if (type->getPrimitiveSizeInBits() != 8 * granule * count) throw CannotWiden();
  auto* granules = llvm::FixedVectorType::get(b.getIntNTy(8 * granule), count);
  Value* lane = b.CreateMul(CallPrimitive(b, Primitive::kLane, b.getInt64Ty(), {}), b.getInt64(granule));
  Value* start =
      b.CreateAdd(b.CreatePtrToInt(&array, b.getInt64Ty()), b.CreateMul(access.offset, b.getInt64(width)));
  const bool loads = llvm::isa<llvm::LoadInst>(access.instruction);
  Value* value =
      loads ? llvm::PoisonValue::get(granules) : b.CreateBitCast(access.instruction->getOperand(0), granules);
  for (unsigned index = 0; index < count; ++index) {
    Value* address = b.CreateIntToPtr(
        b.CreateAdd(b.CreateAdd(start, b.getInt64(uint64_t{index} * granule * width)), lane), b.getPtrTy());
    llvm::Instruction* piece =
        loads ? static_cast<llvm::Instruction*>(b.CreateLoad(granules->getElementType(), address))
              : b.CreateStore(b.CreateExtractElement(value, index), address);
    piece->setMetadata(kOwnMemory, llvm::MDNode::get(b.getContext(), {}));
    if (loads) value = b.CreateInsertElement(value, piece, index);
  }
  Replace(*access.instruction, loads ? b.CreateBitCast(value, type) : nullptr);
}

}  // namespace

void InterleavePrivateArrays(llvm::Function& function, unsigned width) {
  for (llvm::MemIntrinsic* call : All<llvm::MemIntrinsic>(function)) ExpandCopyOrFill(*call);
  const llvm::DataLayout& layout = function.getDataLayout();
  for (llvm::AllocaInst* array : All<llvm::AllocaInst>(function)) {
    std::vector<ArrayAccess> accesses;
    std::vector<llvm::Instruction*> steps;
    FindAccesses(*array, llvm::ConstantInt::get(llvm::Type::getInt64Ty(function.getContext()), 0), accesses,
                 steps);
    uint64_t granule = 4;
    for (const ArrayAccess& access : accesses) {
      granule = std::gcd(granule, llvm::getLoadStoreAlignment(access.instruction).value());
      granule = std::gcd(granule,
                         layout.getTypeStoreSize(llvm::getLoadStoreType(access.instruction)).getFixedValue());
    }
    for (const ArrayAccess& access : accesses) SplitIntoGranules(access, *array, granule, width);
    EraseAll(steps);
    const uint64_t size = layout.getTypeAllocSize(array->getAllocatedType());
    array->setAllocatedType(llvm::ArrayType::get(llvm::Type::getInt8Ty(function.getContext()), size * width));
    array->setAlignment(llvm::Align(64));
  }
}

}  // namespace kcheck::emulator
