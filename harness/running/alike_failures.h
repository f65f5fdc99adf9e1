// Failures that are alike share one dump, which the first of them writes.
#pragma once

#include <future>
#include <map>
#include <mutex>
#include <string>

#include "core/result.h"

namespace kcheck {

struct SharedDump {
  std::string folder;   // Empty where it could not be written.
  std::string variant;  // The name of the failure that it holds.
};

// Safe to use from many threads.
class AlikeFailures {
 public:
  struct Place {
    int earlier = 0;  // How many like it came before.
    std::shared_future<SharedDump> dump;
  };

  // Failures are alike within one test on one device, or within one bare source, whose tests are its kernels.
  // `dump` is kept for the later ones if this is the first.
  Place Add(const Result& failure, std::shared_future<SharedDump> dump);

 private:
  std::mutex mutex_;
  std::map<std::string, Place> next_;
};

}  // namespace kcheck
