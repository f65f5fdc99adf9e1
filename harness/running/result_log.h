// A run's results: in the journal as soon as they are known, and in the plan's order at the end.
#pragma once

#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <vector>

#include "core/baseline.h"
#include "reports/journal.h"

namespace kcheck {

// Safe to use from many threads.
class ResultLog {
 public:
  // Until the run is over, results.json says that it is not complete. Throws InputError where `out` is in
  // use, or holds a file of the user's that would be replaced.
  ResultLog(const Path& out, bool resume, Run& run);

  // It replaces any result of this run for the same variant and device.
  void Add(const Result& result);

  // This run's.
  std::optional<Result> Find(const VariantKey& key) const;

  // An earlier run's last verdict on this variant and device whose identity starts with `wanted`'s.
  std::optional<Result> Earlier(const Result& wanted) const;
  bool HasEarlier(const std::string& device) const;
  // Adds one of those.
  void Resume(const Result& earlier);

  // Those of `planned` that have a result.
  std::vector<Result> Take(const std::vector<VariantKey>& planned);
  int64_t resumed() const { return resumed_; }
  // The variants that only an earlier run has a verdict on.
  int64_t only_earlier() const;
  // Their dumps, which a later --resume needs.
  std::set<std::string> DumpsOfOnlyEarlier() const;

 private:
  Journal journal_;
  mutable std::mutex mutex_;
  std::multimap<VariantKey, Result> earlier_;
  std::map<VariantKey, Result> results_;
  int64_t resumed_ = 0;
};

}  // namespace kcheck
