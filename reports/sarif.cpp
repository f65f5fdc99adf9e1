// findings.sarif: the run's findings at their lines, for a pull request or an editor.
#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/test.h"
#include "core/text.h"
#include "core/version.h"
#include "reports/formats.h"
#include "reports/record.h"
#include "reports/summary.h"

namespace kcheck {
namespace {

constexpr size_t kMostSarifNotices = 100;

std::string UriOf(std::string_view path) {
  std::string uri = path.starts_with('/') ? "file://" : "";
  for (const unsigned char c : path) {
    const bool plain =
        (c < 0x80 && std::isalnum(c) != 0) || std::string_view("-._~/").find(c) != std::string_view::npos;
    uri += plain ? std::string(1, static_cast<char>(c)) : fmt::format("%{:02X}", c);
  }
  return uri;
}

// Brackets would make a link, and braces a placeholder.
Json SarifMessage(std::string_view text) {
  std::string escaped;
  for (const char c : text) {
    if (c == '[' || c == ']' || c == '\\') escaped += '\\';
    if (c == '{' || c == '}') escaped += c;
    escaped += c;
  }
  return {{"text", escaped}};
}

Json SarifLocation(const StackFrame& frame) {
  Json location = Json::object();
  if (!frame.file.empty()) {
    location["physicalLocation"]["artifactLocation"]["uri"] = UriOf(frame.file);
    if (frame.line > 0) location["physicalLocation"]["region"]["startLine"] = frame.line;
  }
  if (!frame.function.empty())
    location["logicalLocations"].push_back({{"name", frame.function}, {"kind", "function"}});
  return location;
}

// Forges refuse a result with no file, so one whose source was not found stands at its enqueue, or its test.
StackFrame PlaceToShow(const Finding& finding, const Result& result) {
  if (!finding.sites.empty() && !finding.sites[0].file.empty()) return finding.sites[0];
  for (const StackFrame& frame : OwnFrames(finding.host.stack)) {
    if (!frame.file.empty() && !frame.file.starts_with('/')) return frame;
  }
  return {.file = result.case_file.starts_with(kCommandLineMark) ? result.test : result.case_file, .line = 1};
}

// The schema wants the items of some lists to differ.
void AddUnlessThere(Json& list, Json item) {
  if (std::find(list.begin(), list.end(), item) == list.end()) list.push_back(std::move(item));
}

void AddStack(std::string_view title, const std::vector<StackFrame>& frames, Json& result) {
  Json stack = {{"message", SarifMessage(title)}};
  for (const StackFrame& frame : frames) stack["frames"].push_back({{"location", SarifLocation(frame)}});
  if (!frames.empty()) AddUnlessThere(result["stacks"], std::move(stack));
}

struct SarifFault {
  StackFrame place;
  std::vector<const Finding*> findings;
  std::set<std::string> devices;
};

Json SarifResult(const SarifFault& fault) {
  const Finding& first = *fault.findings[0];
  std::vector<std::string> lines = LinesOf({&first});
  lines.insert(lines.begin(), fmt::format("{}, on {}", HeadingOf(first),
                                          Join({fault.devices.begin(), fault.devices.end()}, ", ")));
  Json result = {{"ruleId", Name(first.cause)},
                 {"level", first.known     ? "note"
                           : first.fails() ? "error"
                                           : "warning"},
                 {"message", SarifMessage(Join(lines, "\n"))},
                 {"locations", Json::array({SarifLocation(fault.place)})},
                 {"properties", {{"devices", fault.devices}, {"evidence", Name(first.evidence)}}}};
  if (first.known) result["suppressions"].push_back({{"kind", "external"}});
  for (const Finding* finding : fault.findings) {
    for (const FindingSite& site : finding->sites) {
      if (!site.file.empty() && !IsSamePlace(site, fault.place))
        AddUnlessThere(result["relatedLocations"], SarifLocation(site));
    }
    if (finding->sites.empty()) continue;
    std::vector<StackFrame> frames = finding->sites[0].callers;
    frames.insert(frames.begin(), finding->sites[0]);
    AddStack("in the kernel", frames, result);
  }
  if (first.calls.empty()) AddStack("on the host, at the enqueue", first.host.stack, result);
  for (const HostCall& call : first.calls) {
    AddStack(call.what, call.stack, result);
    const std::span<const StackFrame> own = OwnFrames(call.stack);
    if (!own.empty() && !own[0].file.empty() && !IsSamePlace(own[0], fault.place))
      AddUnlessThere(result["relatedLocations"], SarifLocation(own[0]));
  }
  return result;
}

// What has no line to stand at, so that an empty list of results is not taken for a pass.
Json SarifInvocation(const Run& run) {
  Json notices = Json::array();
  for (const Result& result : run.results) {
    const Category category = CategoryOf(result);
    const bool has_own =
        category == Category::kError || (category <= Category::kNewFlake && OwnFailureOf(result.verdict));
    if (!(has_own || HasUnacceptedGap(result)) || notices.size() == kMostSarifNotices) continue;
    notices.push_back(
        {{"level", "error"},
         {"message", SarifMessage(WithVerdict(VariantName(result) + " on " + result.device, result))}});
  }
  const bool has_errors = CountCategories(run.results)[static_cast<size_t>(Category::kError)] > 0;
  return {{"executionSuccessful", !LacksResults(run) && !has_errors},
          {"toolExecutionNotifications", std::move(notices)}};
}

}  // namespace

std::string FormatSarif(const Run& run) {
  std::map<std::tuple<bool, Status, std::string, int, Cause, std::string, std::string>, SarifFault> faults;
  for (const Result& result : run.results) {
    for (const Finding& finding : result.verdict.findings) {
      const StackFrame place = PlaceToShow(finding, result);
      SarifFault& fault = faults[{finding.known, finding.status, place.file, place.line, finding.cause,
                                  finding.kernel, FaultName(finding.summary)}];
      fault.place = place;
      fault.findings.push_back(&finding);
      fault.devices.insert(result.device);
    }
  }
  Json results = Json::array(), rules = Json::array();
  std::set<std::string_view> described;
  for (const auto& entry : faults) {
    results.push_back(SarifResult(entry.second));
    const std::string_view cause = Name(entry.second.findings[0]->cause);
    if (described.insert(cause).second)
      rules.push_back({{"id", cause},
                       {"shortDescription", SarifMessage(ReplaceAll(cause, "-", " ") +
                                                         (entry.second.findings[0]->calls.empty()
                                                              ? " in an OpenCL kernel"
                                                              : " in a program's use of OpenCL"))}});
  }
  Json only = {
      {"tool", {{"driver", {{"name", "kcheck"}, {"version", Version()}, {"rules", std::move(rules)}}}}},
      {"invocations", Json::array({SarifInvocation(run)})},
      {"results", std::move(results)}};
  return JsonText({{"$schema", "https://json.schemastore.org/sarif-2.1.0.json"},
                   {"version", "2.1.0"},
                   {"runs", Json::array({std::move(only)})}});
}

}  // namespace kcheck
