// How far rounding moves each element of a job's outputs, from runs that round at random.
#pragma once

#include "harness/oracles/rounds.h"

namespace kcheck {

// Of one output, by element.
struct Spread {
  std::vector<double> bias;  // From the usual result to the runs' mean. Of an integer, to the farthest run.
  std::vector<double> deviation;
};
// `usual` are the values under ordinary rounding. There are at least three runs.
Spread SpreadOf(const std::vector<double>& usual, const std::vector<Tensor>& runs);

// A spread, the faults that the kernel showed in its place, or why there is neither.
struct Measurement {
  std::vector<Spread> spreads;  // By buffer.
  std::vector<Finding> findings;
  std::string why_not;

  bool has_spread() const { return !spreads.empty(); }
};
// On the round's inputs. Without `usual`, the job is also run with ordinary rounding.
Measurement MeasureSpread(Job job, const Round& round, const reference::Arithmetic& arithmetic, int runs,
                          const Runners& runners, const ElementValues* usual = nullptr);

}  // namespace kcheck
