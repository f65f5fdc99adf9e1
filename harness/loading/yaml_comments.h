// Carries a user's comments over when kcheck writes a YAML file anew.
#pragma once

#include <functional>
#include <map>

#include "harness/loading/yaml.h"

namespace kcheck {

// By line: a name for what starts there, which is the same in both files.
using Landmarks = std::map<int, std::string>;

// A comment on a line of its own stays before the next landmark that is still there. One at a line's end
// stays with its landmark, and goes with it.
std::string WithCommentsOf(const std::string& before, const std::string& after,
                           const std::function<Landmarks(const Yaml&)>& landmarks_of);

}  // namespace kcheck
