// report.html: the files in page/, with the results as data that the page's script shows.
#include <algorithm>
#include <set>
#include <unordered_map>

#include "core/embedded.h"
#include "core/error.h"
#include "core/text.h"
#include "core/version.h"
#include "reports/details.h"
#include "reports/formats.h"
#include "reports/record.h"
#include "reports/summary.h"
#include "reports/times.h"

namespace kcheck {

EmbeddedFiles ReportPageFiles();

namespace {

constexpr size_t kMostPageLogBytes = 16 << 10;
constexpr int64_t kMostPageSourceBytes = 256 << 10;
// Past this, sources and logs are left to the dumps, so that the page opens quickly.
constexpr size_t kMostPageLongTextBytes = 16 << 20;

// A finding's line is counted in the user's file, so the page finds it in the dump's source by its text.
std::set<std::string> LinesOfSites(const std::vector<Finding>& findings) {
  std::set<std::string> lines;
  for (const Finding& finding : findings) {
    for (const FindingSite& site : finding.sites) {
      if (!site.text.empty()) lines.emplace(Trim(site.text));
    }
  }
  return lines;
}

// One entry for each fault, by file and line. Those with no place come last.
Json FaultsByPlace(const std::vector<Finding>& findings) {
  std::vector<std::vector<const Finding*>> faults = GroupByFault(findings);
  std::ranges::stable_sort(faults, {}, [](const std::vector<const Finding*>& fault) {
    const StackFrame* place = FirstPlaceOf(*fault[0]);
    return place != nullptr ? std::tuple(false, place->file, place->line)
                            : std::tuple(true, std::string(), 0);
  });
  Json entries = Json::array();
  for (const std::vector<const Finding*>& fault : faults) {
    const Finding& first = *fault[0];
    const StackFrame* place = FirstPlaceOf(first);
    entries.push_back({{"place", place != nullptr ? PlaceOf(*place) : ""},
                       {"category", Name(first.known     ? Category::kKnown
                                         : first.fails() ? Category::kNew
                                                         : Category::kRisk)},
                       {"cause", Name(first.cause)},
                       {"evidence", Name(first.evidence)},
                       {"summary", first.summary},
                       {"kernel", first.kernel},
                       {"launch", first.launch},
                       {"count", (*std::ranges::max_element(fault, {}, &Finding::count))->count},
                       {"of_host", !first.calls.empty()},
                       {"lines", LinesOf(fault)},
                       {"dump", first.dump}});
  }
  return entries;
}

// The results of a sweep repeat most of their values, so each key and value is stored once, and a result is
// a list of their numbers.
class PageData {
 public:
  PageData(const Run& run, const Path& folder) : rows_(run.results.size()) {
    // New failures have the first claim on the room for long texts.
    for (const bool urgent : {true, false}) {
      for (size_t i = 0; i < rows_.size(); ++i) {
        const Result& result = run.results[i];
        if ((CategoryOf(result) <= Category::kNewFlake) == urgent) Add(result, folder, rows_[i]);
      }
    }
    for (const FailureGroup& group : run.groups) {
      if (group.where.empty()) continue;
      // Once for the group, since a rule can grow with its sweep.
      const size_t rule = NumberOf("where", group.where);
      for (const size_t member : group.members) Append(rule, rows_.at(member));
    }
    for (const Fastest& fastest : FastestOfEachTest(run.results)) {
      if (fastest.among > 1) Put("fastest", FastestInWords(fastest, run.results), rows_[fastest.result]);
    }
  }

  std::string Text(const Json& head) const {
    std::string text = "{\"run\":" + JsonText(head) + ",\n\"fields\":[" + fields_ + "],\n\"rows\":[";
    for (const std::string& row : rows_) text.append(&row == rows_.data() ? "[" : ",[").append(row) += ']';
    // Nothing inside may close the script element.
    return ReplaceAll(text + "]}", "<", "\\u003c");
  }

 private:
  size_t NumberOf(const std::string& key, const Json& value) {
    const auto [field, is_new] =
        numbers_.try_emplace("[\"" + key + "\"," + JsonText(value) + "]", numbers_.size());
    if (is_new) fields_.append(fields_.empty() ? "" : ",\n") += field->first;
    return field->second;
  }

  static void Append(size_t number, std::string& row) {
    row.append(row.empty() ? "" : ",") += std::to_string(number);
  }

  // Whether the value is new.
  bool Put(const std::string& key, const Json& value, std::string& row) {
    const size_t known = numbers_.size(), number = NumberOf(key, value);
    Append(number, row);
    return number == known;
  }

  void PutLong(const std::string& key, const std::string& text, std::string& row) {
    if (long_text_bytes_ > kMostPageLongTextBytes) {
      Put("shortened", true, row);
    } else if (Put(key, text, row)) {
      long_text_bytes_ += text.size();
    }
  }

  void Add(const Result& result, const Path& folder, std::string& row) {
    Json record = ToJson(result);
    for (const char* key : {"log", "fingerprint", "seconds", "signature", "message", "dump", "knobs",
                            "diagnosis", "kernel_seconds", "baseline_seconds", "details", "findings", "also",
                            "gap", "printed", "launched", "device_memory"}) {
      record.erase(key);
    }
    for (const auto& field : record.items()) Put(field.key(), field.value(), row);
    // As text, since JavaScript would round a 64-bit value.
    Json knobs = Json::object();
    for (const auto& [name, value] : result.knobs) knobs[name] = ToString(value);
    Put("knobs", knobs, row);
    Put("category", Name(CategoryOf(result)), row);
    Put("line", WithVerdict("", result), row);
    const bool lists_faults = result.is_program && !result.verdict.findings.empty();
    if (lists_faults) Put("faults", FaultsByPlace(result.verdict.findings), row);
    if (const auto details =
            lists_faults ? LinesBesideFindings(result.verdict) : DetailLines(result, Depth::kFull);
        !details.empty())
      Put("details", details, row);
    if (!result.verdict.findings.empty()) Put("quoted", LinesOfSites(result.verdict.findings), row);
    if (!result.verdict.printed.empty() && result.verdict.printed != result.verdict.log)
      PutLong("printed", Excerpt(result.verdict.printed, kMostPageLogBytes), row);
    if (const auto& time = result.kernel_seconds)
      Put("time", Json::array({time->median, ShortTime(time->median)}), row);
    if (result.diagnosis) {
      Put("advice", DiagnosisLines(result), row);
      Put("responsible", result.diagnosis->responsible, row);
    }
    if (!result.verdict.log.empty()) PutLong("log", Excerpt(result.verdict.log, kMostPageLogBytes), row);
    const std::optional<Path> dump = DumpFolder(result.dump, folder);
    if (!dump) return;
    Put("dump", result.dump, row);
    if (!std::filesystem::is_regular_file(std::filesystem::symlink_status(*dump / "kernel.cl"))) return;
    try {
      PutLong("source", ReadFile(*dump / "kernel.cl", kMostPageSourceBytes), row);
    } catch (const InputError&) {
      Put("shortened", true, row);
    }
  }

  std::vector<std::string> rows_;
  std::unordered_map<std::string, size_t> numbers_;
  std::string fields_;
  size_t long_text_bytes_ = 0;
};

}  // namespace

std::string FormatHtml(const Run& run, const Path& folder) {
  std::string page(EmbeddedText(ReportPageFiles(), "report.html"));
  for (const EmbeddedFile& file : ReportPageFiles()) {
    page = ReplaceAll(page, "/*" + std::string(file.name) + "*/", file.text);
  }
  // The data goes in last, so that nothing in it is taken for a place to fill.
  return ReplaceAll(page, "/*data*/",
                    PageData(run, folder)
                        .Text({{"headline", Headline(run.results)},
                               {"complete", !LacksResults(run)},
                               {"notes", run.notes},
                               {"version", Version()},
                               {"categories", NamesOf(Category{})}}));
}

}  // namespace kcheck
