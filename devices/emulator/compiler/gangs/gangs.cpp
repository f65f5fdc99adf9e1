// The control flow of a gang. Each block has a variable for the lanes that are to run it, and each phi has
// variables that its edges write under their masks. LLVM makes values of those again.
#include "devices/emulator/compiler/gangs/gangs.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/Dominators.h>
#include <llvm/IR/MDBuilder.h>
#include <llvm/Transforms/Utils/Local.h>
#include <llvm/Transforms/Utils/PromoteMemToReg.h>

#include "devices/emulator/checks/state.h"
#include "devices/emulator/compiler/gangs/waste.h"
#include "devices/emulator/compiler/gangs/widener.h"

namespace kcheck::emulator {
namespace {

using llvm::Value;

class GangFormer {
 public:
  GangFormer(llvm::Function& function, unsigned width)
      : b_(function, width), divergence_(b_.divergence), blocks_(divergence_.blocks()) {}

  void Run() {
    const auto originals = llvm::map_to_vector(
        blocks_, [](llvm::BasicBlock* block) { return llvm::to_vector(llvm::make_pointer_range(*block)); });
    if (b_.width > 1) DeclareVariables();
    for (unsigned index = 0; index < blocks_.size(); ++index) {
      b_.SetInsertPoint(blocks_[index]->getFirstNonPHIIt());
      b_.mask = b_.getInt64(1);
      if (b_.width > 1) Enter(index);
      if (waste_) waste_->Count(originals[index]);
      for (llvm::Instruction* instruction : originals[index]) {
        if (llvm::isa<llvm::PHINode>(instruction)) continue;
        b_.SetInsertPoint(instruction);
        if (!instruction->isTerminator()) {
          Widen(*instruction);
        } else if (auto* branch = llvm::dyn_cast<llvm::BranchInst>(instruction);
                   branch != nullptr && b_.width > 1) {
          Leave(index, *branch);
        } else if (waste_ && llvm::isa<llvm::ReturnInst>(instruction)) {
          waste_->HandOver();
        }
      }
    }
    EraseAll(replaced_);
    if (b_.width > 1) MakeValuesOfVariables();
  }

 private:
  llvm::AllocaInst* NewVariable(llvm::Type* type) {
    return variables_.emplace_back(new llvm::AllocaInst(type, 0, "", b_.function.getEntryBlock().begin()));
  }

  // A uniform value itself, or its parts and then its stride, as that shape has them.
  Parts Pieces(Value* value, Shape shape) {
    if (shape == Shape::kUniform) return {value};
    Parts pieces = b_.PartsOf(value);
    if (shape != Shape::kVarying) {
      const Stride stride = b_.StrideOf(value);
      pieces.append({stride.first, stride.step, stride.wrong});
    }
    return pieces;
  }

  void DeclareVariables() {
    b_.SetInsertPoint(&blocks_[0]->front());
    all_lanes_ = b_.CreateLoad(
        b_.getInt64Ty(), b_.CreateConstGEP1_64(b_.getInt8Ty(), b_.function.getArg(0), offsetof(Gang, lanes)));
    waited_at_.resize(blocks_.size());
    for (unsigned index = 0; index < blocks_.size(); ++index) waited_at_ |= divergence_.FrontierOf(index);
    // Where lanes never part, all have work.
    if (waited_at_.any()) waste_.emplace(b_, NewVariable(b_.getInt64Ty()));
    for (unsigned index = 0; index < blocks_.size(); ++index) {
      masks_.push_back(NewVariable(b_.getInt64Ty()));
      if (waited_at_[index]) b_.CreateStore(b_.getInt64(0), masks_[index]);
      for (llvm::PHINode& phi : blocks_[index]->phis()) {
        for (Value* piece : Pieces(llvm::PoisonValue::get(phi.getType()), divergence_.ShapeOf(&phi)))
          phi_variables_[&phi].push_back(NewVariable(piece->getType()));
      }
    }
  }

  void Enter(unsigned index) {
    b_.all_lanes_are_here = divergence_.FrontierOf(index).none();
    b_.mask = b_.all_lanes_are_here ? all_lanes_ : b_.CreateLoad(b_.getInt64Ty(), masks_[index]);
    if (waited_at_[index]) b_.CreateStore(b_.getInt64(0), masks_[index]);
    for (llvm::PHINode& phi : blocks_[index]->phis()) {
      Parts pieces = llvm::map_to_vector<4>(phi_variables_[&phi], [&](llvm::AllocaInst* variable) -> Value* {
        return b_.CreateLoad(variable->getAllocatedType(), variable);
      });
      replaced_.push_back(&phi);
      if (divergence_.IsUniform(&phi)) phi.replaceAllUsesWith(pieces[0]);
      if (!divergence_.IsUniform(&phi) && divergence_.ShapeOf(&phi) != Shape::kVarying) {
        b_.strides[&phi] = {pieces[1], pieces[2], pieces[3]};
        pieces.resize(1);
      }
      b_.parts[&phi] = pieces;
    }
  }

  // Sends `lanes`, which may be none, along an edge.
  void Send(unsigned from, const llvm::BranchInst& branch, unsigned to, Value* lanes) {
    const bool joins = divergence_.FrontierOf(from).test(to);
    b_.CreateStore(joins ? b_.CreateOr(b_.CreateLoad(b_.getInt64Ty(), masks_[to]), lanes) : lanes,
                   masks_[to]);
    for (llvm::PHINode& phi : blocks_[to]->phis()) {
      const Parts pieces =
          Pieces(phi.getIncomingValueForBlock(branch.getParent()), divergence_.ShapeOf(&phi));
      for (const auto [piece, variable] : llvm::zip(pieces, phi_variables_[&phi]))
        b_.CreateStore(
            joins ? b_.CreateSelect(b_.LanesOf(lanes), piece, b_.CreateLoad(piece->getType(), variable))
                  : piece,
            variable);
    }
  }

  // Leads to the first of those blocks that has lanes. The last has, if no other does.
  llvm::BasicBlock* FirstWithLanes(const llvm::BitVector& candidates) {
    llvm::BasicBlock* next = blocks_[candidates.find_last()];
    for (int index = candidates.find_prev(candidates.find_last()); index >= 0;
         index = candidates.find_prev(index)) {
      llvm::IRBuilder<> test(llvm::BasicBlock::Create(b_.getContext(), "", &b_.function, blocks_[index]));
      next = test.CreateCondBr(test.CreateIsNotNull(test.CreateLoad(test.getInt64Ty(), masks_[index])),
                               blocks_[index], next)
                 ->getParent();
    }
    return next;
  }

  void Leave(unsigned index, llvm::BranchInst& branch) {
    llvm::SmallVector<unsigned> next;
    for (unsigned side = 0; side < branch.getNumSuccessors(); ++side)
      next.push_back(divergence_.IndexOf(branch.getSuccessor(side)));
    if (next.front() == next.back()) {
      Send(index, branch, next[0], b_.mask);
      return Replace(branch, b_.CreateBr(FirstWithLanes(divergence_.Candidates(index, next))));
    }
    Value* condition = branch.getCondition();
    if (!divergence_.IsUniform(condition)) {
      Value* taking = b_.Where(b_.PartsOf(condition)[0]);
      Send(index, branch, next[0], taking);
      Send(index, branch, next[1], b_.CreateXor(b_.mask, taking));
      return Replace(branch, b_.CreateBr(FirstWithLanes(divergence_.Candidates(index, next))));
    }
    // All lanes take one edge, so each gets a block of its own.
    for (unsigned side = 0; side < 2; ++side) {
      b_.SetInsertPoint(
          llvm::BasicBlock::Create(b_.getContext(), "", &b_.function, branch.getParent()->getNextNode()));
      branch.setSuccessor(side, b_.GetInsertBlock());
      Send(index, branch, next[side], b_.mask);
      b_.CreateBr(FirstWithLanes(divergence_.Candidates(index, next[side])));
    }
  }

  // Null where the instruction is no primitive, or is a uniform one that a later step takes.
  Value* WidenCheck(llvm::CallInst& call) {
    const Primitive primitive = PrimitiveOf(&call);
    if (primitive == Primitive::kMayOverflow && divergence_.IsUniform(&call)) {
      Value *left = call.getArgOperand(1), *right = call.getArgOperand(2);
      if (!divergence_.IsUniform(left) || !divergence_.IsUniform(right)) return MayOverflowAtEnds(b_, call);
      return Overflows(b_, ConstantOf(call.getArgOperand(0)), left, right);
    }
    if (primitive == Primitive::kRequireWithin) {
      GiveUpIf(b_, AnyLaneOutside(b_, call));
    } else if (primitive == Primitive::kGiveUpIf && !divergence_.IsUniform(&call)) {
      GiveUpIf(b_, b_.CreateIsNotNull(b_.Where(b_.PartsOf(call.getArgOperand(0))[0])));
    } else {
      return nullptr;
    }
    return &call;
  }

  void Widen(llvm::Instruction& instruction) {
    auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction);
    const bool is_uniform = divergence_.IsUniform(&instruction);
    Value* scalar = call != nullptr ? WidenCheck(*call) : nullptr;
    Parts parts;
    if (scalar != nullptr) {
      if (!instruction.use_empty()) instruction.replaceAllUsesWith(scalar);
    } else if (const auto function = GangFunctionOf(&instruction)) {
      parts = WidenGangCall(b_, *call, *function, ++position_);
      if (is_uniform && !parts.empty()) instruction.replaceAllUsesWith(b_.Join(instruction.getType(), parts));
    } else if (is_uniform) {
      return;
    } else if (auto* load = llvm::dyn_cast<llvm::LoadInst>(&instruction)) {
      parts = WidenLoad(b_, *load);
    } else if (auto* store = llvm::dyn_cast<llvm::StoreInst>(&instruction)) {
      WidenStore(b_, *store);
    } else {
      parts = instruction.isAtomic() ? b_.LaneByLane(instruction) : WidenArithmetic(b_, instruction);
      if (divergence_.ShapeOf(&instruction) != Shape::kVarying) {
        const Stride stride = WidenStride(b_, instruction);
        b_.strides[&instruction] = stride;
      }
    }
    b_.parts[&instruction] = parts;
    replaced_.push_back(&instruction);
  }

  // A gang skips blocks that have no lanes, so a value's block may no longer dominate its uses.
  void MakeValuesOfVariables() {
    llvm::DominatorTree dominators(b_.function);
    for (llvm::Instruction* value : All(b_.function)) {
      if (llvm::any_of(value->uses(),
                       [&](const llvm::Use& use) { return !dominators.dominates(value, use); }))
        variables_.push_back(llvm::DemoteRegToStack(*value));
    }
    llvm::PromoteMemToReg(variables_, dominators);
  }

  LaneBuilder b_;
  const Divergence& divergence_;
  const std::vector<llvm::BasicBlock*>& blocks_;
  Value* all_lanes_ = nullptr;
  llvm::BitVector waited_at_;
  std::vector<llvm::AllocaInst*> masks_;  // By block.
  llvm::DenseMap<const llvm::PHINode*, llvm::SmallVector<llvm::AllocaInst*>> phi_variables_;
  std::vector<llvm::AllocaInst*> variables_;
  std::vector<llvm::Instruction*> replaced_;
  std::optional<WasteCounter> waste_;
  unsigned position_ = 0;
};

llvm::BasicBlock* NewGivingUpBlock(llvm::Function& function) {
  llvm::IRBuilder<> b(llvm::BasicBlock::Create(function.getContext(), "", &function));
  Value* suspicions = b.CreateLoad(
      b.getPtrTy(), b.CreateConstGEP1_64(b.getInt8Ty(), function.getArg(1), offsetof(Group, suspicions)));
  b.CreateAtomicRMW(llvm::AtomicRMWInst::Or, suspicions, b.getInt8(static_cast<uint8_t>(Suspicion::kFault)),
                    {}, llvm::AtomicOrdering::Monotonic);
  return b.CreateRetVoid()->getParent();
}

}  // namespace

void FormGangs(llvm::Function& function, unsigned width) { GangFormer(function, width).Run(); }

void LowerGivingUp(llvm::Function& function) {
  std::vector<llvm::Instruction*> checks;
  bool may_join = false;
  for (llvm::Instruction* instruction : All(function)) {
    if (PrimitiveOf(instruction) != Primitive::kGiveUpIf) {
      may_join &=
          !instruction->isTerminator() && (!instruction->mayReadOrWriteMemory() ||
                                           instruction->hasMetadata(llvm::LLVMContext::MD_invariant_load));
      continue;
    }
    llvm::IRBuilder<> b(instruction);
    Value* condition = b.CreateFreeze(instruction->getOperand(0));
    if (std::exchange(may_join, true)) {
      condition = b.CreateOr(checks.back()->getOperand(0), condition);
      checks.back()->eraseFromParent();
      checks.pop_back();
    }
    checks.emplace_back(instruction)->setOperand(0, condition);
  }
  if (checks.empty()) return;
  llvm::BasicBlock* giving_up = NewGivingUpBlock(function);
  // From the end, so that each split moves few instructions.
  for (llvm::Instruction* check : llvm::reverse(checks)) {
    llvm::BasicBlock* block = check->getParent();
    llvm::BasicBlock* rest = block->splitBasicBlock(check);
    llvm::IRBuilder<> b(block->getTerminator());
    Replace(*block->getTerminator(),
            b.CreateCondBr(check->getOperand(0), giving_up, rest,
                           llvm::MDBuilder(b.getContext()).createUnlikelyBranchWeights()));
    check->eraseFromParent();
  }
}

}  // namespace kcheck::emulator
