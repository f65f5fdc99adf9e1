// Our standard input, given whole to each of several runs of a program.
#pragma once

#include <functional>

#include "core/descriptor.h"
#include "core/files.h"

namespace kcheck {

class RepeatedInput {
 public:
  explicit RepeatedInput(size_t runs);

  // `run` gets what the program should read; where that is not open, it is our own input. Of a pipe, only
  // about as much is taken as the program reads. Throws ToolError where that cannot be kept for the next run.
  void Give(const std::function<void(const Descriptor&)>& run);

 private:
  void Feed(const Descriptor& to, const Descriptor& stop);

  off_t start_ = -1;  // Of a file.
  Descriptor kept_;   // Of a pipe: what has come so far.
  off_t kept_bytes_ = 0;
};

}  // namespace kcheck
