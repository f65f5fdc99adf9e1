// When a job has been launched often enough for its time. It knows no clock and no driver.
#pragma once

#include <algorithm>
#include <optional>
#include <vector>

namespace kcheck {

// `share` is 0.5 for the median. There must be a value.
inline double Quantile(std::vector<double> values, double share) {
  std::sort(values.begin(), values.end());
  const double place = share * static_cast<double>(values.size() - 1);
  const auto below = static_cast<size_t>(place);
  const double above = values[std::min(below + 1, values.size() - 1)];
  return values[below] + (place - static_cast<double>(below)) * (above - values[below]);
}

// The mean of as many passes as a clock with this tick needs to tell it within 2%. `pass` gives one's time,
// or nothing where it failed, and `elapsed` the host's seconds. Nothing where the clock is too coarse for the
// job.
template <typename Pass, typename Elapsed>
std::optional<double> ResolvedSeconds(double tick, const Pass& pass, const Elapsed& elapsed) {
  constexpr double kWantedTicks = 50, kFewestTicks = 10, kBudgetSeconds = 0.1;
  const double start = elapsed();
  double total = 0;
  int passes = 0;
  do {
    const std::optional<double> seconds = pass();
    if (!seconds) return std::nullopt;
    total += *seconds;
    ++passes;
  } while (total < kWantedTicks * tick && elapsed() - start < kBudgetSeconds);
  return total >= kFewestTicks * tick ? std::optional(total / passes) : std::nullopt;
}

class SteadyTimes {
 public:
  explicit SteadyTimes(double warm_up_seconds) : warm_up_seconds_(warm_up_seconds) {}

  // Takes the time of a pass that ended `elapsed` seconds after the warm-up began. False once there are
  // enough: the medians of the last three batches agree, or the budget is spent.
  bool Add(double seconds, double elapsed) {
    if (elapsed < warm_up_seconds_) return true;
    times_.push_back(seconds);
    if (times_.size() % kBatch == 0) {
      medians_.push_back(Quantile({times_.end() - kBatch, times_.end()}, 0.5));
      if (medians_.size() >= kBatches) {
        const auto [least, most] = std::minmax_element(medians_.end() - kBatches, medians_.end());
        steady_ = *most <= kAgreement * *least;
      }
    }
    const bool spent = elapsed > warm_up_seconds_ + kBudgetSeconds || times_.size() >= kMostPasses;
    return !steady_ && (!spent || times_.size() < kFewestPasses);
  }

  // The steady ones; or else all, so that the noise shows.
  std::vector<double> times() const {
    return {steady_ ? times_.end() - kSteadyPasses : times_.begin(), times_.end()};
  }

 private:
  static constexpr int kBatch = 5, kBatches = 3, kSteadyPasses = kBatch * kBatches;
  static constexpr size_t kFewestPasses = 3, kMostPasses = 100;
  static constexpr double kAgreement = 1.02, kBudgetSeconds = 0.2;

  double warm_up_seconds_;
  std::vector<double> times_, medians_;
  bool steady_ = false;
};

}  // namespace kcheck
