#include "harness/running/recorder.h"

#include <algorithm>

#include "core/text.h"
#include "reports/results_file.h"

namespace kcheck {
namespace {

std::string WorkKey(const std::string& case_file, const std::string& test, const std::string& device,
                    const KnobValues& knobs) {
  return Join({case_file, test, device, ToString(knobs)}, "\n");
}

std::string WorkKey(const Result& result) {
  return WorkKey(result.case_file, result.test, result.device, result.knobs);
}

}  // namespace

Recorder::Recorder(const Path& out, bool resume, const Run& run) : journal_(out) {
  std::vector<Result> kept = resume ? journal_.Earlier() : std::vector<Result>();
  std::erase_if(kept, [](const Result& result) {
    return result.verdict.status == Status::kError || result.fingerprint.empty();
  });
  WriteRun({.shard = run.shard, .shards = run.shards, .plan = run.plan}, out);
  journal_.Restart(kept);
  began_with_earlier_ = !kept.empty();
  for (Result& result : kept) {
    const std::string key = WorkKey(result);
    earlier_[key] = std::move(result);
  }
}

void Recorder::Add(Result result) {
  const std::lock_guard lock(mutex_);
  journal_.Append(results_.emplace_back(std::move(result)));
}

bool Recorder::Resume(const Result& wanted) {
  const std::lock_guard lock(mutex_);
  auto earlier = earlier_.extract(WorkKey(wanted));
  if (earlier.empty() || earlier.mapped().fingerprint != wanted.fingerprint) return false;
  results_.push_back(std::move(earlier.mapped()));
  ++resumed_;
  return true;
}

std::vector<Result> Recorder::Close(const std::vector<Assignment>& assignments) {
  std::map<std::string, Result*> by_work;
  for (Result& result : results_) by_work[WorkKey(result)] = &result;
  std::vector<Result> ordered;
  ordered.reserve(results_.size());
  size_t planned = 0;
  for (const Assignment& assignment : assignments) {
    const Test& test = assignment.planned->test;
    for (const Target* target : assignment.targets) {
      for (const Schedule& schedule : assignment.planned->variants) {
        const auto found =
            by_work.extract(WorkKey(test.where.file, test.name, target->name, test.space.ValuesOf(schedule)));
        if (!found.empty()) ordered.push_back(std::move(*found.mapped()));
        ++planned;
      }
    }
  }
  // A run that was stopped again keeps the earlier results that it did not reach.
  if (began_with_earlier_ && ordered.size() == planned) journal_.Restart(ordered);
  return ordered;
}

}  // namespace kcheck
