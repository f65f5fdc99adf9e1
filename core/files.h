// Reading and writing whole files, with errors that name the file and the cause.
#pragma once

#include <cstdint>
#include <filesystem>
#include <string>
#include <string_view>

#include "core/descriptor.h"

namespace kcheck {

using Path = std::filesystem::path;

inline constexpr int64_t kMaxTextFileBytes = int64_t{64} << 20;

// Throws InputError, without a place, where it cannot be read or is over `max_bytes`.
std::string ReadFile(const Path& path, int64_t max_bytes);
// The same, less a UTF-8 byte-order mark and with LF line ends.
std::string ReadTextFile(const Path& path);

// Replaces the file in one step, and makes its folder. Throws ToolError.
void WriteFile(const Path& path, std::string_view bytes);

// Holds an advisory lock on a file that others replace with WriteFile. It makes the file, empty, where there
// is none. Throws ToolError.
Descriptor LockFile(const Path& path);

// A private folder that is removed with its contents.
class TemporaryFolder {
 public:
  TemporaryFolder();
  ~TemporaryFolder();
  TemporaryFolder(const TemporaryFolder&) = delete;
  TemporaryFolder& operator=(const TemporaryFolder&) = delete;

  const Path& path() const { return path_; }

 private:
  Path path_;
};

}  // namespace kcheck
