#include "reports/details.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"

namespace kcheck {
namespace {

constexpr size_t kMostPrintedLines = 20;

using Fault = std::vector<const Finding*>;

// A result's details quote the sites of one finding too, for tools that read nothing else.
bool RestatesSite(const std::string& detail, const std::vector<Finding>& findings) {
  return std::ranges::any_of(findings, [&](const Finding& finding) {
    return std::ranges::any_of(finding.sites, [&](const FindingSite& site) {
      return Trim(detail) == site.what || (!site.text.empty() && detail.ends_with(": " + QuotedLine(site)));
    });
  });
}

std::string OneLine(const Fault& fault) {
  const Finding& first = *fault[0];
  std::string line = HeadingOf(first);
  if (const StackFrame* place = FirstPlaceOf(first)) line += ", " + PlaceOf(*place);
  const int64_t count = (*std::ranges::max_element(fault, {}, &Finding::count))->count;
  if (count == 1) return line;
  return first.calls.empty() ? fmt::format("{}, in {} launches", line, WithCommas(count))
                             : fmt::format("{}, {} times", line, WithCommas(count));
}

}  // namespace

std::vector<std::string> MemoryLines(const Verdict& verdict) {
  if (!verdict.device_memory) return {};
  const MemoryPeak& peak = *verdict.device_memory;
  std::vector<std::string> lines = {
      fmt::format("device memory: {} at the peak{}", BytesInWords(peak.bytes),
                  peak.limit > 0 ? ", of the board's " + BytesInWords(peak.limit) : "")};
  // Smaller amounts are not worth a line.
  constexpr int64_t kLeastWorthNaming = 1 << 20;
  for (const MemoryPeak::Place& place : peak.places) {
    if (place.bytes < kLeastWorthNaming || place.stack.empty()) continue;
    lines.push_back(fmt::format("  {} in {} from {}", BytesInWords(place.bytes),
                                Counted(place.allocations, "allocation"),
                                NameHostFrame(OwnFrames(place.stack)[0])));
  }
  return lines;
}

std::vector<std::string> DetailLines(const Result& result, Depth depth, const Path& out) {
  const Verdict& verdict = result.verdict;
  std::vector<Fault> faults = GroupByFault(verdict.findings);
  std::ranges::stable_sort(faults, {},
                           [](const Fault& fault) { return std::pair(fault[0]->known, !fault[0]->fails()); });
  std::vector<std::string> lines;
  for (const Fault& fault : faults) {
    const Finding& first = *fault[0];
    const bool said = faults.size() == 1 && first.count == 1 && Contains(verdict.message, first.summary);
    const std::string indent = said ? "" : "  ";
    if (!said) lines.push_back(OneLine(fault));
    if (depth == Depth::kFull && (!first.known || faults.size() == 1)) {
      for (const std::string& line : LinesOf(fault)) lines.push_back(indent + line);
    }
    if (!first.dump.empty() && (faults.size() > 1 || first.dump != result.dump))
      lines.push_back(fmt::format("{}dump  {}", indent, (out / first.dump).string()));
  }
  std::ranges::move(LinesBesideFindings(verdict), std::back_inserter(lines));
  return lines;
}

std::vector<std::string> LinesBesideFindings(const Verdict& verdict) {
  std::vector<std::string> lines;
  if (verdict.also && verdict.also->message != verdict.message)
    lines.push_back(fmt::format("also {}: {}", Name(verdict.also->cause), verdict.also->message));
  if (!verdict.gap.empty()) lines.push_back("not all was checked: " + verdict.gap);
  for (const std::string& detail : verdict.details) {
    if (!RestatesSite(detail, verdict.findings)) lines.push_back(detail);
  }
  std::ranges::move(MemoryLines(verdict), std::back_inserter(lines));
  return lines;
}

std::string LiveFindings(const std::vector<Finding>& findings) {
  std::string text;
  for (const Fault& fault : GroupByFault(findings)) {
    text += fmt::format("kcheck: {}\n", fault[0]->known ? OneLine(fault) : HeadingOf(*fault[0]));
    if (fault[0]->known) continue;
    for (const std::string& line : LinesOf(fault)) text += fmt::format("    {}\n", line);
  }
  return Printable(text);
}

std::vector<std::string> PrintedLines(const Verdict& verdict) {
  const std::vector<std::string_view> all = SplitLines(verdict.printed);
  std::vector<std::string> lines;
  for (size_t i = 0; i < std::min(all.size(), kMostPrintedLines); ++i)
    lines.push_back(fmt::format("| {}", all[i]));
  if (all.size() > lines.size())
    lines.push_back(
        fmt::format("and {} in results.json", Counted(std::ssize(all) - std::ssize(lines), "more line")));
  return lines;
}

}  // namespace kcheck
