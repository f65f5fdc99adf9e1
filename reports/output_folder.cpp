#include "reports/output_folder.h"

#include <fmt/core.h>

#include <array>

#include "core/error.h"
#include "core/kept_files.h"
#include "core/text.h"
#include "reports/formats.h"
#include "reports/results_file.h"

namespace kcheck {
namespace {

struct Report {
  const char* name;
  std::string_view stamp;  // Its last line.
};
constexpr std::string_view kCommentStamp = "<!-- kcheck {} -->\n";
constexpr Report kResults{"results.json", "\"stamp\":\"{}\"}\n"}, kJunit{"junit.xml", kCommentStamp},
    kSummary{"summary.md", kCommentStamp}, kPage{"report.html", kCommentStamp},
    kSarif{"findings.sarif", "\"properties\":{\"stamp\":\"{}\"}}\n"};

void WriteReport(const Path& folder, const Report& report, std::string text) {
  if (!text.ends_with('\n')) text += '\n';
  text += Stamp(text, report.stamp);
  WriteFile(folder / report.name, text);
}

// The stamp is the last member of a JSON object.
std::string LeftOpen(std::string object) {
  object.replace(object.rfind('}'), std::string::npos, ",\n");
  return object;
}

bool IsUnedited(const Path& folder, const Report& report) {
  const std::string text = ReadFile(folder / report.name, kMaxTensorBytes);
  const size_t rest = text.size() < 2 ? 0 : text.rfind('\n', text.size() - 2) + 1;
  return text.substr(rest) == Stamp(std::string_view(text).substr(0, rest), report.stamp);
}

bool IsFromBeforeStamps(const Path& folder) {
  const Path results = folder / kResults.name;
  const auto reads = [&] {
    ReadResults(results);
    return !Contains(ReadFile(results, kMaxTensorBytes), "\"stamp\":");
  };
  return Guarded(reads, [](const char* /*why*/) { return false; });
}

}  // namespace

void ClaimReports(const Path& folder) {
  std::vector<Path> doubtful;
  for (const Report& report : {kResults, kJunit, kSummary, kPage, kSarif}) {
    if (std::error_code ignored;
        std::filesystem::exists(folder / report.name, ignored) && !IsUnedited(folder, report))
      doubtful.push_back(folder / report.name);
  }
  if (doubtful.empty()) return;
  if (!IsFromBeforeStamps(folder)) {
    throw InputError(
        {doubtful[0].string()},
        "kcheck did not write this file, or it has been edited; move it, or choose another --out");
  }
  for (const Path& path : doubtful) {
    const std::string bytes = ReadFile(path, kMaxTensorBytes);
    Path copy = path;
    do {
      copy += ".old";
    } while (!IsFreeFor(copy, bytes));
    WriteFile(copy, bytes);
  }
}

void WriteRun(const Run& run, const Path& folder) {
  WriteReport(folder, kJunit, FormatJunit(run));
  WriteReport(folder, kSummary, FormatMarkdown(run) + "\n");
  WriteReport(folder, kPage, FormatHtml(run, folder));
  WriteReport(folder, kSarif, LeftOpen(FormatSarif(run)));
  WriteReport(folder, kResults, LeftOpen(FormatResults(run)));
}

}  // namespace kcheck
