#include "devices/emulator/compiler/instrumenter.h"

#include <llvm/IR/DebugInfoMetadata.h>
#include <llvm/IR/IntrinsicInst.h>

#include "devices/emulator/compiler/block_order.h"
#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/jit.h"

namespace kcheck::emulator {
namespace {

// All variables stay, so that regions have the numbers that they have in the plan.
std::unique_ptr<llvm::Module> CopyFlatKernel(const llvm::Function& kernel) {
  std::vector<const llvm::GlobalValue*> roots = {&kernel};
  llvm::append_range(roots, llvm::make_pointer_range(kernel.getParent()->globals()));
  return CopyOnly(*kernel.getParent(), ReachedFrom(roots));
}

llvm::Function* NewGangFunction(llvm::Module& module, const KernelPlan& plan) {
  llvm::LLVMContext& context = module.getContext();
  llvm::Type* pointer = llvm::PointerType::getUnqual(context);
  auto* function = llvm::Function::Create(
      llvm::FunctionType::get(llvm::Type::getVoidTy(context), {pointer, pointer, pointer, pointer}, false),
      llvm::GlobalValue::ExternalLinkage, kRunName, module);
  function->setDoesNotThrow();
  if (plan.flushes_denormals) function->addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  if (plan.rounds_to_zero) function->addFnAttr(kRoundsToZero);
  // So that reading them may move out of loops.
  const std::array sizes = {sizeof(Gang), sizeof(Group), plan.regions.size() * sizeof(Region),
                            plan.argument_bytes};
  for (unsigned i = 0; i < sizes.size(); ++i) {
    if (sizes[i] != 0) function->addDereferenceableParamAttr(i, sizes[i]);
  }
  return function;
}

// LLVM takes an undefined constant for whatever suits it, and a kernel must do the same in every run.
void DefineOperands(llvm::Instruction& instruction) {
  for (llvm::Use& operand : instruction.operands()) {
    auto* constant = llvm::dyn_cast<llvm::Constant>(operand);
    llvm::Type* scalar = operand->getType()->getScalarType();
    if (constant == nullptr || !(scalar->isIntegerTy() || scalar->isFloatingPointTy())) continue;
    operand = llvm::isa<llvm::UndefValue>(constant)
                  ? llvm::Constant::getNullValue(constant->getType())
                  : llvm::Constant::replaceUndefsWith(constant, llvm::Constant::getNullValue(scalar));
  }
  if (auto* shuffle = llvm::dyn_cast<llvm::ShuffleVectorInst>(&instruction)) {
    llvm::SmallVector<int> lanes(shuffle->getShuffleMask());
    for (int& lane : lanes) lane = std::max(lane, 0);
    shuffle->setShuffleMask(lanes);
  }
}

}  // namespace

llvm::Instruction& Located::access() const {
  return *llvm::cast<llvm::Instruction>(*llvm::find_if(call->users(), [](llvm::User* user) {
    return PrimitiveOf(user) == Primitive::kNone &&
           (!llvm::isa<llvm::CallInst>(user) || llvm::isa<llvm::MemIntrinsic>(user));
  }));
}

Instrumenter::Instrumenter(const FlatKernel& kernel, const Variant& variant)
    : IRBuilder(kernel.function.getContext()),
      plan(kernel.plan),
      variant(variant),
      module(CopyFlatKernel(kernel.function)),
      source(*module->getFunction(kernel.function.getName())),
      function(NewGangFunction(*module, plan)),
      layout(module->getDataLayout()),
      regions(source, kernel.signature, kernel.variables),
      sites(1),
      targets_(1) {
  if (llvm::any_of(variant.modes, [](const RegionMode& mode) { return mode.is_hosts; }))
    function->addFnAttr(kUsesHostsMemory);
  function->splice(function->begin(), &source);
  for (llvm::Instruction* instruction : InstructionsInOrder(*function)) {
    originals.emplace_back(instruction);
    DefineOperands(*instruction);
    // Some instructions, such as a branch that clang adds, have no line. The one before is near enough.
    const llvm::Instruction* before = instruction->getPrevNode();
    if (before != nullptr && (!instruction->getDebugLoc() || instruction->getDebugLoc().getLine() == 0))
      instruction->setDebugLoc(before->getDebugLoc());
  }
}

void Instrumenter::InsertAfter(llvm::Instruction& instruction) {
  SetInsertPoint(instruction.getNextNode());
  SetCurrentDebugLocation(instruction.getDebugLoc());
}

uint32_t Instrumenter::AddSite(Site site, llvm::SmallBitVector targets) {
  constexpr size_t kMostSites = 1 << 20;  // What an Actor can hold.
  if (sites.size() == kMostSites) throw Unsupported("kernels of over a million accesses");
  if (const llvm::DILocation* location = getCurrentDebugLocation().get()) {
    site.line = static_cast<int>(location->getLine());
    site.location = location;
  }
  sites.push_back(std::move(site));
  targets_.push_back(std::move(targets));
  return sites.size() - 1;
}

bool Instrumenter::MayReach(uint32_t site,
                            llvm::function_ref<bool(const RegionInfo&, const RegionMode&)> holds) const {
  return llvm::any_of(targets_[site].set_bits(),
                      [&](unsigned region) { return holds(plan.regions[region], variant.modes[region]); });
}

std::vector<Located> Instrumenter::Accesses() const {
  std::vector<Located> accesses;
  for (llvm::CallInst* call : AllCalls(*function, Primitive::kLocate)) accesses.push_back({call});
  return accesses;
}

llvm::Value* Instrumenter::Invariant(llvm::Type* type, Value* address) {
  llvm::LoadInst* load = CreateAlignedLoad(type, address, llvm::Align());
  load->setMetadata(llvm::LLVMContext::MD_invariant_load, llvm::MDNode::get(Context, {}));
  return load;
}

llvm::Value* Instrumenter::RegionField(llvm::Type* type, Value* region, size_t offset) {
  if (const auto known = Known(region))
    return Invariant(type, At(function->getArg(2), *known * sizeof(Region) + offset));
  // As a number, since lanes may differ.
  Value* first = CreatePtrToInt(At(function->getArg(2), offset), getInt64Ty());
  Value* address = CreateAdd(first, CreateMul(CreateZExt(region, getInt64Ty()), getInt64(sizeof(Region))));
  return Invariant(type, CreateIntToPtr(address, getPtrTy()));
}

llvm::Value* Instrumenter::Lane() {
  if (variant.ganging.width == 1) return getInt64(0);
  return CallPrimitive(*this, Primitive::kLane, getInt64Ty(), {});
}

llvm::Value* Instrumenter::CountedFrom(size_t offset) {
  return CreateAdd(CreateZExt(GangField(getInt32Ty(), offset), getInt64Ty()), Lane());
}

llvm::Value* Instrumenter::RegionOf(Value* pointer) {
  if (const std::optional<uint32_t> only = regions.OnlyTarget(pointer)) return getInt32(*only);
  return CallPrimitive(*this, Primitive::kRegion, getInt32Ty(), pointer);
}

llvm::Value* Instrumenter::IsIn(AddressSpace space, Value* region) {
  if (const auto known = Known(region)) return getInt1(plan.regions[*known].space == space);
  return CreateICmpEQ(RegionField(getInt32Ty(), region, offsetof(Region, space)),
                      getInt32(static_cast<uint32_t>(space)));
}

llvm::Value* Instrumenter::AnyBit(Value* mask) {
  if (const auto* constant = llvm::dyn_cast<llvm::Constant>(mask)) return getInt1(!constant->isNullValue());
  return CreateIsNotNull(mask->getType()->isVectorTy() ? CreateOrReduce(mask) : mask);
}

llvm::AllocaInst* Instrumenter::NewVariable(size_t bytes) {
  return new llvm::AllocaInst(llvm::ArrayType::get(getInt8Ty(), bytes), 0, nullptr, llvm::Align(16), "",
                              function->getEntryBlock().begin());
}

void Instrumenter::NoteUse(Value* value, Use use, uint32_t site, Value* region) {
  if (llvm::isa<llvm::Constant>(value)) return;
  CallPrimitive(*this, Primitive::kUse, getVoidTy(),
                {getInt32(site), getInt32(static_cast<uint32_t>(use)),
                 region != nullptr ? region : getInt32(0), value});
}

llvm::CallInst* Instrumenter::Engine(llvm::StringRef name, llvm::Type* result,
                                     llvm::ArrayRef<Value*> arguments) {
  static_assert(offsetof(Gang, first) == 0);
  llvm::SmallVector<Value*> all = {gang()};
  llvm::append_range(all, arguments);
  return CallEngine(*this, name, result, all);
}

llvm::Value* Instrumenter::OnlyIf(Value* condition, llvm::CallInst* call) {
  if (condition == getTrue()) return call;
  llvm::CallInst* guarded =
      llvm::CallInst::Create(call, llvm::OperandBundleDef(kOnlyIf.str(), condition), call->getIterator());
  call->eraseFromParent();
  return guarded;
}

void Instrumenter::Fault(Value* condition, llvm::StringRef report,
                         llvm::function_ref<llvm::SmallVector<Value*>()> arguments) {
  if (!reporting()) return GiveUpIf(*this, condition);
  if (condition != getFalse()) OnlyIf(condition, Engine(report, getVoidTy(), arguments()));
}

}  // namespace kcheck::emulator
