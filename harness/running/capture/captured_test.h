// One recorded launch as a test of a case file.
#pragma once

#include <string>
#include <vector>

#include "harness/running/capture/case_folder.h"

namespace kcheck::capture {

struct CapturedTest {
  std::string name;                  // Not yet unique.
  std::vector<std::string> lines;    // Its other keys, as YAML.
  std::string obstacle;              // Why it cannot be replayed, and the way round; `lines` are then empty.
  std::vector<std::string> caveats;  // Where its check is weaker than usual.
};

CapturedTest TestOfLaunch(const RecordedLaunch& launch, CaseFolder& folder);
CapturedTest TestOfBuild(const FailedBuild& build, const CaseFolder& folder);

}  // namespace kcheck::capture
