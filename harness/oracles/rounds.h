// What the oracles make their rounds of.
#pragma once

#include "core/digest.h"
#include "harness/oracles/oracle.h"
#include "reference/reference.h"

namespace kcheck {

// The variant's inputs, with files read, and no ranges. Throws ToolError.
Round PlainRound(const Variant& variant, Poison poison);
Rounds UnderEachPoison(const Round& round);
// Its inputs alone, for that job's buffers.
Round WithoutRanges(const Round& round, const Job& job);
// Whether each output lies within its range.
bool Accepts(const Job& job, const std::vector<Accepted>& ranges, const Outputs& outputs);

// A .npy file in the buffer's type. Throws ToolError where that cannot hold its values.
Blob ReadAs(const Path& npy, const Buffer& buffer);

reference::Arithmetic ArithmeticOn(const Profile& machine, const Variant& variant);

// The ranges round what another kernel, device or variant wrote.
std::vector<Accepted> RangesAround(const Variant& variant, const Outputs& expected,
                                   const reference::Arithmetic& arithmetic);

// What every oracle's identity starts with: the inputs, the outputs' types and the tolerance.
Digest DigestOfInputs(const Variant& variant);

}  // namespace kcheck
