// What a user's program has read, so that --resume can tell whether its verdict still holds.
#pragma once

#include <functional>
#include <map>
#include <mutex>
#include <optional>
#include <string>

#include "core/test.h"

namespace kcheck {

// Safe to use from many threads.
class FilesRead {
 public:
  // Runs `action`, which starts a program of the test's, and notes the files that the program uses. Those
  // under `scratch` are left out. It runs once more, unwatched, where watching took privileges away.
  void Watch(const Test& test, const Path& scratch, const std::function<void()>& action);

  // The files of all the test's runs so far, with their states. Nothing where something else may have had a
  // say: a server, or a file that changed meanwhile.
  std::optional<std::string> ListingOf(const Test& test) const;

  // Whether each file of a listing is still as it was.
  static bool AreUnchanged(std::string_view listing);

 private:
  class OneRun;
  struct State {
    std::string stamp;    // Changes with any write.
    std::string content;  // Survives a fresh checkout. Empty for a large file.
  };
  struct OfTest {
    std::map<std::string, State> files;
    bool whole = true;
  };

  mutable std::mutex mutex_;
  std::map<const Test*, OfTest> tests_;
};

}  // namespace kcheck
