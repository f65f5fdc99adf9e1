// A target with no driver behind it, whose outcomes a test decides.
#pragma once

#include <functional>
#include <mutex>

#include "harness/targets/target.h"

namespace kcheck {

class ScriptedTarget : public Target {
 public:
  using Script = std::function<Outcome(const Job&, const RunOptions&)>;

  explicit ScriptedTarget(Script script, Abilities abilities = {}, Profile profile = {.name = "scripted"})
      : Target("scripted", std::move(profile), abilities, nullptr), script_(std::move(script)) {}

  Outcome Run(const Job& job, const RunOptions& options, Sessions& /*sessions*/) const override {
    const std::lock_guard lock(mutex_);
    return script_(job, options);
  }

 private:
  Script script_;
  mutable std::mutex mutex_;
};

// What a worker would report of a kernel that writes `value` to every element of its outputs.
inline Outcome OutcomeOfWriting(const Job& job, double value) {
  Outcome outcome{.outputs = std::vector<Blob>(job.buffers.size())};
  for (; outcome.round < std::ssize(job.rounds); ++outcome.round) {
    for (int i = 0; i < std::ssize(job.buffers); ++i) {
      const TensorType& type = job.buffers[i].type;
      if (!IsOutput(job.buffers[i].role)) continue;
      std::string written(type.bytes(), 0);
      KcStore(ToPortable(type.element), written.data(), 0, value);
      for (size_t done = SizeOf(type.element); done < written.size(); done *= 2)
        written.copy(&written[done], std::min(done, written.size() - done));
      outcome.outputs[i] = MakeBlob(written);
      const Accepted& range = job.rounds[outcome.round].accepted[i];
      if (!range) continue;
      const KcComparison found = KcCompare(ToPortable(type.element), type.count(), written.data(),
                                           range.low->data(), range.high->data(), nullptr);
      if (found.wrong > 0)
        outcome.faults.push_back({.buffer = i, .wrong = static_cast<int64_t>(found.wrong)});
    }
    if (!outcome.faults.empty()) return outcome;
  }
  outcome.round = std::max(0, outcome.round - 1);
  return outcome;
}

}  // namespace kcheck
