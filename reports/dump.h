// A failure as a folder that works wherever it is moved, and tells nothing of the machine that it came from.
#pragma once

#include <string>

#include "core/files.h"
#include "core/job.h"
#include "core/outcome.h"
#include "core/profile.h"
#include "core/result.h"

namespace kcheck {

struct Dump {
  Result result;
  Profile profile;  // Of what failed: the device, or the board that a profile describes.
  Outcome outcome;
  std::string profile_yaml;
  Job job;                      // With one round. Without a source, the dump is its REPORT.md alone.
  bool compared = false;        // The round's ranges come from a reference.
  bool on_profile = false;      // No device ran it: a profile or its compiler refused it.
  bool emulated = false;        // repro.c runs it on the emulator, as `profile`.
  bool reports_in_log = false;  // Its driver reports findings in a log, not in return codes.
  std::string device;           // What its case.yaml runs on; empty for the default.
  bool withholds_data = false;  // The user's data was replaced, since the failure does not need it.
};

// Makes its folder under `out`/dumps, and returns that relative to `out`. It replaces no file that has
// been edited. Throws ToolError.
std::string WriteDump(const Dump& given, const Path& out);

}  // namespace kcheck
