#include "devices/inspect/work.h"

#include <llvm-c/Transforms/PassBuilder.h>
#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/PostDominators.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/IR/Module.h>
#include <llvm/Transforms/Utils/Cloning.h>

#include "devices/inspect/module.h"

namespace kcheck::inspect {
namespace {

// Nothing for another function, and where the driver chooses.
std::optional<uint64_t> AnswerTo(const std::string& query, size_t axis, const nlohmann::json& launch,
                                 bool last) {
  const auto size = [&](const char* key) -> uint64_t {
    return axis < launch.at(key).size() ? launch.at(key)[axis].get<uint64_t>() : 1;
  };
  const uint64_t global = size("global"), local = size("local"), groups = (global + local - 1) / local;
  if (query == "get_global_size") return global;
  if (query == "get_global_id") return last ? global - 1 : 0;
  if (launch.at("local").empty()) return std::nullopt;
  if (query == "get_local_size") return local;
  if (query == "get_num_groups") return groups;
  if (query == "get_local_id") return last ? local - 1 : 0;
  if (query == "get_group_id") return last ? groups - 1 : 0;
  return std::nullopt;
}

llvm::Function* AsOneWorkItem(llvm::Function& kernel, const nlohmann::json& launch, bool last) {
  llvm::ValueToValueMapTy known;
  const nlohmann::json& scalars = launch.at("scalars");
  for (llvm::Argument& argument : kernel.args()) {
    const size_t i = argument.getArgNo();
    if (i < scalars.size() && !scalars[i].is_null() && argument.getType()->isIntegerTy())
      known[&argument] = llvm::ConstantInt::get(argument.getType(), scalars[i].get<uint64_t>(), false, true);
  }
  llvm::Function* item = llvm::CloneFunction(&kernel, known);
  for (LLVMValueRef instruction : InstructionsOf(llvm::wrap(item))) {
    const std::string query = BuiltInName(instruction);
    if (query.empty() || LLVMIsAConstantInt(LLVMGetOperand(instruction, 0)) == nullptr) continue;
    if (const auto answer =
            AnswerTo(query, LLVMConstIntGetZExtValue(LLVMGetOperand(instruction, 0)), launch, last))
      LLVMReplaceAllUsesWith(instruction, LLVMConstInt(LLVMTypeOf(instruction), *answer, 0));
  }
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMConsumeError(
      LLVMRunPassesOnFunction(llvm::wrap(item), "sccp,simplifycfg,loop-simplify", nullptr, options));
  LLVMDisposePassBuilderOptions(options);
  return item;
}

double OperationsIn(const llvm::BasicBlock& block) {
  double operations = 0;
  for (const llvm::Instruction& instruction : block) {
    if (llvm::isa<llvm::BinaryOperator, llvm::LoadInst, llvm::StoreInst, llvm::CallInst>(instruction))
      ++operations;
  }
  return operations;
}

// A block that may be passed over counts for nothing, and a loop of unknown length for one pass.
double SureOperations(llvm::Function& item) {
  llvm::DominatorTree before(item);
  const llvm::PostDominatorTree after(item);
  llvm::LoopInfo loops(before);
  llvm::AssumptionCache assumptions(item);
  const llvm::TargetLibraryInfoImpl known(item.getParent()->getTargetTriple());
  llvm::TargetLibraryInfo library(known);
  llvm::ScalarEvolution evolution(item, library, assumptions, before, loops);
  double operations = 0;
  for (const llvm::BasicBlock& block : item) {
    double times = 1;
    const llvm::BasicBlock* place = &block;
    for (const llvm::Loop* loop = loops.getLoopFor(&block); loop != nullptr; loop = loop->getParentLoop()) {
      const llvm::BasicBlock* latch = loop->getLoopLatch();
      if (latch == nullptr || !before.dominates(place, latch)) times = 0;
      if (const auto* repeats = llvm::dyn_cast<llvm::SCEVConstant>(evolution.getBackedgeTakenCount(loop)))
        times *= repeats->getAPInt().roundToDouble() + 1;
      place = loop->getHeader();
    }
    if (after.dominates(place, &item.getEntryBlock())) operations += times * OperationsIn(block);
  }
  return operations;
}

}  // namespace

nlohmann::json WorkOf(LLVMValueRef kernel, const nlohmann::json& launch) {
  std::vector<double> counts;
  for (const bool last : {false, true}) {
    llvm::Function* item = AsOneWorkItem(*llvm::unwrap<llvm::Function>(kernel), launch, last);
    counts.push_back(SureOperations(*item));
    item->eraseFromParent();
  }
  return {{"longest", std::max(counts[0], counts[1])}, {"each", std::min(counts[0], counts[1])}};
}

}  // namespace kcheck::inspect
