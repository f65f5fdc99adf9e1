// Holds what a job needs against a device's limits, both to explain a real refusal and to predict one.
#pragma once

#include <optional>
#include <span>
#include <string>
#include <vector>

#include "core/job.h"
#include "core/outcome.h"
#include "core/profile.h"
#include "core/result.h"

namespace kcheck {

struct Need {
  Cause resource = Cause::kLocalMemory;
  std::string what;  // "local memory"
  std::string unit;  // "bytes"
  std::string key;   // The profile's key for the limit.
  int64_t needed = 0;
  std::optional<int64_t> limit;
  int64_t guaranteed = 0;  // What OpenCL promises of every device of this kind.
  std::string kernel;
  std::vector<std::string> details;

  bool exceeded() const { return limit && needed > *limit; }
};
using Needs = std::vector<Need>;

// The needs of one launch, or with a negative `launch` of them all; the buffers' come last. Without
// `figures`, only those that follow from sizes. Registers are left out: see WorkItemsFor.
Needs NeedsOf(const Job& job, std::span<const KernelFigures> figures, const Profile& device, int launch = -1);
Needs Only(Needs needs, Cause resource);

// A failure for the first need that is over its limit, which names every kernel that is short of the same.
std::optional<Verdict> FindShortfall(const Needs& needs, const Profile& device);
// A risk for the first need that has no known limit and is over the guaranteed one.
std::optional<Verdict> FindUncertainNeed(const Needs& needs);
// For each resource, its tightest need.
std::vector<Usage> UsageOf(const Needs& needs);

// The largest work-group that the device's rule leaves to a kernel of so many registers, if it has a rule.
std::optional<int64_t> WorkItemsFor(int64_t registers, const Profile& device);

// Null where there are none for that kernel. An empty name stands for the only kernel.
const KernelFigures* FiguresOf(std::span<const KernelFigures> figures, std::string_view kernel);
// "stage[16][2049] of float, line 2", for each.
std::vector<std::string> DescribeLocalArrays(const KernelFigures& figures);
// That launch, or with a negative `launch` all of them.
std::span<const Launch> LaunchesAt(const Job& job, int launch);
// 0 where the driver chooses.
int64_t GroupSize(const Launch& launch);

// `sign` is what the signature holds besides the cause.
Verdict Failure(Cause cause, std::string message, std::string_view sign, std::string kernel = {});

}  // namespace kcheck
