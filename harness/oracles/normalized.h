// A normalised image stores whole levels, and a kernel sees them as values from 0, or -1, to 1.
#pragma once

#include "core/job.h"

namespace kcheck {

inline bool IsNormalized(const Buffer& buffer) { return buffer.image && buffer.image->normalized; }

// Whether an expected output is given as values, not as levels.
bool HoldsValues(const Tensor& expected);

// As `read_imagef` gives them, times `scale`, in the type `into`.
Tensor ValuesOf(const Tensor& levels, ElementType into, double scale = 1);

// The levels that `write_imagef` may store for the values in a range of floats.
Accepted LevelsOf(const Accepted& values, const Buffer& image);

}  // namespace kcheck
