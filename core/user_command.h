// The user's own programs: generators, references and whole programs under test.
#pragma once

#include <string>
#include <vector>

#include "core/process.h"
#include "core/test.h"

namespace kcheck {

// `argv` with its ${NAME}s replaced, to be run in the case's folder.
Command UserCommand(const std::vector<std::string>& argv, const Test& test, const Bindings& bindings);

// "the generator exited with status 1", and the end of its standard error.
std::string DescribeFailure(std::string_view what, const Finished& finished);

}  // namespace kcheck
