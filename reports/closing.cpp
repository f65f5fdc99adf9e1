#include "reports/closing.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "reports/summary.h"

namespace kcheck {
namespace {

constexpr size_t kMostNextSteps = 8;

bool IsNewFailure(const Result& result) {
  return result.verdict.failed() && result.standing != Standing::kKnown;
}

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

std::string StepForGroup(const Run& run, const FailureGroup& group, const Path& out) {
  const Result& first = run.results[group.members.front()];
  const std::string what = fmt::format("{} on {} ({})", first.test, first.device, Name(*first.verdict.cause));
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
  return fmt::format(
      "{}: {}read {}", what,
      group.members.size() > 1 ? fmt::format("{} variants fail alike; ", group.members.size()) : "",
      (first.dump.empty() ? out / "report.html" : out / first.dump / "REPORT.md").string());
}

std::vector<std::string> NextSteps(const Run& run, const Path& out) {
  std::vector<std::string> steps;
  for (const FailureGroup& group : run.groups) {
    const auto is_new = [&](size_t member) { return IsNewFailure(run.results[member]); };
    if (std::any_of(group.members.begin(), group.members.end(), is_new))
      steps.push_back(StepForGroup(run, group, out));
  }
  if (steps.size() > kMostNextSteps) {
    const size_t more = steps.size() - kMostNextSteps;
    steps.resize(kMostNextSteps);
    steps.push_back(fmt::format("and {} more: see {}", more, (out / "report.html").string()));
  }
  const auto add = [&](int64_t count, std::string_view advice) {
    if (count > 0) steps.push_back(fmt::format("{} {}", Counted(count, "result"), advice));
  };
  add(CountStatus(run, Status::kError),
      "could not be had: mend what the ERROR lines name, then run again with --resume");
  add(CountResults(run, [](const Result& result) { return result.standing == Standing::kFixed; }),
      "no longer failed: remove the `expect:`, or update the baseline");
  add(CountStatus(run, Status::kRisk),
      "may fail on the board: run there, or take the safe size that is given");
  add(CountResults(run,
                   [](const Result& result) {
                     return result.verdict.status == Status::kPass &&
                            result.verdict.numerics == Numerics::kUnchecked &&
                            result.verdict.unchecked_because.empty();
                   }),
      "passed with no numbers compared: add a `reference:` where the test is a kernel");
  add(CountResults(run, [](const Result& result) { return !result.verdict.unchecked_because.empty(); }),
      "passed a check that could not have failed: choose a `fill` or a `tolerance` that tells right from "
      "wrong");
  if (CountResults(run, HasRun) == 0)
    steps.emplace_back("nothing ran, which is not a pass: check the devices, --filter and `requires:`");
  return steps;
}

std::string Tally(const Run& run) {
  const int64_t predicted =
      CountResults(run, [](const Result& result) { return result.verdict.evidence == Evidence::kPredicted; });
  return Headline(run.results) +
         (predicted > 0 ? fmt::format(" ({} predicted, not run on the board)", WithCommas(predicted)) : "");
}

}  // namespace

int ExitCode(const Run& run) {
  if (CountResults(run, IsNewFailure) > 0) return 1;
  return !run.complete || CountStatus(run, Status::kError) > 0 || CountResults(run, HasRun) == 0 ? 3 : 0;
}

std::string ClosingWords(const Run& run, const Path& out, double seconds) {
  std::string text = "\n";
  const std::vector<std::string> steps = NextSteps(run, out);
  if (!steps.empty()) text += fmt::format("Next:\n  {}\n", Join(steps, "\n  "));
  for (const std::string& note : run.notes) text += "Note: " + note + "\n";
  return Printable(text + fmt::format("{} in {}{}. Report: {}\n", Tally(run), Duration(seconds),
                                      run.complete ? "" : "; the run is incomplete",
                                      (out / "report.html").string()));
}

}  // namespace kcheck
