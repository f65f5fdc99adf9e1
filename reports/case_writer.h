// Writes tests as a case file: a dump's, a capture's, an imported model's and a starting case.
#pragma once

#include <string>
#include <vector>

#include "core/test.h"

namespace kcheck {

// The tests' paths are written from their `folder`. A subject is a source file or a built-in operator, and a
// reference is files or ranges. `devices` and `comments` may be empty.
std::string FormatCase(const std::vector<CaseEntry>& entries, const std::vector<std::string>& comments,
                       const std::vector<std::string>& devices = {});

}  // namespace kcheck
