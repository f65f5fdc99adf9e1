#include "devices/inspect/punned_vectors.h"

#include <llvm-c/Target.h>

#include "devices/inspect/module.h"

namespace kcheck::inspect {

std::vector<PunnedAccess> PunnedAccessesOf(LLVMValueRef function) {
  LLVMTargetDataRef layout = LLVMGetModuleDataLayout(LLVMGetGlobalParent(function));
  std::vector<PunnedAccess> accesses;
  for (LLVMValueRef at : InstructionsOf(function)) {
    const bool stores = LLVMIsAStoreInst(at) != nullptr;
    if (!stores && LLVMIsALoadInst(at) == nullptr) continue;
    LLVMTypeRef accessed = LLVMTypeOf(stores ? LLVMGetOperand(at, 0) : at);
    LLVMValueRef base = LLVMGetOperand(at, stores ? 1 : 0);
    while (LLVMIsAGetElementPtrInst(base) != nullptr || LLVMIsAAddrSpaceCastInst(base) != nullptr)
      base = LLVMGetOperand(base, 0);
    if (LLVMIsAAllocaInst(base) == nullptr || LLVMGetTypeKind(accessed) == LLVMVectorTypeKind) continue;
    LLVMTypeRef held = LLVMGetAllocatedType(base);
    if (LLVMGetTypeKind(held) != LLVMVectorTypeKind) continue;
    accesses.push_back({LLVMGetDebugLocLine(at), LLVMABISizeOfType(layout, LLVMGetElementType(held)) !=
                                                     LLVMABISizeOfType(layout, accessed)});
  }
  return accesses;
}

}  // namespace kcheck::inspect
