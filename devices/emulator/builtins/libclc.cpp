#include "devices/emulator/builtins/libclc.h"

#include <llvm/Bitcode/BitcodeReader.h>
#include <llvm/IR/IRBuilder.h>
#include <llvm/IR/InstIterator.h>
#include <llvm/IR/IntrinsicInst.h>
#include <llvm/IR/Module.h>
#include <llvm/Linker/Linker.h>

// The build cuts libclc into two files. Conversions are half of its functions, and opening a file takes time
// for each.
#define KCHECK_INCLUDE_BITCODE(name)                                                              \
  asm(".pushsection .rodata\n.balign 4\n" #name "_begin:\n.incbin \"" KCHECK_LIBCLC_DIR "/" #name \
      ".bc\"\n" #name "_end:\n.popsection");                                                      \
  extern "C" __attribute__((visibility("hidden"))) const char name##_begin[], name##_end[]
KCHECK_INCLUDE_BITCODE(libclc_conversions);
KCHECK_INCLUDE_BITCODE(libclc_functions);

namespace kcheck::emulator::builtins {
namespace {

// Null where the instruction means on the host what it means on libclc's GPU.
llvm::Value* Replacement(llvm::Instruction& instruction) {
  llvm::IRBuilder<> builder(&instruction);
  // The saturating conversions count on NaN becoming 0.
  if (llvm::isa<llvm::FPToSIInst, llvm::FPToUIInst>(instruction)) {
    const bool is_signed = llvm::isa<llvm::FPToSIInst>(instruction);
    return builder.CreateIntrinsic(instruction.getType(),
                                   is_signed ? llvm::Intrinsic::fptosi_sat : llvm::Intrinsic::fptoui_sat,
                                   {instruction.getOperand(0)});
  }
  // OpenCL's rint rounds to even on a board that rounds to zero, too.
  const auto* call = llvm::dyn_cast<llvm::IntrinsicInst>(&instruction);
  if (call == nullptr || call->getIntrinsicID() != llvm::Intrinsic::rint) return nullptr;
  return builder.CreateUnaryIntrinsic(llvm::Intrinsic::roundeven, call->getArgOperand(0));
}

// libclc was optimised for a GPU, and for callers that pass only set values within each function's range.
void Adopt(llvm::Function& function) {
  function.setLinkage(llvm::GlobalValue::InternalLinkage);
  function.setAttributes({});
  function.setDoesNotThrow();
  bool straight = function.size() == 1;
  for (llvm::Instruction& instruction : llvm::make_early_inc_range(llvm::instructions(function))) {
    if (llvm::isa<llvm::AssumeInst>(instruction)) {
      instruction.eraseFromParent();
      continue;
    }
    instruction.dropPoisonGeneratingAnnotations();
    instruction.dropUBImplyingAttrsAndUnknownMetadata();
    if (auto* call = llvm::dyn_cast<llvm::CallInst>(&instruction)) call->setAttributes({});
    if (llvm::isa<llvm::LoadInst, llvm::StoreInst>(instruction)) straight = false;
    if (llvm::Value* better = Replacement(instruction)) {
      instruction.replaceAllUsesWith(better);
      instruction.eraseFromParent();
    }
  }
  // Its branches and its tables are not the kernel's, to be checked.
  const auto is_pointer = [](const llvm::Argument& argument) { return argument.getType()->isPointerTy(); };
  if (!straight && llvm::none_of(function.args(), is_pointer)) function.addFnAttr("kcheck-pure");
}

void Link(llvm::Module& module, const char* begin, const char* end) {
  const llvm::MemoryBufferRef bitcode(llvm::StringRef(begin, end - begin), "libclc");
  std::unique_ptr<llvm::Module> library =
      llvm::cantFail(llvm::getLazyBitcodeModule(bitcode, module.getContext()));
  library->setTargetTriple(module.getTargetTriple());
  library->setDataLayout(module.getDataLayout());
  llvm::cantFail(library->materializeMetadata());
  for (llvm::NamedMDNode& node : llvm::make_early_inc_range(library->named_metadata()))
    node.eraseFromParent();
  llvm::SmallPtrSet<const llvm::Function*, 32> own;
  for (const llvm::Function& function : module) {
    if (!function.isDeclaration()) own.insert(&function);
  }
  llvm::Linker::linkModules(module, std::move(library), llvm::Linker::LinkOnlyNeeded);
  for (llvm::Function& function : module) {
    if (!function.isDeclaration() && !own.contains(&function)) Adopt(function);
  }
}

}  // namespace

void LinkLibclc(llvm::Module& module) {
  bool conversions = false, functions = false;
  for (const llvm::Function& function : module) {
    const llvm::StringRef name = function.getName();
    // Nearly every program is left with some of the engine's, which are no reason to open a file.
    if (!function.isDeclaration() || !name.starts_with("_Z") || name.contains("get_") ||
        name.contains("barrier"))
      continue;
    (name.contains("convert_") ? conversions : functions) = true;
  }
  if (conversions) Link(module, libclc_conversions_begin, libclc_conversions_end);
  if (functions) Link(module, libclc_functions_begin, libclc_functions_end);
}

}  // namespace kcheck::emulator::builtins
