// The memory of a program's own variables and constants.
#pragma once

#include <llvm/IR/Module.h>

#include "devices/emulator/scheduler/kernel.h"

namespace kcheck::emulator {

struct Variables {
  std::vector<std::string> names;
  std::vector<ProgramVariable> storage;  // With their initial values.
  uint64_t first_free_address = 0;
  size_t global_bytes = 0;
};

Variables AllocateVariables(llvm::Module& module);

}  // namespace kcheck::emulator
