#include "harness/running/failure_dump.h"

#include <algorithm>

#include "harness/loading/profile_file.h"

namespace kcheck {
namespace {

bool IsUsersData(const Variant& variant, const Fill& fill, size_t buffer) {
  const bool stated = buffer < variant.test->buffers.size() && variant.test->buffers[buffer].fill;
  const bool many = fill.data && std::ssize(*fill.data) > SizeOf(variant.job.buffers[buffer].type.element);
  return !variant.files[buffer].empty() || (stated && many);
}

// A failure that comes before the kernel runs does not depend on the values. Zero is the one integer that is
// safe as any index.
void WithholdUsersData(const Variant& variant, Dump& dump) {
  Round& round = dump.job.rounds[0];
  bool withheld = std::holds_alternative<FileReference>(variant.test->reference);
  for (size_t i = 0; i < round.fills.size(); ++i) {
    if (!IsUsersData(variant, round.fills[i], i)) continue;
    round.fills[i] = IsFloat(dump.job.buffers[i].type.element) ? Fill{.seed = i + 1}
                                                               : Fill{.low = 0, .high = 0, .seed = 1};
    withheld = true;
  }
  if (!withheld) return;
  std::fill(round.accepted.begin(), round.accepted.end(), Accepted());
  dump.compared = false;
  dump.withholds_data = true;
}

}  // namespace

Dump DumpOf(const Result& result, const Attempt& failure, const Variant& variant, const Target& target) {
  Dump dump{.result = result, .profile = target.profile(), .outcome = failure.outcome};
  if (!HasJob(*variant.test)) return dump;

  dump.job = failure.job;
  dump.compared = failure.compared;
  const bool kernel_ran = FactsOf(*result.verdict.cause).Has(CauseFacts::kNeedsData);
  // Where the numbers were never reached, the exact round is the sharper test of a fix.
  const Rounds& rounds = failure.job.rounds;
  const auto exact =
      std::find_if(rounds.begin(), rounds.end(), [](const Round& round) { return round.exact_sums; });
  dump.job.rounds = {!kernel_ran && exact != rounds.end() ? *exact : rounds.at(failure.outcome.round)};
  if (!kernel_ran) WithholdUsersData(variant, dump);
  DumpOrigin origin = target.OriginOf(failure.outcome);
  dump.profile = std::move(origin.profile);
  dump.on_profile = origin.predicted;
  dump.reports_in_log = origin.reports_in_log;
  dump.emulated = origin.emulated;
  dump.device = std::move(origin.device);
  dump.profile_yaml = ProfileYaml(dump.profile);
  return dump;
}

}  // namespace kcheck
