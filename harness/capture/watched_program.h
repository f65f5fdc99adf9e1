// Runs a program on this machine under the recorder, for `capture`, `run --` and `command:` tests alike.
#pragma once

#include <functional>

#include "core/process.h"
#include "devices/recording/recorded_run.h"
#include "harness/capture/finding_feed.h"

namespace kcheck::capture {

// The program has our terminal and no deadline, and its findings are shown as they come.
struct Foreground {
  const Descriptor& input;  // Ours where it is not open.
  std::function<void(std::vector<Finding>)> show;
};

struct WatchedProgram {
  Exit exit;
  bool interrupted = false;
  std::string log;  // What it printed, unless it was in the foreground.
  std::string command_line;
  ProgramFindings found;
};

// `recording` must be empty. `timeout` is for a program with no `foreground`. Throws ToolError where it
// cannot be started.
WatchedProgram WatchProgram(Command command, const RecorderSettings& settings, const Path& recording,
                            SourceTracer& tracer, const Foreground* foreground, double timeout = 0);

// Throws InputError where there is no such program.
void RequireProgram(const std::string& name);

}  // namespace kcheck::capture
