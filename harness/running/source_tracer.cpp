#include "harness/running/source_tracer.h"

#include <algorithm>
#include <deque>
#include <set>
#include <tuple>

#include "core/error.h"
#include "core/text.h"

namespace kcheck {
namespace {

// So that a run in a home folder is not held up for long. OpenCL's own files are read first.
constexpr size_t kMostSearchedEntries = 500'000;
constexpr int64_t kMostSearchedBytes = 256 << 20;
constexpr int64_t kLargestSearchedFile = 16 << 20;

// Between two lines of a source, a file may have this much that the source lacks, such as a comment.
constexpr size_t kLongestGap = 2000;
// A short line is found by chance almost anywhere, so it must follow closely.
constexpr size_t kShortLine = 8, kLongestGapBeforeShortLine = 100;
constexpr int kMostMissesInARow = 8;
// Of the source or of the file, whichever is shorter. Kernels that were copied and changed share less.
constexpr double kLeastShare = 0.8;

std::string WithoutBlanks(std::string text) {
  std::erase_if(text, [](char c) { return c == ' ' || (c >= '\t' && c <= '\r'); });
  return text;
}

// The likelier a file is to be the one that people edit, the lower. Nothing for one that holds no source.
std::optional<int> RankOf(const Path& file) {
  static const std::vector<std::string> kKernels = SplitWords(".cl .clh .opencl .ocl .clc .clcpp");
  static const std::vector<std::string> kHosts = SplitWords(
      ".h .hh .hpp .hxx .inc .inl .in .c .cc .cpp .cxx .cu .m .mm .py .pyx .rs .go .java .kt .cs .jl .js .ts "
      ".sh");
  const std::string extension = Lowercase(file.extension().string());
  if (std::ranges::count(kKernels, extension) > 0) return 0;
  return std::ranges::count(kHosts, extension) > 0 ? std::optional(1) : std::nullopt;
}

// Builds and environments hold copies.
bool HoldsCopies(const Path& folder) {
  std::error_code ignored;
  return std::filesystem::exists(folder / "CMakeCache.txt", ignored) ||
         std::filesystem::exists(folder / "pyvenv.cfg", ignored);
}

// Dumps, captures and scratch folders hold the very string.
bool IsKchecks(const Path& folder) {
  namespace fs = std::filesystem;
  const Path parent = folder.parent_path();
  std::error_code ignored;
  return fs::exists(folder / ".kcheck-hashes", ignored) ||
         (parent.filename() == "sources" && fs::exists(parent / "../case.yaml", ignored)) ||
         (folder.filename().string().starts_with("kcheck-") &&
          fs::equivalent(parent, fs::temp_directory_path(ignored), ignored));
}

// By rank, and then the nearest first.
std::vector<std::pair<int, Path>> SourcesUnder(const Path& root) {
  constexpr int kCopy = 2;
  std::vector<std::pair<int, Path>> sources;
  std::deque<std::pair<Path, int>> folders = {{root, 0}};
  std::error_code error;
  for (size_t seen = 0; !folders.empty() && seen < kMostSearchedEntries; folders.pop_front()) {
    const auto [folder, rank] = folders.front();
    std::set<std::filesystem::directory_entry> entries;
    for (std::filesystem::directory_iterator entry(folder, error), end; !error && entry != end;
         entry.increment(error))
      entries.insert(*entry);
    seen += entries.size();
    for (const std::filesystem::directory_entry& entry : entries) {
      const Path& path = entry.path();
      if (path.filename().string().starts_with('.')) continue;
      if (const std::optional<int> own = RankOf(path); own && entry.is_regular_file(error)) {
        sources.emplace_back(rank + *own, path);
      } else if (!entry.is_symlink(error) && entry.is_directory(error) && !IsKchecks(path)) {
        folders.emplace_back(path, HoldsCopies(path) ? kCopy : rank);
      }
    }
  }
  std::ranges::stable_sort(sources, {}, &std::pair<int, Path>::first);
  return sources;
}

struct Fit {
  size_t matched = 0;  // Of the source's characters.
  size_t skipped = 0;  // Of the file's, between them.
};

// Follows `lines` through `text`, from its start or backwards from its end.
template <typename Lines>
void Follow(Lines first, const Lines& last, std::string_view text, bool backwards, Fit& fit) {
  for (int misses = 0; first != last && misses < kMostMissesInARow; ++first) {
    const std::string& line = *first;
    const size_t reach = std::min(
        text.size(), line.size() + (line.size() < kShortLine ? kLongestGapBeforeShortLine : kLongestGap));
    const size_t at =
        backwards ? text.substr(text.size() - reach).rfind(line) : text.substr(0, reach).find(line);
    misses = at == std::string_view::npos ? misses + 1 : 0;
    if (misses > 0) continue;
    const size_t gap = backwards ? reach - at - line.size() : at;
    backwards ? text.remove_suffix(gap + line.size()) : text.remove_prefix(gap + line.size());
    fit.matched += line.size();
    fit.skipped += gap;
  }
}

}  // namespace

std::string RelativePath(const Path& path) {
  std::error_code ignored;
  const Path here = std::filesystem::current_path(ignored);
  return (here / path).lexically_normal().lexically_proximate(here);
}

struct SourceTracer::File {
  Path path;
  int rank = 0;
  std::string text;                   // Without blanks.
  std::vector<uint32_t> line_starts;  // In `text`.
};

SourceTracer::SourceTracer(std::vector<Path> folders) : folders_(std::move(folders)) {
  if (folders_.empty()) folders_ = {"."};
}

SourceTracer::~SourceTracer() = default;

const std::vector<SourceTracer::File>& SourceTracer::FilesAt(const Path& given) {
  const Path place = RelativePath(given);
  const auto [entry, is_new] = places_.try_emplace(place);
  if (!is_new) return entry->second;
  std::error_code ignored;
  int64_t bytes = 0;
  for (const auto& [rank, path] : std::filesystem::is_directory(place, ignored)
                                      ? SourcesUnder(place)
                                      : std::vector{std::pair(0, place)}) {
    const std::string text =
        Guarded([&path = path] { return WithLineFeeds(ReadFile(path, kLargestSearchedFile)); },
                [](const char* /*why*/) { return std::string(); });
    if ((bytes += std::ssize(text)) > kMostSearchedBytes) break;
    File& file = entry->second.emplace_back(File{path, rank});
    for (const std::string_view line : SplitLines(text)) {
      file.line_starts.push_back(file.text.size());
      file.text += WithoutBlanks(std::string(line));
    }
  }
  return entry->second;
}

void SourceTracer::Trace(const std::map<int, std::string_view>& lines, const std::vector<Path>& first,
                         int from_line, StackFrame& frame) {
  std::vector<std::string> before, after;
  std::string own;
  size_t size = 0;
  for (const auto& [number, text] : lines) {
    std::string line = WithoutBlanks(std::string(text));
    size += line.size();
    if (number == frame.line) {
      own = std::move(line);
    } else if (!line.empty()) {
      (number < frame.line ? before : after).push_back(std::move(line));
    }
  }
  if (own.empty()) return;

  std::vector<Path> places = first;
  places.insert(places.end(), folders_.begin(), folders_.end());
  const std::lock_guard lock(mutex_);
  // The most text wins, then the likelier file, then the closer fit.
  std::optional<std::tuple<size_t, int, bool, int64_t>> best;
  for (size_t i = 0; i < places.size(); ++i) {
    for (const File& file : FilesAt(places[i])) {
      const std::string_view text = file.text;
      for (size_t at = text.find(own); at != std::string_view::npos; at = text.find(own, at + 1)) {
        Fit fit{own.size()};
        Follow(before.rbegin(), before.rend(), text.substr(0, at), true, fit);
        Follow(after.begin(), after.end(), text.substr(at + own.size()), false, fit);
        const auto line =
            static_cast<int>(std::ranges::upper_bound(file.line_starts, at) - file.line_starts.begin());
        const std::tuple merit(fit.matched, -file.rank, line >= from_line,
                               -static_cast<int64_t>(fit.skipped));
        if (fit.matched < kLeastShare * std::min(size, text.size()) || merit <= best) continue;
        best = merit;
        frame.file = RelativePath(file.path);
        frame.line = line;
      }
    }
    if (best && i < first.size()) return;
  }
}

}  // namespace kcheck
