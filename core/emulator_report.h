// The emulator's report as it crosses from one process to another: a line of JSON for each entry.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>
#include <string_view>
#include <vector>

#include "core/finding.h"
#include "core/magnitudes.h"
#include "core/memory_peak.h"

namespace kcheck {

using NumberedLaunch = std::pair<std::string, int64_t>;  // Its kernel, and its number in its process.

struct EmulatorReport {
  // One comes again, with its slot, when a later launch shows more of its lines.
  std::vector<Finding> findings;
  std::vector<uint64_t> slots;     // By finding: its place in the EmulatorTally, or 0.
  std::vector<std::string> lacks;  // What the board has, a program asked for, and the emulator has not.
  std::map<std::string, std::string> sources;  // The strings that findings cite, by their hashes.
  std::vector<std::string> refusals;           // Those that are no findings, in words.
  // Refused launches that need no other explanation: a tuner's, or those that have their finding.
  std::set<NumberedLaunch> settled;
  std::optional<MemoryPeak> peak;  // The highest of any process.
  Magnitudes magnitudes;           // Likewise.
  bool damaged = false;
};

std::string ReportLine(const Finding& finding, uint64_t slot = 0);
std::string LackLine(const std::string& lack);
std::string RefusedLine(const std::string& refusal);
std::string SettledLine(const NumberedLaunch& launch);
std::string PeakLine(const MemoryPeak& peak);
std::string MagnitudesLine(const Magnitudes& magnitudes);
std::string SourceLine(const std::string& hash, const std::string& text);

// Adds them to `report`.
void ReadReportLines(std::string_view lines, EmulatorReport& report);

}  // namespace kcheck
