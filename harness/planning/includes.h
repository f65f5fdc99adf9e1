// Puts the files that a source includes into its text.
//
// Every branch of an #if gets its files, since a device may define macros that we do not know. Where the text
// alone does not tell which file a line names, or whether a guarded header is still needed, clang's
// preprocessor decides.
#pragma once

#include <string>
#include <vector>

#include "core/test.h"

namespace kcheck {

struct IncludeSettings {
  std::vector<Path> folders;
  std::string options;      // The build's; their macros count.
  std::string definitions;  // Lines that come before the source on the device.
};

// An #include that is not found stays as it is: it may be in a branch that is not taken, and otherwise the
// compiler names it. Throws InputError without a place, and ToolError where clang is needed and missing.
std::string WithIncludes(const SourceText& source, const IncludeSettings& settings);

}  // namespace kcheck
