// A launch first runs on all cores, in code that only notices a fault. If it does, memory is put back and the
// launch runs again on one core, in code that describes faults. So findings never depend on how threads were
// scheduled. A kernel that uses the results of atomics runs backwards first, and that run is undone.
#include <sched.h>

#include <algorithm>
#include <future>
#include <map>
#include <mutex>

#include "core/emulator_pulse.h"
#include "devices/emulator/checks/checks.h"
#include "devices/emulator/checks/ordering.h"
#include "devices/emulator/checks/stamps.h"
#include "devices/emulator/scheduler/bindings.h"
#include "devices/emulator/scheduler/float_mode.h"
#include "devices/emulator/scheduler/group_runner.h"

namespace kcheck::emulator {
namespace {

// Saving more than this for a few work-items costs more than the quick code gains.
constexpr size_t kAlwaysSaved = 64 << 20;
constexpr size_t kSavedForEachItem = 4 << 10;
// Below this, starting a thread takes longer than the launch.
constexpr size_t kItemsForThreads = 256;

// Kept from launch to launch, since fresh pages cost more than the checks of a light kernel.
struct Workspace {
  std::mutex mutex;
  Pages cells;
  Pages saved;
  uint64_t now = stamps::kTick;
};

Workspace& TheWorkspace() {
  static auto* workspace = new Workspace;  // Never destroyed: a queue's thread may outlive main.
  return *workspace;
}

std::byte* AtLeast(Pages& pages, size_t size) {
  if (pages.size() < size) pages = Pages(size + size / 2);
  return pages.data();
}

unsigned CoreCount() {
  cpu_set_t cores;
  const int count = sched_getaffinity(0, sizeof cores, &cores) == 0 ? CPU_COUNT(&cores) : 1;
  return std::min<unsigned>(count, stamps::kMostThreads);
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
  if (plan.has_sub_group_barriers) launch.fenced_width = launch.sub_group_size;
  return launch;
}

uint64_t GroupCount(const Group& launch) {
  return launch.group_count[0] * launch.group_count[1] * launch.group_count[2];
}

// One launch, in the runs that it takes.
class Launch {
 public:
  Launch(const Kernel& kernel, std::span<const Argument> arguments, const Range& range)
      : kernel_(kernel), arguments_(arguments), range_(range), bindings_(kernel, arguments) {}

  LaunchResult Run() {
    if (bindings_.changeable_bytes() > kAlwaysSaved + Items() * kSavedForEachItem)
      return RunWithSetBits(Order::kForwards);
    std::byte* saved = AtLeast(TheWorkspace().saved, bindings_.changeable_bytes());
    bindings_.Save(saved);
    before_ = bindings_.SavedAt(saved);
    std::vector<Finding> backwards;
    // The host would see such a run in memory that it shares.
    const auto is_shared = [](const Argument& each) {
      return each.memory != nullptr && each.memory->shared();
    };
    if (kernel_.plan.runs_backwards && Items() > 1 && std::ranges::none_of(arguments_, is_shared)) {
      backwards = RunIn(Order::kBackwards).findings;
      Undo();
    }
    LaunchResult result = RunIn(Order::kForwards);
    for (const Finding& finding : backwards) AddFinding(finding, result.findings);
    if (!result.findings.empty()) result.overwritten = std::move(before_);
    return result;
  }

 private:
  size_t Items() const { return range_.global[0] * range_.global[1] * range_.global[2]; }

  void Undo() const {
    for (const auto& [memory, before] : before_) std::copy_n(before, memory.size(), memory.data());
  }

  LaunchResult RunIn(Order order) {
    if (std::optional<LaunchResult> result = RunQuickly(order)) return std::move(*result);
    Undo();
    if (std::optional<LaunchResult> result = RunAndReport(bindings_, order, /*may_ask_again=*/true))
      return std::move(*result);
    Undo();
    return RunWithSetBits(order);
  }

  LaunchResult RunWithSetBits(Order order) {
    Bindings with_set_bits(kernel_, arguments_, /*keep_set_bits=*/true);
    return RunAndReport(with_set_bits, order, /*may_ask_again=*/false).value();
  }

  Group Start(Bindings& bindings, History* history) {
    std::byte* cells = AtLeast(TheWorkspace().cells, bindings.cell_count() * sizeof(Cell));
    bindings.PlaceCells(reinterpret_cast<Cell*>(cells), history);
    Group launch = SharedPart(kernel_.plan, bindings, range_);
    suspect_ = false;
    launch.suspect = &suspect_;
    launch.launch_start = TheWorkspace().now;
    return launch;
  }

  // A group that may wait for an earlier one must come after it.
  uint64_t GroupAt(uint64_t turn, uint64_t count, Order order) const {
    return order == Order::kForwards || kernel_.plan.yields ? turn : count - 1 - turn;
  }

  static LaunchResult Finish(const GroupRunner& runner, const KernelCode& code, Report& report,
                             std::string printed) {
    uint64_t& now = TheWorkspace().now;
    now = std::max(now, (runner.group().now / stamps::kTick + 1) * stamps::kTick);
    ReportPromises(runner.group(), code.sites.size(), report);
    LaunchResult result = report.Take(code.sites);
    result.printed = std::move(printed);
    return result;
  }

  // Nothing where something is amiss.
  std::optional<LaunchResult> RunQuickly(Order order) {
    const KernelPlan& plan = kernel_.plan;
    const KernelCode& code = kernel_.compile(bindings_.modes(), Tier::kQuick);
    Group launch = Start(bindings_, nullptr);
    const uint64_t count = GroupCount(launch);
    const unsigned threads = std::clamp<uint64_t>(count, 1, Items() < kItemsForThreads ? 1 : CoreCount());
    launch.concurrent = threads > 1;
    // Runs of neighbouring groups keep threads off each other's cache lines.
    const uint64_t batch = std::max<uint64_t>(count / (threads * 16), 1);
    std::atomic<uint64_t> next = 0;
    std::mutex mutex;
    std::map<uint64_t, std::string> printed;
    const auto work = [&](unsigned thread) {
      auto runner = std::make_unique<GroupRunner>(plan, code, launch, thread, order);
      const FloatMode mode(plan.flushes_denormals, plan.rounds_to_zero);
      for (uint64_t first = 0; !suspect_ && (first = next.fetch_add(batch)) < count;) {
        std::string text;
        for (uint64_t n = first; n < std::min(first + batch, count) && !suspect_; ++n) {
          runner->Run(GroupAt(n, count, order), text);
          SendPulse();
        }
        const std::lock_guard lock(mutex);
        if (!text.empty()) printed[first] = std::move(text);
      }
      return runner;
    };
    std::vector<std::future<std::unique_ptr<GroupRunner>>> helpers;
    for (unsigned thread = 1; thread < threads; ++thread)
      helpers.push_back(std::async(std::launch::async, work, thread));
    const std::unique_ptr<GroupRunner> runner = work(0);
    for (auto& helper : helpers) runner->Join(*helper.get());
    std::string text;
    for (const auto& [first, part] : printed) text += part;
    Report report(plan.name, kernel_.locate);
    LaunchResult result = Finish(*runner, code, report, std::move(text));
    return suspect_ ? std::nullopt : std::optional(std::move(result));
  }

  // Nothing where it stores unset bits to memory that has no set bits.
  std::optional<LaunchResult> RunAndReport(Bindings& bindings, Order order, bool may_ask_again) {
    const KernelPlan& plan = kernel_.plan;
    const KernelCode& code = kernel_.compile(bindings.modes(), Tier::kReporting);
    const Pages history(bindings.cell_count() * sizeof(History));
    Group launch = Start(bindings, reinterpret_cast<History*>(history.data()));
    Report report(plan.name, kernel_.locate);
    report.trail = {.follows_stores = order == Order::kForwards, .may_ask_again = may_ask_again};
    Ordering ordering(code.sites, plan.relaxed);
    launch.report = &report;
    launch.ordering = &ordering;
    std::string printed;
    GroupRunner runner(plan, code, launch, 0, order);
    const FloatMode mode(plan.flushes_denormals, plan.rounds_to_zero);
    const uint64_t count = GroupCount(launch);
    for (uint64_t n = 0; n < count && !report.trail.asks_again; ++n) {
      runner.Run(GroupAt(n, count, order), printed);
      SendPulse();
    }
    LaunchResult result = Finish(runner, code, report, std::move(printed));
    return report.trail.asks_again ? std::nullopt : std::optional(std::move(result));
  }

  const Kernel& kernel_;
  std::span<const Argument> arguments_;
  const Range& range_;
  Bindings bindings_;
  std::vector<Overwritten> before_;
  std::atomic<bool> suspect_ = false;
};

}  // namespace

LaunchResult RunKernel(const Kernel& kernel, std::span<const Argument> arguments, const Range& range) {
  if (range.global[0] * range.global[1] * range.global[2] == 0) return {};
  const std::lock_guard lock(TheWorkspace().mutex);
  return Launch(kernel, arguments, range).Run();
}

}  // namespace kcheck::emulator
