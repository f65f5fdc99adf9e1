// Why a kernel fails, and all that follows from each cause.
#pragma once

#include <array>
#include <stdexcept>
#include <string_view>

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
  kUndefinedValue,
  kOverflow,
  kApiMisuse,
  kUseAfterRelease,
  kCommandRace,
  kHostRace,
  kMissingFlush,
  kLeak,
};

struct CauseFacts {
  enum class Stage { kResources, kBuild, kRun };
  enum Trait {
    kRepeats = 1,      // The same job fails the same way each time, so one run of a probe decides.
    kDeviceLimit = 2,  // Another device may well run the same job.
    kNeedsData = 4,    // It may depend on the inputs' values, so a dump must hold them.
  };

  Cause cause;
  std::string_view name;
  Stage stage;
  int traits = 0;
  std::string_view unit;  // Of `needed` and `limit`; empty where it is counted in more than one way.
  // Of several findings the gravest is reported: a host's fault, a bad access or a lost barrier leads to the
  // others.
  int gravity = 0;

  constexpr bool Has(Trait trait) const { return (traits & trait) != 0; }
};

inline constexpr auto kCauses = [] {
  using enum Cause;
  using enum CauseFacts::Stage;
  using enum CauseFacts::Trait;
  return std::to_array<CauseFacts>({
      {kLocalMemory, "local-memory", kResources, kRepeats | kDeviceLimit, "bytes"},
      {kWorkGroupSize, "work-group-size", kResources, kRepeats | kDeviceLimit, "work-items"},
      {kRegisters, "registers", kResources, kRepeats | kDeviceLimit},
      {kConstantMemory, "constant-memory", kResources, kRepeats | kDeviceLimit},
      {kAllocation, "allocation", kResources, kRepeats | kDeviceLimit, "bytes"},
      {kImageSize, "image-size", kResources, kRepeats | kDeviceLimit, "pixels"},
      {kArguments, "arguments", kResources, kRepeats},
      {kOutOfResources, "out-of-resources", kResources, kRepeats | kDeviceLimit | kNeedsData},
      {kBuildError, "build-error", kBuild, kRepeats},
      {kMissingFeature, "missing-feature", kBuild, kRepeats | kDeviceLimit},
      {kCompilerCrash, "compiler-crash", kBuild},
      {kCompilerTimeout, "compiler-timeout", kBuild},
      {kCrash, "crash", kRun, kNeedsData},
      {kTimeout, "timeout", kRun, kNeedsData},
      {kWrongResult, "wrong-result", kRun, kNeedsData},
      {kUnwrittenOutput, "unwritten-output", kRun, kNeedsData},
      {kOutOfBounds, "out-of-bounds", kRun, kNeedsData, "", 5},
      {kMisalignedAccess, "misaligned-access", kRun, kNeedsData, "", 4},
      {kBarrierDivergence, "barrier-divergence", kRun, kNeedsData, "", 3},
      {kDataRace, "data-race", kRun, kNeedsData, "", 2},
      {kUninitializedRead, "uninitialized-read", kRun, kNeedsData, "", 1},
      {kUndefinedValue, "undefined-value", kRun, kNeedsData, "", 1},
      {kOverflow, "overflow", kRun, kNeedsData},
      {kApiMisuse, "api-misuse", kRun, kNeedsData, "", 7},
      {kUseAfterRelease, "use-after-release", kRun, 0, "", 8},
      {kCommandRace, "command-race", kRun, 0, "", 6},
      {kHostRace, "host-race", kRun, 0, "", 6},
      {kMissingFlush, "missing-flush", kRun},
      {kLeak, "leak", kRun},
  });
}();

constexpr const CauseFacts& FactsOf(Cause cause) {
  for (const CauseFacts& facts : kCauses) {
    if (facts.cause == cause) return facts;
  }
  throw std::logic_error("a cause has no row in kCauses");
}

constexpr auto NamesOf(Cause /*tag*/) {
  std::array<std::string_view, kCauses.size()> names;
  for (const CauseFacts& facts : kCauses) names.at(static_cast<size_t>(facts.cause)) = facts.name;
  return names;
}

}  // namespace kcheck
