#include "harness/oracles/expected_values.h"

#include <fmt/core.h>

#include <cmath>

#include "harness/oracles/normalized.h"
#include "harness/oracles/rounds.h"

namespace kcheck {
namespace {

// The first element that the type has no value near: it would wrap round, or become infinite.
std::optional<int64_t> FirstOutside(const Tensor& values, ElementType type) {
  const ElementType given = values.type.element;
  if (given == type) return std::nullopt;
  const auto [least, most] = LimitsOf(type);
  for (int64_t i = 0; i < values.type.count(); ++i) {
    const double value = values.at(i);
    double stored = 0;
    KcStore(ToPortable(type), &stored, 0, value);
    // As a double, the largest long is 2^63.
    const bool below_top = value < most + 1 || (!IsFloat(given) && value == most);
    const bool fits = IsFloat(type)
                          ? !std::isfinite(value) || std::isfinite(KcLoad(ToPortable(type), &stored, 0))
                          : std::trunc(value) >= least && below_top;
    if (!fits) return i;
  }
  return std::nullopt;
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

}  // namespace

ElementValues ExpectValues(const Variant& variant, const reference::Arithmetic& arithmetic,
                           const ExpectedOutputs& expected, Round& round) {
  const std::vector<Buffer>& buffers = variant.job.buffers;
  ElementValues values(buffers.size());
  for (size_t i = 0; i < buffers.size(); ++i) {
    if (!IsOutput(buffers[i].role)) continue;
    const Tensor given = expected(i);
    round.accepted[i] = RangeOfExpected(variant, buffers[i], given, arithmetic);
    // Values that were stored in a narrower type are no more accurate than that.
    if (!IsFloat(given.type.element) || SizeOf(given.type.element) >= SizeOf(buffers[i].type.element))
      values[i] = ToDoubles(given);
  }
  return values;
}

}  // namespace kcheck
