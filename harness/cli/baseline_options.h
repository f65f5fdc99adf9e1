// --baseline and --update-baseline, which `run` and `report` share.
#pragma once

#include <cstdio>

#include "harness/cli/command_line.h"
#include "reports/baseline.h"

namespace kcheck {

struct BaselineOptions {
  std::string path;
  bool update = false;
  std::FILE* words = stdout;

  void AddTo(Subcommand command);
  // Empty without --baseline. Throws InputError.
  Baseline Read() const;
  // Updates the file if asked to, judges the run by it, and calls `report`. An update that fails throws only
  // after that, so that the run is not lost.
  void Settle(const Baseline& baseline, Run& run, const std::function<void()>& report) const;

 private:
  Baseline Update(const Run& run) const;
};

}  // namespace kcheck
