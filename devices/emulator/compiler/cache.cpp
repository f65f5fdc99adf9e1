#include "devices/emulator/compiler/cache.h"

#include <cstdlib>

#include "core/cache_entry.h"
#include "core/emulator_folder.h"
#include "core/text.h"
#include "devices/emulator/compiler/binary.h"
#include "devices/emulator/compiler/jit.h"

namespace kcheck::emulator {
namespace {

// Empty where there is no cache.
const Path& CacheFolder() {
  static const Path kFolder = [] {
    const char* folder = std::getenv(kEmulatorFolderVariable);
    std::error_code absent;
    return folder != nullptr && *folder != '\0'
               ? std::filesystem::canonical(Path(folder) / kEmulatorCacheLink, absent)
               : Path();
  }();
  return kFolder;
}

Path CacheEntryOf(const std::string& key) {
  static const std::string kMaker = Hash(BuildOfEmulator() + HostIdentity());
  return CacheFolder() / Hash(kMaker + key);
}

}  // namespace

bool HasCache() { return !CacheFolder().empty(); }

std::optional<std::string> FindInCache(const std::string& key) {
  return HasCache() ? ReadCacheEntry(CacheEntryOf(key)) : std::nullopt;
}

void KeepInCache(const std::string& key, const std::string& bytes) {
  if (HasCache()) WriteCacheEntry(CacheEntryOf(key), bytes);
}

}  // namespace kcheck::emulator
