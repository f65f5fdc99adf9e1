// The emulator's report as it crosses from one process to another: a line of JSON for each entry.
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "core/finding.h"

namespace kcheck {

struct EmulatorReport {
  // One comes again, with its slot, when a later launch shows more of its lines.
  std::vector<Finding> findings;
  std::vector<uint64_t> slots;     // By finding: its place in the EmulatorTally, or 0.
  std::vector<std::string> lacks;  // What the board has, a program asked for, and the emulator has not.
  std::map<std::string, std::string> sources;  // The strings that findings cite, by their hashes.
  bool damaged = false;
};

std::string ReportLine(const Finding& finding, uint64_t slot = 0);
std::string LackLine(const std::string& lack);
std::string SourceLine(const std::string& hash, const std::string& text);

// Adds them to `report`.
void ReadReportLines(std::string_view lines, EmulatorReport& report);

}  // namespace kcheck
