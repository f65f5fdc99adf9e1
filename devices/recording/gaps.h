// What a recording lacks, and what else a person should know of the run.
#pragma once

#include <string>
#include <vector>

#include "devices/recording/journals.h"

namespace kcheck::capture {

// A line for each kind of thing that was not recorded, with counts and names.
std::vector<std::string> DescribeMissed(const Recording& recording);
// A line for refused binaries, and one for a queue that grew long.
std::vector<std::string> DescribeHazards(const Recording& recording);

// The first few, and how many more.
std::string SomeOf(std::vector<std::string> names);

}  // namespace kcheck::capture
