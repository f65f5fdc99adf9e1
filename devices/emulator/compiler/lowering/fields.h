// Which bytes of a copied structure hold values, and which are padding.
#pragma once

#include <llvm/IR/IntrinsicInst.h>

#include "devices/emulator/checks/state.h"

namespace kcheck::emulator {

// In the order of their offsets.
std::vector<CopiedField> FieldsOf(const llvm::MemTransferInst& copy);

}  // namespace kcheck::emulator
