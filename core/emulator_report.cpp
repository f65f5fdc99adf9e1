#include "core/emulator_report.h"

#include <nlohmann/json.hpp>

#include "core/error.h"
#include "core/finding_json.h"
#include "core/text.h"

namespace kcheck {
namespace {

std::string AsReportLine(const nlohmann::ordered_json& entry) {
  return entry.dump(-1, ' ', false, nlohmann::ordered_json::error_handler_t::replace) + "\n";
}

void ReadReportLine(std::string_view line, EmulatorReport& report) {
  const auto entry = nlohmann::ordered_json::parse(line);
  if (entry.contains("lacks")) {
    report.lacks.push_back(entry.at("lacks"));
  } else if (entry.contains("refused")) {
    report.refusals.push_back(entry.at("refused"));
  } else if (entry.contains("settled")) {
    report.settled.insert(entry.at("settled").get<NumberedLaunch>());
  } else if (entry.contains("peak")) {
    if (MemoryPeak peak = PeakFromJson(entry); !report.peak || report.peak->bytes < peak.bytes)
      report.peak = std::move(peak);
  } else if (entry.contains("magnitudes")) {
    Magnitudes own = MagnitudesFromJson(entry.at("magnitudes"));
    if (report.magnitudes.points.empty() ||
        (!own.points.empty() && own.Highest().largest >= report.magnitudes.Highest().largest))
      report.magnitudes = std::move(own);
  } else if (entry.contains("source")) {
    report.sources[entry.at("source")] = entry.at("text");
  } else {
    const uint64_t slot = entry.value("slot", uint64_t{0});
    report.findings.push_back(FindingFromJson(entry));
    report.slots.push_back(slot);
  }
}

}  // namespace

std::string ReportLine(const Finding& finding, uint64_t slot) {
  nlohmann::ordered_json entry = ToJson(finding);
  entry["summary"] = finding.summary;
  if (slot != 0) entry["slot"] = slot;
  return AsReportLine(entry);
}

std::string LackLine(const std::string& lack) { return AsReportLine({{"lacks", lack}}); }

std::string RefusedLine(const std::string& refusal) { return AsReportLine({{"refused", refusal}}); }

std::string SettledLine(const NumberedLaunch& launch) { return AsReportLine({{"settled", launch}}); }

std::string PeakLine(const MemoryPeak& peak) { return AsReportLine(ToJson(peak)); }

std::string MagnitudesLine(const Magnitudes& magnitudes) {
  return AsReportLine({{"magnitudes", ToJson(magnitudes)}});
}

std::string SourceLine(const std::string& hash, const std::string& text) {
  return AsReportLine({{"source", hash}, {"text", text}});
}

void ReadReportLines(std::string_view lines, EmulatorReport& report) {
  for (const std::string_view line : SplitLines(lines)) {
    if (line.empty()) continue;
    Guarded([&] { ReadReportLine(line, report); }, [&](const char* /*why*/) { report.damaged = true; });
  }
}

}  // namespace kcheck
