// With the launch's scalars put in, scalar evolution shows which accesses of one work-item have one address.
// What it cannot show is passed over: ggml gives most kernels one buffer for all their tensors.
#include "devices/inspect/const_aliases.h"

#include <llvm/Analysis/AssumptionCache.h>
#include <llvm/Analysis/LoopInfo.h>
#include <llvm/Analysis/ScalarEvolutionExpressions.h>
#include <llvm/Analysis/TargetLibraryInfo.h>
#include <llvm/Analysis/ValueTracking.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/Module.h>

#include <map>
#include <memory>

#include "devices/front_end/parameters.h"
#include "devices/inspect/module.h"

namespace kcheck::inspect {
namespace {

struct BoundBuffer {
  int64_t number = 0;
  int64_t offset = 0;
  bool is_const = false;
};
using BoundBuffers = std::map<unsigned, BoundBuffer>;  // By the argument's place.

BoundBuffers BuffersOf(const llvm::Function& kernel, const nlohmann::json& launch) {
  const std::vector<KernelParameter> parameters = ParametersOf(kernel);
  const nlohmann::json& given = launch.at("buffers");
  BoundBuffers buffers;
  for (unsigned i = 0; i < std::min(parameters.size(), given.size()); ++i) {
    if (given[i].is_null()) continue;
    const bool is_const = parameters[i].type_qualifiers.find("const") != std::string::npos;
    buffers[i] = {given[i].at(0), given[i].at(1), is_const};
  }
  return buffers;
}

bool HasConstAlias(const BoundBuffers& buffers) {
  return std::ranges::any_of(buffers, [&](const auto& read) {
    return read.second.is_const && std::ranges::any_of(buffers, [&](const auto& written) {
             return !written.second.is_const && written.second.number == read.second.number;
           });
  });
}

// Leaves index arithmetic that scalar evolution can read, with one call for each of the work-item's numbers.
void BindScalars(llvm::Function& kernel, const nlohmann::json& scalars) {
  llvm::Module& module = *kernel.getParent();
  // Other kernels need not be worked on.
  for (llvm::Function& function : module) {
    if (&function != &kernel && !function.isDeclaration())
      function.setLinkage(llvm::Function::InternalLinkage);
  }
  MarkForInlining(llvm::wrap(&module));
  RunPasses(llvm::wrap(&module), "globaldce,always-inline,function(sroa)");
  for (llvm::Argument& argument : kernel.args()) {
    const size_t i = argument.getArgNo();
    if (i < scalars.size() && !scalars[i].is_null() && argument.getType()->isIntegerTy())
      argument.replaceAllUsesWith(
          llvm::ConstantInt::get(argument.getType(), scalars[i].get<uint64_t>(), false, true));
  }
  for (LLVMValueRef each : InstructionsOf(llvm::wrap(&kernel))) {
    const std::string name = BuiltInName(each);
    auto* call = llvm::unwrap<llvm::Instruction>(each);
    if (name == "mad24" || name == "mul24") {
      llvm::IRBuilder<> builder(call);
      llvm::Value* product = builder.CreateMul(call->getOperand(0), call->getOperand(1));
      call->replaceAllUsesWith(name == "mul24" ? product : builder.CreateAdd(product, call->getOperand(2)));
    } else if (name.starts_with("get_") && llvm::isa<llvm::ConstantInt>(call->getOperand(0))) {
      call->moveBefore(kernel.getEntryBlock().getFirstInsertionPt());
    }
  }
  RunPasses(llvm::wrap(&module), "function(sccp,early-cse,adce,loop-simplify)");
}

struct BufferAccess {
  llvm::Instruction* instruction = nullptr;
  BoundBuffer buffer;
  const llvm::SCEV* offset = nullptr;  // From the argument, in bytes.
  int64_t size = 0;
  bool stores = false;
};

std::optional<BufferAccess> AccessOf(llvm::Instruction& at, const BoundBuffers& buffers,
                                     llvm::ScalarEvolution& evolution) {
  const std::string name = BuiltInName(llvm::wrap(&at));
  const bool is_vector_call = name.starts_with("vload") || name.starts_with("vstore");
  // The size of a half is not that of the value.
  if (is_vector_call ? name.find("half") != std::string::npos
                     : !llvm::isa<llvm::LoadInst, llvm::StoreInst>(at))
    return std::nullopt;
  const bool stores = llvm::isa<llvm::StoreInst>(at) || name.starts_with("vstore");
  const unsigned first = stores ? 1 : 0;
  const llvm::SCEV* address = evolution.getSCEV(at.getOperand(first + (is_vector_call ? 1 : 0)));
  const auto* base = llvm::dyn_cast<llvm::SCEVUnknown>(evolution.getPointerBase(address));
  const auto* argument = base != nullptr ? llvm::dyn_cast<llvm::Argument>(base->getValue()) : nullptr;
  if (argument == nullptr || !buffers.contains(argument->getArgNo())) return std::nullopt;
  const uint64_t size = at.getDataLayout().getTypeStoreSize((stores ? at.getOperand(0) : &at)->getType());
  const llvm::SCEV* offset = evolution.getMinusSCEV(address, base);
  if (is_vector_call) {
    const llvm::SCEV* index =
        evolution.getTruncateOrZeroExtend(evolution.getSCEV(at.getOperand(first)), offset->getType());
    offset = evolution.getAddExpr(
        offset, evolution.getMulExpr(index, evolution.getConstant(offset->getType(), size)));
  }
  return BufferAccess{&at, buffers.at(argument->getArgNo()), offset, static_cast<int64_t>(size), stores};
}

bool Overlap(const BufferAccess& a, const BufferAccess& b, llvm::ScalarEvolution& evolution) {
  if (a.buffer.number != b.buffer.number || a.offset->getType() != b.offset->getType()) return false;
  const auto* apart = llvm::dyn_cast<llvm::SCEVConstant>(evolution.getMinusSCEV(b.offset, a.offset));
  if (apart == nullptr || apart->getAPInt().getSignificantBits() > 62) return false;
  const int64_t distance = apart->getAPInt().getSExtValue() + b.buffer.offset - a.buffer.offset;
  return distance < a.size && -distance < b.size;
}

// What an instruction has to wait for: its operands, and the conditions of the branches before it.
struct Slice {
  std::set<const llvm::Value*> values;
  bool is_open = false;  // It reads local or private memory, so it may wait for any earlier value.
};

Slice SliceOf(const llvm::Instruction& last, const llvm::DominatorTree& dominators) {
  Slice slice;
  std::vector<const llvm::Instruction*> pending = {&last};
  const auto add = [&](const llvm::Value* value) {
    const auto* instruction = llvm::dyn_cast<llvm::Instruction>(value);
    if (instruction != nullptr && slice.values.insert(value).second) pending.push_back(instruction);
  };
  while (!pending.empty()) {
    const llvm::Instruction* at = pending.back();
    pending.pop_back();
    for (const llvm::Value* operand : at->operands()) {
      add(operand);
      if (!at->mayReadFromMemory() || !operand->getType()->isPointerTy()) continue;
      slice.is_open |= operand->getType()->getPointerAddressSpace() == kLocalSpace ||
                       llvm::isa<llvm::AllocaInst>(llvm::getUnderlyingObject(operand));
    }
    if (const auto* merge = llvm::dyn_cast<llvm::PHINode>(at)) {
      for (const llvm::BasicBlock* from : merge->blocks()) add(from->getTerminator());
    }
    const llvm::DomTreeNode* node = dominators.getNode(at->getParent());
    if (node != nullptr && node->getIDom() != nullptr) add(node->getIDom()->getBlock()->getTerminator());
  }
  return slice;
}

std::set<unsigned> FindOverwritten(llvm::Function& kernel, const BoundBuffers& buffers) {
  llvm::DominatorTree dominators(kernel);
  llvm::LoopInfo loops(dominators);
  llvm::AssumptionCache assumptions(kernel);
  const llvm::TargetLibraryInfoImpl known(kernel.getParent()->getTargetTriple());
  llvm::TargetLibraryInfo library(known);
  llvm::ScalarEvolution evolution(kernel, library, assumptions, dominators, loops);
  std::vector<BufferAccess> reads, writes;
  for (llvm::BasicBlock& block : kernel) {
    if (!dominators.isReachableFromEntry(&block)) continue;
    for (llvm::Instruction& at : block) {
      const std::optional<BufferAccess> access = AccessOf(at, buffers, evolution);
      if (access && access->stores != access->buffer.is_const)
        (access->stores ? writes : reads).push_back(*access);
    }
  }
  const auto before = [&](const BufferAccess& a, const BufferAccess& b) {
    return dominators.dominates(a.instruction, b.instruction);
  };
  const auto can_cross = [&](const BufferAccess& read, const BufferAccess& write) {
    if (before(write, read)) return true;
    if (!before(read, write)) return false;
    const Slice slice = SliceOf(*write.instruction, dominators);
    if (slice.is_open || slice.values.contains(read.instruction)) return false;
    // On the way through this write, the value must be of some use.
    return std::ranges::any_of(writes, [&](const BufferAccess& other) {
      return (before(write, other) || before(other, write)) &&
             SliceOf(*other.instruction, dominators).values.contains(read.instruction);
    });
  };
  std::set<unsigned> lines;
  for (const BufferAccess& read : reads) {
    for (const BufferAccess& write : writes) {
      if (Overlap(read, write, evolution) && can_cross(read, write))
        lines.insert(LLVMGetDebugLocLine(llvm::wrap(read.instruction)));
    }
  }
  return lines;
}

}  // namespace

std::set<unsigned> OverwrittenConstReads(LLVMValueRef kernel, const nlohmann::json& launch) {
  const BoundBuffers buffers = BuffersOf(*llvm::unwrap<llvm::Function>(kernel), launch);
  if (!HasConstAlias(buffers)) return {};
  const std::unique_ptr<LLVMOpaqueModule, void (*)(LLVMModuleRef)> copy(
      LLVMCloneModule(LLVMGetGlobalParent(kernel)), LLVMDisposeModule);
  llvm::Function& bound =
      *llvm::unwrap<llvm::Function>(LLVMGetNamedFunction(copy.get(), NameOf(kernel).c_str()));
  BindScalars(bound, launch.at("scalars"));
  return FindOverwritten(bound, buffers);
}

}  // namespace kcheck::inspect
