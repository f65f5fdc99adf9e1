#include "harness/running/kernel_trial.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "harness/oracles/rounds.h"
#include "harness/planning/options.h"
#include "harness/trial/kernel_subject.h"

namespace kcheck {
namespace {

struct HostRun {
  const Target* host = nullptr;
  Job job;
  Outcome outcome;
};

// On the CPU device; or on the emulator, where there is none or it cannot build the job. pocl has no half
// arithmetic and no sub-groups.
HostRun RunForOutputs(const std::function<Job(const Target&)>& job_for, const TrialContext& context) {
  const auto run_on = [&](const Target& host) {
    HostRun run{&host, job_for(host)};
    run.outcome = host.Run(run.job, {.wants_outputs = true, .build_timeout = context.resources.build_timeout},
                           context.sessions);
    return run;
  };
  TargetCatalog& catalog = context.resources.catalog;
  if (const Target* cpu = catalog.Cpu()) {
    HostRun run = run_on(*cpu);
    if (run.outcome.end != Outcome::End::kRefused || run.outcome.phase != Phase::kBuild) return run;
  }
  return run_on(catalog.Emulator());
}

std::string NameOfHost(const Target& host) {
  return host.machine().is_cpu() ? "the CPU device" : "the emulator";
}

std::function<Outputs(const Job&)> ReferenceRunner(const Test& test, const TrialContext& context) {
  return [&test, context](const Job& job) {
    HostRun run = RunForOutputs([&](const Target&) { return job; }, context);
    if (run.outcome.clean()) return std::move(run.outcome.outputs);
    const Verdict verdict = run.host->Judge(job, run.outcome, nullptr);
    throw ToolError(fmt::format("the reference kernel ({}:{}) failed on {}: {}\n{}",
                                test.reference_where.file, test.reference_where.line, NameOfHost(*run.host),
                                verdict.message, Join(verdict.details, "\n")));
  };
}

// Why the emulator has no outputs to give.
std::string WhyNotEmulated(const Outcome& outcome) {
  if (!outcome.findings.empty()) return "the emulator finds a fault in it";
  if (!outcome.unsupported.empty()) return "the emulator lacks " + Printable(outcome.unsupported);
  if (outcome.end == Outcome::End::kTimedOut) return "it timed out on the emulator";
  return outcome.phase == Phase::kBuild ? "it does not build on the emulator" : "it fails on the emulator";
}

Emulated Emulate(const Job& job, int runs, const TrialContext& context) {
  Emulated emulated;
  for (int run = 1; run <= runs; ++run) {
    Outcome outcome = context.resources.catalog.Emulator().Run(
        job,
        {.keep_program = run < runs, .wants_outputs = true, .build_timeout = context.resources.build_timeout},
        context.sessions);
    if (outcome.end == Outcome::End::kLost) throw ToolError("the emulator was lost: " + outcome.log);
    if (outcome.clean() && outcome.unsupported.empty()) {
      emulated.runs.push_back(std::move(outcome.outputs));
      continue;
    }
    // A target that checks accesses reports its own findings, and the emulator's sub-groups need not be the
    // device's.
    const bool holds_there = !context.target.abilities().checks_accesses &&
                             std::ranges::none_of(outcome.kernels, &KernelFigures::takes_any_width);
    return {.findings = holds_there ? outcome.findings : std::vector<Finding>(),
            .why_not = WhyNotEmulated(outcome)};
  }
  return emulated;
}

// Empty where it fits.
std::string WhyTooLarge(const Job& job, const MemoryBudget& memory) {
  if (MemoryFor(job) <= 2 * memory.total()) return {};
  return fmt::format("checking it takes about {} MiB, and this machine has {} MiB free",
                     WithCommas(MemoryFor(job) >> 20), WithCommas(memory.total() >> 19));
}

// Another device's outputs stand in for a missing reference, unless the target's own jobs run there.
bool WantsPeerOnCpu(const Variant& variant, const TrialContext& context) {
  if (!LacksReference(*variant.test) || !context.target.abilities().takes_cpu_as_peer) return false;
  const Target* cpu = context.resources.catalog.Cpu();
  return cpu == nullptr || !context.target.RunsOnSameDeviceAs(*cpu);
}

// Runs the job on the CPU only once a check is wanted, since a profile refuses many without one.
class CpuOracle : public Oracle {
 public:
  CpuOracle(const Variant& variant, const TrialContext& context) : variant_(variant), context_(context) {}

  Check MakeCheck(const Profile& machine, const Runners& runners) const override {
    const std::optional<Peer> peer = PeerOnCpu(variant_, context_);
    return context_.resources.checks.Caching(variant_, OracleFor(variant_, peer ? &*peer : nullptr))
        ->MakeCheck(machine, runners);
  }
  std::string Identity() const override { return OracleFor(variant_)->Identity(); }

 private:
  const Variant& variant_;
  const TrialContext& context_;
};

Attempt DecideOrThrow(const Variant& variant, const TrialSettings& settings, const TrialContext& context) {
  RunResources& resources = context.resources;
  const MemoryBudget::Claim claim(resources.memory, MemoryFor(variant.job));
  const Peer* peer = settings.peer != nullptr && settings.peer->Fits(variant.job) ? settings.peer : nullptr;
  KernelSettings kernel{.probe = settings.rules.probe,
                        .to_cure = settings.to_cure,
                        .options = OptionsFor(*variant.test, variant.bindings),
                        .build_timeout = resources.build_timeout,
                        .too_large = WhyTooLarge(variant.job, resources.memory),
                        .runners = RunnersFor(*variant.test, context),
                        .votes = LacksReference(*variant.test) && !settings.rules.probe};
  if (settings.shared != nullptr && settings.shared->Has(settings.member)) {
    kernel.shared = {std::bind_front(&SharedProgram::Redirected, settings.shared, settings.member),
                     [&] { settings.shared->Abandon(); }};
  }
  KernelSubject subject(variant, context.target,
                        peer == nullptr && settings.takes_cpu_as_peer && WantsPeerOnCpu(variant, context)
                            ? std::make_unique<CpuOracle>(variant, context)
                            : resources.checks.Caching(variant, OracleFor(variant, peer)),
                        context.sessions, std::move(kernel));
  return Decide(subject, settings.rules);
}

}  // namespace

Runners RunnersFor(const Test& test, const TrialContext& context) {
  return {ReferenceRunner(test, context),
          [context](const Job& job, int runs) { return Emulate(job, runs, context); }};
}

Attempt RunKernelTrial(const Variant& variant, const TrialSettings& settings, const TrialContext& context) {
  return Guarded([&] { return DecideOrThrow(variant, settings, context); },
                 [](const char* why) { return Attempt{ErrorVerdict(why)}; });
}

std::optional<Peer> PeerOnCpu(const Variant& variant, const TrialContext& context) {
  if (variant.job.build_only() || !WhyTooLarge(variant.job, context.resources.memory).empty())
    return std::nullopt;
  const auto job_for = [&](const Target& host) {
    Job job = context.target.ForPeer(variant.job, host.machine());
    job.rounds = {PlainRound(variant, Poison::kHigh)};
    return job;
  };
  HostRun run = RunForOutputs(job_for, context);
  if (!run.outcome.clean()) return std::nullopt;
  const bool differ = ArithmeticOn(context.target.machine(), variant).flushes_denormals &&
                      !ArithmeticOn(run.host->machine(), variant).flushes_denormals;
  return Peer{run.job.buffers, std::move(run.outcome.outputs),
              fmt::format("the same job on {}{}", NameOfHost(*run.host),
                          differ ? ", which keeps the denormals that this device flushes" : "")};
}

std::optional<std::string> FitOfOutputs(const Variant& variant, const Outputs& outputs, const Peer& peer,
                                        const TrialContext& context) {
  const auto fit = [&]() -> std::optional<std::string> {
    const MemoryBudget::Claim claim(context.resources.memory, MemoryFor(variant.job));
    const Runners runners = RunnersFor(*variant.test, context);
    const Check wide = context.resources.checks.Caching(variant, MakePeerOracle(variant, peer))
                           ->MakeCheck(context.target.machine(), runners);
    if (!Accepts(variant.job, wide.rounds[0].accepted, outputs)) return std::nullopt;
    const auto as_given = [&](const Job& /*job*/, bool /*wants_outputs*/) {
      return Outcome{.outputs = outputs};
    };
    const Checked checked = RunCheck(wide, variant.job, as_given, runners);
    return checked.outcome.clean() ? std::optional(checked.unchecked_because) : std::nullopt;
  };
  return Guarded(fit, [](const char* /*why*/) { return std::optional<std::string>(); });
}

void AddRounds(Attempt& failure, const Variant& variant, const TrialContext& context) {
  if (!failure.job.rounds.empty()) return;
  Round bare{.accepted = std::vector<Accepted>(variant.job.buffers.size())};
  for (const Buffer& buffer : variant.job.buffers) bare.fills.push_back(buffer.fill);
  failure.job.rounds = {bare};
  RunResources& resources = context.resources;
  if (variant.job.build_only() || !WhyTooLarge(variant.job, resources.memory).empty()) return;
  const auto add = [&] {
    const MemoryBudget::Claim claim(resources.memory, MemoryFor(variant.job));
    Check check = resources.checks.Caching(variant, OracleFor(variant))
                      ->MakeCheck(context.target.machine(), RunnersFor(*variant.test, context));
    if (!check.compares) return;
    failure.job.rounds = std::move(check.rounds);
    failure.compared = true;
  };
  Guarded(add, [](const char* /*why*/) { /* The failure is shown just as well without ranges. */ });
}

}  // namespace kcheck
