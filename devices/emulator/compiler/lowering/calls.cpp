#include "devices/emulator/compiler/lowering/calls.h"

#include "devices/emulator/compiler/callees.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

llvm::CallInst* WaitAt(Instrumenter& b, Site::Kind kind, CollectiveScope scope, Value* operation) {
  return CallForGang(b, kWait, b.getVoidTy(),
                     {b.getInt32(b.AddSite({.kind = kind, .scope = scope})), operation});
}

void WaitWithEvent(Instrumenter& b, Value* event, Site::Kind kind) {
  Value* number = b.CreateTrunc(b.OffsetOf(event), b.getInt32Ty());
  b.NoteUse(number, Use::kEvent);
  WaitAt(b, kind, CollectiveScope::kWorkGroup, number);
}

// Only once in 256 iterations, since most such loops end by themselves.
void Yield(Instrumenter& b) {
  Value* counter = b.At(b.gang(), offsetof(WorkItem, rounds));
  Value* rounds = b.CreateAdd(b.CreateLoad(b.getInt8Ty(), counter), b.getInt8(1));
  b.CreateStore(rounds, counter);
  Value* is_due = b.CreateIsNull(rounds);
  b.OnlyIf(is_due, WaitAt(b, Site::Kind::kYield, CollectiveScope::kWorkGroup, b.getInt32(0)));
}

Value* LowerCollective(Instrumenter& b, llvm::CallInst& call) {
  llvm::Type* type = call.getType();
  GangFunction join = kJoinCollective;
  join.uniform = ConstantOf(call.getArgOperand(1)) != 0;
  const uint32_t site = b.AddSite({.kind = Site::Kind::kCollective,
                                   .scope = static_cast<CollectiveScope>(ConstantOf(call.getArgOperand(0))),
                                   .size = type->getIntegerBitWidth() / 8,
                                   .uniform = join.uniform,
                                   .follows_uninitialized = true});
  b.NoteUse(call.getArgOperand(4), Use::kLane);
  Value* result =
      CallForGang(b, join, llvm::FixedVectorType::get(type, 2),
                  {b.getInt32(site), call.getArgOperand(2), call.getArgOperand(3),
                   llvm::Constant::getNullValue(type), b.CreateZExt(call.getArgOperand(4), b.getInt64Ty())});
  return b.CreateExtractElement(result, uint64_t{0});
}

uint32_t ImageRegion(Instrumenter& b, Value* image) {
  const uint32_t region = b.regions.RegionOf(image);
  if (region == 0) throw Unsupported("an image that is chosen at run time");
  return region;
}

Value* ImageAddress(Instrumenter& b, uint32_t region) {
  return b.At(b.function->getArg(2), region * sizeof(Region) + offsetof(Region, image));
}

Value* LowerImageCall(Instrumenter& b, llvm::CallInst& call) {
  const bool writes = call.getType()->isVoidTy();
  const uint32_t region = ImageRegion(b, call.getArgOperand(0));
  const uint32_t site = b.AddSite({.kind = writes ? Site::Kind::kWrite : Site::Kind::kRead},
                                  llvm::SmallBitVector(b.plan.regions.size()).set(region));
  b.NoteUse(call.getArgOperand(2), Use::kImage, site);
  if (!writes) b.NoteUse(call.getArgOperand(3), Use::kImage, site);
  const GangFunction& function = writes                                                 ? kWriteImage
                                 : call.getArgOperand(3)->getType()->isFPOrFPVectorTy() ? kSampleImage
                                                                                        : kReadImage;
  return CallForGang(b, function, call.getType(),
                     {b.getInt32(site), ImageAddress(b, region), call.getArgOperand(1), call.getArgOperand(2),
                      call.getArgOperand(3)});
}

Value* LowerPrint(Instrumenter& b, llvm::CallInst& call) {
  Site site{.kind = Site::Kind::kPrint};
  Value* slots = b.NewVariable(call.arg_size() * kPrintSlot);
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    Value* argument = call.getArgOperand(i);
    llvm::Type* type = argument->getType();
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    site.arguments.push_back(
        {.is_float = type->isFPOrFPVectorTy(),
         .lanes = vector != nullptr ? vector->getNumElements() : 1,
         .lane_bytes = static_cast<uint32_t>(b.layout.getTypeStoreSize(type->getScalarType()))});
    Value* slot = b.At(slots, i * kPrintSlot);
    if (type->isPointerTy()) {
      site.arguments.back().text = "";
      b.CreateStore(b.CreateZExt(b.RegionOf(argument), b.getInt64Ty()), slot);
      slot = b.At(slot, sizeof(uint64_t));
    }
    if (type->isPointerTy() || type->isTargetExtTy()) argument = b.OffsetOf(argument);
    b.NoteUse(argument, Use::kPrint);
    b.CreateAlignedStore(argument, slot, llvm::Align());
  }
  return b.Engine("Print", b.getInt32Ty(), {b.getInt32(b.AddSite(site)), slots});
}

// Null where the call stays.
Value* LowerPure(Instrumenter& b, llvm::CallInst& call) {
  switch (call.getIntrinsicID()) {
    case llvm::Intrinsic::lifetime_start:
      if (const uint32_t region = b.regions.RegionOf(call.getArgOperand(0)))
        CallPrimitive(b, Primitive::kDeclare, b.getVoidTy(), b.getInt32(region));
      break;
    case llvm::Intrinsic::expect:
      return call.getArgOperand(0);
    case llvm::Intrinsic::trap:
      throw Unsupported("__builtin_trap");
    default:
      break;
  }
  if (call.getType()->isVoidTy()) return &call;  // A hint, such as an assumption or the end of a scope.
  if (llvm::any_of(call.args(), [](Value* argument) { return argument->getType()->isPointerTy(); }))
    throw Unsupported(call.getCalledFunction()->getName().str());
  return nullptr;
}

// Gives the result, or any value where there is none. Null where the call stays.
Value* Lowered(Instrumenter& b, llvm::CallInst& call) {
  const llvm::StringRef name = PlainName(*call.getCalledFunction());
  const Callee callee = Classify(*call.getCalledFunction());
  Value* first = call.arg_empty() ? nullptr : call.getArgOperand(0);
  switch (callee) {
    case Callee::kPure:
      return LowerPure(b, call);
    case Callee::kWorkItem:
    case Callee::kSubGroupQuery:
      return b.CreateTrunc(QueryWorkItem(b, name, first), call.getType());
    case Callee::kBarrier:
    case Callee::kSubGroupBarrier:
      b.NoteUse(first, Use::kBranch);
      return WaitAt(b, Site::Kind::kBarrier,
                    callee == Callee::kBarrier ? CollectiveScope::kWorkGroup : CollectiveScope::kSubGroup,
                    first);
    case Callee::kReconvergence:
      return WaitForSubGroup(b);
    case Callee::kYield:
      Yield(b);
      return &call;
    case Callee::kFence:
      if (name != "read_mem_fence") LowerFence(b, llvm::SmallVector<Value*>(call.args()));
      return &call;
    case Callee::kCopy: {
      WaitWithEvent(b, first, Site::Kind::kCopy);
      Value* event = b.CreateLoad(b.getInt32Ty(), b.At(b.gang(), offsetof(Gang, operation)));
      return CallPrimitive(b, Primitive::kEvent, call.getType(), b.CreateZExt(event, b.getInt64Ty()));
    }
    case Callee::kCopied:
      return b.CreateStore(b.getInt64(0), b.At(b.gang(), offsetof(WorkItem, copy)));
    case Callee::kAwait:
      WaitWithEvent(b, first, Site::Kind::kAwait);
      return &call;
    case Callee::kCollective:
      return LowerCollective(b, call);
    case Callee::kImage:
      return LowerImageCall(b, call);
    case Callee::kHandle:
      if (first->getType()->getTargetExtName() == "spirv.Sampler") return b.OffsetOf(first);
      return b.CreatePtrToInt(ImageAddress(b, ImageRegion(b, first)), b.getInt64Ty());
    case Callee::kGetFence:
      return b.CreateSelect(b.IsIn(AddressSpace::kLocal, b.RegionOf(first)), b.getInt32(kLocalFence),
                            b.getInt32(kGlobalFence));
    case Callee::kPrint:
      return LowerPrint(b, call);
    case Callee::kMisuse:
      b.Fault(first, "ReportMisuse", [&]() -> llvm::SmallVector<Value*> {
        return {b.getInt32(b.AddSite({.kind = Site::Kind::kUndefined, .name = TextOf(call, kMisuse)}))};
      });
      return &call;
    case Callee::kLaneSubscript:
      return CallPrimitive(b, Primitive::kLaneSubscript, b.getVoidTy(), {first, call.getArgOperand(1)});
    case Callee::kSampler:
    case Callee::kToSpace:
    case Callee::kDoubt:
    case Callee::kUninitializedValue:
      return nullptr;
    default:
      throw Unsupported(name.str());
  }
}

}  // namespace

void LowerCall(Instrumenter& b, llvm::CallInst& call) {
  if (Value* result = Lowered(b, call)) Replace(call, result);
}

llvm::CallInst* WaitForSubGroup(Instrumenter& b) {
  return WaitAt(b, Site::Kind::kReconvergence, CollectiveScope::kActiveWorkItems, b.getInt32(0));
}

void LowerFence(Instrumenter& b, llvm::ArrayRef<llvm::Value*> given) {
  // The screen suspects a race wherever atomics order plain accesses, so the quick tier need not know.
  if (!b.reporting()) return;
  // The mem_fence family has only flags. OpenCL 1 has no other way to release, so it counts for the device.
  std::array<Value*, 3> arguments = {b.getInt32(kLocalFence | kGlobalFence), b.getInt32(kReleaseOrder),
                                     b.getInt32(kDeviceScope)};
  llvm::copy(given.take_front(arguments.size()), arguments.begin());
  b.Engine("NoteFence", b.getVoidTy(), arguments);
}

}  // namespace kcheck::emulator
