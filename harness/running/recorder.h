// Gathers a run's results: into the journal as they come, and in the plan's order at the end.
#pragma once

#include <map>
#include <mutex>
#include <vector>

#include "harness/running/runner.h"
#include "reports/journal.h"

namespace kcheck {

class Recorder {
 public:
  // Until the run is over, results.json says that it is not complete.
  Recorder(const Path& out, bool resume, const Run& run);

  // Both are safe to call from many threads.
  void Add(Result result);
  // Takes over the earlier run's result for the same work, if there is one.
  bool Resume(const Result& wanted);

  size_t resumed() const { return resumed_; }
  // Leaves each result in the journal once, and none that no longer holds.
  std::vector<Result> Close(const std::vector<Assignment>& assignments);

 private:
  Journal journal_;
  std::mutex mutex_;
  std::map<std::string, Result> earlier_;
  std::vector<Result> results_;
  size_t resumed_ = 0;
  bool began_with_earlier_ = false;
};

}  // namespace kcheck
