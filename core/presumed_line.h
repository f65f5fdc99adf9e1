// Finds a line of source by the name and number that #line directives give it.
#pragma once

#include <string_view>

namespace kcheck {

// Line `number` of `file`, without its indentation, in a `source` whose own name is `name`. Empty if there is
// none.
std::string_view PresumedLine(std::string_view source, std::string_view name, std::string_view file,
                              int number);

}  // namespace kcheck
