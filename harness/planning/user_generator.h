// `generator:`: the user's own program, which prints a variant's source.
#pragma once

#include <vector>

#include "core/test.h"

namespace kcheck {

// The nth line `// kcheck: kernel=NAME global=X,Y local=X,Y` of the source changes the nth launch; each key
// is optional. Throws ToolError where the generator fails, hangs or prints nothing.
SourceText RunUserGenerator(const Test& test, const Bindings& bindings, std::vector<Launch>& launches);

}  // namespace kcheck
