#include "devices/emulator/compiler/kernel_compiler.h"

#include <fmt/format.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/IR/InstIterator.h>

#include "devices/emulator/compiler/flatten.h"
#include "devices/emulator/compiler/jit.h"
#include "devices/emulator/compiler/signatures.h"
#include "devices/emulator/compiler/translator.h"

namespace kcheck::emulator {
namespace {

// A pointer that a kernel finds in memory may lead to any of the program's variables.
std::unique_ptr<llvm::Module> CopyKernel(const llvm::Module& program, const llvm::Function& kernel,
                                         const Variables& variables) {
  std::vector<const llvm::GlobalValue*> roots = {&kernel};
  for (const std::string& name : variables.names) {
    const llvm::GlobalVariable* variable = program.getNamedGlobal(name);
    if (variables.global_bytes != 0 && !variable->hasPrivateLinkage()) roots.push_back(variable);
  }
  return CopyOnly(program, ReachedFrom(roots));
}

void NoteAtomics(const llvm::Function& kernel, KernelPlan& plan) {
  bool acquires = false, polls = false;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (instruction.isAtomic() && !instruction.use_empty()) {
      plan.runs_backwards = true;
      acquires |= !instruction.hasMetadata(kRelaxed);
    }
    polls |= instruction.isVolatile() && !instruction.use_empty() &&
             llvm::isPotentiallyReachable(instruction.getNextNode(), &instruction);
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr) continue;
    const Callee callee = Classify(*call->getCalledFunction());
    const bool has_scope =
        (callee == Callee::kBarrier || callee == Callee::kSubGroupBarrier) && call->arg_size() == 2;
    const auto* scope = has_scope ? llvm::dyn_cast<llvm::ConstantInt>(call->getArgOperand(1)) : nullptr;
    acquires |= callee == Callee::kFence || (scope != nullptr && ReachesOtherGroups(scope->getZExtValue()));
  }
  plan.relaxed = !acquires;
  // A wait for an earlier work-item would never end.
  plan.runs_backwards &= !polls;
}

}  // namespace

KernelCompiler::KernelCompiler(const llvm::Module& program, const KernelSignature& signature,
                               const Variables& variables, Arithmetic arithmetic)
    : module_(CopyKernel(program, *program.getFunction(signature.name), variables)),
      function_(module_->getFunction(signature.name)),
      plan_{.name = signature.name,
            .first_free_address = variables.first_free_address,
            .rounds_to_zero = arithmetic.rounds_to_zero} {
  Flatten(*function_);
  regions_.emplace(*function_, signature, variables.names, plan_);
  for (const Parameter& parameter : signature.parameters) {
    plan_.argument_offsets.push_back(plan_.argument_bytes);
    plan_.argument_bytes += llvm::alignTo(std::max<size_t>(parameter.size, 1), 16);
  }
  NoteAtomics(*function_, plan_);
  bool has_doubles = false;
  for (const llvm::Instruction& instruction : llvm::instructions(*function_)) {
    size_ += instruction.mayReadOrWriteMemory() ? 8 : 1;
    // A literal such as 0.5 makes doubles, but they only come from floats and so are never denormal.
    const bool takes_bits = llvm::isa<llvm::LoadInst, llvm::BitCastInst, llvm::CallInst>(instruction);
    has_doubles |= takes_bits && instruction.getType()->getScalarType()->isDoubleTy();
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    has_doubles |= store != nullptr && store->getValueOperand()->getType()->getScalarType()->isDoubleTy();
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr) continue;
    const Callee callee = Classify(*call->getCalledFunction());
    plan_.has_sub_group_barriers |= callee == Callee::kSubGroupBarrier;
    plan_.yields |= callee == Callee::kYield;
    plan_.has_copies |= callee == Callee::kCopy;
    plan_.waits |= Waits(callee);
    if (Waits(callee)) size_ += 100;  // All that is live is saved and loaded there.
  }
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(*function_, back_edges);
  has_loops_ = !back_edges.empty();
  const bool flushes = arithmetic.flushes_denormals || function_->hasFnAttribute(kFlushesDenormals);
  plan_.flushes_denormals = flushes && !has_doubles;
  flushes_in_code_ = flushes && has_doubles;
}

// By sizes and not by the clock, so that a launch runs the same code every time.
bool KernelCompiler::IsWorthOptimising(size_t work_items) const {
  constexpr size_t kLarge = 6000;
  constexpr size_t kHuge = 30000;
  if (function_->hasFnAttribute(kAlwaysOptimised)) return true;
  if (size_ > kHuge) return false;
  // Optimising an instruction takes about as long as it then saves in 30,000 work-items.
  if (!has_loops_) return work_items >= 32768;
  return size_ <= kLarge || work_items >= 2048;
}

const KernelCode& KernelCompiler::Compile(const std::vector<RegionMode>& modes, Tier tier, size_t work_items,
                                          Objects& objects) {
  const bool optimised = IsWorthOptimising(work_items);
  for (const Variant& variant : variants_) {
    if (variant.tier == tier && variant.modes == modes && (variant.optimised || !optimised))
      return variant.code;
  }
  std::string key = fmt::format("{} {} {}", plan_.name, static_cast<int>(tier), optimised);
  for (const RegionMode& mode : modes) {
    key += fmt::format(" {:d}{:d}{:d}{:d}{}", mode.tracked, mode.has_set_bits, mode.read_only, mode.aliased,
                       mode.granule_shift);
  }
  Variant variant{.modes = modes, .tier = tier, .optimised = optimised};
  const FlatKernel kernel{*function_, *regions_, plan_, optimised, flushes_in_code_};
  const std::unique_ptr<llvm::Module> module = Translator(kernel, modes, tier).Run(variant.code.sites);
  if (!objects.contains(key)) objects.emplace(key, EmitObject(*module, optimised));
  variant.loaded = LoadObject(objects[key], variant.code);
  return variants_.emplace_back(std::move(variant)).code;
}

}  // namespace kcheck::emulator
