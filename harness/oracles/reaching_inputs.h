// Inputs that reach what the default ones miss. Only a buffer whose `fill` the case leaves open gets them.
#pragma once

#include "harness/oracles/oracle.h"

namespace kcheck {

enum class Reach {
  kWholeIntegers,  // Every value of the 8- and 16-bit types.
  kWide,           // Those too, and floats on both sides of a clamp such as ReLU6's.
  kWideWithTies,   // The same on a coarse grid, where values are equal and halves abound.
  kPositive,       // Floats within the domain of a logarithm or a root.
};

// `plain` with such inputs and no ranges. Nothing where no buffer would change.
std::optional<Round> ReachingRound(const Variant& variant, const Round& plain, Reach reach);

// `plain` with those buffers zero but for their first two and last two elements, which are about `height`.
std::optional<Round> RoundOfEnds(const Variant& variant, const Round& plain,
                                 const std::vector<size_t>& buffers, double height);

}  // namespace kcheck
