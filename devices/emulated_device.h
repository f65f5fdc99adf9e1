// The emulator, in a worker, as a board or as the generous device.
#pragma once

#include <memory>
#include <optional>
#include <string>

#include "devices/build_cache.h"
#include "devices/device.h"

namespace kcheck {

Path EmulatorLibrary();

// `board` with every feature of Khronos's that it is not known to lack. Nothing where none is unknown.
std::optional<Profile> WithPossibleFeatures(Profile board);

// Without a board it is the generous device. Its profile is what the emulator answers, with no gap.
// A kernel that takes any width of sub-group is run at each of the board's, or on mirrors at the first. One
// that does not build is tried again WithPossibleFeatures. Throws ToolError where the library does not load.
std::unique_ptr<Device> MakeEmulatedDevice(const std::optional<Profile>& board, const BuildCache& cache);

}  // namespace kcheck
