// A trait: one way in which a board may compute differently from another device, within what OpenCL allows.
#pragma once

#include <string_view>

#include "core/names.h"

namespace kcheck {

enum class Trait { kFlushedDenormals, kFlushedHalves, kRounding, kHalf, kSubGroupWidth };
constexpr auto NamesOf(Trait /*tag*/) {
  return NameTable("denormals", "half-denormals", "rounding", "half", "sub-groups");
}

// The emulator's own build option, before a trait's name. Each operation that the trait touches is then a
// finding, whose summary starts with the option.
inline constexpr std::string_view kForbidTrait = "-kcheck-forbid=";

}  // namespace kcheck
