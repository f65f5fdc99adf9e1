// A maximum or a minimum shows a lost term only where that term wins.
#pragma once

#include "core/operation.h"

namespace kcheck::reference {

// Values from `fills` on which the last term of every row wins, and those on which the first does.
// Empty for any other operator, and where the fill leaves no choice.
std::vector<Fill> WinningFills(const Operation& operation, const std::vector<Fill>& fills);

}  // namespace kcheck::reference
