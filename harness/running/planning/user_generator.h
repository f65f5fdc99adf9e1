// `generator:`: the user's own program, which prints a variant's source.
#pragma once

#include <vector>

#include "core/process.h"
#include "core/test.h"

namespace kcheck {

// `argv` with its ${NAME}s replaced, to be run in the case's folder.
Command UserCommand(const std::vector<std::string>& argv, const Test& test, const Bindings& bindings);

// "the generator exited with status 1", and the end of its standard error.
std::string DescribeFailure(std::string_view what, const Finished& finished);

// The nth line `// kcheck: kernel=NAME global=X,Y local=X,Y` of the source changes the nth launch; each key
// is optional. Throws ToolError where the generator fails, hangs or prints nothing.
SourceText RunUserGenerator(const Test& test, const Bindings& bindings, std::vector<Launch>& launches);

}  // namespace kcheck
