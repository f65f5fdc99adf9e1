// A baseline: the failures, findings, gaps and times that are already known, and the drivers that they were
// seen on.
#pragma once

#include <map>
#include <optional>
#include <set>
#include <string>

#include "core/result.h"

namespace kcheck {

// Names a variant on a device, however the case file's path was spelt and its knobs were ordered.
struct VariantKey {
  std::string device;
  std::string case_file;
  std::string test;
  std::map<std::string, Value> knobs;  // And the params that --set named.

  auto operator<=>(const VariantKey&) const = default;  // NOLINT(modernize-use-nullptr): its 0 is no pointer.
};
VariantKey KeyOf(const Result& result);

struct Baseline {
  struct Failure {
    std::optional<Cause> cause;  // Without one, any.
    bool flaky = false;
    std::string note;  // The user's, kept through updates.

    bool operator==(const Failure&) const = default;
  };

  // A check that a device cannot make.
  struct Gap {
    std::string because;  // The result's message. Without one, any.
    std::string note;
  };

  // Accepts findings. The first six are patterns, and what is left empty fits any finding.
  struct KnownFinding {
    std::string device, case_file, test, cause, kernel, file;
    std::string message;
    std::vector<std::string> code;  // The lines that may take part, as text, so that they can move.
    std::string seen;               // A hash of the variant or command that had it. Only that one clears it.
    std::string note;
    std::optional<VariantKey> was;  // The entry of `failures` that an update has made it from.

    // What an update leaves as it is.
    std::string Identity() const;
  };

  // The result's key here, wherever kcheck was started.
  VariantKey KeyFor(const Result& result) const;
  // The same for a path from the current folder.
  std::string PathFor(const std::string& path) const;

  std::string folder;  // Where the paths of its cases start, unless that is the current folder.
  std::map<std::string, std::set<std::string>> drivers;  // By device.
  std::map<VariantKey, Failure> failures;
  std::vector<KnownFinding> findings;
  std::map<VariantKey, Gap> gaps;
  std::map<VariantKey, KernelTime> times;
};

}  // namespace kcheck
