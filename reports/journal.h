// results.jsonl while it is being written. It also locks the folder against a second run.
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

  // What the run before this one left.
  std::vector<Result> Earlier() const;
  // Starts it again with these, in one step.
  void Restart(const std::vector<Result>& results);
  // Throws ToolError.
  void Append(const Result& result) const;

 private:
  Path path_;
  Descriptor lock_, file_;
};

}  // namespace kcheck
