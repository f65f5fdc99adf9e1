// What the emulator has to tell beyond OpenCL's codes: findings, and what it lacks.
#pragma once

#include <string>
#include <vector>

#include "devices/emulator/engine.h"
#include "devices/emulator/host/call_site.h"

namespace kcheck::emulator::api {

// That of core/emulator_folder.h, with a slash at its end. Empty for the bare driver.
const std::string& FolderOfKcheck();
// Throws InputError under kcheck where its folder cannot be written, since findings would then be lost
// unseen.
void RequireWayToReport();

struct LaunchOrigin {
  int64_t number = 0;
  CallSite call;
};
// Numbers a launch that the calling thread enqueues.
LaunchOrigin NextLaunch();

// So that one which never ends is missed.
void BeginLaunch();
// For each launch that has run. A fault is told once, and again where it shows new lines: in kcheck's folder,
// in the file that the environment names, or on the standard error. Under kcheck, gives the slots of the new
// ones.
std::vector<uint64_t> ReportLaunch(const LaunchResult& result, const LaunchOrigin& origin);
// The board has `feature`, and the emulator does not. The caller refuses the call.
void ReportLack(const std::string& feature);
[[noreturn]] void RefuseLacking(const std::string& feature);

// All that was told so far, as core/emulator_report.h reads it.
std::string ReportSoFar();
// Of each launch's findings, repeats included.
uint32_t FindingCount(Status status);
uint32_t LackCount();

}  // namespace kcheck::emulator::api
