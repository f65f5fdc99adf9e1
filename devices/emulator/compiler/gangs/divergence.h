// Which values differ between a gang's lanes, and where its lanes may be apart.
//
// Blocks have a fixed order (block_order.h), and a gang always runs the first block at which some of its
// lanes are. The others wait. Diamos et al. call the blocks at which they may wait a *thread frontier*.
#pragma once

#include <llvm/ADT/BitVector.h>
#include <llvm/ADT/DenseMap.h>
#include <llvm/IR/Instructions.h>

namespace kcheck::emulator {

// From the most regular to the least.
enum class Shape {
  kUniform,
  kStrided,        // A first value, and a step from lane to lane.
  kLikelyStrided,  // The same, but for lanes in which a narrower number wrapped. Those are known at run time.
  kVarying,
};

// A number that is extended from its low bits: by a cast, or by shifts up and down as in mad24.
struct Extension {
  llvm::Value* source;
  unsigned bits;
  bool is_signed;
};
std::optional<Extension> ExtensionOf(llvm::Instruction& instruction);

class Divergence {
 public:
  Divergence(llvm::Function& function, unsigned width);

  Shape ShapeOf(const llvm::Value* value) const { return shapes_.lookup(value); }
  bool IsUniform(const llvm::Value* value) const { return ShapeOf(value) == Shape::kUniform; }

  const std::vector<llvm::BasicBlock*>& blocks() const { return blocks_; }
  unsigned IndexOf(const llvm::BasicBlock* block) const { return indices_.lookup(block); }
  // Where other lanes may wait while that block runs.
  const llvm::BitVector& FrontierOf(unsigned block) const { return frontiers_[block]; }
  // The blocks that may run next, when all lanes of `block` have gone on to some of `taken`.
  llvm::BitVector Candidates(unsigned block, llvm::ArrayRef<unsigned> taken) const;

 private:
  Shape Derive(llvm::Instruction& instruction) const;
  Shape OfCall(const llvm::CallInst& call, Shape operands) const;
  bool SpreadFrontier(unsigned block, llvm::ArrayRef<unsigned> taken);

  std::vector<llvm::BasicBlock*> blocks_;
  llvm::DenseMap<const llvm::BasicBlock*, unsigned> indices_;
  std::vector<llvm::BitVector> frontiers_;
  llvm::DenseMap<const llvm::Value*, Shape> shapes_;
};

}  // namespace kcheck::emulator
