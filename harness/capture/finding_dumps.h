// Dumps of a program's findings: each is the one launch that first had it, which runs without the program.
#pragma once

#include "devices/recording/journals.h"
#include "harness/targets/target.h"
#include "reports/dump.h"

namespace kcheck::capture {

struct FaultyLaunch {
  const RecordedLaunch* launch = nullptr;
  std::optional<Verdict> predicted;  // Where a profile found the fault, and not the emulator.
};

// `launches`, and the dumps that are `ready`, go by the result's findings. A known finding gets no dump; nor
// does one whose launch a case file cannot state, and it says why. Throws ToolError.
void DumpFindings(const Recording& recording, const std::map<size_t, FaultyLaunch>& launches,
                  const std::map<size_t, Dump>& ready, const Target& target, const Path& out, Result& result);

}  // namespace kcheck::capture
