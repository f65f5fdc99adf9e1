#include "harness/running/repetitions.h"

#include <algorithm>
#include <map>

#include "devices/worker/steady_times.h"

namespace kcheck {
namespace {

constexpr size_t kUsualRepetitions = 3, kMostRepetitions = 5;
// So many variants always sit several times, and show the device's drift for the others.
constexpr size_t kControls = 24;
constexpr size_t kMostContenders = 8;
constexpr double kContenderRatio = 1.1;
// Past this, a launch is long enough to even out noise by itself.
constexpr double kLongSeconds = 1;
// What starting a launch may add from one run to the next: a GPU's dispatch, or waking a CPU's threads.
constexpr double kGpuJitterSeconds = 0.3e-6, kCpuJitterSeconds = 25e-6;

std::vector<double> Each(const std::vector<KernelTime>& repetitions, double KernelTime::*field) {
  std::vector<double> values;
  values.reserve(repetitions.size());
  for (const KernelTime& repetition : repetitions) values.push_back(repetition.*field);
  std::ranges::sort(values);
  return values;
}

// A disturbance only ever adds time. So the fastest repetition always counts, and of five the slowest does
// not.
KernelTime Combined(const std::vector<KernelTime>& repetitions) {
  KernelTime time{
      .median = Quantile(Each(repetitions, &KernelTime::median), 0.5),
      .low = Each(repetitions, &KernelTime::low).front(),
      .high = Each(repetitions,
                   &KernelTime::high)[repetitions.size() - (repetitions.size() < kMostRepetitions ? 1 : 2)]};
  for (const KernelTime& repetition : repetitions) time.runs += repetition.runs;
  return time;
}

}  // namespace

size_t Repetitions::AddVariant(size_t sweep, std::optional<KernelTime> baseline) {
  variants_.push_back({sweep, baseline});
  return variants_.size() - 1;
}

bool Repetitions::Record(size_t variant, const Outcome& outcome) {
  KernelTime repetition;
  if (const std::vector<double>& times = outcome.times; outcome.clean() && !times.empty())
    repetition = {Quantile(times, 0.5), Quantile(times, 0.25), Quantile(times, 0.75), std::ssize(times)};
  // A coarse clock gives some launches no time at all.
  if (repetition.low <= 0) repetition.low = repetition.median / 2;
  // A steady load from other programs slows every launch alike, and so shows in no spread.
  if (on_cpu_) repetition.low *= 1 - std::clamp(outcome.waiting, 0.0, 0.99);
  Timed& timed = variants_[variant];
  timed.dropped = !repetition.valid();
  if (timed.dropped) {
    timed.repetitions.clear();
  } else {
    timed.repetitions.push_back(repetition);
  }
  return !timed.dropped;
}

std::optional<KernelTime> Repetitions::TimeOf(size_t variant) const {
  const std::vector<KernelTime>& repetitions = variants_[variant].repetitions;
  if (repetitions.empty()) return std::nullopt;
  KernelTime time = Combined(repetitions);
  const double drift = repetitions.size() < kUsualRepetitions ? drift_ : 1;
  time.low = std::min(time.low, time.median / drift);
  time.high = std::max(
      {time.high, time.median * drift, time.median + (on_cpu_ ? kCpuJitterSeconds : kGpuJitterSeconds)});
  return time;
}

void Repetitions::MeasureDrift() {
  std::vector<double> ratios;
  for (const Timed& timed : variants_) {
    if (timed.repetitions.size() < 2) continue;
    const std::vector<double> medians = Each(timed.repetitions, &KernelTime::median);
    ratios.push_back(medians.back() / medians.front());
  }
  if (!ratios.empty()) drift_ = Quantile(ratios, 0.5);
}

// The fastest of hundreds in one repetition is often only the luckiest.
std::vector<bool> Repetitions::Contenders() const {
  std::map<size_t, std::vector<std::pair<double, size_t>>> sweeps;
  for (size_t i = 0; i < variants_.size(); ++i) {
    if (!variants_[i].repetitions.empty())
      sweeps[variants_[i].sweep].emplace_back(Combined(variants_[i].repetitions).median, i);
  }
  std::vector<bool> contends(variants_.size());
  for (auto& [sweep, ranked] : sweeps) {
    if (ranked.size() < 2) continue;
    std::ranges::sort(ranked);
    for (size_t i = 0; i < std::min(ranked.size(), kMostContenders); ++i)
      contends[ranked[i].second] = ranked[i].first <= kContenderRatio * drift_ * ranked[0].first;
  }
  return contends;
}

size_t Repetitions::RepetitionsWanted(size_t variant, bool contends) const {
  const Timed& timed = variants_[variant];
  if (timed.repetitions.empty()) return timed.dropped ? 0 : 1;
  if (timed.baseline && ComparePace(*timed.baseline, *TimeOf(variant)) == Pace::kSlower)
    return kMostRepetitions;
  const KernelTime time = Combined(timed.repetitions);
  if (time.median > kLongSeconds) return 1;
  const bool is_control = variant % ((variants_.size() - 1) / kControls + 1) == 0;
  if (is_control || contends) return IsNoisy(time) ? kMostRepetitions : kUsualRepetitions;
  return IsNoisy(time) ? kUsualRepetitions : 1;
}

std::vector<size_t> Repetitions::Next() {
  MeasureDrift();
  const std::vector<bool> contends = Contenders();
  std::vector<size_t> next;
  for (size_t i = 0; i < variants_.size(); ++i) {
    if (variants_[i].repetitions.size() < RepetitionsWanted(i, contends[i])) next.push_back(i);
  }
  return next;
}

}  // namespace kcheck
