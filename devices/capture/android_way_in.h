// The way in on Android, whose linker takes no auditor and whose vendors' libraries take no layer.
#pragma once

#include <filesystem>
#include <string>
#include <vector>

namespace kcheck::capture {

// Puts one stand-in before the phone's OpenCL library, and gives the folder that must come first on the
// library path. Empty where there is no such library. `forced` are the names of --stand-in.
std::filesystem::path PrepareAndroidStandIn(const std::filesystem::path& recording,
                                            const std::vector<std::string>& forced);

}  // namespace kcheck::capture
