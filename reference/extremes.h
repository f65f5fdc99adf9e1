// A maximum or a minimum shows a lost term only where that term wins, and a start at 0 only where 0 would.
// These give values from `fills`, and nothing for any other operator or where the fill leaves no choice.
#pragma once

#include "core/operation.h"

namespace kcheck::reference {

// On the first, the last term of every row wins. On the second, the first term does, and 0 would beat them
// all.
std::vector<Fill> WinningFills(const Operation& operation, const std::vector<Fill>& fills);

// Where the rows are too few for chance to do it: each row's winner at another place within the row.
std::vector<Fill> FillsWithInnerWinners(const Operation& operation, const std::vector<Fill>& fills);

}  // namespace kcheck::reference
