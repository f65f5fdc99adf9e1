// A trace's launches as jobs. Thousands of launches share a few programs, so each source is prepared once.
#pragma once

#include <deque>

#include "core/variant.h"
#include "harness/capture/captured_test.h"

namespace kcheck::capture {

struct Replay {
  std::string obstacle;              // Why it cannot be launched elsewhere. The rest is then empty.
  const Variant* program = nullptr;  // Of any launch of the same program.
  Launch launch;
  std::vector<Buffer> buffers;
  std::vector<ObservedBuffer> uses;  // By buffer.

  // Without rounds.
  Job ToJob() const;
};

class Replays {
 public:
  // It was recorded on `device`.
  Replays(const Recording& recording, const Profile& device);

  const Replay& Of(const RecordedLaunch& launch);
  // Whether the kernel's parameters have the same types under the macros of each.
  bool HasSameParameters(const RecordedLaunch& launch, const Profile& one, const Profile& other) const;

 private:
  Replay Make(const RecordedLaunch& launch);

  Recording programs_;  // One launch of each.
  TemporaryFolder files_;
  CaseFolder folder_;
  std::deque<Test> tests_;
  std::map<std::string, Variant> variants_;  // By program.
  std::map<uint64_t, Replay> replays_;       // By key.
};

}  // namespace kcheck::capture
