// Gathers the failures of a sweep by signature, and finds the rule that separates each group from the passes.
#include "harness/diagnosis/grouping.h"

#include <map>
#include <tuple>

#include "harness/diagnosis/separating_rule.h"

namespace kcheck {
namespace {

// Each rule reads every pass of its sweep, and nobody reads this many rules for one test.
constexpr int kMostRulesInSweep = 64;

}  // namespace

std::vector<FailureGroup> GroupFailures(const std::vector<Result>& results) {
  struct Sweep {
    std::vector<const KnobValues*> passes;
    std::map<std::pair<std::optional<Cause>, std::string_view>, size_t> groups;
    int rules = 0;
  };
  std::map<std::tuple<std::string_view, std::string_view, std::string_view>, Sweep> sweeps;
  std::vector<FailureGroup> groups;
  for (size_t i = 0; i < results.size(); ++i) {
    const Result& result = results[i];
    const Verdict& verdict = result.verdict;
    Sweep& sweep = sweeps[{result.case_file, result.test, result.device}];
    if (verdict.survived()) sweep.passes.push_back(&result.knobs);
    if (!verdict.failed()) continue;
    const auto [entry, is_new] = sweep.groups.try_emplace({verdict.cause, verdict.signature}, groups.size());
    if (is_new) groups.push_back({result.case_file, result.test, result.device});
    groups[entry->second].members.push_back(i);
  }
  for (FailureGroup& group : groups) {
    Sweep& sweep = sweeps.at({group.case_file, group.test, group.device});
    if (++sweep.rules > kMostRulesInSweep) continue;
    std::vector<const KnobValues*> failures;
    failures.reserve(group.members.size());
    for (const size_t member : group.members) failures.push_back(&results[member].knobs);
    group.where = SeparatingRule(sweep.passes, failures);
  }
  return groups;
}

}  // namespace kcheck
