#include "harness/targets/emulator_target.h"

#include <fmt/format.h>

#include "core/digest.h"
#include "core/version.h"
#include "devices/emulated_device.h"
#include "harness/targets/kinds.h"
#include "harness/targets/program_verdict.h"

namespace kcheck {
namespace {

void NoteWidths(const Outcome& outcome, Verdict& verdict) {
  if (!verdict.failed() || outcome.wrong_widths.empty()) return;
  const std::string wrong = fmt::format("with sub-groups of {}", fmt::join(outcome.wrong_widths, " or "));
  if (outcome.right_widths.empty()) {
    verdict.details.push_back(fmt::format("it requires no width, and fails {}", wrong));
    return;
  }
  verdict.status = Status::kRisk;
  verdict.also.reset();
  for (Finding& finding : verdict.findings) finding.status = Status::kRisk;
  verdict.message = fmt::format("{}: {}", wrong, verdict.message);
  verdict.details.push_back(
      fmt::format("it is right with sub-groups of {}, but requires no width, so the board's compiler chooses",
                  fmt::join(outcome.right_widths, " or ")));
}

}  // namespace

std::string EmulatorTarget::Driver() const { return fmt::format("kcheck emulator {}", Version()); }

std::string EmulatorTarget::Identity() const { return Digest().AddFile(EmulatorLibrary()).Hex(); }

Verdict EmulatorTarget::Judge(const Job& job, const Outcome& outcome, const Experiment& experiment) const {
  if (outcome.findings.empty() && !outcome.unsupported.empty()) return SkipForLack(outcome.unsupported);
  // No kernel can bring the emulator down, so that is a fault of its own.
  if (outcome.findings.empty() && outcome.end == Outcome::End::kDied && outcome.phase != Phase::kBuild) {
    return {.status = Status::kError,
            .message = fmt::format("the emulator {} in {}", Describe(outcome.exit()), Name(outcome.phase)),
            .log = outcome.log};
  }
  if (outcome.findings.empty() && outcome.end == Outcome::End::kTimedOut && outcome.advancing)
    return TooSlowToEmulate(job.timeout);
  Verdict verdict = Target::Judge(job, outcome, experiment);
  if (verdict.cause == Cause::kAllocation && !abilities().predicts)
    return SkipForLack("the memory on this machine: " + verdict.message);
  if (verdict.cause == Cause::kTimeout) {
    verdict.details.emplace_back(
        "no work-group ended in the last quarter of that time: if one really takes so long, raise `timeout`");
  }
  NoteWidths(outcome, verdict);
  return verdict;
}

DumpOrigin EmulatorTarget::OriginOf(const Outcome& /*failed*/) const {
  return {.profile = profile(), .device = name(), .emulated = true};
}

std::unique_ptr<Target> MakeEmulatorTarget(Device& generous) {
  return std::make_unique<EmulatorTarget>(std::string(kEmulatorName), generous.profile(), kEmulatorAbilities,
                                          &generous);
}

}  // namespace kcheck
