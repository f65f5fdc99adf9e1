// The Python in which tuners' files state values, rules and sizes, as a case file's expressions. Nothing is
// run.
#pragma once

#include <map>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/expression.h"

namespace kcheck {

// The lists that names stand for inside min() and max() and before an index.
using PythonLists = std::map<std::string, std::vector<Value>, std::less<>>;

// Each throws InputError, without a place, for what is outside the subset: numbers, strings, lists,
// arithmetic, comparisons, `in`, `if`, comprehensions, range, list, min, max, int, ceil and floor.
std::vector<Value> PythonValues(std::string_view text);
std::string PythonRule(std::string_view text, const PythonLists& lists);
// Python's `/` is exact, and the whole is then rounded down.
std::string PythonSize(std::string_view text, const PythonLists& lists);

}  // namespace kcheck
