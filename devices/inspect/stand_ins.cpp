#include "devices/inspect/stand_ins.h"

#include <algorithm>
#include <memory>

#include "devices/inspect/module.h"

namespace kcheck::inspect {
namespace {

constexpr unsigned kGlobalSpace = 1, kAmdConstantSpace = 4;

unsigned LanesOf(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetVectorSize(type) : 1;
}
LLVMTypeRef LaneOf(LLVMTypeRef type) {
  return LLVMGetTypeKind(type) == LLVMVectorTypeKind ? LLVMGetElementType(type) : type;
}
bool IsInteger(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMIntegerTypeKind; }
bool IsPointer(LLVMTypeRef type) { return LLVMGetTypeKind(type) == LLVMPointerTypeKind; }
LLVMValueRef Word(uint64_t value) { return LLVMConstInt(LLVMInt32TypeInContext(Context()), value, 0); }

// Builds what takes one call's place.
class StandIn {
 public:
  explicit StandIn(LLVMValueRef call) : call_(call), type_(LLVMTypeOf(call)), name_(BuiltInName(call)) {
    LLVMPositionBuilderBefore(builder(), call);
    for (unsigned i = 0; i < LLVMGetNumArgOperands(call); ++i) args_.push_back(LLVMGetOperand(call, i));
  }

  void ExpandVectorAccess() {
    const bool loads = name_.starts_with("vload");
    if (!loads && !name_.starts_with("vstore")) return;
    LLVMTypeRef value = loads ? type_ : LLVMTypeOf(args_[0]), stored = value;
    if (name_.find("_half") != std::string::npos) {
      stored = LLVMHalfTypeInContext(Context());
      if (LanesOf(value) > 1) stored = LLVMVectorType(stored, LanesOf(value));
    }
    LLVMValueRef place = LLVMBuildGEP2(builder(), stored, args_.back(), &args_[args_.size() - 2], 1, "");
    const auto as = [&](LLVMValueRef given, LLVMTypeRef type) {
      return value == stored ? given : LLVMBuildFPCast(builder(), given, type, "");
    };
    LLVMValueRef access = loads ? LLVMBuildLoad2(builder(), stored, place, "")
                                : LLVMBuildStore(builder(), as(args_[0], stored), place);
    LLVMSetAlignment(access, 4);
    Finish(loads ? as(access, value) : nullptr);
  }

  void Replace() {
    if (name_.starts_with("get_") && IsInteger(type_)) return Finish(Query());
    if (name_.starts_with("read_image"))
      return Finish(LLVMBuildLoad2(builder(), type_, Pixel(args_.back()), ""));
    if (name_.starts_with("write_image")) {
      LLVMBuildStore(builder(), args_.back(), Pixel(args_[1]));
      return Finish(nullptr);
    }
    if (name_.ends_with("barrier") || name_.ends_with("fence")) {
      LLVMBuildFence(builder(), LLVMAtomicOrderingAcquireRelease, 0, "");
      return Finish(nullptr);
    }
    LLVMValueRef result = Arithmetic();
    // An atomic or a copy must not be dropped, whether or not its result is used.
    const auto pointer =
        std::ranges::find_if(args_, [](LLVMValueRef arg) { return IsPointer(LLVMTypeOf(arg)); });
    if (pointer != args_.end() && LLVMGetPointerAddressSpace(LLVMTypeOf(*pointer)) != kAmdConstantSpace)
      LLVMSetVolatile(LLVMBuildStore(builder(), Mixed(0, 1), *pointer), 1);
    Finish(result);
  }

 private:
  LLVMBuilderRef builder() const { return builder_.get(); }

  void Finish(LLVMValueRef result) {
    if (LLVMGetTypeKind(type_) != LLVMVoidTypeKind)
      LLVMReplaceAllUsesWith(call_, result != nullptr ? result : LLVMConstNull(type_));
    LLVMInstructionEraseFromParent(call_);
  }

  LLVMValueRef Intrinsic(const std::string& name) {
    const unsigned id = LLVMLookupIntrinsicID(name.data(), name.size());
    LLVMModuleRef module = LLVMGetGlobalParent(LLVMGetBasicBlockParent(LLVMGetInstructionParent(call_)));
    return LLVMBuildCall2(builder(), LLVMIntrinsicGetType(Context(), id, nullptr, 0),
                          LLVMGetIntrinsicDeclaration(module, id, nullptr, 0), nullptr, 0, "");
  }

  // An id differs between work-items; a size or a group's id does not.
  LLVMValueRef Query() {
    const bool has_axis = !args_.empty() && LLVMIsAConstantInt(args_[0]) != nullptr;
    const char axis = has_axis ? "xyz"[LLVMConstIntGetZExtValue(args_[0]) % 3] : 'x';
    const bool of_item = name_.ends_with("_id") && name_ != "get_group_id";
    LLVMValueRef value = LLVMBuildMul(builder(), Intrinsic(std::string("llvm.amdgcn.workgroup.id.") + axis),
                                      Word(name_.size() * 2 + 1), "");
    if (of_item) {
      LLVMValueRef local = Intrinsic(std::string("llvm.amdgcn.workitem.id.") + axis);
      value = name_ == "get_local_id" ? local : LLVMBuildAdd(builder(), value, local, "");
    }
    return LLVMBuildZExtOrBitCast(builder(), value, type_, "");
  }

  // Null for an aggregate.
  LLVMValueRef Cast(LLVMValueRef value, LLVMTypeRef type) {
    for (LLVMTypeRef each : {LLVMTypeOf(value), type}) {
      const LLVMTypeKind kind = LLVMGetTypeKind(each);
      if (!IsInteger(each) && !IsPointer(each) && kind != LLVMHalfTypeKind && kind != LLVMFloatTypeKind &&
          kind != LLVMDoubleTypeKind)
        return nullptr;
    }
    LLVMTypeRef from = LLVMTypeOf(value);
    if (from == type) return value;
    if (IsPointer(from) != IsPointer(type) && !IsInteger(from) && !IsInteger(type)) return nullptr;
    return LLVMBuildCast(builder(), LLVMGetCastOpcode(value, 1, type, 1), value, type, "");
  }

  LLVMValueRef Lane(LLVMValueRef value, unsigned lane) {
    return LanesOf(LLVMTypeOf(value)) == 1 ? value
                                           : LLVMBuildExtractElement(builder(), value, Word(lane), "");
  }

  // A float that depends on that lane of each argument with so many lanes, and on all lanes of the others.
  LLVMValueRef Mixed(unsigned lane, unsigned lanes) {
    LLVMTypeRef real = LLVMFloatTypeInContext(Context());
    LLVMValueRef mixed = nullptr;
    for (LLVMValueRef arg : args_) {
      const unsigned own = LanesOf(LLVMTypeOf(arg));
      for (unsigned i = 0; i < own; ++i) {
        LLVMValueRef part = own == lanes && i != lane ? nullptr : Cast(Lane(arg, i), real);
        if (part != nullptr) mixed = mixed != nullptr ? LLVMBuildFMul(builder(), mixed, part, "") : part;
      }
    }
    return mixed == nullptr ? LLVMConstNull(real)
                            : LLVMBuildFAdd(builder(), mixed, LLVMConstReal(real, 0.5), "");
  }

  LLVMValueRef Arithmetic() {
    if (LLVMGetTypeKind(type_) == LLVMVoidTypeKind) return nullptr;
    const unsigned lanes = LanesOf(type_);
    if (lanes == 1) return Cast(Mixed(0, 1), type_);
    LLVMValueRef result = LLVMGetPoison(type_);
    for (unsigned i = 0; i < lanes; ++i)
      result = LLVMBuildInsertElement(builder(), result, Cast(Mixed(i, lanes), LaneOf(type_)), Word(i), "");
    return result;
  }

  LLVMValueRef Pixel(LLVMValueRef coordinates) {
    LLVMValueRef image =
        LLVMBuildAddrSpaceCast(builder(), args_[0], LLVMPointerTypeInContext(Context(), kGlobalSpace), "");
    args_ = {coordinates};
    LLVMTypeRef word = LLVMInt32TypeInContext(Context());
    LLVMValueRef offset =
        LLVMBuildZExt(builder(), Cast(Mixed(0, 1), word), LLVMInt64TypeInContext(Context()), "");
    return LLVMBuildGEP2(builder(), LLVMInt8TypeInContext(Context()), image, &offset, 1, "");
  }

  std::unique_ptr<LLVMOpaqueBuilder, decltype(&LLVMDisposeBuilder)> builder_{
      LLVMCreateBuilderInContext(Context()), LLVMDisposeBuilder};
  LLVMValueRef call_;
  LLVMTypeRef type_;
  std::string name_;
  std::vector<LLVMValueRef> args_;
};

void ForEachBuiltInCall(LLVMModuleRef module, void (StandIn::*step)()) {
  for (LLVMValueRef function : Chain(LLVMGetFirstFunction(module), LLVMGetNextFunction)) {
    for (LLVMValueRef instruction : InstructionsOf(function)) {
      if (!BuiltInName(instruction).empty()) (StandIn(instruction).*step)();
    }
  }
}

}  // namespace

void ExpandVectorAccesses(LLVMModuleRef module) { ForEachBuiltInCall(module, &StandIn::ExpandVectorAccess); }

void ReplaceBuiltIns(LLVMModuleRef module) { ForEachBuiltInCall(module, &StandIn::Replace); }

}  // namespace kcheck::inspect
