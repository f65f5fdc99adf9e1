#include "devices/build_cache.h"

#include <unistd.h>

#include <algorithm>
#include <chrono>

#include "core/cache_entry.h"
#include "core/error.h"
#include "core/portable/emulator_link.h"
#include "core/text.h"
#include "core/version.h"

namespace kcheck {
namespace {

namespace fs = std::filesystem;

struct CacheEntry {
  Path path;
  fs::file_time_type used = fs::file_time_type::min();
  int64_t bytes = 0;
};

// Another run may be adding and removing files, so every error only means "not there".
std::vector<Path> ChildrenOf(const Path& folder) {
  std::vector<Path> children;
  std::error_code error;
  for (fs::directory_iterator at(folder, error); !error && at != fs::directory_iterator();
       at.increment(error)) {
    if (!at->is_symlink(error)) children.push_back(at->path());
  }
  return children;
}

void AddUp(const Path& path, CacheEntry& entry) {
  std::error_code error;
  if (const uintmax_t size = fs::file_size(path, error); !error) {
    entry.bytes += static_cast<int64_t>(size);
    entry.used = std::max(entry.used, fs::last_write_time(path, error));
  } else {
    for (const Path& child : ChildrenOf(path)) AddUp(child, entry);
  }
}

}  // namespace

Path BuildCache::DefaultFolder() {
  const char *cache = std::getenv("XDG_CACHE_HOME"), *home = std::getenv("HOME");
  if (cache != nullptr && *cache == '/') return Path(cache) / "kcheck";
  return home != nullptr && *home == '/' ? Path(home) / ".cache" / "kcheck" : Path();
}

Finished BuildCache::RecallOrRun(const std::string& question, std::string_view source,
                                 std::string_view options, const std::function<Finished()>& run) {
  if (DefaultFolder().empty() || MayDependOnOutside(source) || MayDependOnOutside(options)) return run();
  const Path entry =
      DefaultFolder() / kProgramsFolder /
      Hash(Join({std::string(Version()), question, Hash(source), std::string(options)}, {"\0", 1}));
  // What it printed to its standard error, a zero and its output.
  const std::string answer = ReadCacheEntry(entry).value_or("");
  if (const size_t end = answer.find('\0'); end != std::string::npos)
    return {.output = answer.substr(end + 1), .errors = answer.substr(0, end)};
  Finished finished = run();
  if (finished.exit.ok() && !Contains(finished.errors, {"\0", 1}))
    WriteCacheEntry(entry, finished.errors + '\0' + finished.output);
  return finished;
}

BuildCache::BuildCache(Path folder) : folder_(std::move(folder)) {
  std::error_code error;
  if (!folder_.empty()) fs::create_directories(PoclFolder(), error);
  if (folder_.empty() || access(PoclFolder().c_str(), W_OK) != 0) folder_ = substitute_.emplace().path();
}

Path BuildCache::EntryPath(const Job& job, const Profile& device) const {
  const std::vector<std::string> key = {Hash(job.source), job.options,    device.platform,
                                        device.name,      device.version, device.driver_version};
  return ProgramsFolder() / Hash(Join(key, {"\0", 1}));
}

Blob BuildCache::Find(const Job& job, const Profile& device) const {
  std::optional<std::string> stored = ReadCacheEntry(EntryPath(job, device));
  return stored ? MakeBlob(std::move(*stored)) : nullptr;
}

void BuildCache::Store(const Job& job, const Profile& device, const std::string& binary) const {
  WriteCacheEntry(EntryPath(job, device), binary);
}

void BuildCache::NoteEmulator(const Path& folder) const {
  Guarded([&] { WriteFile(folder_ / KC_EMULATOR_NOTE, folder.string()); },
          [](const char* /*why*/) { /* repro.c also looks on PATH. */ });
}

void BuildCache::Trim(int64_t limit_bytes) const {
  std::vector<Path> paths = ChildrenOf(ProgramsFolder());
  // pocl has a folder for each program, under one for the first two letters of its hash.
  for (const Path& prefix : ChildrenOf(PoclFolder())) {
    const std::vector<Path> programs =
        prefix.filename().string().size() == 2 ? ChildrenOf(prefix) : std::vector{prefix};
    paths.insert(paths.end(), programs.begin(), programs.end());
  }
  std::vector<CacheEntry> entries;
  for (const Path& path : paths) AddUp(path, entries.emplace_back(CacheEntry{path}));
  std::sort(entries.begin(), entries.end(),
            [](const CacheEntry& a, const CacheEntry& b) { return a.used > b.used; });
  for (const CacheEntry& entry : entries) {
    std::error_code ignored;
    limit_bytes -= entry.bytes;
    if (limit_bytes < 0) fs::remove_all(entry.path, ignored);
  }
}

void BuildCache::TrimNowAndThen() const {
  if (suspect_) return Trim(-1);
  const Path stamp = folder_ / "trimmed";
  std::error_code error;
  const fs::file_time_type last = fs::last_write_time(stamp, error);
  if (!error && fs::file_time_type::clock::now() - last < std::chrono::minutes(5)) return;
  Trim(kDefaultLimitBytes);
  try {
    WriteFile(stamp, "");
  } catch (const ToolError&) {
    // The next run trims again.
  }
}

}  // namespace kcheck
