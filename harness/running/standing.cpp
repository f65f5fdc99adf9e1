#include "harness/running/standing.h"

#include <fnmatch.h>

namespace kcheck {

Expectations::Expectations(const Test& test, const Target& target, TargetCatalog& catalog)
    : space_(test.space) {
  for (const Expectation& expected : test.expectations) {
    // Every board's GPU is `gpu` to itself, so a pattern may also name it as its driver does.
    if (expected.device.empty() || catalog.Selects(expected.device, test.folder, target) ||
        fnmatch(expected.device.c_str(), target.profile().name.c_str(), FNM_CASEFOLD) == 0) {
      applicable_.push_back(&expected);
    }
  }
}

const Expectation* Expectations::For(const Schedule& schedule) const {
  for (const Expectation* expected : applicable_) {
    if (!expected->when || expected->when->Evaluate(space_.Bind(schedule)) != 0) return expected;
  }
  return nullptr;
}

bool Expectations::ExpectsFlake(const Schedule& schedule) const {
  const Expectation* expected = For(schedule);
  return expected != nullptr && expected->status == Status::kFlaky;
}

Standing Expectations::StandingOf(const Verdict& verdict, const Schedule& schedule) const {
  const Expectation* expected = For(schedule);
  if (expected == nullptr || expected->status == Status::kPass || expected->status == Status::kBuilt)
    return Standing::kPlain;
  // One that is expected must not hide a finding of another cause.
  const auto is_other = [&](const Finding& finding) {
    return finding.fails() && finding.cause != expected->cause;
  };
  if (verdict.status == expected->status &&
      (!expected->cause ||
       (expected->cause == verdict.cause && std::ranges::none_of(verdict.findings, is_other))))
    return Standing::kKnown;
  // A flake may well pass, and a check that could not have failed shows no cure.
  const bool cured =
      verdict.succeeded() && expected->status != Status::kFlaky && verdict.unchecked_because.empty();
  return cured ? Standing::kFixed : Standing::kPlain;
}

}  // namespace kcheck
