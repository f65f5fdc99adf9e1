// Sorts a run's results into new, known and fixed, and brings a baseline up to date.
#include "reports/baseline.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/files.h"
#include "core/text.h"
#include "reports/known_findings.h"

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

// Whether the run could have failed that way, had the fault still been there.
bool CouldShow(std::optional<Cause> cause, const Result& result) {
  const Verdict& verdict = result.verdict;
  if (verdict.left_out) return false;
  if (cause && !FactsOf(*cause).Has(CauseFacts::kNeedsData)) return true;
  const bool needs_numbers = cause == Cause::kWrongResult && !result.is_program;
  return verdict.unchecked_because.empty() && (!cause || verdict.status != Status::kBuilt) &&
         (!needs_numbers || verdict.numerics == Numerics::kChecked || result.voted);
}

bool IsCured(const Baseline::Failure& known, const Result& result) {
  const Verdict& verdict = result.verdict;
  const bool only_findings = verdict.failed() && !OwnFailureOf(verdict);
  return (verdict.survived() || (only_findings && known.cause)) && !known.flaky &&
         CouldShow(known.cause, result);
}

// What an entry of `failures` accepts of a result that failed.
struct Cover {
  bool own_failure = false;
  std::vector<size_t> findings;
};

Cover CoverOf(const Baseline::Failure& known, const Result& result, const Baseline& baseline) {
  const auto fits = [&](Cause cause) { return known.cause.value_or(cause) == cause; };
  const std::optional<OwnFailure> own = OwnFailureOf(result.verdict);
  Cover cover{.own_failure = own && fits(own->cause)};
  if (cover.own_failure && (known.cause || result.is_program)) return cover;
  for (size_t i = 0; i < result.verdict.findings.size(); ++i) {
    const Finding& finding = result.verdict.findings[i];
    if (finding.fails() && fits(finding.cause) && !IsKnownFinding(baseline, result, finding))
      cover.findings.push_back(i);
  }
  // A program has many kernels, and the entry does not say which it means.
  if (result.is_program && cover.findings.size() > 1) cover.findings.resize(1);
  // A kernel's wrong numbers follow from its finding.
  if (!result.is_program && !cover.findings.empty()) cover.own_failure = true;
  return cover;
}

const Baseline::Failure* FailureFor(const Baseline& baseline, const Result& result) {
  if (baseline.failures.empty()) return nullptr;
  VariantKey key = baseline.KeyFor(result);
  // An entry that names no params covers a failure at any, but only a pass at the case's own shows it fixed.
  if (result.verdict.failed() && !baseline.failures.contains(key)) {
    for (const auto& param : result.set_params) key.knobs.erase(param.first);
  }
  const auto known = baseline.failures.find(key);
  return known == baseline.failures.end() ? nullptr : &known->second;
}

// The verdict names what is new.
void LeadWithNew(bool own_is_new, Verdict& verdict) {
  const Finding& lead = LeadOf(verdict.findings);
  if (lead.known && own_is_new && verdict.also) {
    verdict.cause = verdict.also->cause;
    verdict.message = verdict.signature = verdict.also->message;
    verdict.kernel.clear();
  } else if (verdict.cause != lead.cause || !Contains(verdict.message, MessageOf(lead))) {
    LeadWith(lead, verdict);
  } else {
    return;
  }
  verdict.needed = verdict.limit = std::nullopt;
}

Standing StandingOfFailure(const Baseline::Failure* known, const Baseline& baseline, Result& result) {
  Verdict& verdict = result.verdict;
  const Cover cover = known != nullptr ? CoverOf(*known, result, baseline) : Cover();
  for (const size_t index : cover.findings) verdict.findings[index].known = true;
  const bool own_is_new = OwnFailureOf(verdict) && !cover.own_failure;
  bool is_new = own_is_new;
  if (std::ranges::any_of(verdict.findings, &Finding::fails)) {
    LeadWithNew(own_is_new, verdict);
    is_new |= !LeadOf(verdict.findings).known;
  }
  if (known != nullptr && (cover.own_failure || !cover.findings.empty())) {
    if (!known->note.empty()) verdict.details.push_back(std::string(kBaselineMark) + known->note);
  } else if (known != nullptr && known->cause && is_new) {
    verdict.details.push_back(fmt::format("{}it used to fail with {}", kBaselineMark, Name(*known->cause)));
  }
  return is_new ? Standing::kPlain : Standing::kKnown;
}

// Why some of it was not checked, where a baseline can accept that.
std::optional<std::string> GapOf(const Verdict& verdict) {
  if (!verdict.left_out || (verdict.failed() && verdict.gap.empty())) return std::nullopt;
  return ValidUtf8(verdict.failed() ? verdict.gap : verdict.message);
}

bool AcceptsGap(const Baseline& baseline, Result& result) {
  Verdict& verdict = result.verdict;
  const std::optional<std::string> why = GapOf(verdict);
  const auto known = why ? baseline.gaps.find(baseline.KeyFor(result)) : baseline.gaps.end();
  if (known == baseline.gaps.end()) return false;
  const Baseline::Gap& gap = known->second;
  if (!gap.because.empty() && gap.because != why) {
    verdict.details.push_back(
        fmt::format("{}it was accepted for another reason: {}", kBaselineMark, gap.because));
    return false;
  }
  if (!gap.note.empty()) verdict.details.push_back(std::string(kBaselineMark) + gap.note);
  return true;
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

void UpdateFailure(const Result& result, const VariantKey& key, Baseline& baseline) {
  const Verdict& verdict = result.verdict;
  const bool is_news = verdict.failed() && !SettledByExpect(result);
  const auto known = baseline.failures.find(key);
  if (!is_news) {
    if (known != baseline.failures.end() && verdict.survived() && IsCured(known->second, result))
      baseline.failures.erase(known);
    return;
  }
  if (known != baseline.failures.end()) {
    const Baseline::Failure failure = known->second;
    const Cover cover = CoverOf(failure, result, baseline);
    // The user accepts any failure of this kernel.
    if (!failure.cause && !result.is_program) {
      known->second.flaky |= verdict.status == Status::kFlaky;
      return;
    }
    for (const size_t index : cover.findings) {
      Baseline::KnownFinding& entry = AddKnownFinding(result, verdict.findings[index], baseline);
      if (entry.note.empty()) entry.note = failure.note;
      if (failure.flaky) entry.seen.clear();
      if (!verdict.also) entry.was = key;
    }
    if ((!cover.findings.empty() && !verdict.also) || IsCured(failure, result))
      baseline.failures.erase(known);
  }
  for (const Finding& finding : verdict.findings) {
    if (finding.fails() && !IsKnownFinding(baseline, result, finding))
      AddKnownFinding(result, finding, baseline);
  }
  if (const std::optional<OwnFailure> own = OwnFailureOf(verdict)) {
    const auto [entry, is_new] = baseline.failures.try_emplace(key);
    // One night's luck, good or bad, does not show that a flake has become steady.
    entry->second.flaky |= verdict.status == Status::kFlaky;
    if (entry->second.cause || is_new) entry->second.cause = own->cause;
  }
}

}  // namespace

void ApplyBaseline(const Baseline& baseline, Result& result) {
  result.baseline_seconds.reset();
  if (result.kernel_seconds) {
    const auto before = baseline.times.find(baseline.KeyFor(result));
    if (before != baseline.times.end()) result.baseline_seconds = before->second;
  }
  Verdict& verdict = result.verdict;
  const bool expected = SettledByExpect(result);
  for (Finding& finding : verdict.findings)
    finding.known =
        expected ? result.standing == Standing::kKnown : IsKnownFinding(baseline, result, finding);
  EraseBaselineLines(verdict.details);
  const bool accepts_gap = !(expected && !verdict.failed()) && AcceptsGap(baseline, result);
  result.gap_accepted = accepts_gap && verdict.failed();
  if (expected) return;
  const Baseline::Failure* known = FailureFor(baseline, result);
  if (verdict.failed()) {
    result.standing = StandingOfFailure(known, baseline, result);
  } else if (accepts_gap) {
    result.standing = Standing::kKnown;
  } else {
    const bool fixed = (known != nullptr && IsCured(*known, result)) || ClearsKnownFinding(baseline, result);
    result.standing = fixed ? Standing::kFixed : Standing::kPlain;
  }
  result.from_baseline = result.standing != Standing::kPlain;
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
    if (const std::optional<std::string> why = GapOf(result.verdict)) {
      baseline.gaps[key].because = *why;
    } else if (result.verdict.status != Status::kError) {
      baseline.gaps.erase(key);
    }
    UpdateFailure(result, key, baseline);
  }
  DropClearedFindings(run, baseline);
}

}  // namespace kcheck
