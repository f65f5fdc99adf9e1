// What a scalar parameter probably is, by the names that kernels commonly give theirs.
#pragma once

#include <string>

namespace kcheck {

struct ScalarMeaning {
  enum class Kind {
    kSize,
    kOffset,
    kFlag,
    kCount,      // Of batches, groups or taps: 1 is the plainest case.
    kStep,       // From one element to the next.
    kRowLength,  // In elements.
    kRowBytes,
    kExtent,      // ggml's ne01: of tensor 0, along axis 1.
    kByteStride,  // ggml's nb01.
  };

  Kind kind = Kind::kSize;
  int tensor = -1;  // Of the last two: which input, or -1 for the output.
  int axis = 0;
};

ScalarMeaning MeaningOfInteger(const std::string& name);
double PlainReal(const std::string& name);

}  // namespace kcheck
