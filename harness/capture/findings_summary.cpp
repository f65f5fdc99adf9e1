#include "harness/capture/findings_summary.h"

#include <fmt/core.h>

#include <map>
#include <set>
#include <tuple>

#include "core/text.h"

namespace kcheck::capture {
namespace {

struct FaultyLine {
  const Finding* example = nullptr;
  std::set<std::string> others;  // The summaries of the line's other findings of that cause.
};

}  // namespace

std::string SummarizeFindings(const EmulatorReport& report) {
  // A source that is built with several options, or in several processes, gives each finding again.
  std::map<std::tuple<std::string, std::string, int, Cause>, FaultyLine> lines;
  std::set<std::string> kernels;
  for (const Finding& finding : report.findings) {
    const FindingSite site = finding.sites.empty() ? FindingSite() : finding.sites[0];
    FaultyLine& line = lines[{finding.kernel, site.file, site.line, finding.cause}];
    if (line.example == nullptr) line.example = &finding;
    if (finding.summary != line.example->summary) line.others.insert(finding.summary);
    kernels.insert(finding.kernel);
  }
  std::string text;
  if (!lines.empty()) {
    text = fmt::format("kcheck capture: {} in {}\n", Counted(std::ssize(lines), "finding"),
                       Counted(std::ssize(kernels), "kernel"));
  }
  for (const auto& [place, line] : lines) {
    text += "  " + ReplaceAll(Describe(*line.example), "\n", "\n  ") + "\n";
    for (const std::string& other : line.others) text += fmt::format("    also: {}\n", other);
  }
  for (const std::string& lack : std::set(report.lacks.begin(), report.lacks.end()))
    text += fmt::format("kcheck capture: the emulator lacks {}\n", lack);
  return Printable(text);
}

}  // namespace kcheck::capture
