#include "core/files.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>
#include <sys/stat.h>

#include <atomic>
#include <cstring>

#include "core/descriptor.h"
#include "core/error.h"
#include "core/text.h"

namespace kcheck {

std::string ReadFile(const Path& path, int64_t max_bytes) {
  const auto fault = [&](std::string_view cause) {
    return InputError(fmt::format("cannot read {}: {}", path.string(), cause));
  };
  const auto check_size = [&](int64_t size) {
    if (size > max_bytes) throw fault("it is over the limit of " + WithCommas(max_bytes) + " bytes");
  };
  const Descriptor file(open(path.c_str(), O_RDONLY | O_CLOEXEC));
  struct stat status {};
  if (!file.is_open() || fstat(file.get(), &status) != 0) throw fault(std::strerror(errno));
  check_size(status.st_size);

  // Pipes have no size, so the end is where reading stops.
  std::string bytes(status.st_size + 1, '\0');
  size_t filled = 0;
  while (const ssize_t got = read(file.get(), bytes.data() + filled, bytes.size() - filled)) {
    if (got < 0) throw fault(std::strerror(errno));
    filled += got;
    check_size(static_cast<int64_t>(filled));
    if (filled == bytes.size()) bytes.resize(2 * filled + 4096);
  }
  bytes.resize(filled);
  return bytes;
}

std::string ReadTextFile(const Path& path) {
  const std::string bytes = ReadFile(path, kMaxTextFileBytes);
  return WithLineFeeds(std::string_view(bytes).substr(bytes.starts_with("\xEF\xBB\xBF") ? 3 : 0));
}

void WriteFile(const Path& path, std::string_view bytes) {
  static std::atomic<int> serial = 0;
  const auto fault = [&](std::string_view cause) {
    return ToolError(fmt::format("cannot write {}: {}", path.string(), cause));
  };
  std::error_code error;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), error);
  if (error) throw fault(error.message());

  const std::string partial = fmt::format("{}.{}-{}.partial", path.string(), getpid(), serial++);
  Descriptor file(open(partial.c_str(), O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, 0666));
  if (!file.is_open()) throw fault(std::strerror(errno));
  if (!file.WriteAll(bytes) || !file.Close() || rename(partial.c_str(), path.c_str()) != 0) {
    const int cause = errno;
    unlink(partial.c_str());
    throw fault(std::strerror(cause));
  }
}

Descriptor LockFile(const Path& path) {
  std::error_code ignored;
  if (path.has_parent_path()) std::filesystem::create_directories(path.parent_path(), ignored);
  while (true) {
    Descriptor file(open(path.c_str(), O_RDONLY | O_CREAT | O_CLOEXEC, 0666));
    if (!file.is_open())
      throw ToolError(fmt::format("cannot write {}: {}", path.string(), std::strerror(errno)));
    // Some network file systems have no locks.
    if (flock(file.get(), LOCK_EX) != 0) return file;
    struct stat held {
    }, named{};
    if (fstat(file.get(), &held) == 0 && stat(path.c_str(), &named) == 0 && held.st_ino == named.st_ino)
      return file;
  }
}

TemporaryFolder::TemporaryFolder() {
  std::string pattern = std::filesystem::temp_directory_path() / "kcheck-XXXXXX";
  if (mkdtemp(pattern.data()) == nullptr) {
    throw ToolError(fmt::format("cannot make {}: {}", pattern, std::strerror(errno)));
  }
  path_ = pattern;
}

TemporaryFolder::~TemporaryFolder() {
  std::error_code ignored;
  std::filesystem::remove_all(path_, ignored);
}

}  // namespace kcheck
