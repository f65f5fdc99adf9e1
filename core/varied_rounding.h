// The emulator's own build option that makes each launch round differently, within what OpenCL allows.
// Comparing several launches shows how far rounding can move each output.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/tensor.h"

namespace kcheck {

struct VariedRounding {
  // Operations in a narrower type round as usual, so that a kernel gains nothing by using one.
  ElementType narrowest = ElementType::kFloat;
  bool relaxed = false;
  bool flushes = false;  // Denormals may become zero.
  bool truncates = false;
  bool half_flushes = false;
  bool half_truncates = false;

  bool operator==(const VariedRounding&) const = default;
};

std::string ToOption(const VariedRounding& rounding);
// Nothing for any other option.
std::optional<VariedRounding> VariedRoundingOf(std::string_view option);

}  // namespace kcheck
