// A whole program's findings as a short list.
#pragma once

#include <string>

#include "core/emulator_report.h"

namespace kcheck::capture {

// For a person: by kernel and then by line, with one example for each line. Empty where there is nothing to
// tell.
std::string SummarizeFindings(const EmulatorReport& report);

}  // namespace kcheck::capture
