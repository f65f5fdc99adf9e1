// Holds a result against its test's `expect:`.
#pragma once

#include "core/test.h"
#include "harness/targets/catalog.h"

namespace kcheck {

// The expectations of a test that apply to one target.
class Expectations {
 public:
  Expectations(const Test& test, const Target& target, TargetCatalog& catalog);

  bool ExpectsFlake(const Schedule& schedule) const;
  Standing StandingOf(const Verdict& verdict, const Schedule& schedule) const;

 private:
  // The first that applies; null where none does.
  const Expectation* For(const Schedule& schedule) const;

  const Space& space_;
  std::vector<const Expectation*> applicable_;
};

}  // namespace kcheck
