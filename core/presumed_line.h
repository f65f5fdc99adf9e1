// Finds lines of source by the name and number that #line directives give them.
#pragma once

#include <map>
#include <string_view>

namespace kcheck {

// The lines of `file` by number, without their indentation, in a `source` whose own name is `name`.
std::map<int, std::string_view> PresumedLines(std::string_view source, std::string_view name,
                                              std::string_view file);

}  // namespace kcheck
