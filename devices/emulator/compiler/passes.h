// From a flat kernel to a function for the host, with its checks. The passes see the code of one work-item,
// which nothing has optimised yet, so no access is missing.
#pragma once

#include "devices/emulator/compiler/instrumenter.h"

namespace kcheck::emulator {

// lowering/: what the kernel's instructions mean on the host.
void KeepInLockstep(Instrumenter& b);
void NumberSites(Instrumenter& b);
void LowerPointers(Instrumenter& b);
void LowerArithmetic(Instrumenter& b);
void LowerMemory(Instrumenter& b);
void LowerModule(Instrumenter& b);

// checks/: each can be left out.
void CheckIndices(Instrumenter& b);
void CheckOverflow(Instrumenter& b);
void CheckUndefinedValues(Instrumenter& b);
void CheckUninitializedBits(Instrumenter& b);
void CheckBounds(Instrumenter& b);
void CheckPromisedAlignment(Instrumenter& b);
void CheckRaces(Instrumenter& b);

struct PassOptions {
  std::string left_out;                // The name of a check, for its tests.
  llvm::raw_ostream* print = nullptr;  // Gets the code after each pass.
};

void AddChecks(Instrumenter& b, const PassOptions& options = {});

// Gives the object file of a module that has its checks. Nothing where its code cannot run in such gangs.
// Optimised code runs a few times as fast, but takes ten times as long to make.
std::optional<std::string> MakeMachineCode(llvm::Module& module, const Variant& variant,
                                           const PassOptions& options = {});

}  // namespace kcheck::emulator
