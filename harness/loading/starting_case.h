// A first case file for a source, guessed from its kernels' signatures.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/test.h"

namespace kcheck {

// `source_path` is as the case is to name it. Throws InputError, without a place, where it sees no kernel.
std::vector<CaseEntry> StartingCase(std::string_view source, std::string_view source_path);

}  // namespace kcheck
