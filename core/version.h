// The release, and where this installation keeps its parts.
#pragma once

#include <filesystem>
#include <string_view>

namespace kcheck {

std::string_view Version();

// A program or library that ships with kcheck: beside it in a build tree, in libexec/kcheck once installed.
std::filesystem::path CompanionPath(std::string_view name);

// Throws ToolError, saying how to install it, where it is missing.
std::filesystem::path FindClang();

}  // namespace kcheck
