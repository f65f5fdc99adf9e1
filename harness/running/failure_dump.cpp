#include "harness/running/failure_dump.h"

#include <algorithm>

#include "harness/loading/profile_file.h"
#include "reports/dump.h"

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

std::string DumpFailure(const Result& result, const Trial& trial, const Variant& variant,
                        const Target& target, const Path& out) {
  Dump dump{.result = result, .profile = target.profile, .outcome = trial.outcome};
  if (std::holds_alternative<WholeProgram>(variant.test->subject)) return WriteDump(dump, out);

  dump.job = trial.job;
  dump.compared = trial.compared;
  const bool kernel_ran =
      *result.verdict.cause >= Cause::kCrash || result.verdict.cause == Cause::kOutOfResources;
  // Where the numbers were never reached, the exact round is the sharper test of a fix.
  const Rounds& rounds = trial.job.rounds;
  const auto exact =
      std::find_if(rounds.begin(), rounds.end(), [](const Round& round) { return round.exact_sums; });
  dump.job.rounds = {!kernel_ran && exact != rounds.end() ? *exact : rounds.at(trial.outcome.round)};
  if (!kernel_ran) WithholdUsersData(variant, dump);
  dump.on_profile = target.is_predicted() && trial.outcome.clean();
  if (target.is_predicted() && !dump.on_profile) dump.profile = target.device->profile();
  dump.profile_yaml = ProfileYaml(dump.profile);
  return WriteDump(dump, out);
}

}  // namespace kcheck
