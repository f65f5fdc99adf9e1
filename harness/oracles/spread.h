// How far rounding moves each element of a job's outputs, from runs that round at random.
#pragma once

#include "harness/oracles/oracle.h"

namespace kcheck {

// By buffer, and then by element; empty for a buffer that is no output.
using ElementValues = std::vector<std::vector<double>>;

ElementValues ValuesIn(const std::vector<Buffer>& buffers, const Outputs& outputs);

// The distance from `usual`, the outputs under ordinary rounding, within which the true value and any other
// rounding of it lie.
struct Spread {
  ElementValues pooled;  // No element gets much less than the others: its own estimate may be low by chance.
  ElementValues own;
};
// `varied` are the outputs of at least three runs.
Spread SpreadOf(const std::vector<Buffer>& buffers, const ElementValues& usual,
                const std::vector<Outputs>& varied);

}  // namespace kcheck
