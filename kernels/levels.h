// Rounding to the levels of a quantised tensor.
#pragma once

#include "kernels/program.h"

namespace kcheck::kernels {

// `int level_of(quotient, int zero_point)`, for a quotient of the type `real` and levels of so many bits.
inline void IncludeRounding(Program& program, ElementType real, ElementType levels, int64_t bits) {
  const int64_t least = IsUnsigned(levels) ? 0 : -(int64_t{1} << (bits - 1));
  program.Define("LEAST", least);
  program.Define("MOST", least + (int64_t{1} << bits) - 1);
  program.Include("quantizing.cl:level_of", {{"REAL", std::string(Name(real))}});
}

}  // namespace kcheck::kernels
