// The lines of a board's kernel log that are about its GPU.
#pragma once

#include <set>
#include <string>
#include <vector>

#include "core/board.h"

namespace kcheck {

class KernelLog {
 public:
  explicit KernelLog(const BoardSettings& board) : board_(board) {}

  // The last of those that no earlier call gave, or one that says why the log cannot be read. None where the
  // board does not answer.
  std::vector<std::string> TakeNew(bool of_earlier_boot = false);

 private:
  const BoardSettings& board_;
  std::set<uint64_t> seen_;
};

}  // namespace kcheck
