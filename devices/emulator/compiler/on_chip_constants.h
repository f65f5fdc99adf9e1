// An Adreno's sub-group can copy into its own part of a `constant` argument that lies on the chip, with
// qcom_sub_group_constant_load8. Here each work-item has a private array for that argument, and copies alone.
#pragma once

#include <llvm/IR/Module.h>

namespace kcheck::emulator {

// Throws Unsupported for any other use of these functions (vendor_builtins.cl has them).
void GiveOnChipConstantsToWorkItems(llvm::Module& module);

}  // namespace kcheck::emulator
