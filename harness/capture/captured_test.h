// One recorded launch as a test of a case file.
#pragma once

#include <string>
#include <vector>

#include "core/test.h"
#include "harness/capture/case_folder.h"

namespace kcheck::capture {

struct CapturedTest {
  // Its name is not yet unique, and its source is named but not read. Where it cannot be replayed,
  // `unsupported` says why, and the way round.
  CaseEntry entry;
  std::vector<std::string> caveats;  // Where its check is weaker than usual.
  bool empty_launch = false;
};

CapturedTest TestOfLaunch(const RecordedLaunch& launch, CaseFolder& folder);
CapturedTest TestOfBuild(const FailedBuild& build, const CaseFolder& folder);

}  // namespace kcheck::capture
