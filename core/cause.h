// Why a kernel fails, and all that follows from each cause.
#pragma once

#include "core/names.h"

namespace kcheck {

enum class Cause {
  kLocalMemory,
  kWorkGroupSize,
  kRegisters,
  kConstantMemory,
  kAllocation,
  kImageSize,
  kArguments,
  kOutOfResources,
  kBuildError,
  kMissingFeature,
  kCompilerCrash,
  kCompilerTimeout,
  kCrash,
  kTimeout,
  kWrongResult,
  kUnwrittenOutput,
  kOutOfBounds,
  kDataRace,
  kBarrierDivergence,
  kUninitializedRead,
  kMisalignedAccess,
};
constexpr auto NamesOf(Cause /*tag*/) {
  return NameTable("local-memory", "work-group-size", "registers", "constant-memory", "allocation",
                   "image-size", "arguments", "out-of-resources", "build-error", "missing-feature",
                   "compiler-crash", "compiler-timeout", "crash", "timeout", "wrong-result",
                   "unwritten-output", "out-of-bounds", "data-race", "barrier-divergence",
                   "uninitialized-read", "misaligned-access");
}

}  // namespace kcheck
