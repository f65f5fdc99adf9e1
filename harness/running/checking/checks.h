// A variant's rounds: the inputs that it is run on, and the range that each output must fall in.
#pragma once

#include <functional>
#include <future>
#include <list>
#include <mutex>
#include <vector>

#include "core/outcome.h"
#include "harness/running/planning/variant.h"
#include "reference/reference.h"

namespace kcheck {

using Rounds = std::vector<Round>;
// By buffer; null for those that are no outputs.
using Outputs = std::vector<Blob>;
// Throws ToolError where there is no CPU device.
using RunOnCpu = std::function<Outcome(const Job&)>;

// The variant's inputs, with files read, and no ranges.
Round PlainRound(const Variant& variant, Poison poison);

// From the test's reference. Throws ToolError where a reference kernel or command fails.
Rounds ReferenceRounds(const Variant& variant, const reference::Arithmetic& arithmetic,
                       const RunOnCpu& run_on_cpu);

// From what another device or another variant gave.
std::vector<Accepted> RangesAround(const Variant& variant, const Outputs& expected,
                                   const reference::Arithmetic& arithmetic);
Rounds UnderEachPoison(const Round& round);

// With nothing to compare with, an output must still not depend on the poison. `seen` is from a round under
// Poison::kHigh, and `round` has its inputs.
Rounds SanityRounds(const Job& job, Round round, const Outputs& seen);

// Computes a reference once for all the variants and devices that can share it.
class RoundsCache {
 public:
  Rounds Get(const Variant& variant, const reference::Arithmetic& arithmetic, const RunOnCpu& run_on_cpu);
  // Frees what was kept for a test that is done.
  void Forget(const Test& test);

 private:
  struct Entry {
    const Test* test;
    std::vector<Buffer> buffers;
    std::string recipe;
    reference::Arithmetic arithmetic;
    int64_t bytes;
    std::shared_future<Rounds> rounds;
  };

  std::mutex mutex_;
  std::list<Entry> entries_;  // The last used first.
};

}  // namespace kcheck
