#include "harness/oracles/rounds.h"

#include <fmt/core.h>

#include <algorithm>
#include <cmath>

#include "core/npy.h"
#include "core/text.h"
#include "harness/oracles/normalized.h"

namespace kcheck {
namespace {

// The first element that the type has no value near: it would wrap round, or become infinite.
std::optional<int64_t> FirstOutside(const Tensor& values, ElementType type) {
  const ElementType given = values.type.element;
  if (given == type) return std::nullopt;
  const double span = std::ldexp(1.0, 8 * static_cast<int>(SizeOf(type))),
               least = IsUnsigned(type) ? 0 : -span / 2;
  for (int64_t i = 0; i < values.type.count(); ++i) {
    const double value = values.at(i);
    double stored = 0;
    KcStore(ToPortable(type), &stored, 0, value);
    // As a double, the largest long is 2^63.
    const bool below_top =
        value < least + span || (!IsFloat(given) && SizeOf(type) == 8 && value == least + span);
    const bool fits = IsFloat(type)
                          ? !std::isfinite(value) || std::isfinite(KcLoad(ToPortable(type), &stored, 0))
                          : std::trunc(value) >= least && below_top;
    if (!fits) return i;
  }
  return std::nullopt;
}

}  // namespace

// NumPy saves float64 and int64 unless told otherwise, so a file's type need not be the buffer's.
Blob ReadAs(const Path& npy, const Buffer& buffer) {
  const Tensor stored = ReadNpy(npy);
  if (stored.type.count() != buffer.type.count()) throw ToolError(npy.string() + " changed during the run");
  if (stored.type.element == buffer.type.element) return stored.data;
  const std::vector<double> values = ToDoubles(stored);
  const Tensor converted = FromDoubles(buffer.type, values);
  const bool keeps_values = ToDoubles(converted) == values && std::ranges::all_of(values, [](double value) {
                              return std::fabs(value) < 0x1p53;
                            });
  if (!IsFloat(buffer.type.element) && !keeps_values) {
    throw ToolError(fmt::format("{} holds {} values that the {} buffer '{}' cannot", npy.string(),
                                Name(stored.type.element), Name(buffer.type.element), buffer.name));
  }
  return converted.data;
}

Round PlainRound(const Variant& variant, Poison poison) {
  const std::vector<Buffer>& buffers = variant.job.buffers;
  Round round{.accepted = std::vector<Accepted>(buffers.size()), .poison = poison};
  for (size_t i = 0; i < buffers.size(); ++i) {
    round.fills.push_back(variant.files[i].empty() ? buffers[i].fill
                                                   : Fill{.data = ReadAs(variant.files[i], buffers[i])});
  }
  return round;
}

Rounds UnderEachPoison(const Round& round) {
  Rounds rounds;
  for (const Poison poison : {Poison::kNan, Poison::kHigh, Poison::kLow})
    rounds.emplace_back(round).poison = poison;
  return rounds;
}

reference::Arithmetic ArithmeticOn(const Profile& machine, const Variant& variant) {
  return reference::ArithmeticOf(machine, variant.job.options, variant.method);
}

std::vector<Accepted> RangesAround(const Variant& variant, const Outputs& expected,
                                   const reference::Arithmetic& arithmetic) {
  std::vector<Accepted> ranges(expected.size());
  for (size_t i = 0; i < expected.size(); ++i) {
    if (!expected[i]) continue;
    const Buffer& buffer = variant.job.buffers[i];
    // Devices may round a float to either neighbouring level.
    const std::optional<Tolerance> tolerance =
        !variant.test->tolerance && IsNormalized(buffer) ? Tolerance{.absolute = 1} : variant.test->tolerance;
    ranges[i] = reference::Around({buffer.type, expected[i]}, buffer.type.element, arithmetic, tolerance);
  }
  return ranges;
}

Accepted RangeOfExpected(const Variant& variant, const Buffer& buffer, const Tensor& expected,
                         const reference::Arithmetic& arithmetic) {
  if (expected.type.count() != buffer.type.count()) {
    throw ToolError(fmt::format("the reference for '{}' has the shape {}, not {}", buffer.name,
                                ToString(expected.type.shape), ToString(buffer.type.shape)));
  }
  const std::optional<Tolerance>& tolerance = variant.test->tolerance;
  if (IsNormalized(buffer) && HoldsValues(expected))
    return LevelsOf(reference::Around(expected, ElementType::kFloat, arithmetic, tolerance), buffer);
  if (const std::optional<int64_t> index = FirstOutside(expected, buffer.type.element)) {
    throw ToolError(fmt::format("the reference expects {} at {} of '{}', which {} cannot hold",
                                expected.at(*index), ToString(Coordinates(buffer.type.shape, *index)),
                                buffer.name, Name(buffer.type.element)));
  }
  return reference::Around(expected, buffer.type.element, arithmetic, tolerance);
}

Digest DigestOfInputs(const Variant& variant) {
  Digest digest;
  // Scratch buffers come and go with the schedule, and take no part in the reference.
  for (size_t i = 0; i < variant.job.buffers.size(); ++i) {
    if (variant.job.buffers[i].role == Role::kScratch) continue;
    digest.Add(static_cast<int64_t>(i)).Add(variant.job.buffers[i]);
    if (!variant.files[i].empty()) digest.AddFile(variant.files[i]);
  }
  if (const auto& tolerance = variant.test->tolerance)
    digest.Add(tolerance->absolute).Add(tolerance->relative);
  return digest;
}

}  // namespace kcheck
