// The OpenCL C that a board speaks: its version, its extensions and the macros that announce them.
#pragma once

#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/profile.h"

namespace kcheck {

// Nothing where the profile does not say.
std::optional<bool> HasExtension(const Profile& board, std::string_view extension);
std::optional<bool> HasLong(const Profile& board);

// 120 for "OpenCL C 1.2 ...", "OpenCL 1.2" or "CL1.2"; 0 where there is no version.
int VersionNumber(std::string_view text);
// "0.9.4" as a cl_version. Nothing for any other form.
std::optional<uint32_t> ExtensionVersion(std::string_view text);
// The version that -cl-std asks for, or 0.
int RequestedLanguage(std::string_view options);

// clang's -cl-ext option for the board's extensions and features, in a version of OpenCL C such as 120.
std::string ClangExtensions(const Profile& board, int language, bool unknown_are_present);

// Lines that make a compiler's feature macros the board's. `others` are extensions that it may have defined.
std::string FeatureMacros(const Profile& board, const std::vector<std::string>& others);

}  // namespace kcheck
