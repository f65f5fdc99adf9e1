// junit.xml: a suite for each case file and device. Only new failures and slowdowns are <failure>, as with
// the exit code.
#include <fmt/core.h>

#include <map>
#include <pugixml.hpp>

#include "core/text.h"
#include "reports/details.h"
#include "reports/formats.h"
#include "reports/record.h"
#include "reports/summary.h"

namespace kcheck {
namespace {

constexpr size_t kMostJunitLogBytes = 4096;

// XML has no way to write control characters, U+FFFE or U+FFFF.
std::string XmlText(std::string_view text) {
  return ReplaceAll(ReplaceAll(Printable(ValidUtf8(text)), "\uFFFE", "?"), "\uFFFF", "?");
}

struct JunitTotals {
  int64_t tests = 0;
  int64_t failures = 0;
  int64_t errors = 0;
  int64_t skipped = 0;
  double seconds = 0;

  void Add(std::string_view element, double time) {
    ++tests;
    failures += element == "failure";
    errors += element == "error";
    skipped += element == "skipped";
    seconds += time;
  }

  void WriteTo(pugi::xml_node node) const {
    node.append_attribute("tests") = tests;
    node.append_attribute("failures") = failures;
    node.append_attribute("errors") = errors;
    if (node.parent().type() != pugi::node_document) node.append_attribute("skipped") = skipped;
    node.append_attribute("time") = fmt::format("{:.3f}", seconds).c_str();
  }
};

std::string_view JunitElement(Category category) {
  if (category <= Category::kSlower) return "failure";
  if (category == Category::kError) return "error";
  return category >= Category::kKnown && category <= Category::kSkip ? "skipped" : "system-out";
}

std::string JunitBody(const Result& result) {
  std::vector<std::string> lines = DetailLines(result, Depth::kFull);
  for (std::string& line : DiagnosisLines(result)) lines.push_back(std::move(line));
  if (!result.dump.empty())
    lines.push_back("dump: " + result.dump + (result.dump_of.empty() ? "" : ", of " + result.dump_of));
  if (!result.verdict.succeeded() && !result.verdict.log.empty()) {
    lines.push_back(Excerpt(result.verdict.log, kMostJunitLogBytes));
  } else if (!result.verdict.printed.empty()) {
    lines.push_back(Excerpt(result.verdict.printed, kMostJunitLogBytes));
  }
  return lines.empty() ? "" : "\n" + Join(lines, "\n");
}

class JunitWriter : public pugi::xml_writer {
 public:
  void Add(const Result& result) {
    // CI systems tell tests apart by class name and name alone, so the device goes in the class name.
    const std::string suite_name = XmlText(fmt::format("{} on {}", result.case_file, result.device));
    auto& [suite, totals] = suites_[suite_name];
    if (!suite) {
      suite = root_.append_child("testsuite");
      suite.append_attribute("name") = suite_name.c_str();
    }
    pugi::xml_node test = suite.append_child("testcase");
    test.append_attribute("classname") = suite_name.c_str();
    test.append_attribute("name") = XmlText(VariantName(result)).c_str();
    test.append_attribute("time") = fmt::format("{:.3f}", result.seconds).c_str();

    const Category category = CategoryOf(result);
    const std::string element(JunitElement(category));
    totals.Add(element, result.seconds);
    totals_.Add(element, result.seconds);
    const std::string message = WithVerdict(std::string(Name(category)), result);
    const std::string body = message + JunitBody(result);
    if (body == Name(Status::kPass)) return;
    pugi::xml_node detail = test.append_child(element.c_str());
    if (element != "system-out") detail.append_attribute("message") = XmlText(message).c_str();
    if (category == Category::kSlower) detail.append_attribute("type") = "slowdown";
    if (category <= Category::kError && result.verdict.cause) {
      detail.append_attribute("type") = std::string(Name(*result.verdict.cause)).c_str();
    }
    detail.text() = XmlText(body).c_str();
  }

  std::string Finish() {
    root_.append_attribute("name") = "kcheck";
    totals_.WriteTo(root_);
    for (const auto& [name, suite] : suites_) suite.second.WriteTo(suite.first);
    document_.save(*this, " ");
    return std::move(text_);
  }

 private:
  void write(const void* data, size_t size) override { text_.append(static_cast<const char*>(data), size); }

  pugi::xml_document document_;
  pugi::xml_node root_ = document_.append_child("testsuites");
  std::map<std::string, std::pair<pugi::xml_node, JunitTotals>> suites_;
  JunitTotals totals_;
  std::string text_;
};

}  // namespace

std::string FormatJunit(const Run& run) {
  JunitWriter writer;
  for (const Result& result : run.results) writer.Add(result);
  // Or a run that was cut short would show as all green.
  if (LacksResults(run)) {
    writer.Add(
        {.case_file = "kcheck",
         .test = "the run is complete",
         .device = "all devices",
         .verdict = {.status = Status::kError, .message = "results are missing", .details = run.notes}});
  }
  return writer.Finish();
}

}  // namespace kcheck
