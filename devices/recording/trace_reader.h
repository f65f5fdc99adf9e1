// A recording's traces (devices/capture/recording.h), read back one launch at a time.
#pragma once

#include <functional>

#include "core/mirror.h"
#include "devices/recording/journals.h"

namespace kcheck::capture {

struct TraceStep {
  const RecordedLaunch& launch;  // The first that was like it.
  uint64_t number = 0;
  std::string untraced;  // Why what follows is empty, in words.
  Mirrors before;        // By region.
  Changes changes;
};

// Each process's launches in order, without those that were refused. Throws InputError for a damaged trace.
void ReadTraces(const Recording& recording, const std::function<void(const TraceStep&)>& visit);

}  // namespace kcheck::capture
