// One recorded launch as a test of a case file.
#pragma once

#include <string>
#include <vector>

#include "core/test.h"
#include "harness/capture/case_folder.h"
#include "harness/capture/replayed_buffer.h"

namespace kcheck::capture {

struct CapturedTest {
  // Its name is not yet unique, and its source is named but not read. Where it cannot be replayed,
  // `unsupported` says why, and the way round.
  CaseEntry entry;
  std::vector<std::string> caveats;  // Where its check is weaker than usual.
  bool empty_launch = false;
  // The test's launch and buffers as they are in a job, and how the kernel uses each buffer.
  Launch launch;
  std::vector<Buffer> buffers;
  std::vector<ObservedBuffer> uses;
};

// How much of the launch a test must have.
enum class Likeness {
  kResults,    // Its buffers before and after.
  kArguments,  // Zeros may stand for its buffers.
  kSizes,      // The test will not be run.
};
CapturedTest TestOfLaunch(const RecordedLaunch& launch, CaseFolder& folder,
                          Likeness likeness = Likeness::kResults);
CapturedTest TestOfBuild(const FailedBuild& build, const CaseFolder& folder);

}  // namespace kcheck::capture
