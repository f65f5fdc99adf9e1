// A finding: undefined behaviour that a checking device saw while a kernel ran.
#pragma once

#include <string>
#include <vector>

#include "core/cause.h"

namespace kcheck {

// One place in the source that takes part in a finding. A race has two.
struct FindingSite {
  std::string file;  // As #line names it; empty for the kernel's own source.
  int line = 0;      // 0 where it is unknown.
  std::string text;  // That line of the source.
  std::string what;  // "work-item (3, 0, 0) of group (1, 0, 0) writes left[0][3]"; may be empty.
};

struct Finding {
  Cause cause = Cause::kOutOfBounds;
  std::string kernel;
  // "read-write race on local array left". No line, index or address: equal faults have equal summaries.
  std::string summary;
  std::vector<FindingSite> sites;
};

}  // namespace kcheck
