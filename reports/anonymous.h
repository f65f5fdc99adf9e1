// Removes from a dump what would identify the machine that it came from.
#pragma once

#include <string>
#include <string_view>

#include "reports/dump.h"

namespace kcheck {

// With no absolute path in its options, macros, #include lines or names: each is cut to its last part.
Dump WithoutPaths(Dump dump);

// Free text, such as a log, without folders and without this machine's and this user's names.
std::string Anonymous(std::string_view text);

}  // namespace kcheck
