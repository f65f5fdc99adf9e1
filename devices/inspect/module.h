// Ranges over the parts of an LLVM module, which the C API only walks one call at a time.
#pragma once

#include <llvm-c/Core.h>

#include <string>
#include <vector>

namespace kcheck::inspect {

// SPIR's address spaces.
inline constexpr unsigned kPrivateSpace = 0;
inline constexpr unsigned kConstantSpace = 2;
inline constexpr unsigned kLocalSpace = 3;

template <typename Item>
std::vector<Item> Chain(Item first, Item (*next)(Item)) {
  std::vector<Item> items;
  for (Item item = first; item != nullptr; item = next(item)) items.push_back(item);
  return items;
}

inline auto BlocksOf(LLVMValueRef function) {
  return Chain(LLVMGetFirstBasicBlock(function), LLVMGetNextBasicBlock);
}
inline auto InstructionsOf(LLVMBasicBlockRef block) {
  return Chain(LLVMGetFirstInstruction(block), LLVMGetNextInstruction);
}
inline std::vector<LLVMValueRef> InstructionsOf(LLVMValueRef function) {
  std::vector<LLVMValueRef> all;
  for (LLVMBasicBlockRef block : BlocksOf(function)) {
    for (LLVMValueRef instruction : InstructionsOf(block)) all.push_back(instruction);
  }
  return all;
}

// An operand of a metadata node may be null.
inline std::vector<LLVMValueRef> OperandsOf(LLVMValueRef user) {
  std::vector<LLVMValueRef> operands(LLVMGetNumOperands(user));
  for (unsigned i = 0; i < operands.size(); ++i) operands[i] = LLVMGetOperand(user, i);
  return operands;
}

inline std::string NameOf(LLVMValueRef value) {
  size_t length = 0;
  const char* name = LLVMGetValueName2(value, &length);
  return {name, length};
}

}  // namespace kcheck::inspect
