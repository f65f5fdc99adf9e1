// Finds a flat kernel's regions, which of them each pointer may point into, and how each is accessed.
#pragma once

#include <llvm/ADT/DenseMap.h>
#include <llvm/ADT/SmallBitVector.h>
#include <llvm/IR/Instructions.h>

#include "devices/emulator/scheduler/kernel.h"

namespace kcheck::emulator {

class RegionMap {
 public:
  // `variables` names the program's variables, in order.
  RegionMap(llvm::Function& kernel, const KernelSignature& signature,
            const std::vector<std::string>& variables);

  const std::vector<RegionInfo>& infos() const { return infos_; }
  // Of the private arrays that are in each work-item's block.
  size_t block_bytes() const { return block_bytes_; }

  // The region of an argument, an alloca or a global variable.
  uint32_t RegionOf(const llvm::Value* root) const { return roots_.lookup(root); }
  llvm::SmallBitVector Targets(const llvm::Value* pointer) const;
  // The region of a pointer that can have only one.
  std::optional<uint32_t> OnlyTarget(const llvm::Value* pointer) const;
  // clang reads and writes a whole vector for `v.x`. The lanes that such a load or store really means.
  std::optional<uint32_t> LanesOf(const llvm::Instruction& access) const;
  // A plain read that only prepares an atomic on the same address, as in a compare-and-swap loop.
  bool PreparesAtomic(const llvm::LoadInst& load) const { return before_atomics_.contains(&load); }

 private:
  void AddRegions(llvm::Function& kernel, const KernelSignature& signature,
                  const std::vector<std::string>& variables);
  RegionInfo& Add(const llvm::Value* root, RegionInfo::Kind kind, unsigned space, llvm::Type* type);

  llvm::SmallBitVector Derive(const llvm::Instruction& pointer) const;
  void FollowPointers(llvm::Function& kernel);
  void FindLanes(const llvm::LoadInst& load);
  void FindReadsBeforeAtomics(llvm::Function& kernel);
  void NoteAccess(const llvm::Value* pointer, uint64_t unit, bool writes);
  void NoteAccesses(const llvm::Instruction& instruction);

  const llvm::DataLayout& layout_;
  std::vector<RegionInfo> infos_;
  size_t block_bytes_ = 0;
  llvm::DenseMap<const llvm::Value*, uint32_t> roots_;
  llvm::DenseMap<const llvm::Value*, llvm::SmallBitVector> targets_;
  llvm::SmallBitVector escaped_;  // Their addresses are stored or made numbers.
  llvm::DenseMap<const llvm::Instruction*, uint32_t> lanes_;
  llvm::DenseSet<const llvm::LoadInst*> before_atomics_;
};

// A pointer, where this instruction accesses memory atomically.
const llvm::Value* AtomicAddress(const llvm::Instruction& instruction);

}  // namespace kcheck::emulator
