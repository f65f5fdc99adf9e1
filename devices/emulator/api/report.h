// What the emulator has to tell beyond OpenCL's codes: findings, and what it lacks.
#pragma once

#include <span>
#include <string>

#include "core/finding.h"

namespace kcheck::emulator::api {

// Each is told once, on the standard error or in the file that the environment names.
void ReportFindings(std::span<const Finding> findings);
// The board has `feature`, and the emulator does not. The caller refuses the call.
void ReportLack(const std::string& feature);
[[noreturn]] void RefuseLacking(const std::string& feature);

// All that was told so far, as core/emulator_report.h reads it.
std::string ReportSoFar();
uint32_t FindingCount();
uint32_t LackCount();

}  // namespace kcheck::emulator::api
