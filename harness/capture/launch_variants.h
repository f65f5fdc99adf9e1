// Some of a program's recorded launches as variants, to be predicted or dumped.
#pragma once

#include <deque>

#include "core/variant.h"
#include "harness/capture/captured_test.h"

namespace kcheck::capture {

// The variant refers to a test that is added to `tests`.
Variant VariantOfCaptured(Test test, std::deque<Test>& tests);

class LaunchVariants {
 public:
  struct Entry {
    const RecordedLaunch* launch = nullptr;
    std::optional<Variant> variant;
    std::string obstacle;  // Why there is none.
  };

  LaunchVariants(const Recording& recording, const std::vector<const RecordedLaunch*>& launches,
                 Likeness likeness);

  // In the order of the launches.
  const std::vector<Entry>& entries() const { return entries_; }

 private:
  TemporaryFolder folder_;
  std::deque<Test> tests_;
  std::vector<Entry> entries_;
};

}  // namespace kcheck::capture
