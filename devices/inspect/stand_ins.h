// Plain instructions in place of OpenCL's built-ins. They give no right values, but take about as many
// registers as a GPU's own, where a call would take a whole calling convention's.
#pragma once

#include <llvm-c/Core.h>

namespace kcheck::inspect {

// vload and vstore become loads and stores, so that optimising can keep a private array in registers.
void ExpandVectorAccesses(LLVMModuleRef module);

// All the others, in an optimised module for amdgcn.
void ReplaceBuiltIns(LLVMModuleRef module);

}  // namespace kcheck::inspect
