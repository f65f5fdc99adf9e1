// Seeded faults in generated jobs, of the kinds that tensor compilers make.
#pragma once

#include <optional>
#include <string>

#include "tests/operators/random/variants.h"

namespace kcheck::testing {

enum class Fault { kDroppedTerm, kOffByOne, kMissingTail, kMissingBarrier, kNarrowAccumulator };
constexpr auto NamesOf(Fault /*tag*/) {
  return NameTable("dropped term", "index off by one", "missing tail", "missing barrier",
                   "narrower accumulator");
}

// Changes one place, chosen evenly among all that the preprocessor keeps, and says what it did.
// Nothing where the job has no place for this fault.
std::optional<std::string> Mutate(Job& job, Fault fault, Random& random);

}  // namespace kcheck::testing
