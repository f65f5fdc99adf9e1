// results.jsonl while it is being written. It also locks the folder against a second run.
//
// It only grows. A failure is written when it is known, and again with its diagnosis and dump; of the records
// of one variant on one device, the last counts.
#pragma once

#include <vector>

#include "core/descriptor.h"
#include "core/files.h"
#include "core/result.h"

namespace kcheck {

class Journal {
 public:
  // Throws InputError where the folder cannot be written, or another run is using it.
  explicit Journal(const Path& folder);

  // Starts an empty one; or with `resume`, goes on from what earlier runs left, and gives that. Throws
  // InputError where the file is not a journal.
  std::vector<Result> Open(bool resume);
  // Throws ToolError.
  void Append(const Result& result) const;

 private:
  Path path_;
  Descriptor lock_, file_;
};

// The last record of each variant on each device, from the record `start` on.
std::vector<Result> LatestIn(std::vector<Result> records, int64_t start);

}  // namespace kcheck
