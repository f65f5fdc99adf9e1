#include "devices/emulator/compiler/translator.h"

#include <fmt/format.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/IR/DebugInfo.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/MDBuilder.h>

#include "devices/emulator/compiler/jit.h"

namespace kcheck::emulator {
namespace {

// A module for the host, with the pure functions that the kernel calls.
std::unique_ptr<llvm::Module> StartModule(const llvm::Function& kernel) {
  constexpr unsigned kLongestInlined = 40;
  std::vector<const llvm::GlobalValue*> called;
  for (const llvm::Function& function : *kernel.getParent()) {
    if (function.hasFnAttribute("kcheck-pure") && !function.use_empty()) called.push_back(&function);
  }
  std::unique_ptr<llvm::Module> module = CopyOnly(*kernel.getParent(), ReachedFrom(called));
  llvm::StripDebugInfo(*module);
  SetHostTarget(*module);
  for (llvm::Function& function : *module) {
    if (function.isIntrinsic()) continue;
    function.setCallingConv(llvm::CallingConv::C);
    for (llvm::User* user : function.users()) {
      if (auto* call = llvm::dyn_cast<llvm::CallBase>(user)) call->setCallingConv(llvm::CallingConv::C);
    }
    if (function.isDeclaration()) continue;
    for (const char* name : {"target-cpu", "target-features"}) function.removeFnAttr(name);
    function.setLinkage(llvm::GlobalValue::InternalLinkage);
    function.removeFnAttr(llvm::Attribute::AlwaysInline);
    function.removeFnAttr(llvm::Attribute::NoInline);
    if (function.getInstructionCount() <= kLongestInlined) function.addFnAttr(llvm::Attribute::AlwaysInline);
  }
  return module;
}

}  // namespace

Translator::Translator(const FlatKernel& kernel, const std::vector<RegionMode>& modes, Tier tier)
    : kernel_(kernel),
      modes_(modes),
      reporting_(tier == Tier::kReporting),
      layout_(kernel.function.getDataLayout()),
      context_(kernel.function.getContext()),
      module_(StartModule(kernel.function)),
      b_(context_),
      offset_type_(layout_.getIntPtrType(context_)),
      sites_(1) {}

std::unique_ptr<llvm::Module> Translator::Run(std::vector<Site>& sites) {
  const llvm::Function& source = kernel_.function;
  FindValuesThatMayBeUnset();
  FindValuesInDoubt();
  for (const llvm::Instruction& instruction : llvm::instructions(source)) {
    order_.try_emplace(&instruction, order_.size());
  }
  Begin();
  TakeArguments();
  for (const llvm::BasicBlock& block : source) first_blocks_[&block] = NewBlock();
  b_.CreateBr(first_blocks_[&source.getEntryBlock()]);
  for (const llvm::BasicBlock* block : llvm::ReversePostOrderTraversal(&source)) {
    b_.SetInsertPoint(first_blocks_[block]);
    for (const llvm::Instruction& instruction : *block) Translate(instruction);
    last_blocks_[block] = b_.GetInsertBlock();
  }
  for (const llvm::BasicBlock& block : source) {
    for (const llvm::PHINode& phi : block.phis()) FinishPhi(phi);
  }
  for (llvm::BasicBlock* resumption : resumptions_) {
    b_.SetInsertPoint(resumption, resumption->begin());
    for (const auto& [key, cached] : cache_) b_.CreateStore(cached.load(), cached.slot);
  }
  sites = std::move(sites_);
  return std::move(module_);
}

void Translator::Begin() {
  function_ = llvm::Function::Create(llvm::FunctionType::get(b_.getVoidTy(), b_.getPtrTy(), false),
                                     llvm::GlobalValue::ExternalLinkage, kItemName, *module_);
  function_->setDoesNotThrow();
  if (kernel_.plan.flushes_denormals)
    function_->addFnAttr("denormal-fp-math-f32", "preserve-sign,preserve-sign");
  item_ = function_->getArg(0);
  b_.SetInsertPoint(NewBlock());
  give_up_ = NewBlock();
  end_ = NewBlock();
  leave_ = NewBlock();
  group_ = Field(b_.getPtrTy(), item_, offsetof(WorkItem, group));
  Value* coroutine = nullptr;
  if (kernel_.plan.waits) {
    function_->setPresplitCoroutine();
    Value* null = llvm::ConstantPointerNull::get(b_.getPtrTy());
    Value* id =
        b_.CreateIntrinsic(llvm::Intrinsic::coro_id, {b_.getInt32(kFrameAlignment), null, null, null});
    Value* size = b_.CreateIntrinsic(llvm::Intrinsic::coro_size, b_.getInt64Ty(), {});
    size = b_.CreateAnd(b_.CreateAdd(size, b_.getInt64(kFrameAlignment - 1)), -kFrameAlignment);
    const auto frames = [&] { return Field(b_.getPtrTy(), group_, offsetof(Group, frames)); };
    Unless(b_.CreateIsNotNull(frames()), [&] { CallEngine("AllocateFrames", b_.getVoidTy(), size); });
    Value* number = b_.CreateZExt(Field(b_.getInt32Ty(), item_, offsetof(WorkItem, number)), b_.getInt64Ty());
    Value* frame = b_.CreatePtrAdd(frames(), b_.CreateMul(number, size));
    b_.CreateStore(frame, At(item_, offsetof(WorkItem, frame)));
    coroutine = b_.CreateIntrinsic(llvm::Intrinsic::coro_begin, {id, frame});
    Suspend();  // Or else the first stretch would be compiled twice.
  } else {
    resumptions_.push_back(NewBlock());
    b_.CreateBr(resumptions_.back());
  }

  b_.SetInsertPoint(give_up_);
  b_.CreateStore(b_.getInt8(1), Field(b_.getPtrTy(), group_, offsetof(Group, suspect)))
      ->setAtomic(llvm::AtomicOrdering::Monotonic);
  b_.CreateBr(end_);
  b_.SetInsertPoint(end_);
  if (kernel_.plan.waits) b_.CreateStore(b_.getInt64(0), At(item_, offsetof(WorkItem, waits_at)));
  static_assert(offsetof(WorkItem, operation) == offsetof(WorkItem, waits_at) + 4, "that store clears both");
  b_.CreateBr(leave_);
  b_.SetInsertPoint(leave_);
  if (coroutine != nullptr) {
    b_.CreateIntrinsic(llvm::Intrinsic::coro_end,
                       {coroutine, b_.getFalse(), llvm::ConstantTokenNone::get(context_)});
  }
  b_.CreateRetVoid();
  b_.SetInsertPoint(resumptions_.back());
  if (reporting_) return;
  undefined_ = NewVariable(b_.getInt1Ty());
  b_.CreateStore(b_.getFalse(), undefined_);
}

void Translator::TakeArguments() {
  for (const llvm::Argument& argument : kernel_.function.args()) {
    const uint32_t region = kernel_.regions.RegionOf(&argument);
    const size_t offset = kernel_.plan.argument_offsets[argument.getArgNo()];
    if (argument.hasByValAttr()) {
      const uint64_t size = kernel_.plan.regions[region].size;
      const Place place = PlaceIn(region, b_.getInt64(0));
      b_.CreateMemCpy(place.data, {}, At(GroupField(b_.getPtrTy(), offsetof(Group, arguments)), offset), {},
                      size);
      b_.CreateMemSet(place.set_bits, b_.getInt8(0xff), size, {});
    }
  }
}

void Translator::Translate(const llvm::Instruction& instruction) {
  current_ = &instruction;
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) return StartPhi(*phi);
  CheckDoubts(instruction);
  if (instruction.isTerminator()) return TranslateTerminator(instruction);
  if (const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) return Store(*store);
  if (llvm::isa<llvm::FenceInst>(instruction)) return Fence(nullptr);
  if (llvm::isa<llvm::AllocaInst>(instruction)) return StartLife(kernel_.regions.RegionOf(&instruction));
  Tracked result;
  if (const auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
    result = Load(*load);
  } else if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) {
    result = Call(*call);
  } else if (AtomicAddress(instruction) != nullptr) {
    result = Update(instruction);
  } else {
    result = Compute(instruction);
  }
  if (instruction.getType()->isPointerTy()) {
    if (const auto only = kernel_.regions.OnlyTarget(&instruction)) result.region = b_.getInt32(*only);
    result.like = LikeRegion(&instruction);
  }
  values_[&instruction] = result;
  FollowDoubts(instruction, result);
}

void Translator::TranslateTerminator(const llvm::Instruction& terminator) {
  if (llvm::isa<llvm::ReturnInst, llvm::UnreachableInst>(terminator)) {
    if (!reporting_) GiveUpUnless(b_.CreateNot(b_.CreateLoad(b_.getInt1Ty(), undefined_)));
    return void(b_.CreateBr(end_));
  }
  const auto next = [&](unsigned index) { return first_blocks_[terminator.getSuccessor(index)]; };
  if (llvm::isa<llvm::BranchInst>(terminator) && terminator.getNumSuccessors() == 1)
    return void(b_.CreateBr(next(0)));
  const Tracked condition = Get(terminator.getOperand(0));
  RequireSet(condition, Use::kBranch);
  if (llvm::isa<llvm::BranchInst>(terminator))
    return void(b_.CreateCondBr(condition.value, next(0), next(1)));
  const auto* choice = llvm::dyn_cast<llvm::SwitchInst>(&terminator);
  if (choice == nullptr) throw Unsupported("jumps to computed labels");
  llvm::SwitchInst* copy = b_.CreateSwitch(condition.value, next(0));
  for (const auto& branch : choice->cases()) {
    copy->addCase(b_.getInt(branch.getCaseValue()->getValue()), next(branch.getSuccessorIndex()));
  }
}

void Translator::StartPhi(const llvm::PHINode& phi) {
  const auto make = [&](llvm::Type* type) { return b_.CreatePHI(type, phi.getNumIncomingValues()); };
  Tracked result{.value = make(HostType(phi.getType()))};
  if (phi.getType()->isPointerTy()) {
    const std::optional<uint32_t> only = kernel_.regions.OnlyTarget(&phi);
    result.region = only ? static_cast<Value*>(b_.getInt32(*only)) : make(b_.getInt32Ty());
    result.like = LikeRegion(&phi);
  }
  if (may_be_unset_.contains(&phi)) {
    result.unset = make(MaskType(result.value->getType()));
    if (reporting_) result.origin = make(b_.getInt64Ty());
  }
  if (doubts_.contains(&phi)) doubts_[&phi] = make(phi.getType()->getWithNewType(b_.getInt32Ty()));
  values_[&phi] = result;
}

void Translator::FinishPhi(const llvm::PHINode& phi) {
  const Tracked result = values_[&phi];
  for (unsigned i = 0; i < phi.getNumIncomingValues(); ++i) {
    llvm::BasicBlock* from = last_blocks_[phi.getIncomingBlock(i)];
    b_.SetInsertPoint(from->getTerminator());
    const auto add = [&](Value* part, Value* value) {
      auto* merged = llvm::dyn_cast_or_null<llvm::PHINode>(part);
      if (merged == nullptr) return;
      // Two edges from one block must bring the very same value.
      const int earlier = merged->getBasicBlockIndex(from);
      merged->addIncoming(earlier >= 0 ? merged->getIncomingValue(earlier) : value, from);
    };
    const Tracked incoming = Get(phi.getIncomingValue(i));
    add(result.value, incoming.value);
    add(result.region, incoming.region);
    add(result.unset, MaskOf(incoming));
    add(result.origin, OriginOf(incoming));
    add(doubts_.lookup(&phi), DoubtOf(phi.getIncomingValue(i)));
  }
}

uint32_t Translator::AddSite(Site site) {
  constexpr size_t kMostSites = 1 << 20;  // What an Actor can hold.
  if (sites_.size() == kMostSites) throw Unsupported("kernels of over a million accesses");
  site.order = order_.lookup(current_);
  // Some instructions, such as a branch that clang adds, have no line. The one before is near enough.
  for (const llvm::Instruction* at = current_; at != nullptr && site.line == 0; at = at->getPrevNode()) {
    if (const llvm::DILocation* location = at->getDebugLoc().get()) {
      site.line = static_cast<int>(location->getLine());
      site.location = location;
    }
  }
  sites_.push_back(std::move(site));
  return sites_.size() - 1;
}

llvm::BasicBlock* Translator::NewBlock() { return llvm::BasicBlock::Create(context_, "", function_); }

void Translator::Unless(Value* condition, llvm::function_ref<void()> otherwise, bool is_rare) {
  llvm::BasicBlock* aside = NewBlock();
  llvm::BasicBlock* after = NewBlock();
  b_.CreateCondBr(condition, after, aside,
                  is_rare ? llvm::MDBuilder(context_).createLikelyBranchWeights() : nullptr);
  b_.SetInsertPoint(aside);
  otherwise();
  b_.CreateBr(after);
  b_.SetInsertPoint(after);
}

void Translator::GiveUpUnless(Value* fine) {
  if (fine == b_.getTrue()) return;
  llvm::BasicBlock* after = NewBlock();
  b_.CreateCondBr(fine, after, give_up_, llvm::MDBuilder(context_).createLikelyBranchWeights());
  b_.SetInsertPoint(after);
}

void Translator::Wait(uint32_t site, Value* operation) {
  b_.CreateStore(b_.getInt32(site), At(item_, offsetof(WorkItem, waits_at)));
  b_.CreateStore(operation, At(item_, offsetof(WorkItem, operation)));
  Suspend();
}

void Translator::Suspend() {
  llvm::CallInst* state = b_.CreateIntrinsic(llvm::Intrinsic::coro_suspend,
                                             {llvm::ConstantTokenNone::get(context_), b_.getFalse()});
  state->setCannotDuplicate();  // Unrolling a loop that waits would only make more code.
  resumptions_.push_back(NewBlock());
  b_.CreateSwitch(state, leave_)->addCase(b_.getInt8(0), resumptions_.back());
  b_.SetInsertPoint(resumptions_.back());
}

Translator::Value* Translator::At(Value* base, size_t offset) {
  return offset == 0 ? base : b_.CreatePtrAdd(base, b_.getInt64(offset));
}

Translator::Value* Translator::Field(llvm::Type* type, Value* base, size_t offset) {
  return b_.CreateAlignedLoad(type, At(base, offset), llvm::Align(1));
}

llvm::AllocaInst* Translator::NewVariable(llvm::Type* type) {
  llvm::BasicBlock& entry = function_->getEntryBlock();
  return new llvm::AllocaInst(type, 0, nullptr, llvm::Align(16), "", entry.begin());
}

Translator::Value* Translator::Cache(const std::string& key, llvm::Type* type, std::function<Value*()> load) {
  if (!kernel_.optimised) return load();
  const auto [entry, is_new] = cache_.try_emplace(key);
  if (is_new) entry->second = {NewVariable(type), std::move(load)};
  return b_.CreateLoad(type, entry->second.slot);
}

Translator::Value* Translator::GroupField(llvm::Type* type, size_t offset) {
  return Cache(fmt::format("group {}", offset), type, [=, this] { return Field(type, group_, offset); });
}

Translator::Value* Translator::RegionField(llvm::Type* type, Value* region, size_t offset) {
  const auto load = [=, this] {
    Value* start = b_.CreateMul(b_.CreateZExt(region, b_.getInt64Ty()), b_.getInt64(sizeof(Region)));
    return Field(type, b_.CreatePtrAdd(Field(b_.getPtrTy(), group_, offsetof(Group, regions)), start),
                 offset);
  };
  const auto* known = llvm::dyn_cast<llvm::ConstantInt>(region);
  return known == nullptr ? load()
                          : Cache(fmt::format("region {} {}", known->getZExtValue(), offset), type, load);
}

Translator::Value* Translator::CallEngine(llvm::StringRef name, llvm::Type* result,
                                          llvm::ArrayRef<Value*> arguments) {
  llvm::SmallVector<Value*> all = {item_};
  llvm::append_range(all, arguments);
  const auto types = llvm::map_to_vector(all, [](Value* argument) { return argument->getType(); });
  llvm::CallInst* call =
      b_.CreateCall(module_->getOrInsertFunction((kEnginePrefix + name).str(),
                                                 llvm::FunctionType::get(result, types, false)),
                    all);
  call->setDoesNotThrow();
  return call;
}

}  // namespace kcheck::emulator
