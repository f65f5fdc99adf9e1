#include "harness/running/files_read.h"

#include <fmt/core.h>
#include <sys/stat.h>

#include <algorithm>
#include <set>

#include "core/digest.h"
#include "core/text.h"
#include "devices/build_cache.h"
#include "harness/running/file_watch.h"

namespace kcheck {
namespace {

constexpr int64_t kLargestHashedFile = 8 << 20;
constexpr std::string_view kAbsentStamp = "absent", kFolderStamp = "folder", kNamesStamp = "names ";
// After a path: the link that is there, not what it leads to. No tidied path ends so.
constexpr std::string_view kLinkItself = "//link";

bool IsWithin(std::string_view path, std::string_view folder) {
  return !folder.empty() && path.starts_with(folder) &&
         (path.size() == folder.size() || path[folder.size()] == '/');
}

// Without "." and doubled slashes. A ".." stays, since it may follow a link.
std::string Tidied(const Path& path) {
  Path tidy;
  for (const Path& part : path) {
    if (!part.empty() && part != ".") tidy /= part;
  }
  return tidy;
}

// The system's own state, and caches of compiled code, which follow from files that are watched.
bool CannotMatter(const std::string& path) {
  static const std::string kOwnCache = Tidied(BuildCache::DefaultFolder());
  const char* pocl_cache = std::getenv("POCL_CACHE_DIR");
  const auto within = [&](std::string_view folder) { return IsWithin(path, folder); };
  const auto passes = [&](std::string_view part) { return Contains(path + "/", part); };
  return within("/proc") || within("/sys") || (within("/dev") && !within("/dev/shm")) || within(kOwnCache) ||
         (pocl_cache != nullptr && within(Tidied(pocl_cache))) ||
         std::ranges::any_of(std::array{"/pocl/kcache/", "/pocl/uncached/", "/.nv/ComputeCache/",
                                        "/mesa_shader_cache", "/__pycache__/"},
                             passes);
}

// The C library and NVIDIA's driver ask these, whatever the program is.
bool IsSystemServer(const std::string& socket) {
  return std::ranges::any_of(
      std::array{"/run/nscd/", "/run/systemd/userdb/", "/run/nvidia-persistenced/", "/lib/sss/pipes/"},
      [&](std::string_view part) { return Contains(socket, part); });
}

// Empty for a pipe or the like, whose content cannot be known.
std::string StampOf(const std::string& path, bool with_names) {
  if (std::error_code error; path.ends_with(kLinkItself)) {
    const Path target =
        std::filesystem::read_symlink(path.substr(0, path.size() - kLinkItself.size()), error);
    return error ? std::string(kAbsentStamp) : "link " + target.string();
  }
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0) return std::string(kAbsentStamp);
  if (S_ISREG(facts.st_mode)) {
    return fmt::format("{} {} {}.{} {}.{}", facts.st_ino, facts.st_size, facts.st_mtim.tv_sec,
                       facts.st_mtim.tv_nsec, facts.st_ctim.tv_sec, facts.st_ctim.tv_nsec);
  }
  if (!S_ISDIR(facts.st_mode)) return {};
  if (!with_names) return std::string(kFolderStamp);
  std::vector<std::string> names;
  std::error_code error;
  for (std::filesystem::directory_iterator entry(path, error), end; !error && entry != end;
       entry.increment(error)) {
    if (!CannotMatter(entry->path())) names.push_back(entry->path().filename());
  }
  std::ranges::sort(names);
  return std::string(kNamesStamp) + Digest().Add(names).Hex();
}

// Such a file has a new name in each run, and would only lengthen the list.
bool IsTemporary(const Path& path) {
  std::error_code ignored;
  return path.parent_path() == Tidied(std::filesystem::temp_directory_path(ignored)) ||
         StampOf(path.parent_path(), false) == kAbsentStamp;
}

std::string HashOfSmallFile(const std::string& path) {
  struct stat facts {};
  if (stat(path.c_str(), &facts) != 0 || !S_ISREG(facts.st_mode) || facts.st_size > kLargestHashedFile)
    return {};
  return Guarded(
      [&] { return Digest().Add(int64_t{facts.st_mode}).Add(ReadFile(path, kLargestHashedFile)).Hex(); },
      [](const char* /*why*/) { return std::string(); });
}

}  // namespace

// What one run of a program does to files.
class FilesRead::OneRun {
 public:
  explicit OneRun(const Path& scratch) : scratch_{Tidied(scratch)} {}

  bool lost_privileges() const { return lost_privileges_; }

  void See(const FileUse& use) {
    using enum FileUse::Kind;
    const std::string path = Tidied(use.path);
    lost_privileges_ |= use.kind == kLostPrivileges;
    if (use.kind == kUnknown || use.kind == kLostPrivileges) whole_ = false;
    if (use.kind == kScratch && StampOf(path, false) == kAbsentStamp) scratch_.insert(path);
    if (use.kind == kSocket && (IsSystemServer(path) || IsWithin(path, "/dev"))) return;
    // Where no server is there, a later one would be a change.
    if (use.kind == kSocket && path.empty()) whole_ = false;
    if (!whole_ || use.kind == kScratch || CannotMatter(path) || IsScratch(path)) return;
    if (use.kind == kWrite) {
      written_.insert(path);
      written_in_.insert(Path(path).parent_path());
      return;
    }
    const auto [entry, is_new] = first_stamps_.try_emplace(path);
    if (is_new || (use.kind == kOpen && entry->second == kFolderStamp))
      entry->second = StampOf(path, use.kind == kOpen);
    // A program may follow a link by itself, and then name only what it leads to.
    const std::string link = path + std::string(kLinkItself);
    if (std::string stamp = is_new ? StampOf(link, false) : ""; stamp.starts_with("link "))
      first_stamps_.try_emplace(link, std::move(stamp));
  }

  void AddTo(OfTest& test) const {
    test.whole &= whole_;
    for (const auto& [path, first] : first_stamps_) {
      if (!test.whole) return;
      const bool has_names = first.starts_with(kNamesStamp);
      const bool is_its_own = WasWritten(path) || (has_names && written_in_.contains(path));
      const std::string stamp = StampOf(path, has_names);
      if (is_its_own && stamp == kAbsentStamp && IsTemporary(path)) continue;
      State& known = test.files[path];
      if (known.stamp.starts_with(kNamesStamp) && stamp == kFolderStamp) continue;
      const bool is_news = known.stamp.empty() || known.stamp == kFolderStamp;
      // A file that someone else changed meanwhile may have been read in either state.
      if (stamp.empty() || (!is_its_own && (stamp != first || (!is_news && stamp != known.stamp))))
        test.whole = false;
      if (stamp != known.stamp) known = {stamp, HashOfSmallFile(path)};
    }
  }

 private:
  bool IsScratch(const std::string& path) const {
    return std::ranges::any_of(scratch_, [&](const std::string& folder) { return IsWithin(path, folder); });
  }
  // `mkdir -p` "makes" every folder above its own, so a folder counts only for what has gone with it.
  bool WasWritten(const std::string& path) const {
    if (written_.contains(path.ends_with(kLinkItself) ? Path(path).parent_path().string() : path))
      return true;
    for (Path above = Path(path).parent_path(); above.has_relative_path(); above = above.parent_path()) {
      if (written_.contains(above) && StampOf(above, false) == kAbsentStamp) return true;
    }
    return false;
  }

  std::set<std::string> scratch_, written_, written_in_;
  std::map<std::string, std::string> first_stamps_;
  bool whole_ = true;
  bool lost_privileges_ = false;
};

void FilesRead::Watch(const Test& test, const Path& scratch, const std::function<void()>& action) {
  OneRun run(scratch);
  WatchFiles(action, std::bind_front(&OneRun::See, &run));
  {
    const std::lock_guard lock(mutex_);
    run.AddTo(tests_[&test]);
  }
  if (run.lost_privileges()) action();
}

std::optional<std::string> FilesRead::ListingOf(const Test& test) const {
  const std::lock_guard lock(mutex_);
  const auto found = tests_.find(&test);
  if (found == tests_.end()) return "";
  if (!found->second.whole) return std::nullopt;
  std::string listing;
  for (const auto& [path, state] : found->second.files)
    listing += fmt::format("{1}{0}{2}{0}{3}{0}", '\0', path, state.stamp, state.content);
  return listing;
}

bool FilesRead::AreUnchanged(std::string_view listing) {
  const auto next = [&] {
    std::string field(listing.substr(0, listing.find('\0')));
    listing.remove_prefix(std::min(listing.size(), field.size() + 1));
    return field;
  };
  while (!listing.empty()) {
    const std::string path = next(), stamp = next(), content = next();
    if (StampOf(path, stamp.starts_with(kNamesStamp)) != stamp &&
        (content.empty() || HashOfSmallFile(path) != content))
      return false;
  }
  return true;
}

}  // namespace kcheck
