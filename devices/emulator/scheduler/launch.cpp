// A launch first runs on all cores, in gangs, in code that only notices a fault. If it does, memory is put
// back and the launch runs again on one core, in code that describes faults. So findings never depend on how
// threads were scheduled. A kernel that uses the results of atomics runs backwards first, and that run is
// undone. Last come its twins (twin.h), where something may have overflowed.
#include <sched.h>

#include <algorithm>
#include <chrono>
#include <deque>
#include <future>
#include <map>
#include <mutex>

#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/ordering.h"
#include "devices/emulator/pulse.h"
#include "devices/emulator/scheduler/argument_uses.h"
#include "devices/emulator/scheduler/bindings.h"
#include "devices/emulator/scheduler/float_mode.h"
#include "devices/emulator/scheduler/group_runner.h"
#include "devices/emulator/scheduler/twin.h"

namespace kcheck::emulator {
namespace {

// Launches take turns, and share this.
struct Workspace {
  std::mutex mutex;
  Footprint footprint;
  Footprint twin_footprint;
  std::deque<ThreadMemory> threads = std::deque<ThreadMemory>(1);
};

Workspace& TheWorkspace() {
  static auto* workspace = new Workspace;  // Never destroyed: a queue's thread may outlive main.
  return *workspace;
}

unsigned CoreCount() {
  cpu_set_t cores;
  return sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
}

Group SharedPart(const KernelPlan& plan, Bindings& bindings, const Range& range) {
  Group launch{.dimensions = range.dimensions,
               .sub_group_size = std::max<size_t>(range.sub_group_size, 1),
               .regions = bindings.regions().data(),
               .arguments = bindings.argument_block(),
               .region_infos = plan.regions.data(),
               .region_count = static_cast<uint32_t>(plan.regions.size())};
  for (int d = 0; d < 3; ++d) {
    launch.enqueued_local_size[d] = range.local[d];
    launch.global_size[d] = range.global[d];
    launch.global_offset[d] = range.offset[d];
    launch.group_count[d] = (range.global[d] + range.local[d] - 1) / range.local[d];
  }
  return launch;
}

uint64_t GroupCount(const Group& launch) {
  return launch.group_count[0] * launch.group_count[1] * launch.group_count[2];
}

// One launch, in the runs that it takes.
class Launch {
 public:
  Launch(const Kernel& kernel, std::span<const Argument> arguments, const Range& range)
      : kernel_(kernel),
        plan_(kernel.plan),
        arguments_(arguments),
        range_(range),
        touches_(range.notes_touches ? RoomForTouches(arguments) : std::vector<ArgumentUse>()),
        bindings_(kernel, arguments, touches_) {}

  LaunchResult Run() {
    std::vector<Finding> backwards;
    // The host would see such a run in memory that it shares.
    const auto is_shared = [](const Argument& each) {
      return each.memory != nullptr && each.memory->shared();
    };
    if (plan_.runs_backwards && Items() > 1 && std::ranges::none_of(arguments_, is_shared)) {
      backwards = RunIn(Order::kBackwards).findings;
      footprint_.Undo();
    }
    LaunchResult result = RunIn(Order::kForwards);
    for (const Finding& finding : backwards) AddFinding(finding, result.findings);
    if (!result.findings.empty()) result.overwritten = footprint_.Saved();
    result.largest_half = stored_.LargestHalf();
    if (plan_.follows_overflow) RunTwins(result);
    result.uses = UsesOf(plan_, arguments_, std::move(touches_));
    return result;
  }

 private:
  size_t Items() const { return range_.global[0] * range_.global[1] * range_.global[2]; }
  bool Suspects(Suspicion what) const { return (suspicions_ & static_cast<uint8_t>(what)) != 0; }

  // Each run that is undone says what the next must do more closely.
  LaunchResult RunIn(Order order) {
    races_ = plan_.has_copies || plan_.asked_width == 0
                 ? Races::kEverywhere
                 : Races::kNowhere;  // The screens know nothing of copies.
    for (unsigned threads = ThreadsWorthStarting(); races_ == Races::kNowhere;) {
      LaunchResult result = RunQuickly(order, threads);
      if (suspicions_ == 0) return result;
      Undo();
      if (Suspects(Suspicion::kFault)) break;
      if (Suspects(Suspicion::kContention)) threads = 1;
    }
    for (;;) {
      if (std::optional<LaunchResult> result = RunAndReport(order)) return std::move(*result);
      Undo();
      if (suspicions_ != 0) continue;
      keeps_valid_bits_ = true;
      bindings_ = Bindings(kernel_, arguments_, touches_, keeps_valid_bits_);
    }
  }

  // A launch with findings is repeated as it ran. The others' twins first try gangs.
  void RunTwins(LaunchResult& result) {
    const bool tries_quickly = result.findings.empty() && !plan_.has_copies && plan_.asked_width != 0;
    if (tries_quickly && RunTwins(Tier::kQuick, result)) return;
    if (!RunTwins(tier_ == Tier::kQuick ? Tier::kReporting : tier_, result))
      ForgetOverflows(bindings_.regions());
  }

  bool RunTwins(Tier tier, LaunchResult& result) {
    const Group launch = SharedPart(plan_, bindings_, range_);
    const Report report(plan_.name, kernel_.locate);
    return FollowOverflows(
        {plan_, launch, stored_, footprint_, TheWorkspace().twin_footprint, report,
         [&](Twin twin) -> const KernelCode& { return kernel_.compile(bindings_.modes(), tier, twin); },
         [&](const KernelCode& code, Births& births) { return RunTwin(code, tier, launch, births); }},
        result);
  }

  bool RunTwin(const KernelCode& code, Tier tier, Group launch, Births& births) {
    Report unread(plan_.name, kernel_.locate);
    unread.trail.follows_stores = false;
    suspicions_ = 0;
    launch.suspicions = &suspicions_;
    launch.footprint = &TheWorkspace().twin_footprint;
    launch.footprint->Start(bindings_.global_end(), /*saves=*/true);
    launch.births = &births;
    launch.mended = births.mended();
    if (tier != Tier::kQuick) launch.report = &unread;
    RunOnThreads(code, launch, Order::kForwards, tier == Tier::kQuick ? ThreadsWorthStarting() : 1);
    return suspicions_ == 0;
  }

  void Undo() {
    footprint_.Undo();
    // An atomic in global memory may order local memory.
    if (Suspects(Suspicion::kLocalRace))
      races_ = plan_.communicates ? Races::kEverywhere : Races::kInLocalMemory;
    if (Suspects(Suspicion::kGlobalRace)) races_ = Races::kEverywhere;
    kernel_.history.overlaps_in_local |= Suspects(Suspicion::kLocalOverlap);
    kernel_.history.overlaps_in_global |= Suspects(Suspicion::kGlobalOverlap);
  }

  unsigned ThreadsWorthStarting() const {
    // The order of its atomics decides which paths it takes, and so which faults show.
    if (plan_.communicates) return 1;
    // Other kernels' results are the same on any number, so this may go by the clock.
    constexpr double kSecondsForEachThread = 150e-6, kUnknownSecondsPerItem = 1e-6;
    const double seconds =
        kernel_.history.seconds_per_item.value_or(kUnknownSecondsPerItem) * static_cast<double>(Items());
    const double wanted = seconds / kSecondsForEachThread;
    return wanted < 2 ? 1 : static_cast<unsigned>(std::min<double>(wanted, CoreCount()));
  }

  Group Start(const KernelCode& code) {
    footprint_.Start(bindings_.global_end(), /*saves=*/!code.is_repeatable);
    for (Region& region : bindings_.regions())
      region.needs_owners =
          region.memory != nullptr ? kernel_.history.overlaps_in_global : kernel_.history.overlaps_in_local;
    suspicions_ = 0;
    Group launch = SharedPart(plan_, bindings_, range_);
    launch.footprint = &footprint_;
    launch.suspicions = &suspicions_;
    return launch;
  }

  // A group that may wait for an earlier one must come after it.
  bool RunsGroupsBackwards(Order order) const { return order == Order::kBackwards && !plan_.yields; }
  static uint64_t GroupAt(uint64_t turn, uint64_t count, bool backwards) {
    return backwards ? count - 1 - turn : turn;
  }

  LaunchResult Finish(const GroupRunner& runner, const KernelCode& code, Report& report,
                      std::string printed) {
    stored_ = runner.group().stored;
    ReportPromises(runner.group(), code.sites.size(), report);
    LaunchResult result = report.Take(code.sites);
    result.printed = std::move(printed);
    result.gang_width = code.ganging.width;
    return result;
  }

  struct Ran {
    std::unique_ptr<GroupRunner> runner;  // The other threads' have joined it.
    std::string printed;
    double seconds = 0;  // Over all threads.
  };

  Ran RunOnThreads(const KernelCode& code, const Group& launch, Order order, unsigned most_threads) {
    const uint64_t count = GroupCount(launch);
    const unsigned threads = std::min<uint64_t>(most_threads, count);
    if (TheWorkspace().threads.size() < threads) TheWorkspace().threads.resize(threads);
    // Runs of neighbouring groups keep threads off each other's cache lines.
    const uint64_t batch = std::max<uint64_t>(count / (threads * uint64_t{16}), 1);
    std::atomic<uint64_t> next_batch = 0;
    std::mutex mutex;
    std::map<uint64_t, std::string> printed;
    double seconds = 0;
    const auto work = [&](unsigned thread) {
      const auto start = std::chrono::steady_clock::now();
      auto runner = std::make_unique<GroupRunner>(plan_, code, launch, TheWorkspace().threads[thread], order);
      std::string text;
      uint64_t turn = 0, end = 0;
      const auto next = [&, count, backwards = RunsGroupsBackwards(order)]() -> std::optional<uint64_t> {
        if (turn == end) {
          const std::lock_guard lock(mutex);
          if (!text.empty()) printed[turn] = std::exchange(text, {});
          turn = std::min(next_batch.fetch_add(batch), count);
          end = std::min(turn + batch, count);
        }
        return turn < end ? std::optional(GroupAt(turn++, count, backwards)) : std::nullopt;
      };
      {
        const FloatMode mode(plan_.flushes_denormals, plan_.rounds_to_zero);
        runner->Run(next, text);
      }
      const std::lock_guard lock(mutex);
      seconds += std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      return runner;
    };
    std::vector<std::future<std::unique_ptr<GroupRunner>>> helpers;
    for (unsigned thread = 1; thread < threads; ++thread)
      helpers.push_back(std::async(std::launch::async, work, thread));
    std::unique_ptr<GroupRunner> runner = work(0);
    std::vector<std::unique_ptr<GroupRunner>> others;
    for (auto& helper : helpers) runner->Join(*others.emplace_back(helper.get()));
    for (unsigned thread = 0; thread < threads; ++thread)
      TheWorkspace().threads[thread].overlap_screen.EndRun();
    std::string text;
    for (const auto& [last, part] : printed) text += part;
    return {std::move(runner), std::move(text), seconds};
  }

  LaunchResult RunQuickly(Order order, unsigned most_threads) {
    const KernelCode& code = kernel_.compile(bindings_.modes(), tier_ = Tier::kQuick, Twin::kNone);
    auto [runner, text, seconds] = RunOnThreads(code, Start(code), order, most_threads);
    kernel_.history.seconds_per_item = seconds / static_cast<double>(Items());
    if (suspicions_ == 0) kernel_.history.width.NoteLaunch(runner->group().gang_waste);
    Report report(plan_.name, kernel_.locate);
    return Finish(*runner, code, report, std::move(text));
  }

  // Nothing where the screen suspects a race, or the kernel stores uninitialized bits to memory that has no
  // valid bits.
  std::optional<LaunchResult> RunAndReport(Order order) {
    const bool describes_races = races_ != Races::kNowhere;
    // In lockstep, a work-item that waits for its neighbour would wait for ever.
    const bool in_lockstep =
        describes_races && range_.lockstep_width > 1 && !plan_.communicates && !plan_.has_copies;
    tier_ = in_lockstep ? Tier::kLockstep : Tier::kReporting;
    const KernelCode& code = kernel_.compile(bindings_.modes(), tier_, Twin::kNone);
    const std::vector<Pages> cells = bindings_.GiveCells(describes_races, races_ == Races::kEverywhere);
    Group launch = Start(code);
    Report report(plan_.name, kernel_.locate);
    report.trail = {.follows_stores = order == Order::kForwards, .may_ask_again = !keeps_valid_bits_};
    Ordering ordering(code.sites, plan_.relaxed);
    launch.report = &report;
    if (describes_races) launch.ordering = &ordering;
    if (in_lockstep) launch.lockstep_width = range_.lockstep_width;
    std::string printed;
    GroupRunner runner(plan_, code, launch, TheWorkspace().threads[0], order);
    const FloatMode mode(plan_.flushes_denormals, plan_.rounds_to_zero);
    const uint64_t count = GroupCount(launch);
    uint64_t turn = 0;
    runner.Run(
        [&] {
          return turn < count && !report.trail.asks_again
                     ? std::optional(GroupAt(turn++, count, RunsGroupsBackwards(order)))
                     : std::nullopt;
        },
        printed);
    if (suspicions_ != 0 || report.trail.asks_again) return std::nullopt;
    return Finish(runner, code, report, std::move(printed));
  }

  const Kernel& kernel_;
  const KernelPlan& plan_;
  std::span<const Argument> arguments_;
  const Range& range_;
  std::vector<ArgumentUse> touches_;
  Bindings bindings_;
  bool keeps_valid_bits_ = false;
  Tier tier_ = Tier::kQuick;  // Of the last run, like what it stored.
  StoredFloats stored_;
  enum class Races {
    kNowhere,
    kInLocalMemory,
    kEverywhere
  } races_ = Races::kNowhere;  // Where they are described.
  Footprint& footprint_ = TheWorkspace().footprint;
  std::atomic<uint8_t> suspicions_ = 0;
};

}  // namespace

LaunchResult RunKernel(const Kernel& kernel, std::span<const Argument> arguments, const Range& range) {
  if (range.global[0] * range.global[1] * range.global[2] == 0) return {};
  const std::lock_guard lock(TheWorkspace().mutex);
  std::optional<SteadyPulse> pulse;
  if (kernel.plan.is_sure_to_end) pulse.emplace();
  return Launch(kernel, arguments, range).Run();
}

}  // namespace kcheck::emulator
