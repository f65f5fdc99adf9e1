// Kernels' times in words, and the fastest schedule of each sweep.
#pragma once

#include <string>
#include <vector>

#include "core/result.h"

namespace kcheck {

inline constexpr std::string_view kFailedWhileTimed =
    "it passed its check, and then failed while it was timed";

// "12.3 µs".
std::string ShortTime(double seconds);
// "12.3 µs (12.1 µs to 12.9 µs)".
std::string TimeInWords(const KernelTime& time);
// The result's time, which it must have, and how that stands against a baseline's.
std::string PaceInWords(const Result& result);

// Of the timed variants of one test on one device. One whose numbers were checked beats any whose were not.
struct Fastest {
  size_t result = 0;  // An index into the results.
  int64_t among = 0;
  int64_t as_fast = 0;  // Others that the noise does not tell from it.
};
std::vector<Fastest> FastestOfEachTest(const std::vector<Result>& results);
// "gemm on gpu: fastest right schedule of 540: WG=16 TILE=4, 12.3 µs (...)", or just the time of a lone one.
std::string FastestInWords(const Fastest& fastest, const std::vector<Result>& results);

}  // namespace kcheck
