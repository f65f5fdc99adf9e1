// Ranges over the parts of an LLVM module, which the C API only walks one call at a time.
#pragma once

#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/Support.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include <stdexcept>
#include <string>
#include <vector>

namespace kcheck::inspect {

// SPIR's address spaces.
inline constexpr unsigned kConstantSpace = 2;
inline constexpr unsigned kLocalSpace = 3;

inline LLVMContextRef Context() {
  static LLVMContextRef context = LLVMContextCreate();
  return context;
}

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

inline LLVMMetadataRef Attachment(LLVMValueRef global, std::string_view kind) {
  size_t count = 0;
  LLVMValueMetadataEntry* entries = LLVMGlobalCopyAllMetadata(global, &count);
  LLVMMetadataRef found = nullptr;
  for (unsigned i = 0; i < count; ++i) {
    if (LLVMValueMetadataEntriesGetKind(entries, i) ==
        LLVMGetMDKindIDInContext(Context(), kind.data(), kind.size())) {
      found = LLVMValueMetadataEntriesGetMetadata(entries, i);
    }
  }
  LLVMDisposeValueMetadataEntries(entries);
  return found;
}

inline std::vector<LLVMValueRef> PartsOf(LLVMMetadataRef node) {
  return OperandsOf(LLVMMetadataAsValue(Context(), node));
}

inline void MarkForInlining(LLVMModuleRef module) {
  const auto kind = [](std::string_view name) {
    return LLVMGetEnumAttributeKindForName(name.data(), name.size());
  };
  for (LLVMValueRef function : Chain(LLVMGetFirstFunction(module), LLVMGetNextFunction)) {
    if (LLVMIsDeclaration(function) != 0) continue;
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind("noinline"));
    LLVMRemoveEnumAttributeAtIndex(function, LLVMAttributeFunctionIndex, kind("optnone"));
    LLVMAddAttributeAtIndex(function, LLVMAttributeFunctionIndex,
                            LLVMCreateEnumAttribute(Context(), kind("alwaysinline"), 0));
  }
}

inline void RunPasses(LLVMModuleRef module, const char* passes) {
  LLVMPassBuilderOptionsRef options = LLVMCreatePassBuilderOptions();
  LLVMPassBuilderOptionsSetLoopVectorization(options, 0);
  LLVMPassBuilderOptionsSetSLPVectorization(options, 0);
  LLVMErrorRef error = LLVMRunPasses(module, passes, nullptr, options);
  LLVMDisposePassBuilderOptions(options);
  if (error != nullptr) throw std::runtime_error(LLVMGetErrorMessage(error));
}

// As in GPU compilers, every call is inlined. `options` are LLVM's own, and can be given only once.
inline void Optimize(LLVMModuleRef module, const char* passes, std::vector<const char*> options = {}) {
  LLVMStripModuleDebugInfo(module);
  MarkForInlining(module);
  // Loops are unrolled readily, so that arrays become registers.
  options.insert(options.begin(), {"kcheck-inspect", "-unroll-threshold=600"});
  LLVMParseCommandLineOptions(static_cast<int>(options.size()), options.data(), nullptr);
  RunPasses(module, passes);
}

// The source's name for the built-in that it calls; empty for any other value.
inline std::string BuiltInName(LLVMValueRef value) {
  LLVMValueRef callee =
      LLVMIsACallInst(value) != nullptr ? LLVMIsAFunction(LLVMGetCalledValue(value)) : nullptr;
  if (callee == nullptr || LLVMIsDeclaration(callee) == 0 || LLVMGetIntrinsicID(callee) != 0) return {};
  std::string name = NameOf(callee);
  if (!name.starts_with("_Z")) return name;
  char* rest = nullptr;
  const size_t length = std::strtoul(name.c_str() + 2, &rest, 10);
  return std::string(rest).substr(0, length);
}

inline std::string CalleeOf(LLVMValueRef instruction) {
  return LLVMIsACallInst(instruction) != nullptr ? NameOf(LLVMGetCalledValue(instruction)) : "";
}

}  // namespace kcheck::inspect
