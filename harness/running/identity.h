// Identities of work, on which --resume and the merging of shards rest.
#pragma once

#include <string>
#include <vector>

#include "core/variant.h"
#include "harness/planning/plan.h"

namespace kcheck {

// Hashes a test's knobs and rules, which decide a diagnosis, and the variants that vote where it has no
// reference.
std::string TestIdentity(const PlannedTest& planned);

// Hashes a variant's job, inputs and reference, and kcheck's release.
std::string WorkIdentity(const Variant& variant, const std::string& test_identity);

// Whether the verdict, and not only the job, depends on a program of the user's. What it reads is not
// known, so its results have no identity, and --resume runs it again.
bool RunsUsersProgram(const Test& test);

// A result's identity is the identity of its work, and then that of where it ran. Empty without the first.
inline std::string ResultIdentity(const std::string& work, const std::string& place) {
  return work.empty() ? "" : work + place;
}

// The same for every shard of one run, wherever it is checked out, and only for those. It takes the tests
// before they are split. Making a variant may run a generator, so sources count only `with_sources`.
std::string PlanIdentity(const std::vector<PlannedTest>& tests, const std::vector<std::string>& devices,
                         bool with_sources);

}  // namespace kcheck
