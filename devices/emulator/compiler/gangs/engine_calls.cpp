// A gang's accesses, and its calls of the engine. Consecutive addresses of a whole gang are one load or
// store. For any others, the lanes are gathered or scattered.
#include <llvm/IR/Module.h>

#include "devices/emulator/checks/state.h"
#include "devices/emulator/compiler/gangs/widener.h"
#include "devices/emulator/compiler/jit.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;
using Arguments = llvm::SmallVector<Value*, 10>;

unsigned SizeOf(const LaneBuilder& b, llvm::Type* type) {
  return b.function.getDataLayout().getTypeStoreSize(type);
}

Value* WordAt(LaneBuilder& b, Value* words, size_t index) {
  return b.CreateConstGEP1_64(b.getInt8Ty(), words, index * WordsInRow(b.width) * sizeof(Words));
}

Value* PutWords(LaneBuilder& b, Value* value, unsigned slot) {
  const Parts words =
      b.Repack(b.PartsOf(value), b.getInt32Ty(), llvm::divideCeil(SizeOf(b, value->getType()), 4));
  for (const auto [index, word] : llvm::enumerate(words))
    b.CreateAlignedStore(word, WordAt(b, b.Scratch(slot), index), llvm::Align(64));
  return b.Scratch(slot);
}

// Results are in the first scratch.
Parts TakeWords(LaneBuilder& b, llvm::Type* type, llvm::Type* word) {
  Parts words;
  for (unsigned index = 0; index < llvm::divideCeil(SizeOf(b, type), 4); ++index)
    words.push_back(b.CreateAlignedLoad(word, WordAt(b, b.Scratch(0), index), llvm::Align(64)));
  return b.Repack(words, type->getScalarType(), ComponentCount(type));
}

// As the parts of LaneNumbers. A likely stride is an offset that kRequireWithin has seen.
void AddNumbers(LaneBuilder& b, Value* number, bool is_checked, unsigned slot, Arguments& arguments) {
  if (b.divergence.ShapeOf(number) <= (is_checked ? Shape::kLikelyStrided : Shape::kStrided)) {
    const Stride stride = b.StrideOf(number);
    return arguments.append({stride.first, stride.step, llvm::ConstantPointerNull::get(b.getPtrTy())});
  }
  b.CreateAlignedStore(b.PartsOf(number)[0], b.Scratch(slot), llvm::Align(64));
  arguments.append({b.getInt64(0), b.getInt64(0), b.Scratch(slot)});
}

// As a number.
Value* AddressOf(LaneBuilder& b, llvm::Instruction& access) {
  Value* pointer = llvm::getLoadStorePointerOperand(&access);
  if (access.isAtomic() || !IsSizeOfType(SizeOf(b, llvm::getLoadStoreType(&access)))) throw CannotWiden();
  if (b.divergence.IsUniform(pointer)) return b.CreatePtrToInt(pointer, b.getInt64Ty());
  return llvm::cast<llvm::IntToPtrInst>(pointer)->getOperand(0);
}

// `whole` gets the address of a vector of one element for each lane.
Parts WholeOrScattered(LaneBuilder& b, llvm::Instruction& access,
                       llvm::function_ref<Parts(Value*, llvm::Type*)> whole,
                       llvm::function_ref<Parts(Value*)> scattered) {
  Value* address = AddressOf(b, access);
  const unsigned size = SizeOf(b, llvm::getLoadStoreType(&access));
  Value* is_whole = b.getFalse();
  if (b.divergence.ShapeOf(address) != Shape::kVarying && llvm::isPowerOf2_32(size) && size <= 8)
    is_whole = b.CreateICmpEQ(b.StrideOf(address).step, b.getInt64(size));
  if (is_whole != b.getFalse() && !access.hasMetadata(kOwnMemory))
    is_whole = b.CreateAnd(b.CreateICmpEQ(b.mask, b.getInt64(FirstLanes(b.width))), is_whole);
  return b.IfElse(
      is_whole,
      [&] {
        return whole(b.CreateIntToPtr(b.StrideOf(address).first, b.getPtrTy()),
                     b.Wide(b.getIntNTy(8 * size)));
      },
      [&] { return scattered(address); });
}

void CallMover(LaneBuilder& b, llvm::StringRef name, llvm::Type* type, Value* address, Value* words) {
  Arguments arguments = {b.getInt32(b.width), b.mask};
  AddNumbers(b, address, /*is_checked=*/true, 1, arguments);
  arguments.push_back(words);
  CallEngine(b, (name + llvm::Twine(SizeOf(b, type))).str(), b.getVoidTy(), arguments);
}

// By the processor's own instruction, which is no quicker than a call but leaves the registers alone. Null
// where that does not serve. It takes whole words, and so up to three bytes beyond a narrower value.
Value* GatherWord(LaneBuilder& b, Value* address, unsigned size) {
  if (size > 4 || !HostHasAvx2() || (size < 4 && b.function.hasFnAttribute(kUsesHostsMemory))) return nullptr;
  std::optional<Indexed> indexed;
  if (b.divergence.ShapeOf(address) == Shape::kVarying) {
    indexed = IndexedOf(b, address);
  } else if (const Stride stride = b.StrideOf(address);
             llvm::isa<llvm::ConstantInt>(stride.step) && ConstantOf(stride.step) < 1 << 24) {
    Value* lanes = b.CreateStepVector(b.Wide(b.getInt32Ty()));
    indexed = {stride.first,
               b.CreateMul(lanes, llvm::ConstantInt::get(lanes->getType(), ConstantOf(stride.step)))};
  }
  if (!indexed || indexed->shift > 3) return nullptr;
  Value* addresses = b.CreateGEP(b.getIntNTy(8 << indexed->shift),
                                 b.CreateIntToPtr(indexed->base, b.getPtrTy()), indexed->index);
  return b.CreateMaskedGather(b.Wide(b.getInt32Ty()), addresses, llvm::Align(), b.LanesOf(b.mask));
}

}  // namespace

Parts WidenLoad(LaneBuilder& b, llvm::LoadInst& load) {
  return WholeOrScattered(
      b, load,
      [&](Value* address, llvm::Type* bits) {
        return b.Repack({b.CreateAlignedLoad(bits, address, llvm::Align())}, load.getType()->getScalarType(),
                        ComponentCount(load.getType()));
      },
      [&](Value* address) {
        if (Value* word = GatherWord(b, address, SizeOf(b, load.getType())))
          return b.Repack({word}, load.getType()->getScalarType(), ComponentCount(load.getType()));
        CallMover(b, "Gather", load.getType(), address, b.Scratch(0));
        return TakeWords(b, load.getType(), b.Wide(b.getInt32Ty()));
      });
}

void WidenStore(LaneBuilder& b, llvm::StoreInst& store) {
  WholeOrScattered(
      b, store,
      [&](Value* address, llvm::Type* bits) {
        Value* value = b.Repack(b.PartsOf(store.getValueOperand()), bits->getScalarType(), 1)[0];
        if (store.hasMetadata(kOwnMemory) && !b.all_lanes_are_here)
          value = b.CreateSelect(b.LanesOf(b.mask), value, b.CreateAlignedLoad(bits, address, llvm::Align()));
        b.CreateAlignedStore(value, address, llvm::Align());
        return Parts();
      },
      [&](Value* address) {
        CallMover(b, "Scatter", store.getValueOperand()->getType(), address,
                  PutWords(b, store.getValueOperand(), 0));
        return Parts();
      });
}

Parts WidenGangCall(LaneBuilder& b, llvm::CallInst& call, const GangFunction& function, unsigned position) {
  Arguments arguments = {b.function.getArg(0), b.mask};
  llvm::SmallVector<unsigned> differing;  // Arguments that the engine takes to be uniform.
  for (const auto [index, passing] : llvm::enumerate(function.passing)) {
    Value* argument = call.getArgOperand(index);
    if (passing == GangFunction::kNumbers) {
      AddNumbers(b, argument, /*is_checked=*/!function.waits, index + 1, arguments);
    } else if (passing == GangFunction::kWordsOrNull &&
               argument == llvm::Constant::getNullValue(argument->getType())) {
      arguments.push_back(llvm::ConstantPointerNull::get(b.getPtrTy()));
    } else if (passing != GangFunction::kUniform) {
      arguments.push_back(PutWords(b, argument, index + 1));
    } else if (b.divergence.IsUniform(argument)) {
      arguments.push_back(argument);
    } else {
      if (!call.getType()->isVoidTy() && !function.waits)
        throw CannotWiden();  // Each call would overwrite all results.
      differing.push_back(arguments.size());
      arguments.push_back(b.PartsOf(argument)[0]);
    }
  }
  if (!call.getType()->isVoidTy()) arguments.push_back(b.Scratch(0));
  if (function.waits)
    b.CreateStore(b.getInt32(position),
                  b.CreateConstGEP1_64(b.getInt8Ty(), arguments[0], offsetof(Gang, position)));
  if (differing.empty()) {
    CallEngine(b, function.name, b.getVoidTy(), arguments);
  } else {
    b.UntilAllLanesAreDone([&](Value* left) {
      arguments[1] = left;
      for (const unsigned index : differing) {
        Value* all = b.CreateFreeze(arguments[index]);
        arguments[index] = b.CreateExtractElement(all, b.FirstLane(left));
        arguments[1] = b.CreateAnd(arguments[1], b.Where(b.CreateICmpEQ(all, b.Splat(arguments[index]))));
      }
      CallEngine(b, function.name, b.getVoidTy(), arguments);
      return arguments[1];
    });
  }
  if (call.getType()->isVoidTy()) return {};
  return TakeWords(b, call.getType(), function.uniform ? b.getInt32Ty() : b.Wide(b.getInt32Ty()));
}

}  // namespace kcheck::emulator
