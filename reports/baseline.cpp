// Sorts a run's results into new, known and fixed, and brings a baseline up to date.
#include "reports/baseline.h"

#include <fmt/core.h>

#include "core/files.h"
#include "core/text.h"

namespace kcheck {
namespace {

// Marks what a baseline wrote into a run, so that applying another replaces it.
constexpr std::string_view kBaselineMark = "baseline: ";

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
  std::erase_if(lines, [](const std::string& line) { return line.starts_with(kBaselineMark); });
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

}  // namespace

void ApplyBaseline(const Baseline& baseline, Result& result) {
  if (SettledByExpect(result)) return;
  result.standing = Standing::kPlain;
  result.from_baseline = false;
  EraseBaselineLines(result.verdict.details);
  if (baseline.failures.empty()) return;
  const auto known = baseline.failures.find(KeyOf(result));
  if (known != baseline.failures.end()) SetStanding(known->second, result);
}

void ApplyBaseline(const Baseline& baseline, Run& run) {
  EraseBaselineLines(run.notes);
  for (Result& result : run.results) ApplyBaseline(baseline, result);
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
    const VariantKey key = KeyOf(result);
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
