#include "devices/emulator/compiler/kernel_compiler.h"

#include <fmt/format.h>
#include <llvm/ADT/PostOrderIterator.h>
#include <llvm/ADT/SetVector.h>
#include <llvm/Analysis/CFG.h>
#include <llvm/Bitcode/BitcodeWriter.h>
#include <llvm/IR/InstIterator.h>

#include "core/text.h"
#include "devices/emulator/compiler/cache.h"
#include "devices/emulator/compiler/callees.h"
#include "devices/emulator/compiler/flatten.h"
#include "devices/emulator/compiler/jit.h"
#include "devices/emulator/compiler/loop_analyses.h"
#include "devices/emulator/compiler/passes.h"
#include "devices/emulator/compiler/signatures.h"
#include "devices/emulator/compiler/varied_rounding.h"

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

bool DecidesABranch(const llvm::Instruction& read) {
  llvm::SetVector<const llvm::Value*> derived;
  derived.insert(&read);
  for (size_t at = 0; at < derived.size(); ++at)
    derived.insert(derived[at]->user_begin(), derived[at]->user_end());
  return llvm::any_of(
      derived, [](const llvm::Value* value) { return llvm::isa<llvm::BranchInst, llvm::SwitchInst>(value); });
}

void NoteAtomics(const llvm::Function& kernel, KernelPlan& plan) {
  bool acquires = false, polls = false;
  for (const llvm::Instruction& instruction : llvm::instructions(kernel)) {
    if (instruction.isAtomic() && !instruction.use_empty()) {
      plan.runs_backwards = true;
      acquires |= !instruction.hasMetadata(kRelaxed);
    }
    polls |= instruction.isVolatile() && DecidesABranch(instruction) &&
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
  plan.communicates = plan.runs_backwards || polls;
  // A wait for an earlier work-item would never end.
  plan.runs_backwards &= !polls;
}

bool HasOnlyCountedLoops(llvm::Function& kernel) {
  LoopAnalyses analyses(kernel);
  llvm::ReversePostOrderTraversal<const llvm::Function*> blocks(&kernel);
  return !llvm::containsIrreducibleCFG<const llvm::BasicBlock*>(blocks, analyses.loops) &&
         llvm::none_of(analyses.loops.getLoopsInPreorder(), [&](const llvm::Loop* loop) {
           return llvm::isa<llvm::SCEVCouldNotCompute>(
               analyses.evolution.getSymbolicMaxBackedgeTakenCount(loop));
         });
}

std::string HashOfCode(const llvm::Module& module, const Variant& variant) {
  std::string bytes = fmt::format("{:d} {}", variant.optimised, variant.ganging.width);
  llvm::raw_string_ostream stream(bytes);
  llvm::WriteBitcodeToFile(module, stream);
  return Hash(bytes);
}

}  // namespace

KernelCompiler::KernelCompiler(const llvm::Module& program, const KernelSignature& signature,
                               const Variables& variables, Arithmetic arithmetic)
    : signature_(signature),
      variables_(variables),
      module_(CopyKernel(program, *program.getFunction(signature.name), variables)),
      function_(module_->getFunction(signature.name)),
      plan_{.name = signature.name,
            .first_free_address = variables.first_free_address,
            .uses_sub_groups = signature.uses_sub_groups,
            .flushes_halves = arithmetic.flushes_halves,
            .rounds_to_zero = arithmetic.rounds_to_zero} {
  if (function_->hasFnAttribute(kGangWidth))
    plan_.asked_width = function_->getFnAttributeAsParsedInteger(kGangWidth);
  Flatten(*function_);
  const RegionMap regions(*function_, signature, variables.names);
  plan_.regions = regions.infos();
  plan_.block_bytes = regions.block_bytes();
  for (const KernelParameter& parameter : signature.parameters) {
    plan_.argument_offsets.push_back(plan_.argument_bytes);
    plan_.argument_bytes += llvm::alignTo(std::max<size_t>(parameter.size, 1), 16);
  }
  NoteAtomics(*function_, plan_);
  plan_.follows_overflow = program.getFunction(kRoundingSeed) == nullptr;
  bool has_doubles = false;
  for (const llvm::Instruction& instruction : llvm::instructions(*function_)) {
    size_ += instruction.mayReadOrWriteMemory() ? 8 : 1;
    plan_.makes_halves |= instruction.getType()->getScalarType()->isHalfTy();
    // A literal such as 0.5 makes doubles, but they only come from floats and so are never denormal.
    const bool takes_bits = llvm::isa<llvm::LoadInst, llvm::BitCastInst, llvm::CallInst>(instruction);
    has_doubles |= takes_bits && instruction.getType()->getScalarType()->isDoubleTy();
    const auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction);
    has_doubles |= store != nullptr && store->getValueOperand()->getType()->getScalarType()->isDoubleTy();
    const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    if (call == nullptr) continue;
    const Callee callee = Classify(*call->getCalledFunction());
    if (callee == Callee::kSubGroupBarrier)
      plan_.sub_group_fences |=
          Known(call->getArgOperand(0)).value_or(kLocalFence | kGlobalFence | kImageFence);
    plan_.yields |= callee == Callee::kYield;
    plan_.has_copies |= callee == Callee::kCopy;
    runs_singly_ |= callee == Callee::kPrint;
    plan_.makes_halves |= callee == Callee::kImage && call->getType()->isVoidTy();
    calls_for_gangs_ |= callee == Callee::kImage || callee == Callee::kCollective;
  }
  llvm::SmallVector<std::pair<const llvm::BasicBlock*, const llvm::BasicBlock*>> back_edges;
  llvm::FindFunctionBackedges(*function_, back_edges);
  has_loops_ = !back_edges.empty();
  plan_.is_sure_to_end = !has_loops_ || HasOnlyCountedLoops(*function_);
  const bool flushes = arithmetic.flushes_denormals || function_->hasFnAttribute(kFlushesDenormals);
  plan_.flushes_denormals = flushes && !has_doubles;
  plan_.flushes_floats_in_code = flushes && has_doubles;
  // In a gang, work-items would meet in another order than they do one by one.
  runs_singly_ |= plan_.communicates;
}

// By sizes and not by the clock, so that a launch runs the same code every time.
bool KernelCompiler::IsWorthOptimising(size_t work_items) const {
  constexpr size_t kLarge = 6000;
  constexpr size_t kHuge = 30000;
  if (function_->hasFnAttribute(kAlwaysOptimised) || plan_.asked_width > 1) return true;
  if (size_ > kHuge) return false;
  // Optimising an instruction takes about as long as it then saves in 30,000 work-items.
  if (!has_loops_) return work_items >= 32768;
  return size_ <= kLarge || work_items >= 2048;
}

Ganging KernelCompiler::GangingFor(const Range& range) const {
  constexpr size_t kFewestLanes = 4;
  // A wider gang spreads the cost of each check over more lanes, but its values no longer fit in registers.
  constexpr size_t kMostSizeTimesWidth = 10'000;
  const size_t items = range.local[0] * range.local[1] * range.local[2];
  const size_t most = plan_.uses_sub_groups ? std::min(items, range.sub_group_size) : items;
  if (runs_singly_ || plan_.asked_width == 1 || most < kFewestLanes) return {};
  if (!plan_.asked_width && history.width.runs_singly()) return {};
  const bool across_rows = range.local[0] < std::min<size_t>(kLeastWidth, most);
  size_t widest =
      plan_.asked_width.value_or(std::clamp<size_t>(kMostSizeTimesWidth / size_, kUsualWidth, kMostWidth));
  if (across_rows || calls_for_gangs_) widest = std::min<size_t>(widest, kUsualWidth);
  const size_t lanes = std::min(across_rows ? most : std::min(most, range.local[0]), widest);
  return {static_cast<unsigned>(std::bit_floor(std::max<size_t>(lanes, kLeastWidth))), across_rows};
}

const KernelCode& KernelCompiler::Compile(const std::vector<RegionMode>& modes, Tier tier, Twin twin,
                                          const Range& range, Objects& objects) {
  Variant variant{.modes = modes, .tier = tier, .twin = twin};
  variant.optimised =
      IsWorthOptimising(work_items_[{tier, twin}] += range.global[0] * range.global[1] * range.global[2]);
  if (variant.optimised && tier == Tier::kQuick) variant.ganging = GangingFor(range);
  if (const KernelCode* code = CompileVariant(variant, objects)) return *code;
  variant.ganging = {};
  return *CompileVariant(variant, objects);
}

const KernelCode* KernelCompiler::CompileVariant(const Variant& variant, Objects& objects) {
  auto found = std::ranges::find(compiled_, variant, &Compiled::variant);
  if (found != compiled_.end()) return found->loaded ? &found->code : nullptr;
  const PassOptions options{.print = function_->hasFnAttribute(kPrintsPasses) ? &llvm::errs() : nullptr};
  Instrumenter checked(flat(), variant);
  AddChecks(checked, options);
  const std::string key = HashOfCode(*checked.module, variant);
  if (!objects.contains(key)) {
    std::optional<std::string> object = options.print == nullptr ? FindInCache(key) : std::nullopt;
    if (!object)
      KeepInCache(key, object.emplace(MakeMachineCode(*checked.module, variant, options).value_or("")));
    objects.emplace(key, std::move(*object));
  }
  Compiled made{variant,
                {.ganging = variant.ganging,
                 .is_repeatable = checked.is_repeatable,
                 .sites = std::move(checked.sites)}};
  if (!objects[key].empty()) made.loaded = LoadObject(objects[key], made.code);
  compiled_.push_back(std::move(made));
  return CompileVariant(variant, objects);
}

}  // namespace kcheck::emulator
