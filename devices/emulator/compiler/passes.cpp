#include "devices/emulator/compiler/passes.h"

#include <llvm/IR/Module.h>

#include "devices/emulator/compiler/gangs/gangs.h"
#include "devices/emulator/compiler/jit.h"
#include "devices/emulator/compiler/unrolling.h"

namespace kcheck::emulator {
namespace {

struct Pass {
  llvm::StringLiteral name;
  void (*run)(Instrumenter&);
  bool is_for_twins = true;  // They only have to stay within their memory, and to be undone.
};

// Of two faults at one access, that of the earlier check is told first.
constexpr Pass kPasses[] = {
    {"lockstep", KeepInLockstep},
    {"sites", NumberSites},
    {"indices", CheckIndices, false},
    {"pointers", LowerPointers},
    {"overflow", CheckOverflow},
    {"undefined-values", CheckUndefinedValues, false},
    {"uninitialized-bits", CheckUninitializedBits, false},
    {"bounds", CheckBounds},
    {"promised-alignment", CheckPromisedAlignment, false},
    {"races", CheckRaces},
    {"arithmetic", LowerArithmetic},
    {"memory", LowerMemory},
    {"module", LowerModule},
};

// Compiling takes as long as most launches, so these are the few of LLVM's passes that pay.
constexpr llvm::StringLiteral kSimplify =
    "always-inline,globaldce,function(sroa,early-cse<memssa>,adce,simplifycfg,loop-mssa(loop-rotate,licm))";
constexpr llvm::StringLiteral kUnroll = "function(loop(loop-unroll-full),sroa,early-cse,adce,simplifycfg)";
constexpr llvm::StringLiteral kOneEntryAndLatch =
    "function(lower-switch,fix-irreducible,loop-simplify,lcssa)";
// instcombine comes only now, since it hides that addresses are consecutive.
constexpr llvm::StringLiteral kTidy =
    "function(adce,early-cse,instcombine<no-verify-fixpoint>,simplifycfg,loop-mssa(licm),sink)";

void Print(const llvm::Module& module, llvm::StringRef pass, const PassOptions& options) {
  if (options.print != nullptr) *options.print << "; after " << pass << '\n' << *module.getFunction(kRunName);
}

}  // namespace

void AddChecks(Instrumenter& b, const PassOptions& options) {
  Print(*b.module, "flatten", options);
  for (const Pass& pass : kPasses) {
    if (pass.name == options.left_out || (b.variant.twin != Twin::kNone && !pass.is_for_twins)) continue;
    pass.run(b);
    Print(*b.module, pass.name, options);
  }
}

std::optional<std::string> MakeMachineCode(llvm::Module& module, const Variant& variant,
                                           const PassOptions& options) {
  llvm::Function& function = *module.getFunction(kRunName);
  const unsigned width = variant.ganging.width;
  Optimise(module, variant.optimised ? kSimplify : "globaldce,function(dce)");
  if (variant.optimised) {
    MarkLoopsOverPrivateArrays(function);
    Optimise(module, kUnroll);
  }
  Print(module, "simplify", options);
  try {
    if (width > 1) {
      InterleavePrivateArrays(function, width);
      Optimise(module, kOneEntryAndLatch);
      Print(module, "private-arrays", options);
    }
    FormGangs(function, width);
  } catch (const CannotWiden&) {
    return std::nullopt;
  }
  LowerGivingUp(function);
  Print(module, "gangs", options);
  if (variant.optimised) Optimise(module, kTidy);
  Print(module, "tidy", options);
  return EmitObject(module, variant.optimised);
}

}  // namespace kcheck::emulator
