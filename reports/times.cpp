#include "reports/times.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>

#include "core/text.h"

namespace kcheck {

std::string ShortTime(double seconds) {
  if (seconds >= 0.9995) return fmt::format("{:.2f} s", seconds);
  return seconds >= 0.9995e-3 ? fmt::format("{:.3g} ms", seconds * 1e3)
                              : fmt::format("{:.3g} µs", seconds * 1e6);
}

std::string TimeInWords(const KernelTime& time) {
  return fmt::format("{} ({} to {})", ShortTime(time.median), ShortTime(time.low), ShortTime(time.high));
}

std::string PaceInWords(const Result& result) {
  const KernelTime& time = result.kernel_seconds.value();
  if (!result.baseline_seconds) return "takes " + TimeInWords(time);
  const std::string both =
      fmt::format("{}, against {} in the baseline", TimeInWords(time), TimeInWords(*result.baseline_seconds));
  if (result.pace() == Pace::kSlower)
    return fmt::format("takes {:.0f}% longer: {}", 100 * (time.median / result.baseline_seconds->median - 1),
                       both);
  return "takes " + both + (result.pace() == Pace::kTooNoisy ? "; too noisy to tell" : "");
}

std::vector<Fastest> FastestOfEachTest(const std::vector<Result>& results) {
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, std::vector<size_t>> tests;
  for (size_t i = 0; i < results.size(); ++i) {
    const Result& result = results[i];
    if (result.kernel_seconds && result.verdict.status == Status::kPass)
      tests[{result.case_file, result.test, result.device}].push_back(i);
  }
  const auto rank = [&](size_t i) {
    return std::pair(results[i].verdict.numerics != Numerics::kChecked, results[i].kernel_seconds->median);
  };
  std::vector<Fastest> all;
  all.reserve(tests.size());
  for (const auto& [test, timed] : tests) {
    const size_t best = std::ranges::min(timed, {}, rank);
    const auto is_as_fast = [&](size_t i) {
      return i != best && rank(i).first == rank(best).first &&
             results[i].kernel_seconds->low <= results[best].kernel_seconds->high;
    };
    all.push_back({best, std::ssize(timed), std::ranges::count_if(timed, is_as_fast)});
  }
  std::ranges::sort(all, {}, &Fastest::result);
  return all;
}

std::string FastestInWords(const Fastest& fastest, const std::vector<Result>& results) {
  const Result& result = results.at(fastest.result);
  const bool checked = result.verdict.numerics == Numerics::kChecked;
  std::string line = fmt::format("{} on {}: ", result.test, result.device);
  if (fastest.among > 1)
    line += fmt::format("fastest {}schedule of {}: ",
                        !checked       ? ""
                        : result.voted ? "agreeing "
                                       : "right ",
                        WithCommas(fastest.among));
  if (!result.knobs.empty()) line += ToString(result.knobs) + ", ";
  line += TimeInWords(result.kernel_seconds.value());
  if (!checked) line += "; numbers unchecked";
  if (fastest.as_fast > 0) line += fmt::format("; {} within its noise", Counted(fastest.as_fast, "other"));
  return line;
}

}  // namespace kcheck
