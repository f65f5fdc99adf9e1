#include "core/cache_entry.h"

#include <algorithm>
#include <array>

#include "core/error.h"
#include "core/text.h"

namespace kcheck {

std::optional<std::string> ReadCacheEntry(const Path& path) {
  constexpr int64_t kLargest = int64_t{1} << 30;
  std::error_code error;
  std::filesystem::last_write_time(path, std::filesystem::file_time_type::clock::now(), error);
  if (error) return std::nullopt;
  try {
    std::string stored = ReadFile(path, kLargest);
    const std::string checksum = stored.substr(0, Hash("").size());
    stored.erase(0, checksum.size());
    return Hash(stored) == checksum ? std::optional(std::move(stored)) : std::nullopt;
  } catch (const InputError&) {
    return std::nullopt;
  }
}

void WriteCacheEntry(const Path& path, const std::string& bytes) {
  Guarded([&] { WriteFile(path, Hash(bytes) + bytes); }, [](const char* /*why*/) {});
}

bool MayDependOnOutside(std::string_view text) {
  return std::ranges::any_of(std::array{"include", "#import", "embed", "__DATE__", "__TIME"},
                             [&](const char* word) { return Contains(text, word); });
}

}  // namespace kcheck
