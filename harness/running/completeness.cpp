#include "harness/running/completeness.h"

#include <fmt/core.h>

#include <algorithm>
#include <set>

#include "core/text.h"
#include "harness/running/identity.h"

namespace kcheck {

void KeepUnreachable(const std::vector<Assignment>& assignments, const RunSettings& settings, ResultLog& log,
                     Run& run) {
  std::map<std::string, int64_t> kept;
  for (const Assignment& assignment : assignments) {
    const PlannedTest& planned = *assignment.planned;
    for (const std::string& device : assignment.unreachable) {
      if (!log.HasEarlier(device) || !planned.test.unsupported.empty() || RunsUsersProgram(planned.test))
        continue;
      const std::string test_identity = TestIdentity(planned);
      for (const Schedule& schedule : planned.variants) {
        Result wanted = BlankResult(planned.test, schedule, device);
        wanted.identity =
            Guarded([&] { return WorkIdentity(MakeVariant(planned.test, schedule), test_identity); },
                    [](const char* /*why*/) { return std::string(); });
        std::optional<Result> earlier = log.Earlier(wanted);
        if (!earlier) continue;
        settings.apply_baseline(*earlier);
        log.Resume(*earlier);
        ++kept[device];
      }
    }
  }
  for (const auto& [device, count] : kept) {
    run.notes.push_back(
        fmt::format("{} of '{}' stand from the earlier run; whether its driver has changed is not known",
                    Counted(count, "result"), device));
  }
}

void Gather(const std::vector<Assignment>& assignments, bool interrupted, ResultLog& log, Run& run) {
  std::vector<VariantKey> keys;
  int64_t planned = 0, done = 0, unrun_tests = 0;
  for (const Assignment& assignment : assignments) {
    const auto take = [&](const std::string& device) {
      keys.clear();
      for (const Schedule& schedule : assignment.planned->variants)
        keys.push_back(KeyOf(BlankResult(assignment.planned->test, schedule, device)));
      std::vector<Result> results = log.Take(keys);
      std::ranges::move(results, std::back_inserter(run.results));
      return std::ssize(results);
    };
    for (const Target* target : assignment.targets) {
      const int64_t count = take(target->name());
      planned += std::ssize(assignment.planned->variants);
      done += count;
      unrun_tests += count == 0 ? 1 : 0;
    }
    for (const std::string& device : assignment.unreachable) take(device);
    if (!assignment.planned->coverage.empty())
      run.notes.push_back(assignment.planned->test.name + ": " + assignment.planned->coverage);
  }

  const int64_t left_out =
      std::ranges::count_if(run.results, [](const Result& result) { return result.verdict.left_out; });
  if (left_out > 0)
    run.notes.push_back(Counted(left_out, "part") + " could not be checked; the reports say why");
  if (log.resumed() > 0)
    run.notes.push_back(Counted(log.resumed(), "result") + " came from the run that this one resumes");
  if (const int64_t outside = log.only_earlier(); outside > 0) {
    run.notes.push_back(
        fmt::format("{} of an earlier run, outside this one, stay in results.jsonl for a later --resume",
                    Counted(outside, "result")));
  }
  if (done < planned) {
    run.notes.push_back(fmt::format(
        "{} with {} of {} planned results not run{}; --resume goes on from here",
        interrupted ? "interrupted" : "the time budget ran out", WithCommas(planned - done),
        WithCommas(planned), unrun_tests > 0 ? ", among them all of " + Counted(unrun_tests, "test") : ""));
  }
  run.planned = planned;
  run.complete &= !interrupted && unrun_tests == 0 && (done == planned || run.shards == 1);
  run.only_left_out = run.complete && left_out > 0;
  run.complete &= left_out == 0;
}

}  // namespace kcheck
