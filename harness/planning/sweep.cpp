#include "harness/planning/sweep.h"

#include <fmt/core.h>

#include <algorithm>
#include <array>
#include <random>
#include <set>

#include "core/text.h"

namespace kcheck {
namespace {

// A pair that so many random schedules cannot hold is reported as not covered.
constexpr int kTriesForEachPair = 2000;
constexpr size_t kSuspiciousMisses = 200;
constexpr int kCandidatesForEachPick = 24;
constexpr int64_t kTriesForEachSample = 200;

class SchedulePicker {
 public:
  SchedulePicker(const Space& space, const std::vector<std::optional<int>>& pinned, uint64_t seed)
      : space_(space), random_(seed) {
    for (size_t knob = 0; knob < pinned.size(); ++knob) {
      base_.push_back(pinned[knob].value_or(0));
      if (pinned[knob] || Choices(knob) == 1) continue;
      swept_.push_back(knob);
      size_ *= Choices(knob);
    }
  }

  // Before `where`. A double, since it may be past 64 bits.
  double size() const { return size_; }

  std::vector<Schedule> All() const {
    std::vector<Schedule> all;
    Schedule schedule = base_;
    for (bool more = true; more;) {
      if (space_.Allows(schedule)) all.push_back(schedule);
      more = std::any_of(swept_.rbegin(), swept_.rend(), [&](size_t knob) {
        return (schedule[knob] = (schedule[knob] + 1) % Choices(knob)) != 0;
      });
    }
    return all;
  }

  // The standard library's shuffle and distributions differ between libraries, and shards must agree.
  void Shuffle(std::vector<Schedule>& schedules) {
    for (size_t i = schedules.size(); i > 1; --i) std::swap(schedules[i - 1], schedules[random_() % i]);
  }

  void AddSample(int64_t count, std::vector<Schedule>& chosen) {
    std::set<Schedule> seen(chosen.begin(), chosen.end());
    const auto offer = [&](const Schedule& schedule) {
      if (count == 0 || !seen.insert(schedule).second) return;
      chosen.push_back(schedule);
      --count;
    };
    if (size_ <= static_cast<double>(std::min(kMaxListedSchedules, count * kTriesForEachSample))) {
      std::vector<Schedule> all = All();
      Shuffle(all);
      for (const Schedule& schedule : all) offer(schedule);
      return;
    }
    for (int64_t tries = std::min(count * kTriesForEachSample, 8 * kMaxListedSchedules);
         count > 0 && tries > 0; --tries) {
      if (const Schedule schedule = Draw(); space_.Allows(schedule)) offer(schedule);
    }
  }

  // Greedy: each pick holds one pair that is still open, and as many others as luck gives.
  // Returns how many pairs it could not cover.
  int64_t AddPairwise(std::vector<Schedule>& chosen) {
    if (swept_.size() < 2) {
      chosen = All();
      return 0;
    }
    std::set<Pair> open;
    for (size_t i = 0; i < swept_.size(); ++i) {
      for (size_t j = 0; j < i; ++j) OpenPairs(swept_[j], swept_[i], open);
    }
    std::set<Pair> missed;
    while (!open.empty()) {
      // The first pairs may all be ruled out by one knob, so only free draws show that nothing is left.
      if (chosen.empty() && missed.size() == kSuspiciousMisses && !AnyDrawIsAllowed()) break;
      const Pair wanted = *open.begin();
      if (const std::optional<Schedule> best = BestWith(wanted, open)) {
        for (const Pair& pair : PairsOf(*best)) {
          open.erase(pair);
          missed.erase(pair);
        }
        chosen.push_back(*best);
      } else {
        missed.insert(open.extract(wanted));
      }
    }
    return std::ssize(missed);
  }

 private:
  using Pair = std::array<size_t, 4>;  // A knob and its value, and a later knob and its value.

  int Choices(size_t knob) const { return static_cast<int>(space_.knobs[knob].values.size()); }

  Schedule Draw() {
    Schedule schedule = base_;
    for (const size_t knob : swept_) schedule[knob] = static_cast<int>(random_() % Choices(knob));
    return schedule;
  }

  bool AnyDrawIsAllowed() {
    for (int64_t tries = 0; tries < kMaxListedSchedules; ++tries) {
      if (space_.Allows(Draw())) return true;
    }
    return false;
  }

  void OpenPairs(size_t first, size_t second, std::set<Pair>& open) const {
    if (std::ssize(open) + int64_t{Choices(first)} * Choices(second) > kMaxListedSchedules) {
      throw InputError(fmt::format("its knobs have over {} pairs of values; use --sample",
                                   WithCommas(kMaxListedSchedules)));
    }
    for (size_t a = 0; a < space_.knobs[first].values.size(); ++a) {
      for (size_t b = 0; b < space_.knobs[second].values.size(); ++b) open.insert({first, a, second, b});
    }
  }

  std::vector<Pair> PairsOf(const Schedule& schedule) const {
    std::vector<Pair> pairs;
    const auto value = [&](size_t i) { return static_cast<size_t>(schedule[swept_[i]]); };
    for (size_t i = 0; i < swept_.size(); ++i) {
      for (size_t j = 0; j < i; ++j) pairs.push_back({swept_[j], value(j), swept_[i], value(i)});
    }
    return pairs;
  }

  std::optional<Schedule> BestWith(const Pair& wanted, const std::set<Pair>& open) {
    std::optional<Schedule> best;
    int64_t most = 0;
    for (int tries = 0, found = 0; tries < kTriesForEachPair && found < kCandidatesForEachPick; ++tries) {
      Schedule schedule = Draw();
      schedule[wanted[0]] = static_cast<int>(wanted[1]);
      schedule[wanted[2]] = static_cast<int>(wanted[3]);
      if (!space_.Allows(schedule)) continue;
      ++found;
      const std::vector<Pair> pairs = PairsOf(schedule);
      const int64_t gain =
          std::count_if(pairs.begin(), pairs.end(), [&](const Pair& pair) { return open.contains(pair); });
      if (gain > most) best = schedule;
      most = std::max(most, gain);
    }
    return best;
  }

  const Space& space_;
  std::mt19937_64 random_;
  Schedule base_;
  std::vector<size_t> swept_;
  double size_ = 1;
};

std::string SizeInWords(double size) {
  return size < 1e18 ? WithCommas(static_cast<int64_t>(size)) : fmt::format("{:.1e}", size);
}

}  // namespace

Sweep ChooseSchedules(const Space& space, const std::vector<std::optional<int>>& pinned,
                      const SweepSettings& settings) {
  SchedulePicker picker(space, pinned, settings.seed);
  Sweep sweep;
  int64_t sample = settings.sample;
  if (!settings.pairwise && sample == 0) {
    if (picker.size() <= kMaxListedSchedules) {
      sweep.schedules = picker.All();
      if (settings.shuffled) picker.Shuffle(sweep.schedules);
      return sweep;
    }
    if (!settings.shuffled) {
      throw InputError(
          fmt::format("its knobs span {} schedules, and a full sweep may have {}; cover them with "
                      "--pairwise, --sample N or --time-budget SECONDS, or pin knobs with --set",
                      SizeInWords(picker.size()), WithCommas(kMaxListedSchedules)));
    }
    sample = kMaxListedSchedules / 8;
  }

  std::vector<std::string> ways;
  if (settings.pairwise) {
    const int64_t missed = picker.AddPairwise(sweep.schedules);
    ways.push_back("every pair of values" +
                   (missed == 0 ? ""
                                : fmt::format(" but {}, for which no schedule within `where` was found",
                                              WithCommas(missed))));
  }
  if (sample > 0) {
    picker.AddSample(sample, sweep.schedules);
    ways.push_back(fmt::format("a random sample, seed {}", settings.seed));
  }
  if (static_cast<double>(sweep.schedules.size()) < picker.size()) {
    sweep.coverage = fmt::format("{} of {} schedules{} were chosen ({}); the rest are not checked",
                                 WithCommas(std::ssize(sweep.schedules)), SizeInWords(picker.size()),
                                 space.where.empty() ? "" : " (before `where`)", Join(ways, ", and "));
  }
  return sweep;
}

}  // namespace kcheck
