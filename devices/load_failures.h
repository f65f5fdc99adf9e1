// Why this machine's drivers do not load.
#pragma once

#include <string>
#include <vector>

namespace kcheck {

// A line for each, with the dynamic loader's reason. A worker tries them.
std::vector<std::string> DriverLoadFailures();

}  // namespace kcheck
