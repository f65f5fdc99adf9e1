// Finds a short `where` rule that tells the variants that passed from those that failed.
#pragma once

#include <string>
#include <vector>

#include "core/schedule.h"

namespace kcheck {

// True for every one of `kept` and false for every one of `dropped`. Empty where no short rule is.
std::string SeparatingRule(const std::vector<const KnobValues*>& kept,
                           const std::vector<const KnobValues*>& dropped);

}  // namespace kcheck
