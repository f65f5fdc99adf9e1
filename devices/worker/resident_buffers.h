// Buffers that stay on the device from job to job, as copies of the host's mirrors (core/mirror.h).
#pragma once

#include <map>
#include <string>
#include <string_view>
#include <vector>

#include "launch.h"

namespace kcheck::worker {

// Each function returns false where a call was refused.
class ResidentBuffers {
 public:
  bool Forget(KcRun& run, int64_t mirror);
  // Makes the run's next buffer that mirror, and brings it up to date.
  bool Bind(KcRun& run, int64_t mirror, std::string_view patch);
  // Launches over the bound buffers, gives a patch for each that may be written, and undoes them all.
  bool Launch(KcRun& run, std::vector<std::string>& changes);

 private:
  struct Resident {
    KcMemory memory{};
    std::string bytes;
  };
  bool Write(KcRun& run, int index, std::string_view patch);

  std::map<int64_t, Resident> residents_;
  std::vector<Resident*> bound_;
  std::vector<KcMemory> memories_;
  std::string read_;
};

}  // namespace kcheck::worker
