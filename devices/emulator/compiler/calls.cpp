// The translation of calls: work-item functions, waits, images, printf and pure functions.
#include <fmt/format.h>
#include <llvm/ADT/StringSwitch.h>

#include "devices/emulator/compiler/translator.h"

namespace kcheck::emulator {

Translator::Value* Translator::ItemField(size_t offset) {
  return Cache(fmt::format("item {}", offset), b_.getInt64Ty(),
               [=, this] { return b_.CreateZExt(Field(b_.getInt32Ty(), item_, offset), b_.getInt64Ty()); });
}

Translator::Value* Translator::WorkItemQuery(llvm::StringRef name, unsigned dimension) {
  if (dimension > 2) return b_.getInt64(name.ends_with("_size") || name == "get_num_groups" ? 1 : 0);
  if (name == "get_local_id") return ItemField(offsetof(WorkItem, id) + 4 * dimension);
  if (name == "get_local_linear_id") return ItemField(offsetof(WorkItem, number));
  if (name == "get_global_linear_id") {
    Value* id = b_.getInt64(0);
    for (unsigned d = 3; d-- > 0;) {
      id = b_.CreateAdd(
          b_.CreateMul(id, WorkItemQuery("get_global_size", d)),
          b_.CreateSub(WorkItemQuery("get_global_id", d), WorkItemQuery("get_global_offset", d)));
    }
    return id;
  }
  const size_t field = llvm::StringSwitch<size_t>(name)
                           .Case("get_global_size", offsetof(Group, global_size))
                           .Case("get_global_id", offsetof(Group, first_global_id))
                           .Case("get_local_size", offsetof(Group, local_size))
                           .Case("get_enqueued_local_size", offsetof(Group, enqueued_local_size))
                           .Case("get_num_groups", offsetof(Group, group_count))
                           .Case("get_group_id", offsetof(Group, id))
                           .Case("get_global_offset", offsetof(Group, global_offset))
                           .Default(offsetof(Group, dimensions));
  Value* value = GroupField(b_.getInt64Ty(), field + 8 * dimension);
  return name == "get_global_id" ? b_.CreateAdd(value, WorkItemQuery("get_local_id", dimension)) : value;
}

Translator::Value* Translator::SubGroupQuery(llvm::StringRef name) {
  if (name == "get_sub_group_id") return ItemField(offsetof(WorkItem, sub_group));
  if (name == "get_sub_group_local_id") return ItemField(offsetof(WorkItem, lane_number));
  Value* width = GroupField(b_.getInt64Ty(), offsetof(Group, sub_group_size));
  if (name == "get_max_sub_group_size") return width;
  const char* size = name == "get_enqueued_num_sub_groups" ? "get_enqueued_local_size" : "get_local_size";
  Value* items =
      b_.CreateMul(b_.CreateMul(WorkItemQuery(size, 0), WorkItemQuery(size, 1)), WorkItemQuery(size, 2));
  if (name == "get_sub_group_size") {
    return b_.CreateBinaryIntrinsic(
        llvm::Intrinsic::umin, width,
        b_.CreateSub(items, b_.CreateMul(width, SubGroupQuery("get_sub_group_id"))));
  }
  return b_.CreateUDiv(b_.CreateAdd(items, b_.CreateSub(width, b_.getInt64(1))), width);
}

void Translator::Fence(const llvm::CallInst* call) {
  // The quick tier suspects a race wherever atomics order plain accesses, so only this tier needs to know.
  if (!reporting_) return;
  // The mem_fence family has only flags. OpenCL 1 has no other way to release, so it counts for the device.
  std::array<Value*, 3> arguments = {b_.getInt32(kLocalFence | kGlobalFence), b_.getInt32(kReleaseOrder),
                                     b_.getInt32(kDeviceScope)};
  for (unsigned i = 0; call != nullptr && i < call->arg_size(); ++i)
    arguments.at(i) = Get(call->getArgOperand(i)).value;
  CallEngine("NoteFence", b_.getVoidTy(), arguments);
}

void Translator::WaitWithEvent(const llvm::CallInst& call, Site::Kind kind) {
  const Tracked event = Get(call.getArgOperand(0));
  RequireSet(event, Use::kEvent);
  Wait(AddSite({.kind = kind}), b_.CreateTrunc(event.value, b_.getInt32Ty()));
}

// Only once in 256 rounds, since most such loops end by themselves.
void Translator::Yield() {
  Value* counter = At(item_, offsetof(WorkItem, rounds));
  Value* rounds = b_.CreateAdd(Field(b_.getInt8Ty(), counter, 0), b_.getInt8(1));
  b_.CreateStore(rounds, counter);
  Unless(b_.CreateIsNotNull(rounds), [&] { Wait(AddSite({.kind = Site::Kind::kYield}), b_.getInt32(0)); });
}

Translator::Tracked Translator::CallPure(const llvm::CallInst& call) {
  const llvm::Function& callee = *call.getCalledFunction();
  if (const auto* copy = llvm::dyn_cast<llvm::MemIntrinsic>(&call)) return CopyOrFill(*copy), Tracked{};
  switch (callee.getIntrinsicID()) {
    case llvm::Intrinsic::lifetime_start:
      if (const uint32_t region = kernel_.regions.RegionOf(call.getArgOperand(0))) StartLife(region);
      return {};
    case llvm::Intrinsic::expect:
      return Get(call.getArgOperand(0));
    case llvm::Intrinsic::trap:
      throw Unsupported("__builtin_trap");
    default:
      if (call.getType()->isVoidTy()) return {};  // A hint, such as an assumption or the end of a scope.
  }
  llvm::SmallVector<Tracked> inputs;
  llvm::SmallVector<Value*> arguments;
  const bool computes = callee.getIntrinsicID() != llvm::Intrinsic::fabs &&
                        callee.getIntrinsicID() != llvm::Intrinsic::copysign && callee.isDeclaration();
  for (const Value* argument : call.args()) {
    if (argument->getType()->isPointerTy()) throw Unsupported(callee.getName().str());
    inputs.push_back(Get(argument));
    arguments.push_back(computes ? Flushed(inputs.back().value) : inputs.back().value);
  }
  llvm::CallInst* result =
      b_.CreateCall(module_->getOrInsertFunction(callee.getName(), callee.getFunctionType()), arguments);
  // The host's convention needs to know how a narrow integer is extended.
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    for (const auto extension : {llvm::Attribute::SExt, llvm::Attribute::ZExt}) {
      if (call.paramHasAttr(i, extension)) result->addParamAttr(i, extension);
    }
  }
  if (!callee.isIntrinsic()) {
    result->setDoesNotAccessMemory();
    result->setDoesNotThrow();
    result->addFnAttr(llvm::Attribute::WillReturn);
  }
  return Depending(computes ? Flushed(result) : result, inputs);
}

Translator::Tracked Translator::CallImage(const llvm::CallInst& call) {
  const uint32_t site = AddSite({.kind = Site::Kind::kRead});
  AddSite({.kind = Site::Kind::kWrite});
  const auto require_set = [&](const Tracked& value) {
    RequireSet(value, Use::kImage, b_.getInt32(0), [&] { return site; });
  };
  llvm::SmallVector<Value*> arguments;
  const Value* colour_read = nullptr;
  Value* unset_components = b_.getInt32(0);
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    const Tracked argument = Get(call.getArgOperand(i));
    if (argument.region == nullptr) {
      require_set(argument);
      arguments.push_back(argument.value);
      continue;
    }
    const uint32_t region = kernel_.regions.RegionOf(call.getArgOperand(i));
    const Place place = PlaceIn(region, b_.getInt64(0));
    arguments.push_back(place.data);
    if (call.onlyReadsMemory(i)) {
      const auto* store = llvm::cast<llvm::StoreInst>(
          *llvm::find_if(call.getArgOperand(i)->users(), llvm::IsaPred<llvm::StoreInst>));
      const Tracked colour = Get(store->getValueOperand());
      if (!reporting_) require_set(colour);
      if (!reporting_ || colour.unset == nullptr) continue;
      unset_components =
          b_.CreateZExt(b_.CreateBitCast(b_.CreateIsNotNull(colour.unset), b_.getIntNTy(4)), b_.getInt32Ty());
      b_.CreateStore(OriginOf(colour), At(group_, offsetof(Group, colour_origin)));
    } else {
      colour_read = call.getArgOperand(i);
    }
  }
  b_.CreateStore(item_, At(group_, offsetof(Group, running)));
  b_.CreateStore(b_.getInt32(site), At(group_, offsetof(Group, image_site)));
  b_.CreateStore(b_.getInt32(0), At(group_, offsetof(Group, unset_image)));
  b_.CreateStore(unset_components, At(group_, offsetof(Group, unset_components)));
  const auto types = llvm::map_to_vector(arguments, [](Value* argument) { return argument->getType(); });
  b_.CreateCall(module_->getOrInsertFunction(call.getCalledFunction()->getName(),
                                             llvm::FunctionType::get(call.getType(), types, false)),
                arguments);
  if (colour_read == nullptr) return {};
  if (reporting_)
    colour_origins_[colour_read] =
        OriginAt(site, Field(b_.getInt32Ty(), group_, offsetof(Group, unset_image)));
  Value* unset = b_.CreateVectorSplat(4, Field(b_.getInt32Ty(), group_, offsetof(Group, unset_components)));
  Value* is_set = b_.CreateIsNull(
      b_.CreateAnd(unset, llvm::ConstantDataVector::get(context_, llvm::ArrayRef<uint32_t>{1, 2, 4, 8})));
  b_.CreateAlignedStore(b_.CreateSExt(is_set, unset->getType()),
                        PlaceIn(kernel_.regions.RegionOf(colour_read), b_.getInt64(0)).set_bits,
                        llvm::Align(1));
  return {};
}

Translator::Tracked Translator::CallPrint(const llvm::CallInst& call) {
  Site site{.kind = Site::Kind::kPrint};
  Value* slots = NewVariable(llvm::ArrayType::get(b_.getInt8Ty(), call.arg_size() * kPrintSlot));
  for (unsigned i = 0; i < call.arg_size(); ++i) {
    const Tracked argument = Get(call.getArgOperand(i));
    RequireSet(argument, Use::kPrint);
    llvm::Type* type = argument.value->getType();
    const auto* vector = llvm::dyn_cast<llvm::FixedVectorType>(type);
    site.arguments.push_back({.is_float = type->isFPOrFPVectorTy(),
                              .lanes = vector != nullptr ? vector->getNumElements() : 1,
                              .lane_bytes = type->getScalarSizeInBits() / 8});
    Value* slot = At(slots, i * kPrintSlot);
    if (argument.region != nullptr) {
      site.arguments.back().text = "";
      b_.CreateStore(b_.CreateZExt(argument.region, b_.getInt64Ty()), slot);
      b_.CreateStore(b_.CreateZExt(argument.value, b_.getInt64Ty()), At(slot, 8));
    } else {
      b_.CreateAlignedStore(argument.value, slot, llvm::Align(1));
    }
  }
  return {CallEngine("Print", b_.getInt32Ty(), {b_.getInt32(AddSite(site)), slots})};
}

Translator::Tracked Translator::CallMeeting(const llvm::CallInst& call) {
  const auto how = static_cast<Meeting>(llvm::cast<llvm::ConstantInt>(call.getArgOperand(0))->getZExtValue());
  const uint32_t site = AddSite({.kind = Site::Kind::kMeeting, .meeting = how});
  const Tracked value = Get(call.getArgOperand(2));
  const Tracked operand = Get(call.getArgOperand(3));
  RequireSet(operand, Use::kLane);
  constexpr size_t kLane = offsetof(WorkItem, lane);
  b_.CreateStore(value.value, At(item_, kLane + offsetof(Lane, value)));
  b_.CreateStore(MaskOf(value), At(item_, kLane + offsetof(Lane, unset)));
  b_.CreateStore(operand.value, At(item_, kLane + offsetof(Lane, operand)));
  Wait(site, Get(call.getArgOperand(1)).value);
  return {.value = Field(b_.getInt64Ty(), item_, kLane + offsetof(Lane, value)),
          .unset = Field(b_.getInt64Ty(), item_, kLane + offsetof(Lane, unset)),
          .origin = reporting_ ? b_.getInt64(Origin(site, 0)) : nullptr};
}

Translator::Tracked Translator::ToSpace(const llvm::CallInst& call) {
  const Tracked pointer = Get(call.getArgOperand(0));
  const auto space = static_cast<AddressSpace>(call.getType()->getPointerAddressSpace());
  return Select({IsIn(space, pointer)}, pointer, {llvm::ConstantInt::get(offset_type_, 0), b_.getInt32(0)});
}

Translator::Tracked Translator::Call(const llvm::CallInst& call) {
  const llvm::StringRef name = PlainName(*call.getCalledFunction());
  const Callee callee = Classify(*call.getCalledFunction());
  const auto argument = [&] { return Get(call.getArgOperand(0)); };
  switch (callee) {
    case Callee::kPure:
      return CallPure(call);
    case Callee::kWorkItem: {
      const Tracked dimension = call.arg_empty() ? Tracked{b_.getInt32(0)} : argument();
      Value* value = nullptr;
      if (const auto* known = llvm::dyn_cast<llvm::ConstantInt>(dimension.value)) {
        value = WorkItemQuery(name, known->getZExtValue());
      } else {
        value = WorkItemQuery(name, 3);
        for (unsigned d = 0; d < 3; ++d) {
          value = b_.CreateSelect(b_.CreateICmpEQ(dimension.value, b_.getInt32(d)), WorkItemQuery(name, d),
                                  value);
        }
      }
      return Depending(b_.CreateTrunc(value, call.getType()), dimension);
    }
    case Callee::kSubGroupQuery:
      return {b_.CreateTrunc(SubGroupQuery(name), call.getType())};
    case Callee::kBarrier:
    case Callee::kSubGroupBarrier:
      RequireSet(argument(), Use::kBranch);
      Wait(AddSite({.kind = Site::Kind::kBarrier,
                    .meeting = callee == Callee::kBarrier ? Meeting::kWorkGroup : Meeting::kSubGroup}),
           argument().value);
      return {};
    case Callee::kReconvergence:
      Wait(AddSite({.kind = Site::Kind::kReconvergence, .meeting = Meeting::kActiveWorkItems}),
           b_.getInt32(0));
      return {};
    case Callee::kYield:
      Yield();
      return {};
    case Callee::kFence:
      if (name != "read_mem_fence") Fence(&call);
      return {};
    case Callee::kCopy:
      WaitWithEvent(call, Site::Kind::kCopy);
      return {b_.CreateZExt(Field(b_.getInt32Ty(), item_, offsetof(WorkItem, operation)), offset_type_)};
    case Callee::kCopied:
      b_.CreateStore(b_.getInt64(0), At(item_, offsetof(WorkItem, copy)));
      return {};
    case Callee::kAwait:
      WaitWithEvent(call, Site::Kind::kAwait);
      return {};
    case Callee::kMeeting:
      return CallMeeting(call);
    case Callee::kImage:
      return CallImage(call);
    case Callee::kHandle: {
      Value* handle = b_.CreateZExt(argument().value, b_.getInt64Ty());
      if (call.getArgOperand(0)->getType()->getTargetExtName() == "spirv.Sampler") return {handle};
      Value* regions =
          b_.CreatePtrToInt(GroupField(b_.getPtrTy(), offsetof(Group, regions)), b_.getInt64Ty());
      return {b_.CreateAdd(regions, b_.CreateAdd(b_.CreateMul(handle, b_.getInt64(sizeof(Region))),
                                                 b_.getInt64(offsetof(Region, image))))};
    }
    case Callee::kSampler:
      return {b_.CreateZExt(argument().value, offset_type_)};
    case Callee::kToSpace:
      return ToSpace(call);
    case Callee::kGetFence:
      return {b_.CreateSelect(IsIn(AddressSpace::kLocal, argument()), b_.getInt32(kLocalFence),
                              b_.getInt32(kGlobalFence))};
    case Callee::kPrint:
      return CallPrint(call);
    case Callee::kDoubt:
      return argument();
    case Callee::kUnsetValue: {
      llvm::Type* type = HostType(call.getType());
      Tracked unset{.value = llvm::Constant::getNullValue(type),
                    .region = call.getType()->isPointerTy() ? b_.getInt32(0) : nullptr,
                    .unset = llvm::Constant::getAllOnesValue(MaskType(type))};
      const llvm::StringRef variable =
          llvm::cast<llvm::MDString>(call.getMetadata(kUnsetValue)->getOperand(0))->getString();
      if (reporting_)
        unset.origin =
            b_.getInt64(Origin(AddSite({.kind = Site::Kind::kVariable, .name = variable.str()}), 0));
      return unset;
    }
    default:
      throw Unsupported(name.str());
  }
}

}  // namespace kcheck::emulator
