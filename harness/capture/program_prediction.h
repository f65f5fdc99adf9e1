// Holds a program's launches against what a profile knows beyond the emulator: registers, the watchdog, its
// vendor's compiler, and the figures behind a refusal.
#pragma once

#include "devices/recording/journals.h"
#include "harness/running/source_tracer.h"
#include "harness/targets/target.h"

namespace kcheck::capture {

struct PredictedFinding {
  Finding finding;
  const RecordedLaunch* launch = nullptr;
  Verdict verdict;  // With the figures.
};

struct ProgramPrediction {
  std::vector<PredictedFinding> findings;
  std::map<std::string, std::string> unpredicted;  // By kernel: why.
};

// For each kernel it checks the refused launches and those that need most resources.
ProgramPrediction PredictLaunches(const Recording& recording, const Target& target, SourceTracer& tracer);

}  // namespace kcheck::capture
