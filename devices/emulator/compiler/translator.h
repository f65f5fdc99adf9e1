// Writes a flat SPIR kernel anew as a function for the host, with the checks. Nothing has optimised it yet,
// so no access is missing. A pointer becomes a region and an offset, and a value that may be unset gets a
// mask beside it. translator.cpp has the control flow, values.cpp the arithmetic, unset_bits.cpp the masks,
// undefined_values.cpp the results that OpenCL leaves open, accesses.cpp the memory, and calls.cpp the
// functions that the engine provides.
#pragma once

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/IntrinsicInst.h>

#include <map>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/regions.h"

namespace kcheck::emulator {

struct FlatKernel {
  const llvm::Function& function;
  const RegionMap& regions;
  const KernelPlan& plan;
  bool optimised;
  bool flushes_in_code;  // The processor's mode would flush its doubles too.
};

class Translator {
 public:
  using Value = llvm::Value;

  Translator(const FlatKernel& kernel, const std::vector<RegionMode>& modes, Tier tier);
  // The module has the function kItemName.
  std::unique_ptr<llvm::Module> Run(std::vector<Site>& sites);

 private:
  // What a value of the kernel has become.
  struct Tracked {
    Value* value = nullptr;   // For a pointer, its offset.
    Value* region = nullptr;  // Only for a pointer.
    Value* unset = nullptr;   // Its unset bits, of MaskType; null where it has none.
    Value* origin = nullptr;  // Where those came from; only in the reporting tier.
    uint32_t like = 0;  // A region whose checks suit all that the pointer may point into; 0 if there is none.
  };
  // The host's addresses for an access.
  struct Place {
    Value* data = nullptr;
    Value* set_bits = nullptr;  // Null where all are set.
  };
  struct Cached {
    llvm::AllocaInst* slot;
    std::function<Value*()> load;
  };

  // translator.cpp
  void Begin();
  void TakeArguments();
  void Translate(const llvm::Instruction& instruction);
  void TranslateTerminator(const llvm::Instruction& terminator);
  void StartPhi(const llvm::PHINode& phi);
  void FinishPhi(const llvm::PHINode& phi);
  uint32_t AddSite(Site site);
  llvm::BasicBlock* NewBlock();
  // Runs `otherwise` where `condition` is false.
  void Unless(Value* condition, llvm::function_ref<void()> otherwise, bool is_rare = true);
  // Leaves the quick tier where `fine` is false.
  void GiveUpUnless(Value* fine);
  void Wait(uint32_t site, Value* operation);
  void Suspend();
  Value* At(Value* base, size_t offset);
  Value* Field(llvm::Type* type, Value* base, size_t offset);
  // A value from the scheduler, which is read anew after each wait and so takes no room in the frame.
  Value* Cache(const std::string& key, llvm::Type* type, std::function<Value*()> load);
  Value* GroupField(llvm::Type* type, size_t offset);
  Value* RegionField(llvm::Type* type, Value* region, size_t offset);
  Value* CallEngine(llvm::StringRef name, llvm::Type* result, llvm::ArrayRef<Value*> arguments);
  llvm::AllocaInst* NewVariable(llvm::Type* type);

  // values.cpp
  llvm::Type* HostType(llvm::Type* type);
  Tracked Get(const Value* value);
  Value* AddressOf(const Tracked& pointer);
  Tracked PointerTo(Tracked address, const llvm::Instruction& pointer);
  Tracked Compute(const llvm::Instruction& instruction);
  Tracked Binary(const llvm::BinaryOperator& operation);
  Tracked Cast(const llvm::CastInst& cast);
  Tracked Step(const llvm::GetElementPtrInst& step);
  Tracked Select(const Tracked& condition, const Tracked& yes, const Tracked& no);
  void CheckLane(Value* index, unsigned lanes);
  Tracked Rearrange(const llvm::Instruction& instruction);
  Value* Flushed(Value* value);

  // unset_bits.cpp
  void FindValuesThatMayBeUnset();
  llvm::Type* MaskType(llvm::Type* type);
  Value* MaskOf(const Tracked& value);
  Value* OriginOf(const Tracked& value);
  Value* OriginAt(uint32_t site, Value* region);
  Value* AnyBit(Value* mask);
  // All bits of each lane of `type` whose lane in `mask` has any; of all lanes where the lengths differ.
  Value* Spread(Value* mask, llvm::Type* type);
  Value* Union(Value* a, Value* b);
  Value* FirstOrigin(llvm::ArrayRef<Tracked> inputs);
  // `value`, unset wherever one of `inputs` is.
  Tracked Depending(Value* value, llvm::ArrayRef<Tracked> inputs);
  Value* BinaryMask(unsigned opcode, const Tracked& a, const Tracked& b);
  // A finding where the value is unset. `site` is called for the site's number.
  void RequireSet(const Tracked& value, Use use, Value* region, llvm::function_ref<uint32_t()> site);
  void RequireSet(const Tracked& value, Use use);

  // undefined_values.cpp
  void FindValuesInDoubt();
  Value* DoubtOf(const Value* value);
  Value* DoubtAs(Value* doubt, llvm::Type* type);
  Value* InheritedDoubt(const llvm::Instruction& instruction, llvm::Type* type);
  void NoteUndefined(Value* lanes);
  // `result`, which has no value in those lanes.
  Tracked Undefined(Tracked result, Value* lanes, std::string reason);
  std::pair<Value*, std::string> OwnDoubt(const llvm::Instruction& instruction);
  void FollowDoubts(const llvm::Instruction& instruction, const Tracked& result);
  void CheckDoubts(const llvm::Instruction& instruction);

  // accesses.cpp
  Site AccessSite(Site::Kind kind, uint64_t size, llvm::Align alignment);
  // `actual` is the region at run time, if it is only like `region`.
  Place PlaceIn(uint32_t region, Value* offset, Value* actual = nullptr);
  uint32_t LikeRegion(const Value* pointer);
  Value* Staged(Value* written);
  Place Locate(const Tracked& pointer, uint32_t site, Value* written);

  void CheckInnerIndices(const Value* address, const Tracked& pointer, uint32_t site);
  bool MayRace(const Tracked& pointer);
  Tracked ReadMask(Value* value, const Place& place, const Tracked& pointer, uint32_t site);
  // Stores a value's mask, where there are `set_bits`. The quick tier stores none to global memory.
  void StoreMask(const Tracked& value, const Tracked& pointer, Value* set_bits, uint32_t site);
  void CheckPromises(const Tracked& pointer, Value* offset, uint32_t site);
  void StartLife(uint32_t region);
  Tracked Load(const llvm::LoadInst& load);
  void Store(const llvm::StoreInst& store);
  Tracked Update(const llvm::Instruction& atomic);
  void CopyOrFill(const llvm::MemIntrinsic& call);

  // race_shortcuts.cpp
  void Track(const Tracked& pointer, Value* offset, uint32_t site, Value* written);
  void StepLocalCell(Value* cell, bool writes, llvm::function_ref<void()> in_full);
  // The stamp of the group's last fence, with `flags`, and if `own` with the work-item's number.
  Value* FenceStamp(bool global, uint64_t flags, bool own);

  // calls.cpp
  Tracked Call(const llvm::CallInst& call);
  Tracked CallPure(const llvm::CallInst& call);
  Tracked CallImage(const llvm::CallInst& call);
  Tracked CallPrint(const llvm::CallInst& call);
  Tracked CallMeeting(const llvm::CallInst& call);
  Tracked ToSpace(const llvm::CallInst& call);
  Value* WorkItemQuery(llvm::StringRef name, unsigned dimension);
  Value* SubGroupQuery(llvm::StringRef name);
  Value* ItemField(size_t offset);
  Value* IsIn(AddressSpace space, const Tracked& pointer);
  // Null for one that takes no arguments, and covers all memory.
  void Fence(const llvm::CallInst* call);
  void WaitWithEvent(const llvm::CallInst& call, Site::Kind kind);
  void Yield();

  const FlatKernel& kernel_;
  const std::vector<RegionMode>& modes_;
  const bool reporting_;
  const llvm::DataLayout& layout_;  // The board's.
  llvm::LLVMContext& context_;
  std::unique_ptr<llvm::Module> module_;
  llvm::IRBuilder<> b_;
  llvm::IntegerType* offset_type_;
  llvm::Function* function_ = nullptr;
  Value* item_ = nullptr;
  Value* group_ = nullptr;
  llvm::BasicBlock* give_up_ = nullptr;
  llvm::BasicBlock* end_ = nullptr;
  llvm::BasicBlock* leave_ = nullptr;
  const llvm::Instruction* current_ = nullptr;
  std::vector<Site> sites_;
  uint32_t local_steps_ = 0;
  llvm::DenseMap<const Value*, Tracked> values_;
  llvm::DenseSet<const Value*> may_be_unset_;
  llvm::DenseMap<const Value*, Value*> doubts_;  // For all that may have one.
  llvm::AllocaInst* undefined_ =
      nullptr;  // In the quick tier: whether some result was undefined or doubtful.
  llvm::DenseMap<const llvm::Instruction*, uint32_t> order_;
  llvm::DenseMap<const llvm::BasicBlock*, llvm::BasicBlock*> first_blocks_;
  llvm::DenseMap<const llvm::BasicBlock*, llvm::BasicBlock*> last_blocks_;
  std::map<uint32_t, Place> private_places_;
  // For the variables through which image calls give colours, whose names would say nothing.
  llvm::DenseMap<const Value*, Value*> colour_origins_;
  std::map<std::string, Cached> cache_;
  std::vector<llvm::BasicBlock*> resumptions_;
};

}  // namespace kcheck::emulator
