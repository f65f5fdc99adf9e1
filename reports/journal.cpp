#include "reports/journal.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <algorithm>
#include <cstring>

#include "core/baseline.h"
#include "core/error.h"
#include "reports/results_file.h"

namespace kcheck {

Journal::Journal(const Path& folder) : path_(folder / "results.jsonl") {
  const auto refusal = [&](std::string_view cause) {
    return InputError(fmt::format("cannot write results to {}: {}; choose another folder with --out",
                                  folder.string(), cause));
  };
  std::error_code error;
  std::filesystem::create_directories(folder, error);
  if (error) throw refusal(error.message());
  lock_ = Descriptor(open(folder.c_str(), O_RDONLY | O_DIRECTORY | O_CLOEXEC));
  if (!lock_.is_open() || access(folder.c_str(), W_OK) != 0) throw refusal(std::strerror(errno));
  if (flock(lock_.get(), LOCK_EX | LOCK_NB) != 0 && errno == EWOULDBLOCK)
    throw refusal("another run is using it");
}

std::vector<Result> Journal::Open(bool resume) {
  const std::string text = std::filesystem::exists(path_) ? ReadFile(path_, kMaxTensorBytes) : "";
  const std::string_view start = "{\"case\":";
  if (!text.starts_with(start) && !start.starts_with(text))
    throw InputError({path_.string()}, "kcheck did not write this file; move it, or choose another --out");
  std::vector<Result> earlier = resume && !text.empty() ? ReadJournal(path_) : std::vector<Result>();
  file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_CREAT | O_APPEND | O_CLOEXEC, 0666));
  // A run that was killed may have left a line with no end.
  const size_t whole = resume ? text.rfind('\n') + 1 : 0;
  if (!file_.is_open() || ftruncate(file_.get(), static_cast<off_t>(whole)) != 0)
    throw ToolError(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
  if (std::ssize(earlier) > std::ranges::count(text, '\n')) Append(earlier.back());
  return earlier;
}

void Journal::Append(const Result& result) const {
  if (!file_.WriteAll(FormatRecord(result) + "\n")) {
    throw ToolError(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
  }
}

std::vector<Result> LatestIn(std::vector<Result> records, int64_t start) {
  std::vector<Result> latest;
  std::map<VariantKey, size_t> places;
  for (int64_t i = std::max<int64_t>(start, 0); i < std::ssize(records); ++i) {
    const auto [place, is_new] = places.try_emplace(KeyOf(records[i]), latest.size());
    (is_new ? latest.emplace_back() : latest[place->second]) = std::move(records[i]);
  }
  return latest;
}

}  // namespace kcheck
