// The emulator's report as it crosses from one process to another: a line of JSON for each entry.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "core/finding.h"

namespace kcheck {

struct EmulatorReport {
  std::vector<Finding> findings;
  std::vector<std::string> lacks;  // What the board has, a program asked for, and the emulator has not.
};

// For a person, on several lines.
std::string Describe(const Finding& finding);

std::string ReportLine(const Finding& finding);
std::string ReportLine(const std::string& lack);
// A damaged line becomes a lack, so that it can be neither a pass nor a kernel's fault.
EmulatorReport ReadEmulatorReport(std::string_view lines);

}  // namespace kcheck
