// Where in the host's program a call of OpenCL was made.
#pragma once

#include <array>
#include <string>

#include "core/finding.h"

namespace kcheck::emulator {

// Taking one is cheap. Symbols are read only where it is described.
class CallSite {
 public:
  // The calling thread's.
  static CallSite Here();

  // Without the frames of the emulator, the recorder and the loader. A stripped program still has its
  // exported functions and its libraries' names.
  Enqueuer Describe() const;

 private:
  std::array<void*, 48> returns_{};
  int depth_ = 0;
  std::string pytest_;
};

}  // namespace kcheck::emulator
