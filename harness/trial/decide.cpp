#include "harness/trial/decide.h"

#include <algorithm>

#include "core/error.h"

namespace kcheck {
namespace {

// A shared program or a cache is blamed only if the variant passes this many runs alone, and fails this many
// with it. A flaky kernel does both less than once in 1,000, whatever its rate of failure.
constexpr int kRunsToClear = 5;

bool HasAnswer(const Attempt& attempt) { return attempt.verdict.failed() || attempt.verdict.survived(); }

Attempt TryOnce(Subject& subject, Conditions conditions) {
  const auto attempt = [&] {
    return Guarded([&] { return subject.Try(conditions); },
                   [](const char* why) { return Attempt{ErrorVerdict(why)}; });
  };
  Attempt first = attempt();
  return first.lost ? attempt() : std::move(first);
}

Attempt AsFlake(Attempt failure) {
  failure.verdict.status = Status::kFlaky;
  failure.verdict.details.emplace_back("it comes and goes: the same job also passed in another worker");
  return failure;
}

// After a failure, `passed` was its first run alone.
Attempt ClearOrCallFlake(Subject& subject, Attempt failure, Attempt passed) {
  if (!failure.assisted) return AsFlake(std::move(failure));
  for (int run = 1; run < kRunsToClear; ++run) {
    Attempt alone = TryOnce(subject, Conditions::kUncached);
    if (!alone.verdict.survived()) return AsFlake(std::move(alone.verdict.failed() ? alone : failure));
  }
  for (int run = 0; run < kRunsToClear; ++run) {
    if (!TryOnce(subject, Conditions::kAsAtFirst).verdict.failed()) return AsFlake(std::move(failure));
  }
  return passed;
}

// Two processes that write the very same wrong bytes show that neither process is the cause.
bool IsWrongInSameWay(const Outcome& first, const Outcome& second) {
  const auto same = [](const Blob& a, const Blob& b) { return a && b ? *a == *b : a == b; };
  return second.only_wrong_values() &&
         std::ranges::equal(first.faults, second.faults, {}, &BufferFault::buffer, &BufferFault::buffer) &&
         std::ranges::all_of(first.faults, [&](const BufferFault& fault) {
           return same(first.outputs.at(fault.buffer), second.outputs.at(fault.buffer));
         });
}

Attempt Confirm(Subject& subject, Attempt failure, const TrialRules& rules) {
  if (rules.reuses_workers && rules.confirmations == 1 && !failure.assisted &&
      failure.outcome.only_wrong_values()) {
    Attempt again = TryOnce(subject, Conditions::kOtherWorker);
    if (again.verdict.survived()) return AsFlake(std::move(failure));
    if (again.verdict.failed() && IsWrongInSameWay(failure.outcome, again.outcome)) return again;
  }
  for (int run = 0; run < rules.confirmations; ++run) {
    Attempt again = TryOnce(subject, run == 0 ? Conditions::kUncached : Conditions::kAlone);
    if (again.verdict.survived()) {
      return run == 0 ? ClearOrCallFlake(subject, std::move(failure), std::move(again))
                      : AsFlake(std::move(failure));
    }
    if (!HasAnswer(again)) {
      if (run == 0)
        failure.verdict.details.push_back("seen once; the run to confirm it gave: " + again.verdict.message);
      return failure;
    }
    if (run == 0) failure = std::move(again);
  }
  Guarded([&] { subject.Explain(failure); }, [](const char* /*why*/) {});
  return failure;
}

Attempt Repeat(Subject& subject, Attempt passed, const TrialRules& rules) {
  for (int run = 0; run < rules.repeats; ++run) {
    Attempt again = TryOnce(subject, rules.reuses_workers ? Conditions::kUsual : Conditions::kAlone);
    if (again.verdict.failed()) return AsFlake(std::move(again));
    if (!HasAnswer(again)) return again;
  }
  return passed;
}

}  // namespace

Attempt Decide(Subject& subject, const TrialRules& rules) {
  const Conditions alone = rules.uncached ? Conditions::kUncached : Conditions::kAlone;
  Attempt first = TryOnce(subject, rules.probe && !rules.reuses_workers ? alone : Conditions::kUsual);
  if (first.settled || !HasAnswer(first)) return first;
  if (!first.verdict.failed()) return Repeat(subject, std::move(first), rules);
  return rules.probe ? std::move(first) : Confirm(subject, std::move(first), rules);
}

}  // namespace kcheck
