// Sorts a run's results into new, known and fixed, and brings a baseline up to date.
#include "reports/baseline.h"

#include <fmt/core.h>

#include "core/files.h"
#include "core/text.h"

namespace kcheck {
namespace {

// Marks what a baseline wrote into a run, so that applying another replaces it.
constexpr std::string_view kBaselineMark = "baseline: ", kTimesMark = "times: ";

bool SettledByExpect(const Result& result) {
  return result.standing != Standing::kPlain && !result.from_baseline;
}

std::map<std::string, std::set<std::string>> DriversOf(const Run& run) {
  std::map<std::string, std::set<std::string>> drivers;
  for (const Result& result : run.results) {
    if (!result.driver.empty()) drivers[ValidUtf8(result.device)].insert(ValidUtf8(result.driver));
  }
  return drivers;
}

void EraseBaselineLines(std::vector<std::string>& lines) {
  std::erase_if(lines, [](const std::string& line) {
    return line.starts_with(kBaselineMark) || line.starts_with(kTimesMark);
  });
}

void SetStanding(const Baseline::Failure& known, Result& result) {
  Verdict& verdict = result.verdict;
  if (verdict.failed() && known.cause && known.cause != verdict.cause) {
    verdict.details.push_back(fmt::format("{}it used to fail with {}", kBaselineMark, Name(*known.cause)));
  } else if (verdict.failed()) {
    result.standing = Standing::kKnown;
    if (!known.note.empty()) verdict.details.push_back(std::string(kBaselineMark) + known.note);
  } else if (verdict.survived() && !known.flaky) {
    result.standing = Standing::kFixed;
  }
  result.from_baseline = result.standing != Standing::kPlain;
}

void AcceptGap(const Baseline::Gap& gap, Result& result) {
  Verdict& verdict = result.verdict;
  if (!gap.because.empty() && gap.because != ValidUtf8(verdict.message)) {
    verdict.details.push_back(
        fmt::format("{}it was accepted for another reason: {}", kBaselineMark, gap.because));
    return;
  }
  result.standing = Standing::kKnown;
  result.from_baseline = true;
  if (!gap.note.empty()) verdict.details.push_back(std::string(kBaselineMark) + gap.note);
}

void NoteTimesThatTellNothing(const Baseline& baseline, Run& run) {
  struct Counts {
    int64_t timed = 0, noisy = 0, untimed = 0, unmatched = 0;
  };
  std::map<std::string, Counts> devices;
  for (const Result& result : run.results) {
    Counts& counts = devices[result.device];
    if (const std::optional<KernelTime>& time = result.kernel_seconds) {
      ++counts.timed;
      counts.unmatched += !baseline.times.empty() && !result.baseline_seconds ? 1 : 0;
      counts.noisy += ComparePace(result.baseline_seconds.value_or(*time), *time) == Pace::kTooNoisy ? 1 : 0;
    } else if (!baseline.times.empty() && result.verdict.status == Status::kPass) {
      counts.untimed += baseline.times.contains(baseline.KeyFor(result)) ? 1 : 0;
    }
  }
  for (const auto& [device, counts] : devices) {
    if (counts.noisy > 0) {
      run.notes.push_back(fmt::format("{}{} is too noisy to tell a slowdown of 20% in {} of {}", kTimesMark,
                                      device, WithCommas(counts.noisy), Counted(counts.timed, "time")));
    }
    if (counts.unmatched > 0) {
      run.notes.push_back(
          fmt::format("{}the baseline has none for {} of {} on {}, so no slowdown of theirs would show",
                      kTimesMark, WithCommas(counts.unmatched), Counted(counts.timed, "variant"), device));
    }
    if (counts.untimed > 0) {
      run.notes.push_back(
          fmt::format("{}this run has none to hold against the baseline's {} on {}; --time measures them",
                      kTimesMark, WithCommas(counts.untimed), device));
    }
  }
}

void UpdateTime(const KernelTime& time, const VariantKey& key, Baseline& baseline) {
  const auto [known, is_new] = baseline.times.try_emplace(key, time);
  // One noisy night would blind all the nights after it.
  const bool blurs =
      IsNoisy(time) && !IsNoisy(known->second) && ComparePace(known->second, time) == Pace::kTooNoisy;
  if (!blurs) known->second = time;
}

}  // namespace

void ApplyBaseline(const Baseline& baseline, Result& result) {
  result.baseline_seconds.reset();
  if (result.kernel_seconds) {
    const auto before = baseline.times.find(baseline.KeyFor(result));
    if (before != baseline.times.end()) result.baseline_seconds = before->second;
  }
  if (SettledByExpect(result)) return;
  result.standing = Standing::kPlain;
  result.from_baseline = false;
  EraseBaselineLines(result.verdict.details);
  if (result.verdict.left_out && !result.verdict.failed()) {
    const auto gap = baseline.gaps.find(baseline.KeyFor(result));
    if (gap != baseline.gaps.end()) return AcceptGap(gap->second, result);
  }
  if (baseline.failures.empty()) return;
  VariantKey key = baseline.KeyFor(result);
  // An entry that names no params covers a failure at any, but only a pass at the case's own shows it fixed.
  if (result.verdict.failed() && !baseline.failures.contains(key)) {
    for (const auto& param : result.set_params) key.knobs.erase(param.first);
  }
  const auto known = baseline.failures.find(key);
  if (known != baseline.failures.end()) SetStanding(known->second, result);
}

void ApplyBaseline(const Baseline& baseline, Run& run) {
  EraseBaselineLines(run.notes);
  for (Result& result : run.results) ApplyBaseline(baseline, result);
  NoteTimesThatTellNothing(baseline, run);
  for (const auto& [device, drivers] : DriversOf(run)) {
    const auto before = baseline.drivers.find(device);
    if (before == baseline.drivers.end()) continue;
    for (const std::string& driver : drivers) {
      if (before->second.contains(driver)) continue;
      run.notes.push_back(fmt::format("{}the driver of {} changed from {} to {}", kBaselineMark, device,
                                      Join({before->second.begin(), before->second.end()}, " and "), driver));
    }
  }
}

void UpdateBaseline(const Run& run, Baseline& baseline) {
  for (auto& [device, drivers] : DriversOf(run)) baseline.drivers[device] = std::move(drivers);
  for (const Result& result : run.results) {
    const VariantKey key = baseline.KeyFor(result);
    if (result.kernel_seconds) UpdateTime(*result.kernel_seconds, key, baseline);
    if (result.verdict.left_out && !result.verdict.failed()) {
      baseline.gaps[key].because = ValidUtf8(result.verdict.message);
    } else if (result.verdict.status != Status::kError) {
      baseline.gaps.erase(key);
    }
    const auto known = baseline.failures.find(key);
    if (result.verdict.failed() && !SettledByExpect(result)) {
      Baseline::Failure& failure = baseline.failures[key];
      // One night's luck, good or bad, does not show that a flake has become steady.
      failure.flaky |= result.verdict.status == Status::kFlaky;
      if (failure.cause || known == baseline.failures.end()) failure.cause = result.verdict.cause;
    } else if (known != baseline.failures.end() && result.verdict.survived() && !known->second.flaky) {
      baseline.failures.erase(known);
    }
  }
}

}  // namespace kcheck
