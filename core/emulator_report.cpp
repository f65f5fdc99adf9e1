#include "core/emulator_report.h"

#include <fmt/core.h>

#include <nlohmann/json.hpp>

#include "core/text.h"

namespace kcheck {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(FindingSite, file, line, text, what)

namespace {

std::string AsReportLine(const nlohmann::json& entry) {
  return entry.dump(-1, ' ', false, nlohmann::json::error_handler_t::replace) + "\n";
}

// False where the line is damaged.
bool ReadReportLine(std::string_view line, EmulatorReport& report) {
  try {
    const auto entry = nlohmann::json::parse(line);
    if (entry.contains("lacks")) {
      report.lacks.push_back(entry.at("lacks"));
      return true;
    }
    const auto cause = FromName<Cause>(entry.at("cause").get<std::string>());
    // After a launch that did not run, what follows works on values that the board would not have.
    if (cause && report.lacks.empty())
      report.findings.push_back({*cause, entry.at("kernel"), entry.at("summary"), entry.at("sites")});
    return cause.has_value();
  } catch (const nlohmann::json::exception&) {
    return false;
  }
}

}  // namespace

std::string Describe(const Finding& finding) {
  std::string text = fmt::format("{} in kernel {}: {}", Name(finding.cause), finding.kernel, finding.summary);
  for (const FindingSite& site : finding.sites) {
    text += fmt::format("\n  {}{}line {}: {}", site.file, site.file.empty() ? "" : ", ", site.line,
                        Trim(site.text));
    if (!site.what.empty()) text += "\n    " + site.what;
  }
  return text;
}

std::string ReportLine(const Finding& finding) {
  return AsReportLine({{"cause", Name(finding.cause)},
                       {"kernel", finding.kernel},
                       {"summary", finding.summary},
                       {"sites", finding.sites}});
}

std::string ReportLine(const std::string& lack) { return AsReportLine({{"lacks", lack}}); }

EmulatorReport ReadEmulatorReport(std::string_view lines) {
  EmulatorReport report;
  for (const std::string_view line : SplitLines(lines)) {
    if (!line.empty() && !ReadReportLine(line, report))
      report.lacks.emplace_back("a report that can be read");
  }
  return report;
}

}  // namespace kcheck
