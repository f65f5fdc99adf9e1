// A copy of a flat kernel while the passes give it its checks, and the builder with which they do so.
#pragma once

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/compiler/primitives.h"
#include "devices/emulator/compiler/regions.h"

namespace kcheck::emulator {

struct FlatKernel {
  const llvm::Function& function;
  const KernelSignature& signature;
  const std::vector<std::string>& variables;  // The program's, by name.
  const KernelPlan& plan;
};

// One of the kernel's own accesses, by the kLocate call that gives its address.
struct Located {
  llvm::CallInst* call;

  uint32_t site() const { return ConstantOf(call->getArgOperand(0)); }
  llvm::Value* region() const { return call->getArgOperand(1); }
  llvm::Value* offset() const { return call->getArgOperand(2); }
  // False where the access leads nowhere. The quick tier has given up by then.
  llvm::Use& allowed() const { return call->getArgOperandUse(3); }
  llvm::Instruction& access() const;
};

// Nothing for an address of the engine's own.
inline std::optional<Located> LocatedAt(llvm::Value* address) {
  if (address == nullptr || PrimitiveOf(address) != Primitive::kLocate) return std::nullopt;
  return Located{llvm::cast<llvm::CallInst>(address)};
}

class Instrumenter : public llvm::IRBuilder<> {
 public:
  using Value = llvm::Value;

  Instrumenter(const FlatKernel& kernel, const Variant& variant);

  const KernelPlan& plan;
  const Variant& variant;
  std::unique_ptr<llvm::Module> module;
  // The kernel's code moves from `source` to `function`, which is KernelCode::run. Until LowerPointers it
  // still names the arguments of `source`, and `regions` and `originals` hold.
  llvm::Function& source;
  llvm::Function* function;
  const llvm::DataLayout layout;  // The board's.
  RegionMap regions;
  std::vector<llvm::WeakVH> originals;  // The kernel's own instructions, each after those that it uses.
  std::vector<Site> sites;
  bool is_repeatable = false;  // See KernelCode.

  bool reporting() const { return variant.tier != Tier::kQuick; }
  void InsertAfter(llvm::Instruction& instruction);

  // At the line of the insertion point. `targets` are the regions that an access may reach.
  uint32_t AddSite(Site site, llvm::SmallBitVector targets = {});
  // Whether that holds of some region that the access may reach.
  bool MayReach(uint32_t site, llvm::function_ref<bool(const RegionInfo&, const RegionMode&)> holds) const;
  const llvm::SmallBitVector& TargetsOf(uint32_t site) const { return targets_[site]; }
  std::vector<Located> Accesses() const;

  Value* gang() const { return function->getArg(0); }
  Value* At(Value* base, size_t offset) { return offset == 0 ? base : CreatePtrAdd(base, getInt64(offset)); }
  // These read what stays the same while the gang runs.
  Value* GangField(llvm::Type* type, size_t offset) { return Invariant(type, At(gang(), offset)); }
  Value* GroupField(llvm::Type* type, size_t offset) {
    return Invariant(type, At(function->getArg(1), offset));
  }
  Value* RegionField(llvm::Type* type, Value* region, size_t offset);
  Value* ArgumentBytes(unsigned parameter) {
    return At(function->getArg(3), plan.argument_offsets[parameter]);
  }
  Value* Invariant(llvm::Type* type, Value* address);
  Value* Lane();
  // For a field of WorkItem that counts up through the gang.
  Value* CountedFrom(size_t offset);

  Value* RegionOf(Value* pointer);
  Value* OffsetOf(Value* pointer) { return CallPrimitive(*this, Primitive::kOffset, getInt64Ty(), pointer); }
  Value* IsIn(AddressSpace space, Value* region);
  Value* AnyBit(Value* mask);
  llvm::AllocaInst* NewVariable(size_t bytes);
  void NoteUse(Value* value, Use use, uint32_t site = 0, Value* region = nullptr);

  // Calls the engine, with the work-item before the arguments.
  llvm::CallInst* Engine(llvm::StringRef name, llvm::Type* result, llvm::ArrayRef<Value*> arguments);
  // Makes the call only where the condition holds, and else gives zero. Blocks are split once, at the end.
  Value* OnlyIf(Value* condition, llvm::CallInst* call);
  // Where the condition holds, the quick tier gives up, and the others call that function of the engine.
  void Fault(Value* condition, llvm::StringRef report,
             llvm::function_ref<llvm::SmallVector<Value*>()> arguments);

 private:
  std::vector<llvm::SmallBitVector> targets_;  // By site.
};

// The operand bundle that OnlyIf gives a call.
inline constexpr llvm::StringLiteral kOnlyIf = "if";

}  // namespace kcheck::emulator
