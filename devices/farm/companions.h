// The programs and libraries that kcheck copies to a board, and building them for Android.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/files.h"

namespace kcheck {

// As `kcheck ndk --abi` and Android name them.
std::vector<std::string> AndroidAbis();
inline bool IsAndroid(std::string_view arch) { return arch.starts_with("android-"); }

// Throws ToolError, with the command that makes it, where there is none for `arch`.
Path CompanionFor(const std::string& arch, const std::string& name);
// kcheck-record comes first.
std::vector<std::string> RecorderFiles(const std::string& arch);

// The newest that the environment or Android Studio's folder shows. Empty for none.
Path FindNdk();
// Builds the worker and the recorder into the cache, and gives their folder. Throws InputError for a folder
// that is no NDK, and ToolError where the build fails.
Path BuildForAndroid(const Path& ndk, const std::string& abi, int jobs);

}  // namespace kcheck
