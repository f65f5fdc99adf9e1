#include "devices/inspect/live_values.h"

#include <algorithm>
#include <array>
#include <unordered_map>
#include <unordered_set>

#include "devices/inspect/module.h"

namespace kcheck::inspect {
namespace {

bool IsUniformQuery(const std::string& callee) {
  for (const char* query : {"get_group_id", "get_local_size", "get_global_size", "get_num_groups"}) {
    if (callee.find(query) != std::string::npos) return true;
  }
  return false;
}

class Liveness {
 public:
  Liveness(LLVMValueRef function, LLVMTargetDataRef layout) : blocks_(BlocksOf(function)), layout_(layout) {
    const std::vector<LLVMValueRef> instructions = InstructionsOf(function);
    for (LLVMValueRef instruction : instructions) holders_[instruction] = FindHolder(instruction);
    for (LLVMBasicBlockRef block : blocks_) {
      LLVMValueRef last = LLVMGetBasicBlockTerminator(block);
      for (unsigned i = 0; i < LLVMGetNumSuccessors(last); ++i) {
        predecessors_[LLVMGetSuccessor(last, i)].push_back(block);
      }
    }
    for (LLVMValueRef user : instructions) NoteUses(user);
  }

  int64_t Peak() {
    int64_t peak = 0;
    for (LLVMBasicBlockRef block : blocks_) {
      std::unordered_set<LLVMValueRef>& live = live_out_[block];
      int64_t bytes = 0;
      for (LLVMValueRef value : live) bytes += BytesOf(value);
      for (LLVMValueRef at = LLVMGetLastInstruction(block); at != nullptr && LLVMIsAPHINode(at) == nullptr;
           at = LLVMGetPreviousInstruction(at)) {
        if (live.erase(at) > 0) bytes -= BytesOf(at);
        for (LLVMValueRef operand : OperandsOf(at)) {
          LLVMValueRef holder = HolderOf(operand);
          if (holder != nullptr && live.insert(holder).second) bytes += BytesOf(holder);
        }
        peak = std::max(peak, bytes);
      }
    }
    return peak;
  }

 private:
  // The value whose registers stand for this one; null where it needs none.
  LLVMValueRef HolderOf(LLVMValueRef value) const {
    if (LLVMIsAInstruction(value) == nullptr) return nullptr;
    const auto found = holders_.find(value);
    return found == holders_.end() ? value : found->second;
  }

  LLVMValueRef FindHolder(LLVMValueRef instruction) const {
    const LLVMOpcode code = LLVMGetInstructionOpcode(instruction);
    if (code == LLVMAlloca || IsUniformQuery(CalleeOf(instruction))) return nullptr;
    if (code == LLVMPHI || code == LLVMLoad || code == LLVMCall) return instruction;
    std::vector<LLVMValueRef> held;
    for (LLVMValueRef operand : OperandsOf(instruction)) {
      if (LLVMValueRef holder = HolderOf(operand)) held.push_back(holder);
    }
    if (held.empty()) return nullptr;
    constexpr std::array kAddressArithmetic = {LLVMGetElementPtr, LLVMSExt, LLVMZExt, LLVMTrunc, LLVMBitCast,
                                               LLVMAdd,           LLVMOr,   LLVMShl,  LLVMAShr};
    const bool cheap = std::count(kAddressArithmetic.begin(), kAddressArithmetic.end(), code) > 0;
    return held.size() == 1 && cheap ? held[0] : instruction;
  }

  int64_t BytesOf(LLVMValueRef value) const {
    LLVMTypeRef type = LLVMTypeOf(value);
    const auto bits = static_cast<int64_t>(LLVMSizeOfTypeInBits(layout_, type));
    if (bits == 1) return 0;  // A predicate.
    // Work-item ids and addresses in small memories fit a word, whatever size_t is.
    if (CalleeOf(value).ends_with("_idj")) return 4;
    if (LLVMGetTypeKind(type) == LLVMPointerTypeKind) {
      const unsigned space = LLVMGetPointerAddressSpace(type);
      if (space == kLocalSpace || space == kPrivateSpace) return 4;
    }
    return (bits + 31) / 32 * 4;
  }

  void NoteUses(LLVMValueRef user) {
    const std::vector<LLVMValueRef> operands = OperandsOf(user);
    for (unsigned i = 0; i < operands.size(); ++i) {
      LLVMValueRef holder = HolderOf(operands[i]);
      if (holder == nullptr) continue;
      LLVMBasicBlockRef home = LLVMGetInstructionParent(holder);
      std::vector<LLVMBasicBlockRef> pending;  // Blocks at whose end it is live.
      if (LLVMIsAPHINode(user) != nullptr) {
        pending = {LLVMGetIncomingBlock(user, i)};
      } else if (LLVMGetInstructionParent(user) != home) {
        pending = predecessors_[LLVMGetInstructionParent(user)];
      }
      while (!pending.empty()) {
        LLVMBasicBlockRef block = pending.back();
        pending.pop_back();
        if (!live_out_[block].insert(holder).second || block == home) continue;
        pending.insert(pending.end(), predecessors_[block].begin(), predecessors_[block].end());
      }
    }
  }

  std::vector<LLVMBasicBlockRef> blocks_;
  LLVMTargetDataRef layout_;
  std::unordered_map<LLVMValueRef, LLVMValueRef> holders_;
  std::unordered_map<LLVMBasicBlockRef, std::vector<LLVMBasicBlockRef>> predecessors_;
  std::unordered_map<LLVMBasicBlockRef, std::unordered_set<LLVMValueRef>> live_out_;
};

}  // namespace

int64_t PeakLiveBytes(LLVMValueRef function, LLVMTargetDataRef layout) {
  return Liveness(function, layout).Peak();
}

}  // namespace kcheck::inspect
