// Makes a dump smaller while it fails with the same signature: its source where a build fails, else its
// shapes.
#pragma once

#include <string>

#include "core/files.h"
#include "devices/device.h"

namespace kcheck {

struct ShrinkSettings {
  std::string dump;
  std::string device;  // Empty for the one that the dump came from.
  std::string out;     // Empty for a new folder beside the dump.
  double seconds = 600;
  double build_timeout = RunOptions().build_timeout;
  std::string signature;  // For FailsAsDumped.
};

// Writes the new dump, and says what was done. Throws InputError for a failure that has nothing to shrink,
// and ToolError for one that does not show here.
std::string ShrinkDump(const ShrinkSettings& settings);

// Whether the dump fails with `settings.signature` once `source` takes the place of its kernel.cl.
bool FailsAsDumped(const ShrinkSettings& settings, const Path& source);

}  // namespace kcheck
