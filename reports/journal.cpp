#include "reports/journal.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/file.h>

#include <cstring>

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

std::vector<Result> Journal::Earlier() const {
  return std::filesystem::exists(path_) ? ReadJournal(path_) : std::vector<Result>();
}

void Journal::Restart(const std::vector<Result>& results) {
  std::string text;
  for (const Result& result : results) text += FormatRecord(result) + "\n";
  WriteFile(path_, text);
  file_ = Descriptor(open(path_.c_str(), O_WRONLY | O_APPEND | O_CLOEXEC));
}

void Journal::Append(const Result& result) const {
  if (!file_.WriteAll(FormatRecord(result) + "\n")) {
    throw ToolError(fmt::format("cannot write {}: {}", path_.string(), std::strerror(errno)));
  }
}

}  // namespace kcheck
