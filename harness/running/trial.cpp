#include "harness/running/trial.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "harness/diagnosis/causes.h"
#include "harness/running/planning/plan.h"
#include "harness/running/prediction.h"
#include "reference/mismatch.h"

namespace kcheck {
namespace {

// After a failure that a fresh worker does not repeat.
constexpr int kRerunsOfPassingFailure = 4;

bool HasReference(const Variant& variant) {
  return variant.operation || !std::holds_alternative<NoReference>(variant.test->reference);
}

// Causes that say what the stand-in CPU lacks, not what the board does.
bool IsLimitOfDevice(Cause cause) {
  return cause <= Cause::kOutOfResources || cause == Cause::kMissingFeature;
}

std::optional<Verdict> SkipForExtensions(const Test& test, const Profile& device) {
  for (const std::string& extension : test.required_extensions) {
    if (device.extensions && std::count(device.extensions->begin(), device.extensions->end(), extension) > 0)
      continue;
    return Verdict{.status = Status::kSkip,
                   .message = fmt::format("needs {}, which the device does not list", extension)};
  }
  return std::nullopt;
}

Job JobFor(const Variant& variant, const Target& target) {
  return target.is_predicted() ? AsOnBoard(variant.job, target.profile, target.device->profile())
                               : variant.job;
}

RunOnCpu CpuRunner(Workshop& workshop, Bench& bench) {
  return [&workshop, &bench](const Job& job) {
    Device* cpu = workshop.catalog.Cpu();
    if (cpu == nullptr)
      throw ToolError(fmt::format("the reference kernel needs a CPU device; {}", kInstallOpenCl));
    return bench.Run(*cpu, job, {.wants_outputs = true, .build_timeout = workshop.build_timeout});
  };
}

bool FitsInMemory(const Job& job, const Workshop& workshop) {
  return MemoryFor(job) <= 2 * workshop.memory.total();
}

class TrialRunner {
 public:
  TrialRunner(const Variant& variant, const Target& target, const TrialSettings& settings, Workshop& workshop,
              Bench& bench)
      : variant_(variant), target_(target), settings_(settings), workshop_(workshop), bench_(bench) {}

  Trial OnDevice() {
    trial_.job = JobFor(variant_, target_);
    const MemoryBudget::Claim claim(workshop_.memory, MemoryFor(trial_.job));
    if (trial_.job.build_only()) {
      FirstRun(false);
    } else if (!FitsInMemory(trial_.job, workshop_)) {
      // With no rounds, the driver is only asked for the buffers; it may refuse them.
      FirstRun(false);
      if (trial_.outcome.clean()) {
        throw ToolError(fmt::format("checking it takes about {} MiB, and this machine has {} MiB free",
                                    WithCommas(MemoryFor(trial_.job) >> 20),
                                    WithCommas(workshop_.memory.total() >> 19)));
      }
    } else {
      RunRounds();
    }
    const bool flaky = settings_.probe ? !PassesRepeats() : !trial_.outcome.clean() && !Confirm();
    Conclude(flaky);
    return std::move(trial_);
  }

 private:
  Outcome Run(const Job& job, RunOptions options) const {
    options.build_timeout = workshop_.build_timeout;
    options.test = variant_.test->where.file + ": " + variant_.test->name;
    Outcome outcome = bench_.Run(*target_.device, job, options);
    // A worker that was killed from outside is worth one more try. A farm has made its own.
    if (outcome.end == Outcome::End::kLost && target_.remote_slots == 0)
      outcome = bench_.Run(*target_.device, job, options);
    return outcome;
  }

  Outcome RunAlone() const { return Run(trial_.job, {.fresh = true, .wants_outputs = !trial_.compared}); }
  Outcome RunShared(const RunOptions& options) const {
    return Run(settings_.shared->Redirected(settings_.member, trial_.job), options);
  }
  bool IsShared() const { return settings_.shared != nullptr && settings_.shared->Has(settings_.member); }

  void FirstRun(bool wants_outputs) {
    if (IsShared()) {
      trial_.outcome = RunShared({.keep_program = true, .wants_outputs = wants_outputs});
      if (trial_.outcome.clean() || trial_.outcome.phase != Phase::kBuild) return;
      // That says nothing of this variant. Where no launch was reached, the whole program is at fault.
      if (trial_.outcome.launch < 0) settings_.shared->Abandon();
      settings_.shared = nullptr;
    }
    // Neighbouring tests often have one source, as in a capture.
    const bool may_share = !settings_.probe && target_.shares_builds();
    trial_.outcome = Run(trial_.job, {.fresh = settings_.probe && !wants_outputs,
                                      .keep_program = wants_outputs || may_share,
                                      .wants_outputs = wants_outputs});
  }

  void RunRounds() {
    const reference::Arithmetic arithmetic = ArithmeticFor(variant_, target_);
    Rounds& rounds = trial_.job.rounds;
    std::optional<Peer> peer;
    if (HasReference(variant_)) {
      rounds = workshop_.references.Get(variant_, arithmetic, CpuRunner(workshop_, bench_));
    } else if (peer = FindPeer(); peer) {
      Round round = PlainRound(variant_, Poison::kNan);
      round.accepted = RangesAround(variant_, peer->outputs, arithmetic);
      rounds = UnderEachPoison(round);
      compared_with_ = peer->description;
    } else {
      return RunUncompared();
    }
    trial_.compared = true;
    if (target_.kind == Target::Kind::kSimulator) {
      std::erase_if(rounds,
                    [](const Round& round) { return round.poison != Poison::kNan && !round.exact_sums; });
    }
    FirstRun(variant_.passes_on_outputs);
  }

  std::optional<Peer> FindPeer() const {
    if (settings_.peer != nullptr && settings_.peer->Fits(variant_.job)) return *settings_.peer;
    if (!LacksReference(*variant_.test) || target_.device == workshop_.catalog.Cpu()) return std::nullopt;
    return PeerOnCpu(variant_, target_, workshop_, bench_);
  }

  void RunUncompared() {
    const Round inputs = PlainRound(variant_, Poison::kHigh);
    trial_.job.rounds = {inputs};
    FirstRun(true);
    if (!trial_.outcome.clean()) return;
    Outputs seen = std::move(trial_.outcome.outputs);
    trial_.job.rounds = SanityRounds(trial_.job, inputs, seen);
    FirstRun(false);
    if (trial_.outcome.clean()) trial_.outcome.outputs = std::move(seen);
  }

  // False where it passed and then failed.
  bool PassesRepeats() {
    for (int i = 0; i < settings_.repeats && trial_.outcome.clean(); ++i) {
      if (Outcome again = RunAlone(); !again.clean()) {
        trial_.outcome = std::move(again);
        return false;
      }
    }
    return true;
  }

  // Replaces the first failure with what a fresh worker makes of the variant alone. False where it comes and
  // goes.
  bool Confirm() {
    if (trial_.outcome.end == Outcome::End::kLost) return true;
    Outcome again;
    for (int run = 0; run <= kRerunsOfPassingFailure; ++run) {
      again = RunAlone();
      if (again.clean()) continue;
      // A link that drops now does not undo the failure that was seen.
      if (again.end != Outcome::End::kLost || run == 0) trial_.outcome = std::move(again);
      return run == 0;
    }
    // It is right alone every time. Where it fails again only in company, the sharing was at fault.
    if (!IsShared() || RunShared({.fresh = true}).clean()) return false;
    trial_.outcome = std::move(again);
    return true;
  }

  void DescribeWrongElements() {
    const Outcome& outcome = trial_.outcome;
    Verdict& verdict = trial_.verdict;
    const Round& round = trial_.job.rounds[outcome.round];
    const auto fault = std::find_if(outcome.faults.begin(), outcome.faults.end(),
                                    [](const BufferFault& each) { return each.wrong > 0; });
    if (fault == outcome.faults.end() || !outcome.outputs[fault->buffer] || !round.accepted[fault->buffer])
      return;
    const Buffer& buffer = trial_.job.buffers[fault->buffer];
    reference::Mismatch mismatch = reference::DescribeMismatch(
        buffer.name, {buffer.type, outcome.outputs[fault->buffer]}, round.accepted[fault->buffer]);
    verdict.mismatch = std::move(mismatch.map);
    if (verdict.cause != Cause::kWrongResult) return;
    verdict.details.insert(verdict.details.end(), mismatch.details.begin(), mismatch.details.end());
    if (round.exact_sums) {
      verdict.details.emplace_back(
          "seen on inputs that add exactly in any order, so rounding is not the reason");
    } else if (outcome.round > 0 || !trial_.compared) {
      verdict.details.emplace_back(
          "it changes with what lies outside the buffers, or with what an output held before");
    }
    if (!compared_with_.empty())
      verdict.details.push_back("the test has no reference; compared with " + compared_with_);
  }

  void Conclude(bool flaky) {
    const Experiment experiment = [&](const Job& job) { return Run(job, {.fresh = true}); };
    Verdict& verdict = trial_.verdict;
    verdict = Judge(trial_.job, trial_.outcome, target_.device->profile(),
                    settings_.probe || flaky ? nullptr : experiment);
    const bool was_compared = trial_.outcome.end == Outcome::End::kCompleted && trial_.compared;
    verdict.numerics = was_compared ? Numerics::kChecked : Numerics::kUnchecked;
    if (verdict.succeeded() && variant_.method.half_arithmetic && variant_.method.winograd == 4 &&
        !variant_.test->tolerance) {
      verdict.numerics = Numerics::kUnchecked;
      verdict.details.emplace_back("F(4x4) in half may round by more than its values; give a `tolerance`");
    }
    if (!trial_.outcome.faults.empty()) DescribeWrongElements();
    if (flaky && verdict.status == Status::kFail) {
      verdict.status = Status::kFlaky;
      verdict.details.emplace_back("it comes and goes: the same job also passed in a fresh worker");
    }
    if (variant_.reduced) {
      std::vector<std::string> shapes;
      for (const TensorType& input : variant_.operation->inputs) shapes.push_back(ToString(input.shape));
      verdict.details.push_back("run at a reduced shape: " + Join(shapes, ", "));
    }
  }

  const Variant& variant_;
  const Target& target_;
  TrialSettings settings_;
  Workshop& workshop_;
  Bench& bench_;
  Trial trial_;
  std::string compared_with_;
};

// Joins what the board's profile says with what the CPU did in its place.
Verdict OnBehalfOfBoard(Verdict predicted, Verdict on_cpu) {
  if (on_cpu.succeeded() || on_cpu.status == Status::kRisk) {
    predicted.numerics = on_cpu.numerics;
    if (predicted.status == Status::kPass)
      predicted.status = on_cpu.succeeded() ? on_cpu.status : Status::kBuilt;
    return predicted;
  }
  on_cpu.usage = predicted.usage;
  if (on_cpu.failed() && IsLimitOfDevice(*on_cpu.cause)) {
    if (predicted.status == Status::kRisk) return predicted;
    return {.status = Status::kSkip,
            .evidence = Evidence::kPredicted,
            .message = "it fits the profile, but the CPU device cannot run it: " + on_cpu.message,
            .usage = predicted.usage};
  }
  if (on_cpu.failed()) on_cpu.details.emplace_back(kSeenOnCpu);
  return on_cpu;
}

Trial TrialOrThrow(const Variant& variant, const Target& target, const TrialSettings& settings,
                   Workshop& workshop, Bench& bench) {
  if (auto skipped = SkipForExtensions(*variant.test, target.profile)) return {*skipped};
  if (!target.is_predicted()) return TrialRunner(variant, target, settings, workshop, bench).OnDevice();

  Trial predicted{Predict(variant.job, target.profile), variant.job};
  const bool goes_on = predicted.verdict.succeeded() || predicted.verdict.status == Status::kRisk;
  const bool runs = target.device != nullptr && (target.kind == Target::Kind::kProfile || settings.probe);
  if (predicted.verdict.status == Status::kPass && variant.job.build_only())
    predicted.verdict.status = Status::kBuilt;
  if (!goes_on || !runs || variant.job.build_only()) return predicted;
  Trial trial = TrialRunner(variant, target, settings, workshop, bench).OnDevice();
  trial.verdict = OnBehalfOfBoard(std::move(predicted.verdict), std::move(trial.verdict));
  return trial;
}

}  // namespace

bool Peer::Fits(const Job& job) const {
  const auto alike = [](const Buffer& a, const Buffer& b) {
    return a.role == Role::kScratch || (a.type.element == b.type.element && a.type.count() == b.type.count());
  };
  return std::equal(buffers.begin(), buffers.end(), job.buffers.begin(), job.buffers.end(), alike);
}

reference::Arithmetic ArithmeticFor(const Variant& variant, const Target& target) {
  // The device that does the sums, which under a profile is the CPU.
  return reference::ArithmeticOf(target.device != nullptr ? target.device->profile() : target.profile,
                                 variant.job.options, variant.method);
}

Verdict ErrorVerdict(std::string_view why) {
  const std::vector<std::string_view> lines = SplitLines(why);
  return {.status = Status::kError,
          .message = std::string(lines.at(0)),
          .details = {lines.begin() + 1, lines.end()}};
}

Trial RunTrial(const Variant& variant, const Target& target, const TrialSettings& settings,
               Workshop& workshop, Bench& bench) {
  try {
    return TrialOrThrow(variant, target, settings, workshop, bench);
  } catch (const ToolError& error) {
    return {ErrorVerdict(error.what())};
  } catch (const InputError& error) {
    // Other results stand by now, so a reference's file that turns out bad costs only its own test.
    return {ErrorVerdict(error.what())};
  }
}

std::optional<Peer> PeerOnCpu(const Variant& variant, const Target& target, Workshop& workshop,
                              Bench& bench) {
  if (workshop.catalog.Cpu() == nullptr || !FitsInMemory(variant.job, workshop)) return std::nullopt;
  Job job = JobFor(variant, target);
  job.rounds = {PlainRound(variant, Poison::kHigh)};
  Outcome outcome = CpuRunner(workshop, bench)(job);
  if (!outcome.clean()) return std::nullopt;
  return Peer{job.buffers, std::move(outcome.outputs), "the same job on the CPU device"};
}

void AddRounds(Trial& trial, const Variant& variant, const Target& target, Workshop& workshop, Bench& bench) {
  if (!trial.job.rounds.empty()) return;
  Round bare{.accepted = std::vector<Accepted>(variant.job.buffers.size())};
  for (const Buffer& buffer : variant.job.buffers) bare.fills.push_back(buffer.fill);
  trial.job.rounds = {bare};
  if (variant.job.build_only() || !HasReference(variant) || !FitsInMemory(variant.job, workshop)) return;
  try {
    const MemoryBudget::Claim claim(workshop.memory, MemoryFor(variant.job));
    trial.job.rounds =
        workshop.references.Get(variant, ArithmeticFor(variant, target), CpuRunner(workshop, bench));
    trial.compared = true;
  } catch (const ToolError&) {
    // The failure is shown just as well without ranges.
  }
}

}  // namespace kcheck
