// What the emulator has to tell beyond OpenCL's codes: findings, and what it lacks.
#pragma once

#include <string>
#include <vector>

#include "core/emulator_report.h"
#include "devices/emulator/engine.h"
#include "devices/emulator/host/call_site.h"

namespace kcheck::emulator {

// That of core/emulator_folder.h, with a slash at its end. Empty for the bare driver.
const std::string& FolderOfKcheck();
// Throws InputError under kcheck where its folder cannot be written, since findings would then be lost
// unseen.
void RequireWayToReport();
// False in kcheck's worker, whose calls are not the user's.
bool ChecksHost();

struct LaunchOrigin {
  int64_t number = 0;
  const CallSite* call = nullptr;
};
// Numbers a launch that the calling thread enqueues.
LaunchOrigin NextLaunch();

// So that one which never ends is missed.
void BeginLaunch();
// For each launch that has run. A fault is told once, and again where it shows new lines: in kcheck's folder,
// in the file that the environment names, or on the standard error. Under kcheck, gives the slots of the new
// ones.
std::vector<uint64_t> ReportLaunch(const LaunchResult& result, const LaunchOrigin& origin);

// The largest half that a launch stored. kcheck is told of them all at the end of the process.
void NoteMagnitude(const Magnitudes::Point& launch);
void ReportMagnitudes();

struct InvolvedCall {
  const CallSite* site = nullptr;  // With null, it is left out.
  std::string what;
};
struct HostFault {
  Cause cause = Cause::kApiMisuse;
  std::string summary;
  std::vector<InvolvedCall> calls;  // The one at fault first. If that is not checked, there is no finding.
  std::string kernel;
  Status status = Status::kFail;
  int64_t launch = 0;
  std::vector<std::string> details;
};
void ReportHostFault(const HostFault& fault);
// Of the calling thread's call.
void ReportMisusedCall(std::string summary, Status status = Status::kFail);

// The board has `feature`, and the emulator does not. The caller refuses the call.
void ReportLack(const std::string& feature);
// A line of core/emulator_report.h that only kcheck reads.
void TellKcheck(const std::string& line);
// With the status that the environment asks for, if there was something to tell.
void ExitIfAsked();

// All that was told so far, as core/emulator_report.h reads it.
std::string ReportSoFar();
// Of each launch's findings, repeats included.
uint32_t FindingCount(Status status);
uint32_t LackCount();

}  // namespace kcheck::emulator
