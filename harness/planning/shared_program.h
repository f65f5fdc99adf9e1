// Builds several variants as one program, which saves a CPU driver's fixed cost for each build.
//
// Each variant must mean just what it would alone: its file-scope names get a suffix, and its macros are
// undone after it. A source for which that cannot be shown is not shared. A clash only fails the shared
// build, after which each variant is built alone.
#pragma once

#include <optional>
#include <string>
#include <vector>

#include "core/job.h"

namespace kcheck {

class SharedProgram {
 public:
  // Null entries, and jobs whose options differ from the first's, are left out.
  explicit SharedProgram(const std::vector<const Job*>& jobs);

  bool Has(size_t member) const { return !kernels_[member].empty(); }
  // `job` is that member, with its rounds.
  Job Redirected(size_t member, Job job) const;
  void Abandon();

 private:
  std::string source_;
  std::vector<std::vector<std::string>> kernels_;  // For each member, the kernel of each launch.
};

}  // namespace kcheck
