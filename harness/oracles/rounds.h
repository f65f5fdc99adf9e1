// What the oracles make their rounds of.
#pragma once

#include "core/digest.h"
#include "harness/oracles/oracle.h"
#include "reference/reference.h"

namespace kcheck {

// The variant's inputs, with files read, and no ranges. Throws ToolError.
Round PlainRound(const Variant& variant, Poison poison);
Rounds UnderEachPoison(const Round& round);
// The round with its inputs and no accepted ranges, fitted to that job's buffers.
Round WithoutRanges(const Round& round, const Job& job);

// By buffer, and then by element; empty for a buffer that is no output.
using ElementValues = std::vector<std::vector<double>>;
ElementValues ValuesIn(const std::vector<Buffer>& buffers, const Outputs& outputs);
// Bit for bit.
bool AreSame(const Outputs& one, const Outputs& other);

KcComparison CompareRanges(const Tensor& output, const Accepted& ranges);
inline bool Accepts(const Tensor& output, const Accepted& ranges) {
  return CompareRanges(output, ranges).wrong == 0;
}
bool Accepts(const Job& job, const std::vector<Accepted>& ranges, const Outputs& outputs);

// A .npy file in the buffer's type. Throws ToolError where that cannot hold its values.
Blob ReadAs(const Path& npy, const Buffer& buffer);

reference::Arithmetic ArithmeticOn(const Profile& machine, const Variant& variant);

// The ranges round what another kernel, device or variant wrote.
std::vector<Accepted> RangesAround(const Variant& variant, const Outputs& expected,
                                   const reference::Arithmetic& arithmetic);

// Whether the source has one of the words, outside its comments.
bool Names(std::string_view source, const std::vector<std::string_view>& words);
// Whether a sampler, in an argument or in the source, filters linearly.
bool HasLinearSampler(const Job& job);

// What every oracle's identity starts with: the inputs, the outputs' types and the tolerance.
Digest DigestOfInputs(const Variant& variant);

}  // namespace kcheck
