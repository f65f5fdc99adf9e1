// Mesa's drivers, unpacked from Debian's packages into the cache, and how to start a program among them.
#pragma once

#include <functional>
#include <optional>
#include <string>
#include <string_view>
#include <vector>

#include "core/process.h"

namespace kcheck::mesa {

// Rusticl on the CPU: the only one that runs kernels.
inline constexpr std::string_view kLlvmpipe = "llvmpipe";

// "mali-t860", "adreno-660" and so on.
std::vector<std::string> GpuNames();

// $KCHECK_MESA, else `mesa` in the cache.
Path Folder();

// The file that holds the release which serves that GPU, where it is installed.
std::optional<Path> VersionFile(std::string_view gpu);
// "25.0.7". It must be installed.
std::string Version(std::string_view gpu);
// What to tell a user who lacks it; nothing where it is there.
std::optional<std::string> WhyMissing(std::string_view gpu);

// Fetches what those GPUs still lack. `goes_ahead` gets the bytes to download, before any are. An empty
// `mirror` stands for this machine's own, or Debian's. Throws ToolError.
void Install(const std::vector<std::string>& gpus, const std::string& mirror,
             const std::function<bool(int64_t)>& goes_ahead);

// Starts `program` so that the GPU is its one OpenCL device. With no program, it starts guest/server.c.
Command CommandFor(std::string_view gpu, const Path& program = {});

}  // namespace kcheck::mesa
