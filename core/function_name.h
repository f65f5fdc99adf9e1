// A function's name as a template's argument. It needs no library, since the recorder uses it on boards.
#pragma once

#include <algorithm>
#include <cstddef>

namespace kcheck {

template <size_t kSize>
struct FunctionName {
  constexpr FunctionName(const char (&given)[kSize]) { std::copy_n(given, kSize, text); }  // NOLINT
  char text[kSize]{};                                                                      // NOLINT
};

}  // namespace kcheck
