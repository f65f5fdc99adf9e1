#include "devices/emulator/compiler/gangs/divergence.h"

#include <llvm/ADT/SmallVectorExtras.h>
#include <llvm/IR/PatternMatch.h>

#include "devices/emulator/compiler/block_order.h"
#include "devices/emulator/compiler/primitives.h"

namespace kcheck::emulator {

std::optional<Extension> ExtensionOf(llvm::Instruction& instruction) {
  namespace match = llvm::PatternMatch;
  llvm::Value* source = nullptr;
  uint64_t up = 0, down = 0;
  if (llvm::isa<llvm::SExtInst, llvm::ZExtInst>(instruction) &&
      instruction.getOperand(0)->getType()->isIntegerTy(32))
    return Extension{instruction.getOperand(0), 32, llvm::isa<llvm::SExtInst>(instruction)};
  if (instruction.getType()->isIntegerTy(32) &&
      match::match(&instruction, match::m_Shr(match::m_Shl(match::m_Value(source), match::m_ConstantInt(up)),
                                              match::m_ConstantInt(down))) &&
      up == 8 && down == 8)
    return Extension{source, 24, instruction.getOpcode() == llvm::Instruction::AShr};
  return std::nullopt;
}

Divergence::Divergence(llvm::Function& function, unsigned width) : blocks_(BlocksInOrder(function)) {
  if (width == 1) return;
  for (const llvm::BasicBlock* block : blocks_) indices_.try_emplace(block, indices_.size());
  frontiers_.assign(blocks_.size(), llvm::BitVector(blocks_.size()));
  // All starts uniform and together, and only grows from there.
  for (bool changed = true; changed;) {
    changed = false;
    for (unsigned index = 0; index < blocks_.size(); ++index) {
      for (llvm::Instruction& instruction : *blocks_[index]) {
        const Shape shape = Derive(instruction);
        if (shape <= ShapeOf(&instruction)) continue;
        shapes_[&instruction] = shape;
        changed = true;
      }
      const auto next = llvm::map_to_vector(llvm::successors(blocks_[index]),
                                            [&](llvm::BasicBlock* to) { return IndexOf(to); });
      if (!IsUniform(blocks_[index]->getTerminator())) {
        changed |= SpreadFrontier(index, next);
      } else {
        for (const unsigned to : next) changed |= SpreadFrontier(index, to);
      }
    }
  }
}

llvm::BitVector Divergence::Candidates(unsigned block, llvm::ArrayRef<unsigned> taken) const {
  llvm::BitVector candidates = frontiers_[block];
  for (const unsigned to : taken) candidates.set(to);
  return candidates.reset(*llvm::max_element(taken) + 1, candidates.size());
}

bool Divergence::SpreadFrontier(unsigned block, llvm::ArrayRef<unsigned> taken) {
  const llvm::BitVector candidates = Candidates(block, taken);
  llvm::BitVector waiting = frontiers_[block];
  waiting |= candidates;
  bool changed = false;
  for (const unsigned next : candidates.set_bits()) {
    waiting.reset(next);
    changed |= waiting.test(frontiers_[next]);
    frontiers_[next] |= waiting;
  }
  return changed;
}

Shape Divergence::OfCall(const llvm::CallInst& call, Shape operands) const {
  if (const auto function = GangFunctionOf(&call))
    return function->uniform ? Shape::kUniform : Shape::kVarying;
  if (PrimitiveOf(&call) == Primitive::kLane) return Shape::kStrided;
  // The first and last lanes tell for all.
  if (PrimitiveOf(&call) == Primitive::kMayOverflow && operands == Shape::kStrided &&
      call.getArgOperand(1)->getType()->isIntegerTy(32) &&
      (ConstantOf(call.getArgOperand(0)) != llvm::Instruction::Mul || IsUniform(call.getArgOperand(1)) ||
       IsUniform(call.getArgOperand(2))))
    return Shape::kUniform;
  return operands == Shape::kUniform ? operands : Shape::kVarying;
}

Shape Divergence::Derive(llvm::Instruction& instruction) const {
  using Op = llvm::Instruction;
  Shape operands = Shape::kUniform;
  for (const llvm::Value* operand : instruction.operands()) operands = std::max(operands, ShapeOf(operand));
  if (const auto* phi = llvm::dyn_cast<llvm::PHINode>(&instruction)) {
    // Lanes that came at different times bring different values.
    const auto is_late = [&](const llvm::BasicBlock* from) {
      return frontiers_[IndexOf(from)].test(IndexOf(phi->getParent()));
    };
    return llvm::any_of(phi->blocks(), is_late) ? Shape::kVarying : operands;
  }
  if (const auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) return OfCall(*call, operands);
  if (llvm::isa<llvm::AtomicRMWInst, llvm::AtomicCmpXchgInst>(instruction)) return Shape::kVarying;
  if (operands == Shape::kUniform || llvm::isa<llvm::IntToPtrInst>(instruction)) return operands;
  if (!instruction.getType()->isIntegerTy(32) && !instruction.getType()->isIntegerTy(64))
    return Shape::kVarying;
  if (const auto extension = ExtensionOf(instruction))
    return std::max(ShapeOf(extension->source), Shape::kLikelyStrided);
  const auto is_uniform = [&](unsigned operand) { return IsUniform(instruction.getOperand(operand)); };
  switch (instruction.getOpcode()) {
    case Op::Add:
    case Op::Sub:
    case Op::Trunc:
    case Op::Freeze:
      return operands;
    case Op::Mul:
      return is_uniform(0) || is_uniform(1) ? operands : Shape::kVarying;
    case Op::Shl:
      return is_uniform(1) ? operands : Shape::kVarying;
    case Op::Select:
      return is_uniform(0) ? operands : Shape::kVarying;
    default:
      return Shape::kVarying;
  }
}

}  // namespace kcheck::emulator
