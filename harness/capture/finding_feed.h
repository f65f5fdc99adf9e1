// A program's findings, read from the emulator's report as it grows. All its processes write there.
#pragma once

#include <map>

#include "core/emulator_report.h"
#include "harness/running/source_tracer.h"

namespace kcheck::capture {

struct ProgramFindings {
  std::vector<Finding> findings;
  std::map<uint64_t, size_t> by_slot;  // Indices into `findings`.
  std::vector<std::string> lacks;
  std::vector<std::string> refusals;  // These three are as in the EmulatorReport.
  std::set<NumberedLaunch> settled;
  std::optional<MemoryPeak> peak;
  Magnitudes magnitudes;
  uint64_t launches = 0;  // Those that the emulator checked.
  bool cut_off = false;   // A launch began and never ended.
  bool outlived = false;  // Some process still has the emulator.
  std::string lost;       // Why some findings may be missing.
};

class FindingFeed {
 public:
  FindingFeed(Path recording, SourceTracer& tracer) : recording_(std::move(recording)), tracer_(tracer) {}

  // Those that have come since the last call, traced to their files.
  std::vector<Finding> News();
  // Gives the program's children a few seconds to end. False where one that has the emulator goes on.
  bool AwaitWriters() const;
  // Once the program has ended, and the last news is taken.
  ProgramFindings Finish();

 private:
  void Trace(Finding& finding);

  Path recording_;
  SourceTracer& tracer_;
  size_t bytes_read_ = 0;
  EmulatorReport report_;
  ProgramFindings found_;
};

}  // namespace kcheck::capture
