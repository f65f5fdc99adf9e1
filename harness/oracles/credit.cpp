#include "harness/oracles/credit.h"

#include <fmt/core.h>

#include <algorithm>

#include "harness/oracles/rounds.h"

namespace kcheck {

Credit CreditOf(Job job, const Runners& runners) {
  const Emulated usual = runners.emulate(job, 1);
  Credit credit{.is_known = !usual.runs.empty(), .has_finding = !usual.findings.empty()};
  for (size_t i = 0; credit.is_known && i < job.buffers.size(); ++i) {
    const Buffer& buffer = job.buffers[i];
    if (!IsInput(buffer.role) || buffer.type.count() == 0) continue;
    const Fill fill = job.rounds[0].fills[i];
    const Tensor values = Materialize(buffer.type, fill);
    for (const int64_t end : {int64_t{0}, buffer.type.count() - 1}) {
      // Both ways, since a clamp or a maximum hides one. It is far beyond the usual inputs, and fits a char.
      const auto changes_nothing = [&](double value) {
        std::string bytes = *values.data;
        KcStore(ToPortable(buffer.type.element), bytes.data(), end, value);
        job.rounds[0].fills[i] = {.data = MakeBlob(std::move(bytes))};
        const Emulated changed = runners.emulate(job, 1);
        return !changed.runs.empty() && AreSame(changed.runs[0], usual.runs[0]);
      };
      if (changes_nothing(127) && changes_nothing(-127))
        credit.ignored.insert(fmt::format("the {} element of {}", end == 0 ? "first" : "last", buffer.name));
    }
    job.rounds[0].fills[i] = fill;
  }
  return credit;
}

std::string WhyDiscredited(const Credit& credit, std::span<const Credit> rivals) {
  for (const Credit& rival : rivals) {
    if (!rival.is_known) continue;
    if (credit.has_finding) return "fail on the emulator";
    if (!std::ranges::includes(credit.ignored, rival.ignored)) continue;
    for (const std::string& end : credit.ignored) {
      if (!rival.ignored.contains(end)) return "ignore " + end;
    }
  }
  return {};
}

}  // namespace kcheck
