// The names and options that only some boards' compilers take.
#pragma once

#include <optional>
#include <string>
#include <string_view>

#include "core/profile.h"

namespace kcheck {

// Whether the name is a function, type or constant of an extension that the board lists. Any other name that
// is not declared is the kernel's fault, however it starts.
bool IsBoardsBuiltIn(const Profile& board, const std::string& name);

inline constexpr std::string_view kRoundedDivision = "-cl-fp32-correctly-rounded-divide-sqrt";
// Whether the board takes that option. Nothing where its arithmetic is not known.
std::optional<bool> RoundsDivision(const Profile& board);

}  // namespace kcheck
