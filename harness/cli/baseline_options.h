// --baseline and --update-baseline, which `run` and `report` share.
#pragma once

#include "harness/cli/command_line.h"
#include "reports/baseline.h"

namespace kcheck {

struct BaselineOptions {
  std::string path;
  bool update = false;

  void AddTo(Subcommand command);
  // Empty without --baseline. Throws InputError.
  Baseline Read() const;
  // Updates the file if asked to, and then judges the run by it.
  void Settle(Baseline baseline, Run& run) const;
};

}  // namespace kcheck
