// summary.md: what is newly broken, then what else changed, then the counts for each device.
#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.h"
#include "reports/details.h"
#include "reports/formats.h"
#include "reports/record.h"
#include "reports/summary.h"
#include "reports/times.h"

namespace kcheck {
namespace {

constexpr size_t kMostSummaryItems = 20;
constexpr size_t kMostSummaryTextBytes = 300;
// Enough for both places of a race, and the host's stack.
constexpr size_t kMostSummaryDetails = 12;

// Escapes would leave @names, #numbers and addresses live on a forge; a code span leaves nothing live.
std::string CodeSpan(std::string_view text) {
  const std::string line = ReplaceAll(Printable(ValidUtf8(Excerpt(text, kMostSummaryTextBytes))), "\n", " ");
  std::string fence = "`";
  while (Contains(line, fence)) fence += '`';
  const std::string_view pad = fence.size() > 1 || line.empty() ? " " : "";
  return fmt::format("{0}{1}{2}{1}{0}", fence, pad, line);
}

// Like results of one test on one device.
struct SummaryItem {
  const Result* first = nullptr;
  int64_t count = 0;
  std::string_view where;
};

std::vector<SummaryItem> ItemsOf(const Run& run, Category category) {
  std::vector<std::string_view> rules(run.results.size());
  for (const FailureGroup& group : run.groups) {
    for (const size_t member : group.members) rules.at(member) = group.where;
  }
  using Text = std::string_view;
  std::map<std::tuple<Text, Text, Text, std::optional<Cause>, Text>, size_t> places;
  std::vector<SummaryItem> items;
  for (size_t i = 0; i < run.results.size(); ++i) {
    const Result& result = run.results[i];
    if (CategoryOf(result) != category) continue;
    const auto [place, is_new] = places.try_emplace(
        {result.case_file, result.test, result.device, result.verdict.cause, result.verdict.signature},
        items.size());
    if (is_new) items.push_back({&result, 0, rules[i]});
    ++items[place->second].count;
  }
  return items;
}

std::string SummarySection(const Run& run, Category category, std::string_view title) {
  const std::vector<SummaryItem> items = ItemsOf(run, category);
  if (items.empty()) return "";
  std::string text = fmt::format("\n## {}\n\n", title);
  for (size_t i = 0; i < std::min(items.size(), kMostSummaryItems); ++i) {
    const auto& [result, count, where] = items[i];
    text += fmt::format("- {} on {}", CodeSpan(VariantName(*result)), CodeSpan(result->device));
    if (count > 1) text += fmt::format(", and {} like it", Counted(count - 1, "variant"));
    text += fmt::format(": {}\n", CodeSpan(WithVerdict("", *result)));
    if (category > Category::kRisk) continue;
    std::vector<std::string> details = DetailLines(*result, Depth::kFull);
    if (details.size() > kMostSummaryDetails && result->verdict.findings.size() > 1)
      details = DetailLines(*result, Depth::kBrief);
    for (size_t line = 0; line < std::min(details.size(), kMostSummaryDetails); ++line)
      text += fmt::format("  - {}\n", CodeSpan(Trim(details[line])));
    if (details.size() > kMostSummaryDetails) text += "  - and more in report.html\n";
    for (const std::string& line : DiagnosisLines(*result)) text += fmt::format("  - {}\n", CodeSpan(line));
    if (!where.empty()) text += fmt::format("  - to leave them out: where {}\n", CodeSpan(where));
    if (!result->dump.empty()) text += fmt::format("  - dump: {}\n", CodeSpan(result->dump));
  }
  if (items.size() > kMostSummaryItems) {
    text += fmt::format("- and {} more in report.html\n", WithCommas(items.size() - kMostSummaryItems));
  }
  return text;
}

std::string FastestSection(const Run& run) {
  std::vector<Fastest> sweeps = FastestOfEachTest(run.results);
  if (sweeps.empty()) return "";
  std::ranges::stable_partition(sweeps, [](const Fastest& each) { return each.among > 1; });
  std::string text = "\n## Times\n\n";
  for (size_t i = 0; i < std::min(sweeps.size(), kMostSummaryItems); ++i)
    text += fmt::format("- {}\n", CodeSpan(FastestInWords(sweeps[i], run.results)));
  if (sweeps.size() > kMostSummaryItems)
    text += fmt::format("- and {} more in report.html\n", WithCommas(sweeps.size() - kMostSummaryItems));
  return text;
}

std::string DeviceTable(const Run& run) {
  struct Row {
    CategoryCounts counts{};
    int64_t predicted = 0;
    int64_t unchecked = 0;
  };
  std::map<std::string_view, Row> rows;
  for (const Result& result : run.results) {
    Row& row = rows[result.device];
    ++row.counts[static_cast<size_t>(CategoryOf(result))];
    if (!result.verdict.succeeded()) continue;
    row.predicted += result.verdict.evidence == Evidence::kPredicted;
    row.unchecked += result.verdict.numerics == Numerics::kUnchecked;
  }
  if (rows.empty()) return "";
  const CategoryCounts totals = CountCategories(run.results);
  const auto line = [&](const std::string& first, const auto& cell, const std::string& last) {
    std::string text = "| " + first;
    for (size_t i = 0; i < totals.size(); ++i) {
      if (totals[i] > 0) text += fmt::format(" | {}", cell(i));
    }
    return text + " | " + last + " |\n";
  };
  std::string text = "\n## Devices\n\n";
  text += line(
      "device", [](size_t i) { return Name(static_cast<Category>(i)); }, "of the passes");
  text += line(
      "---", [](size_t) { return "--:"; }, "---");
  for (const auto& entry : rows) {
    const Row& row = entry.second;
    // A bar ends a table's cell even inside a code span.
    text += line(
        ReplaceAll(CodeSpan(entry.first), "|", "¦"), [&](size_t i) { return WithCommas(row.counts[i]); },
        fmt::format("{} predicted, {} unchecked", WithCommas(row.predicted), WithCommas(row.unchecked)));
  }
  return text;
}

}  // namespace

std::string FormatMarkdown(const Run& run) {
  std::string text = fmt::format("# kcheck: {}\n", Headline(run.results));
  if (LacksResults(run)) text += "\n**This run is incomplete: results are missing.**\n";
  if (!run.notes.empty()) text += "\n";
  for (size_t i = 0; i < std::min(run.notes.size(), kMostSummaryItems); ++i) {
    text += fmt::format("- {}\n", CodeSpan(run.notes[i]));
  }
  if (run.notes.size() > kMostSummaryItems) text += "- and more notes in report.html\n";
  return text + SummarySection(run, Category::kNew, "New failures") +
         SummarySection(run, Category::kNewFlake, "New flakes") +
         SummarySection(run, Category::kSlower, "New slowdowns") +
         SummarySection(run, Category::kError, "Errors of devices") +
         SummarySection(run, Category::kRisk, "Risks") + SummarySection(run, Category::kFixed, "Fixed") +
         SummarySection(run, Category::kKnownFlake, "Known flakes") +
         SummarySection(run, Category::kKnown, "Known failures") +
         SummarySection(run, Category::kKnownGap, "Accepted gaps") + FastestSection(run) + DeviceTable(run);
}

}  // namespace kcheck
