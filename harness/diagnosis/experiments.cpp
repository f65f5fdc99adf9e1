#include "harness/diagnosis/experiments.h"

#include <fmt/format.h>

#include <algorithm>
#include <chrono>

#include "core/text.h"
#include "harness/diagnosis/limits.h"
#include "harness/diagnosis/messages.h"

namespace kcheck {
namespace {

constexpr double kExperimentSeconds = 10;

bool RefusedAtEnqueue(const Outcome& outcome) {
  return outcome.end == Outcome::End::kRefused && Contains(outcome.call, "NDRangeKernel");
}

// `local`, with its longest axis halved until it holds at most `items`.
Shape Narrowed(Shape local, int64_t items) {
  while (ElementCount(local) > std::max<int64_t>(items, 1))
    *std::max_element(local.begin(), local.end()) /= 2;
  return local;
}

// Repeats one launch of a job alone, as a single work-group.
class LoneGroup {
 public:
  enum class Fate { kTaken, kRefused, kUnknown };

  LoneGroup(const Job& job, const Outcome& failure, const Profile& device, const Experiment& experiment)
      : job_(job), failure_(failure), experiment_(experiment) {
    job_.launches = {job.launches[failure.launch]};
    job_.timeout = std::min(job.timeout, kExperimentSeconds);
    if (job_.rounds.size() > 1) job_.rounds = {job.rounds[failure.round]};
    for (Round& round : job_.rounds) round.accepted.assign(round.accepted.size(), {});
    if (Contains(device.vendor, "NVIDIA")) {
      // A build that the driver finds in its own cache prints no figures.
      job_.options += fmt::format(" -cl-nv-verbose -DKCHECK_FRESH_BUILD={}",
                                  std::chrono::system_clock::now().time_since_epoch().count());
    }
  }

  Fate Try(const Shape& local) {
    Launch& launch = job_.launches[0];
    launch.global = launch.local = local;
    const Outcome outcome = experiment_(job_);
    const std::vector<KernelFigures> figures = FiguresInLog(outcome.build_log);
    if (const KernelFigures* known = FiguresOf(figures, launch.kernel)) registers_ = known->registers;
    if (outcome.end == Outcome::End::kCompleted) return Fate::kTaken;
    if (outcome.end == Outcome::End::kLost || outcome.phase < Phase::kLaunch) return Fate::kUnknown;
    // A group of another size may well go wrong once it runs; past the enqueue, that is another failure.
    if (RefusedAtEnqueue(failure_) && !RefusedAtEnqueue(outcome)) return Fate::kTaken;
    return outcome.code == failure_.code ? Fate::kRefused : Fate::kUnknown;
  }

  std::optional<int64_t> registers() const { return registers_; }

 private:
  Job job_;
  const Outcome& failure_;
  const Experiment& experiment_;
  std::optional<int64_t> registers_;
};

// The largest smaller work-group that launches, trying the kernel's own limit first.
std::optional<int64_t> FindGroupThatLaunches(LoneGroup& lone, const Shape& local,
                                             std::optional<int64_t> own) {
  const auto launches = [&](int64_t items) {
    return lone.Try(Narrowed(local, items)) == LoneGroup::Fate::kTaken;
  };
  if (own && launches(*own)) return own;
  if (ElementCount(local) == 1 || !launches(1)) return std::nullopt;
  int64_t items = own.value_or(ElementCount(local)) / 2;
  while (items > 1 && !launches(items)) items /= 2;
  return ElementCount(Narrowed(local, items));
}

Verdict Undecided(const Outcome& outcome, std::string kernel, std::vector<std::string> details) {
  Verdict verdict =
      Failure(Cause::kOutOfResources, DescribeRefusal(outcome) + ", and the evidence does not say why",
              DescribeRefusal(outcome), std::move(kernel));
  verdict.details = std::move(details);
  return verdict;
}

}  // namespace

std::string DescribeRefusal(const Outcome& outcome) {
  return fmt::format("{} returned {}", outcome.call, ErrorName(outcome.code));
}

Verdict RegisterShortfall(const std::string& kernel, int64_t needed, int64_t limit) {
  Verdict verdict = Failure(Cause::kRegisters,
                            fmt::format("registers, a work-group of {} is too large for this kernel; {} fit",
                                        WithCommas(needed), WithCommas(limit)),
                            "work-group of " + kernel, kernel);
  verdict.needed = needed;
  verdict.limit = limit;
  return verdict;
}

Verdict ExplainExhaustion(const Job& job, const Outcome& outcome, const Profile& device,
                          const Experiment& experiment) {
  const Needs needs = NeedsOf(job, outcome.kernels, device, outcome.launch);
  if (auto verdict = FindShortfall(Only(needs, Cause::kWorkGroupSize), device)) return *verdict;
  std::optional<Verdict> shortfall = FindShortfall(needs, device);
  if (outcome.phase < Phase::kLaunch || outcome.launch < 0 || outcome.launch >= std::ssize(job.launches)) {
    // After every launch has run, what a kernel needs to start is no explanation.
    return shortfall && outcome.phase <= Phase::kLaunch ? *shortfall : Undecided(outcome, {}, {});
  }

  const Launch& launch = job.launches[outcome.launch];
  const KernelFigures* known = FiguresOf(outcome.kernels, launch.kernel);
  const KernelFigures figures = known != nullptr ? *known : KernelFigures{.kernel = launch.kernel};
  const int64_t size = GroupSize(launch);
  std::optional<int64_t> own = figures.max_work_group_size;  // Kept only where it would explain the refusal.
  if (own.value_or(0) < 1 || own >= size) own.reset();
  const bool early = RefusedAtEnqueue(outcome);
  const bool size_is_free = figures.required_local.empty() || figures.required_local[0] == 0;
  const std::string suspects =
      "an access out of bounds or a watchdog also gives this code; try --device emulator";

  if (experiment && size > 0) {
    LoneGroup lone(job, outcome, device, experiment);
    const LoneGroup::Fate alone = lone.Try(launch.local);
    if (alone == LoneGroup::Fate::kTaken) {
      if (auto verdict = FindShortfall(Only(needs, Cause::kAllocation), device)) return *verdict;
      return Undecided(
          outcome, figures.kernel,
          {"one work-group of this size launches alone, so its registers and local memory fit", suspects});
    }
    const std::optional<int64_t> registers = lone.registers();
    const std::optional<int64_t> by_rule = registers ? WorkItemsFor(*registers, device) : std::nullopt;
    // An error after the enqueue may be a bad access by the very work-items that a smaller group leaves out,
    // so it takes a figure as well as the experiment.
    const bool plausible = early || (by_rule ? *by_rule < size : own.has_value());
    std::optional<int64_t> fits;
    if (alone == LoneGroup::Fate::kRefused && plausible) {
      if (size_is_free) fits = FindGroupThatLaunches(lone, launch.local, own);
      if (!size_is_free && !shortfall) fits = by_rule && *by_rule < size ? by_rule : own;
    }
    if (fits) {
      Verdict verdict = RegisterShortfall(figures.kernel, size, *fits);
      if (registers) verdict.details.push_back(fmt::format("each work-item takes {} registers", *registers));
      if (size_is_free) verdict.details.emplace_back("the same build launches with the smaller work-group");
      return verdict;
    }
    if (alone == LoneGroup::Fate::kRefused)
      own.reset();  // A group within the kernel's own limit did no better.
  }
  // NVIDIA runs kernels that are over its reported limits, so there a late error says nothing of them.
  if (shortfall && (early || !Contains(device.vendor, "NVIDIA"))) return *shortfall;
  if (own && early) {
    Verdict verdict = RegisterShortfall(figures.kernel, size, *own);
    verdict.details.emplace_back("that limit is the driver's CL_KERNEL_WORK_GROUP_SIZE");
    return verdict;
  }
  return Undecided(outcome, figures.kernel, early ? std::vector<std::string>{} : std::vector{suspects});
}

}  // namespace kcheck
