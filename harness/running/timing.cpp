#include "harness/running/timing.h"

#include <fmt/core.h>

#include <algorithm>
#include <deque>
#include <future>

#include "core/text.h"
#include "harness/oracles/rounds.h"
#include "harness/running/repetitions.h"
#include "reports/times.h"

namespace kcheck {
namespace {

// An idle device takes a while to raise its clock.
constexpr double kFirstWarmUpSeconds = 0.2;

Schedule WithChanges(const Space& space, Schedule schedule, const KnobValues& changes) {
  for (const auto& [name, value] : changes) {
    const auto knob = std::ranges::find(space.knobs, name, &Knob::name);
    schedule.at(knob - space.knobs.begin()) =
        static_cast<int>(std::ranges::find(knob->values, value) - knob->values.begin());
  }
  return schedule;
}

// All that one target is to time.
class DeviceTiming {
 public:
  DeviceTiming(const Target& target, const Baseline& baseline, ResultLog& log)
      : target_(target), baseline_(baseline), log_(log), repetitions_(target.machine().is_cpu()) {}

  const Target& target() const { return target_; }

  void Add(const PlannedTest& planned) {
    std::map<Schedule, size_t> numbers;
    const size_t sweep = items_.size();
    const auto number_of = [&](const Schedule& schedule) {
      const auto [entry, is_new] = numbers.try_emplace(schedule, items_.size());
      if (!is_new) return entry->second;
      items_.push_back({&planned.test, schedule});
      const auto known = baseline_.times.find(KeyFor(planned.test, schedule));
      return repetitions_.AddVariant(
          sweep, known == baseline_.times.end() ? std::nullopt : std::optional(known->second));
    };
    for (const Schedule& schedule : planned.variants) {
      const std::optional<Result> result = log_.Find(KeyFor(planned.test, schedule));
      if (!result) continue;
      Wanted wanted{KeyOf(*result)};
      if (result->verdict.status == Status::kPass && !result->kernel_seconds)
        wanted.own = number_of(schedule);
      if (result->diagnosis && !std::ranges::all_of(result->diagnosis->fixes, [](const Fix& fix) {
            return fix.kernel_seconds.has_value();
          })) {
        for (const Fix& fix : result->diagnosis->fixes)
          wanted.fixes.push_back(number_of(WithChanges(planned.test.space, schedule, fix.changes)));
      }
      if (wanted.own || !wanted.fixes.empty()) wanted_.push_back(std::move(wanted));
    }
  }

  // What was measured is logged even where the run is interrupted.
  void Measure(const RunResources& resources, const RunSettings& settings) {
    if (items_.empty()) return;
    settings.say(fmt::format("timing {} on {}", Counted(std::ssize(items_), "variant"), target_.name()));
    const auto measure = [&](size_t /*only*/, PoolThread& thread) {
      double warm_up = kFirstWarmUpSeconds;
      for (std::vector<size_t> next; !settings.out_of_time() && !(next = repetitions_.Next()).empty();
           warm_up = 0) {
        thread.ForEach(next.size(), [&](size_t i, PoolThread& own_thread) {
          if (settings.out_of_time()) return;
          Sit(next[i], {.build_timeout = resources.build_timeout, .warm_up_seconds = i == 0 ? warm_up : 0},
              own_thread);
        });
      }
    };
    try {
      ThreadPool::Run(std::max(1, target_.abilities().remote_slots), 1, measure);
    } catch (const Interrupted&) {
      LogTimes(settings);
      throw;
    }
    LogTimes(settings);
  }

  void AddNotes(Run& run) const {
    std::map<std::string, int64_t> untimed;
    for (size_t i = 0; i < items_.size(); ++i) {
      if (!repetitions_.TimeOf(i) && !items_[i].failure) ++untimed[items_[i].untimed_because];
      run.complete &= !items_[i].lost;
    }
    for (const auto& [why, count] : untimed)
      run.notes.push_back(
          fmt::format("no time for {} on {}: {}", Counted(count, "variant"), target_.name(), why));
  }

 private:
  struct Item {
    const Test* test = nullptr;
    Schedule schedule;
    std::string untimed_because = "the run ended first; --resume goes on from here";
    bool lost = false;
    std::optional<Verdict> failure;
  };
  // A result, and the items that give it its times.
  struct Wanted {
    VariantKey key;
    std::optional<size_t> own;
    std::vector<size_t> fixes;
  };

  VariantKey KeyFor(const Test& test, const Schedule& schedule) const {
    return KeyOf(BlankResult(test, schedule, target_.name()));
  }

  void Sit(size_t number, RunOptions options, PoolThread& thread) {
    Item& item = items_[number];
    options.timed = true;
    options.test = item.test->where.file + ": " + item.test->name;
    Job job;
    const auto run = [&] {
      const Variant variant = MakeVariant(*item.test, item.schedule, SettingsFor(target_));
      job = variant.job;
      job.rounds = {PlainRound(variant, Poison::kHigh)};
      return target_.Run(job, options, thread.sessions());
    };
    const Outcome outcome =
        Guarded(run, [](const char* why) { return Outcome{.end = Outcome::End::kLost, .log = why}; });
    if (repetitions_.Record(number, outcome)) return;
    if (outcome.clean()) {
      item.untimed_because = job.build_only() ? "nothing is launched" : "the driver's events give none";
    } else if (Verdict verdict = target_.Judge(job, outcome, nullptr); verdict.failed()) {
      item.failure = std::move(verdict);
    } else {
      item.untimed_because = verdict.message;
      item.lost = true;
    }
  }

  void LogTimes(const RunSettings& settings) {
    repetitions_.Next();
    for (const Wanted& wanted : wanted_) {
      Result result = log_.Find(wanted.key).value();
      if (wanted.own) result.kernel_seconds = repetitions_.TimeOf(*wanted.own);
      for (size_t i = 0; i < wanted.fixes.size(); ++i) {
        Fix& fix = result.diagnosis->fixes[i];
        fix.kernel_seconds = repetitions_.TimeOf(wanted.fixes[i]);
        if (const std::optional<Verdict>& failure = items_[wanted.fixes[i]].failure)
          fix.risk = failure->cause;
      }
      const bool failed = wanted.own && items_[*wanted.own].failure;
      if (failed) {
        result.verdict = *items_[*wanted.own].failure;
        result.verdict.status = Status::kFlaky;
        result.verdict.details.emplace_back(kFailedWhileTimed);
        result.standing = Standing::kPlain;
      }
      settings.apply_baseline(result);
      log_.Add(result);
    }
  }

  const Target& target_;
  const Baseline& baseline_;
  ResultLog& log_;
  Repetitions repetitions_;
  std::vector<Item> items_;  // By their numbers in `repetitions_`.
  std::vector<Wanted> wanted_;
};

}  // namespace

void PrepareToTime(const std::vector<Assignment>& assignments, RunSettings& settings) {
  settings.builds_alone = true;
  for (const Assignment& assignment : assignments) {
    for (const Target* target : assignment.targets) {
      if (target->abilities().measures_time) target->HoldPrograms();
    }
  }
}

void TimeAssignments(const std::vector<Assignment>& assignments, const Baseline& baseline,
                     const RunResources& resources, const RunSettings& settings, ResultLog& log, Run& run) {
  std::deque<DeviceTiming> devices;
  for (const Assignment& assignment : assignments) {
    for (const Target* target : assignment.targets) {
      if (!target->abilities().measures_time || !HasJob(assignment.planned->test)) continue;
      const auto known =
          std::ranges::find_if(devices, [&](const auto& each) { return &each.target() == target; });
      (known != devices.end() ? *known : devices.emplace_back(*target, baseline, log))
          .Add(*assignment.planned);
    }
  }
  if (devices.empty())
    run.notes.emplace_back("nothing was timed: --time measures kernels on real devices and boards only");

  const auto is_remote = [](const DeviceTiming& device) {
    return device.target().abilities().remote_slots > 0;
  };
  for (DeviceTiming& device : devices) {
    if (!is_remote(device)) device.Measure(resources, settings);
  }
  std::vector<std::future<void>> boards;
  for (DeviceTiming& device : devices) {
    if (is_remote(device))
      boards.push_back(std::async(std::launch::async, [&] { device.Measure(resources, settings); }));
  }
  for (std::future<void>& board : boards) board.get();
  for (const DeviceTiming& device : devices) device.AddNotes(run);
}

}  // namespace kcheck
