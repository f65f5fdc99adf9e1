#include "reports/closing.h"

#include <fmt/core.h>

#include <algorithm>
#include <map>
#include <set>

#include "core/text.h"
#include "reports/summary.h"
#include "reports/times.h"

namespace kcheck {
namespace {

constexpr size_t kMostNextSteps = 8;
constexpr size_t kMostTimeLines = 20;

bool IsNewFailure(const Result& result) {
  return result.verdict.failed() && result.standing != Standing::kKnown;
}

bool IsSlower(const Result& result) { return CategoryOf(result) == Category::kSlower; }

bool HasRun(const Result& result) {
  return result.verdict.status != Status::kSkip && result.verdict.status != Status::kError;
}

template <typename Predicate>
int64_t CountResults(const Run& run, Predicate predicate) {
  return std::count_if(run.results.begin(), run.results.end(), predicate);
}

int64_t CountStatus(const Run& run, Status status) {
  return CountResults(run, [&](const Result& result) {
    return result.verdict.status == status && result.standing != Standing::kKnown;
  });
}

// For failures or risks that are alike.
std::string StepForGroup(const Run& run, const FailureGroup& group, const Path& out) {
  const auto has_own_dump = [&](size_t member) { return run.results[member].dump_of.empty(); };
  const auto shown = std::ranges::find_if(group.members, has_own_dump);
  const Result& first = run.results[shown != group.members.end() ? *shown : group.members.front()];
  const std::string what =
      fmt::format("{} on {} ({}{})", first.test, first.device, first.verdict.failed() ? "" : "a risk of ",
                  Name(*first.verdict.cause));
  if (const int64_t unknown =
          std::ranges::count_if(GroupByFault(first.verdict.findings),
                                [](const auto& fault) { return fault[0]->fails() && !fault[0]->known; });
      first.is_program && unknown > 0 && !first.diagnosis) {
    return fmt::format("{}: mend {}, or accept {} with --baseline FILE --update-baseline", what,
                       Counted(unknown, "new fault"), unknown == 1 ? "it" : "them");
  }
  if (first.voted && first.verdict.cause == Cause::kWrongResult)
    return what + ": its variants disagree; add a `reference:` to learn which are right";
  if (group.members.size() > 1 && !group.where.empty()) {
    return fmt::format("{}: {} variants fail alike; keep them out with  where: [\"{}\"]", what,
                       group.members.size(), group.where);
  }
  if (group.members.size() == 1 && first.diagnosis && !first.diagnosis->fixes.empty()) {
    std::string settings;
    for (const auto& [name, value] : first.diagnosis->fixes[0].changes)
      settings += " --set " + ShellQuote(name + "=" + ToString(value));
    return fmt::format("{}: change the schedule; try it with --filter {}{}", what, ShellQuote(first.test),
                       settings);
  }
  const std::string alike = fmt::format("{} {} {}; ", group.members.size(),
                                        first.is_of_bare_source() ? "of the file's tests" : "variants",
                                        first.verdict.failed() ? "fail alike" : "have it");
  return fmt::format("{}: {}read {}", what, group.members.size() > 1 ? alike : "",
                     (first.dump.empty() ? out / "report.html" : out / first.dump / "REPORT.md").string());
}

// The groups of new failures, and then those of risks. Tests that share a dump are one group.
std::vector<FailureGroup> GroupsToMend(const Run& run) {
  std::vector<FailureGroup> groups;
  std::map<std::string, size_t> by_key;
  const auto add = [&](const std::string& key, const FailureGroup& group) {
    const auto [known, is_new] = by_key.try_emplace(key, groups.size());
    if (is_new || key.empty()) return groups.push_back(group);
    std::ranges::copy(group.members, std::back_inserter(groups[known->second].members));
  };
  for (const FailureGroup& group : run.groups) {
    if (std::ranges::any_of(group.members, [&](size_t member) { return IsNewFailure(run.results[member]); }))
      add(run.results[group.members.front()].dump, group);
  }
  for (size_t i = 0; i < run.results.size(); ++i) {
    const Result& risk = run.results[i];
    if (CategoryOf(risk) != Category::kRisk || !risk.verdict.cause || (!risk.diagnosis && risk.dump.empty()))
      continue;
    add(risk.is_of_bare_source()
            ? risk.dump
            : Join({risk.case_file, risk.test, risk.device, std::string(Name(*risk.verdict.cause))}, "\n"),
        {.members = {i}});
  }
  return groups;
}

std::vector<std::string> NextSteps(const Run& run, const Path& out) {
  std::vector<std::string> steps;
  for (const FailureGroup& group : GroupsToMend(run)) steps.push_back(StepForGroup(run, group, out));
  if (steps.size() > kMostNextSteps) {
    const size_t more = steps.size() - kMostNextSteps;
    steps.resize(kMostNextSteps);
    steps.push_back(fmt::format("and {} more: see {}", more, (out / "report.html").string()));
  }
  const auto add = [&](int64_t count, std::string_view advice) {
    if (count > 0) steps.push_back(fmt::format("{} {}", Counted(count, "result"), advice));
  };
  add(CountResults(run, IsSlower),
      "took longer than the baseline's time: find what changed, or accept it with --update-baseline");
  add(CountStatus(run, Status::kError),
      "could not be had: mend what the ERROR lines name, then run again with --resume");
  add(CountResults(run, HasUnacceptedGap),
      "could not be checked there: to accept that, add --baseline FILE --update-baseline");
  add(CountResults(run, [](const Result& result) { return result.standing == Standing::kFixed; }),
      "no longer failed: remove the `expect:`, or update the baseline");
  add(CountStatus(run, Status::kRisk),
      "may fail on the board: run there, or take the safe size or the fix that is given");
  add(CountResults(run,
                   [](const Result& result) {
                     return result.verdict.status == Status::kPass && !result.is_program &&
                            result.verdict.numerics == Numerics::kUnchecked &&
                            result.verdict.unchecked_because.empty();
                   }),
      "passed with no numbers compared: add a `reference:`");
  add(CountResults(run, [](const Result& result) { return !result.verdict.unchecked_because.empty(); }),
      "passed a check that could not have failed: choose a `fill` or a `tolerance` that tells right from "
      "wrong");
  if (CountResults(run, HasRun) == 0)
    steps.emplace_back("nothing ran, which is not a pass: check the devices, --filter and `requires:`");
  return steps;
}

// Times come after all the verdicts, so the lines that were shown as the run went on have none.
std::string TimesSection(const Run& run, const Path& out) {
  std::vector<std::string> lines;
  for (const Result& result : run.results) {
    const bool failed_late = result.verdict.status == Status::kFlaky &&
                             Contains(Join(result.verdict.details, "\n"), kFailedWhileTimed);
    if (IsSlower(result) || failed_late)
      lines.push_back(WithVerdict(
          fmt::format("{} {} on {}", failed_late ? "FLAKY " : "SLOWER", VariantName(result), result.device),
          result));
  }
  const std::vector<Fastest> fastest = FastestOfEachTest(run.results);
  for (const bool of_sweep : {true, false}) {
    for (const Fastest& each : fastest) {
      if ((each.among > 1) == of_sweep) lines.push_back(FastestInWords(each, run.results));
    }
  }
  if (lines.size() > kMostTimeLines) {
    const size_t more = lines.size() - kMostTimeLines;
    lines.resize(kMostTimeLines);
    lines.push_back(fmt::format("and {} more: see {}", more, (out / "report.html").string()));
  }
  size_t shown = 0;
  std::set<std::tuple<std::string_view, std::string_view, std::string_view, std::string_view>> kinds;
  for (const Result& result : run.results) {
    if (!result.diagnosis ||
        std::ranges::none_of(result.diagnosis->fixes,
                             [](const Fix& fix) { return fix.kernel_seconds.has_value(); }) ||
        !kinds.emplace(result.case_file, result.test, result.device, result.verdict.signature).second ||
        ++shown > kMostNextSteps) {
      continue;
    }
    lines.push_back(fmt::format("the fixes of {} on {}:", VariantName(result), result.device));
    const std::vector<std::string> advice = DiagnosisLines(result);
    for (size_t i = 0; i < result.diagnosis->fixes.size(); ++i) lines.push_back("  " + advice[i]);
  }
  return lines.empty() ? "" : fmt::format("Times:\n  {}\n", Join(lines, "\n  "));
}

std::string Tally(const Run& run) {
  const int64_t predicted =
      CountResults(run, [](const Result& result) { return result.verdict.evidence == Evidence::kPredicted; });
  return Headline(run.results) +
         (predicted > 0 ? fmt::format(" ({} predicted, not run on the board)", WithCommas(predicted)) : "");
}

}  // namespace

int ExitCode(const Run& run) {
  if (CountResults(run, IsNewFailure) > 0 || CountResults(run, IsSlower) > 0) return 1;
  return LacksResults(run) || CountStatus(run, Status::kError) > 0 || CountResults(run, HasRun) == 0 ? 3 : 0;
}

std::string ClosingWords(const Run& run, const Path& out, double seconds) {
  std::string text = "\n" + TimesSection(run, out);
  const std::vector<std::string> steps = NextSteps(run, out);
  if (!steps.empty()) text += fmt::format("Next:\n  {}\n", Join(steps, "\n  "));
  for (const std::string& note : run.notes) text += "Note: " + note + "\n";
  return Printable(text + fmt::format("{} in {}{}. Report: {}\n", Tally(run), Duration(seconds),
                                      LacksResults(run) ? "; the run is incomplete" : "",
                                      (out / "report.html").string()));
}

}  // namespace kcheck
