#include "harness/running/result_log.h"

#include <algorithm>

#include "core/error.h"
#include "core/text.h"
#include "reports/output_folder.h"
#include "reports/summary.h"

namespace kcheck {

ResultLog::ResultLog(const Path& out, bool resume, Run& run) : journal_(out) {
  ClaimReports(out);
  std::vector<Result> earlier = journal_.Open(resume);
  run.journal_start = std::ssize(earlier);
  WriteRun({.shard = run.shard, .shards = run.shards, .plan = run.plan, .journal_start = run.journal_start},
           out);
  for (Result& result : earlier) {
    if (result.verdict.status == Status::kError || result.identity.empty()) continue;
    // Without its dump, a failure runs again.
    if (!DumpFolder(result.dump, out)) result.dump = result.dump_of = "";
    VariantKey key = KeyOf(result);
    // A run that resumes writes its results again, and one of each is enough here.
    const auto [first, last] = earlier_.equal_range(key);
    const auto same = std::find_if(
        first, last, [&](const auto& known) { return known.second.identity == result.identity; });
    if (same != last) earlier_.erase(same);
    earlier_.emplace(std::move(key), std::move(result));
  }
}

void ResultLog::Add(const Result& result) {
  const std::lock_guard lock(mutex_);
  results_[KeyOf(result)] = result;
  journal_.Append(result);
}

std::optional<Result> ResultLog::Find(const VariantKey& key) const {
  const std::lock_guard lock(mutex_);
  const auto found = results_.find(key);
  return found == results_.end() ? std::nullopt : std::optional(found->second);
}

std::optional<Result> ResultLog::Earlier(const Result& wanted) const {
  std::optional<Result> found;
  if (wanted.identity.empty()) return found;
  const auto [first, last] = earlier_.equal_range(KeyOf(wanted));
  for (auto entry = first; entry != last; ++entry) {
    if (entry->second.identity.starts_with(wanted.identity)) found = entry->second;
  }
  return found;
}

bool ResultLog::HasEarlier(const std::string& device) const {
  const auto first = earlier_.lower_bound({.device = device});
  return first != earlier_.end() && first->first.device == device;
}

void ResultLog::Resume(const Result& earlier) {
  Add(earlier);
  const std::lock_guard lock(mutex_);
  ++resumed_;
}

std::vector<Result> ResultLog::Take(const std::vector<VariantKey>& planned) {
  const std::lock_guard lock(mutex_);
  std::vector<Result> ordered;
  ordered.reserve(results_.size());
  for (const VariantKey& key : planned) {
    if (const auto found = results_.find(key); found != results_.end())
      ordered.push_back(std::move(found->second));
  }
  return ordered;
}

int64_t ResultLog::only_earlier() const {
  const std::lock_guard lock(mutex_);
  int64_t count = 0;
  for (auto entry = earlier_.begin(); entry != earlier_.end(); entry = earlier_.upper_bound(entry->first))
    count += results_.contains(entry->first) ? 0 : 1;
  return count;
}

std::set<std::string> ResultLog::DumpsOfOnlyEarlier() const {
  const std::lock_guard lock(mutex_);
  std::set<std::string> dumps;
  for (const auto& [key, result] : earlier_) {
    if (!results_.contains(key)) dumps.insert(result.dump);
  }
  return dumps;
}

}  // namespace kcheck
