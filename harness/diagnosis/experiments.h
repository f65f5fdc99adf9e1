// Finds what a refused launch ran out of, where the driver gave only a code. On a real device the queries
// only explain: NVIDIA's kernels launch with more work-items and more local memory than it reports.
#pragma once

#include "harness/diagnosis/causes.h"

namespace kcheck {

// For CL_OUT_OF_RESOURCES and similar codes. Gives `out-of-resources` where the evidence does not decide.
Verdict ExplainExhaustion(const Job& job, const Outcome& outcome, const Profile& device,
                          const Experiment& experiment);

// A `registers` failure, for a work-group of `needed` work-items where `limit` fit.
Verdict RegisterShortfall(const std::string& kernel, int64_t needed, int64_t limit);

// "clFinish returned CL_OUT_OF_RESOURCES (-5)".
std::string DescribeRefusal(const Outcome& outcome);

}  // namespace kcheck
