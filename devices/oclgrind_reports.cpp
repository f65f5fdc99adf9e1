#include "devices/oclgrind_reports.h"

#include <re2/re2.h>

#include <utility>

#include "core/presumed_line.h"
#include "core/text.h"

namespace kcheck {
namespace {

std::optional<Cause> CauseOfHeadline(const std::string& line) {
  static const std::pair<Cause, RE2> kHeadlines[] = {
      {Cause::kOutOfBounds,
       R"(^Invalid (read|write) of size \d+ at \w+ memory|^Index \(-?\d+\) exceeds static)"},
      {Cause::kMisalignedAccess, "^Invalid memory (load|store) - source pointer is not aligned"},
      {Cause::kBarrierDivergence,
       "^Work-group divergence detected|^Work-item finished without waiting for events"},
      {Cause::kDataRace, R"(^(Read|Write)-write data race at \w+ memory)"},
      {Cause::kUninitializedRead, R"(^Uninitialized (value written to|address used to \w+ \w+) \w+ memory)"},
      {Cause::kUninitializedRead, "^(Controlflow|Instruction) depends on (an )?uninitialized"}};
  for (const auto& [cause, pattern] : kHeadlines) {
    if (RE2::PartialMatch(line, pattern)) return cause;
  }
  return std::nullopt;
}

}  // namespace

// A report is a headline and the indented lines below it.
std::vector<Finding> OclgrindFindings(std::string_view log, std::string_view source) {
  static const RE2 kAddress(R"( address 0x[0-9a-f]+)");
  static const RE2 kPlace(R"(\tAt line (\d+)(?: \(column \d+\))? of (?:.*/)?(.*):)");
  static const RE2 kKernel(R"(\tKernel: +(\w+))");
  std::vector<Finding> findings;
  std::map<std::string, std::map<int, std::string_view>> files;
  bool in_report = false;
  for (const std::string_view text : SplitLines(log)) {
    std::string line(text);
    FindingSite site;
    if (!line.starts_with('\t')) {
      const std::optional<Cause> cause = CauseOfHeadline(line);
      in_report = cause.has_value();
      if (!cause) continue;
      RE2::Replace(&line, kAddress, "");
      findings.push_back({.cause = *cause, .summary = Printable(Trim(line))});
    } else if (in_report && !RE2::FullMatch(line, kKernel, &findings.back().kernel) &&
               RE2::FullMatch(line, kPlace, &site.line, &site.file)) {
      const auto [file, is_new] = files.try_emplace(site.file);
      if (is_new) file->second = PresumedLines(source, "input.cl", site.file);
      site.text = file->second[site.line];
      if (site.file == "kernel.cl" || site.file == "input.cl") site.file.clear();
      findings.back().sites.push_back(std::move(site));
    }
  }
  std::vector<Finding> distinct;
  for (const Finding& finding : findings) AddFinding(finding, distinct);
  return distinct;
}

std::optional<std::string> OclgrindComplaint(const std::string& log) {
  static const RE2 kFatal(R"(OCLGRIND FATAL ERROR[^\n]*\n\s*([^\n]*))");
  static const RE2 kOtherReport(R"(([^\n]*)\n\tKernel: )");
  std::string why;
  if (RE2::PartialMatch(log, kFatal, &why) || RE2::PartialMatch(log, kOtherReport, &why))
    return Printable(why);
  return std::nullopt;
}

}  // namespace kcheck
