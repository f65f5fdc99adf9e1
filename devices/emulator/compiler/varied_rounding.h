// Makes a program round at random: see core/varied_rounding.h.
#pragma once

#include <llvm/IR/Module.h>

#include "core/varied_rounding.h"

namespace kcheck::emulator {

// Call it before the built-ins are defined, whose own steps must round as they expect to.
void VaryRounding(llvm::Module& module, const VariedRounding& rounding);

// The program reads its seed through the function of this name.
inline constexpr std::string_view kRoundingSeed = "__kcheck_rounding_seed";
uint64_t RoundingSeed();
// Takes the number of the launch that comes next, so that a program's launches repeat from run to run.
void SeedRounding(uint64_t launch);

}  // namespace kcheck::emulator
