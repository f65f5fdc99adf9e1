// The Oclgrind simulator.
#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "devices/oclgrind_reports.h"
#include "harness/targets/kinds.h"

namespace kcheck {
namespace {

constexpr const char* kOclgrindName = "oclgrind";

// Why it did not check the whole job, if it did not.
std::optional<std::string> WhyItGaveUp(const Job& job, const Outcome& outcome) {
  using End = Outcome::End;
  if (!outcome.findings.empty() || outcome.end == End::kLost) return std::nullopt;
  if (std::optional<std::string> complaint = OclgrindComplaint(outcome.log)) return complaint;
  if (outcome.phase == Phase::kLaunch && outcome.end == End::kTimedOut) {
    return fmt::format(
        "it did not finish in {} s. It is thousands of times slower than a driver: "
        "shrink the problem with --set, or raise `timeout`",
        job.timeout);
  }
  if (outcome.phase != Phase::kBuild && outcome.end == End::kDied) return "it crashed";
  if (outcome.clean() && Contains(outcome.log, "\n[...]\n"))
    return "the kernel prints so much that a report may have been lost";
  return std::nullopt;
}

class OclgrindTarget : public Target {
 public:
  OclgrindTarget(Device& simulator, GenerousEmulator generous)
      : Target(kOclgrindName, simulator.profile(), {.runs_full_size = false, .checks_accesses = true},
               &simulator),
        generous_(std::move(generous)) {}

  Verdict Judge(const Job& job, const Outcome& outcome, const Experiment& experiment) const override {
    if (const std::optional<std::string> why = WhyItGaveUp(job, outcome))
      return {.status = Status::kError,
              .left_out = true,
              .message = "Oclgrind did not check this: " + *why,
              .log = outcome.log};
    Verdict verdict = Target::Judge(job, outcome, experiment);
    // It has faults of its own: it computes convert_short_rtn(-0.5f) as 0.
    if (verdict.cause == Cause::kWrongResult && generous_().Open()->Run(job, {}).clean()) {
      verdict.status = Status::kRisk;
      verdict.message += "; the simulator may be at fault, since the emulator gives the expected numbers";
    }
    if (verdict.status == Status::kPass &&
        std::ranges::any_of(job.buffers, [](const Buffer& buffer) { return buffer.image.has_value(); })) {
      verdict.details.emplace_back(
          "uninitialised reads were not looked for: Oclgrind cannot do that with images");
    }
    return verdict;
  }

  DumpOrigin OriginOf(const Outcome& /*failed*/) const override {
    return {.profile = profile(), .device = kOclgrindName, .reports_in_log = true};
  }

 private:
  GenerousEmulator generous_;
};

}  // namespace

std::unique_ptr<Target> MakeOclgrindTarget(Device& simulator, GenerousEmulator generous) {
  return std::make_unique<OclgrindTarget>(simulator, std::move(generous));
}

}  // namespace kcheck
