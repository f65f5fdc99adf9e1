#include "reports/old_dumps.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/error.h"
#include "core/kept_files.h"
#include "core/text.h"

namespace kcheck {
namespace {

constexpr std::string_view kOldDumpsMark = "old dumps: ";
constexpr size_t kMostOldDumpsNamed = 3;
// The folders that kcheck itself has put there, a line each. A dump under any other name is the user's.
constexpr const char* kLedgerName = ".kcheck-dumps";

std::set<std::string> ReadLedger(const Path& out) {
  const std::string text = Guarded([&] { return ReadTextFile(out / kLedgerName); },
                                   [](const char* /*why*/) { return std::string(); });
  std::set<std::string> names;
  for (const std::string_view line : SplitLines(text)) names.emplace(line);
  return names;
}

void WriteLedger(const Path& out, const std::set<std::string>& names) {
  std::string text;
  for (const std::string& name : names) {
    if (std::error_code ignored; !name.empty() && std::filesystem::exists(out / name, ignored))
      text += name + "\n";
  }
  if (std::error_code ignored; !text.empty() || std::filesystem::exists(out / kLedgerName, ignored))
    WriteFile(out / kLedgerName, text);
}

std::vector<Path> FoldersIn(const Path& parent) {
  std::vector<Path> folders;
  std::error_code ignored;
  for (const auto& entry : std::filesystem::directory_iterator(parent, ignored)) {
    if (entry.is_directory(ignored) && !entry.is_symlink(ignored)) folders.push_back(entry.path());
  }
  std::ranges::sort(folders);
  return folders;
}

// Whether it holds what kcheck wrote, and nothing else.
bool IsUntouchedDump(const Path& folder) {
  return Guarded([&] { return IsSealed(ReadFolder(folder)); }, [](const char* /*why*/) { return false; });
}

bool ReadsFromDumps(const Path& out, const std::vector<std::string>& inputs) {
  std::error_code ignored;
  const std::string start = std::filesystem::weakly_canonical(out, ignored).string();
  return std::ranges::any_of(inputs, [&](const std::string& input) {
    const std::string path = std::filesystem::weakly_canonical(input, ignored).string() + "/";
    return path.starts_with(start + "/dumps/") || path.starts_with(start + "/old-dumps/");
  });
}

}  // namespace

void SetOldDumpsAside(const Path& out, const std::set<std::string>& still_needed,
                      const std::vector<std::string>& inputs, Run& run) {
  std::set<std::string> current;
  for (Result& result : run.results) {
    for (const std::string* name : DumpsOf(result)) current.insert(*name);
  }
  std::set<std::string> ours = ReadLedger(out);
  ours.insert(current.begin(), current.end());
  const bool replays = ReadsFromDumps(out, inputs);
  std::vector<Path> moving;
  std::vector<std::string> staying;
  for (const Path& folder : FoldersIn(out / "dumps")) {
    const std::string name = "dumps/" + folder.filename().string();
    if (current.contains(name)) continue;
    if (replays || still_needed.contains(name) || !ours.contains(name) || !IsUntouchedDump(folder)) {
      staying.push_back(name);
    } else {
      moving.push_back(folder);
    }
  }

  const Path aside = out / "old-dumps";
  std::error_code error;
  if (!moving.empty()) {
    for (const Path& older : FoldersIn(aside)) {
      if (ours.contains("old-dumps/" + older.filename().string()) && IsUntouchedDump(older))
        std::filesystem::remove_all(older, error);
    }
    std::filesystem::create_directory(aside, error);
  }
  int64_t moved = 0;
  for (const Path& folder : moving) {
    std::filesystem::rename(folder, aside / folder.filename(), error);
    if (error) staying.push_back("dumps/" + folder.filename().string());
    if (!error) ours.insert("old-dumps/" + folder.filename().string());
    moved += error ? 0 : 1;
  }
  WriteLedger(out, ours);

  if (moved > 0)
    run.notes.push_back(fmt::format("{}{} of an earlier run moved from dumps/ to old-dumps/", kOldDumpsMark,
                                    WithCommas(moved)));
  if (staying.empty()) return;
  const size_t more = staying.size() - std::min(staying.size(), kMostOldDumpsNamed);
  staying.resize(staying.size() - more);
  run.notes.push_back(
      fmt::format("{}not of this run, but edited, renamed or in use, and so left in place: {}{}",
                  kOldDumpsMark, Join(staying, ", "), more > 0 ? fmt::format(" and {} more", more) : ""));
}

bool IsAboutOldDumps(std::string_view note) { return note.starts_with(kOldDumpsMark); }

}  // namespace kcheck
