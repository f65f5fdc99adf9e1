// Turns a recording, made here or on a board, into a case file with its sources and data.
#pragma once

#include <string>
#include <vector>

#include "core/files.h"
#include "core/test.h"
#include "devices/recording/journals.h"

namespace kcheck::capture {

struct CaptureSummary {
  Path case_file;
  bool saw_opencl = false;  // A build or a launch.
  int64_t launches = 0;
  int64_t tests = 0;  // Those that can be replayed.
  int64_t data_bytes = 0;
  std::vector<std::string> failures;  // The first failing call, and where processes ended in mid-work.
  std::vector<std::string> notes;     // What was left out, and where a check is weaker than usual.
  std::string write_error;            // Why the recording is not whole.
};

// Throws InputError where `out` holds a case.yaml that is not an unchanged capture.
void RequireReplaceable(const Path& out);
// Writes out/case.yaml, unless no build or launch was seen. Throws InputError where the recording is damaged.
CaptureSummary WriteCapturedCase(const Path& recording, const std::vector<Finding>& findings,
                                 const Path& out);
// For a person, with what to do next.
std::string Describe(const CaptureSummary& summary, const std::string& device, const std::string& farm);

}  // namespace kcheck::capture
