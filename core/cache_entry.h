// One file of a cache that several processes share. It starts with a checksum, and is replaced in one step.
#pragma once

#include <optional>
#include <string>

#include "core/files.h"

namespace kcheck {

// Nothing where there is none, or it is damaged. The file's time becomes that of this use.
std::optional<std::string> ReadCacheEntry(const Path& path);
// A failure only costs the same work next time, and is ignored.
void WriteCacheEntry(const Path& path, const std::string& bytes);

// Whether what a compiler makes of this source, or with these options, may depend on files or on the clock.
bool MayDependOnOutside(std::string_view text);

}  // namespace kcheck
