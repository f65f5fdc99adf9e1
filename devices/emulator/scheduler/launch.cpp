// A launch first runs on all cores, in code that only notices a fault. If it does, memory is put back and the
// launch runs again on one core, in code that describes faults. So findings never depend on how threads were
// scheduled.
#include <sched.h>

#include <algorithm>
#include <future>
#include <map>
#include <mutex>

#include "core/emulator_pulse.h"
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

void NoteTime(const GroupRunner& runner) {
  uint64_t& now = TheWorkspace().now;
  now = std::max(now, (runner.now() / stamps::kTick + 1) * stamps::kTick);
}

// Returns what was printed.
std::string RunQuickly(const KernelPlan& plan, const KernelCode& code, Group launch, unsigned threads) {
  const uint64_t count = GroupCount(launch);
  threads = std::clamp<uint64_t>(count, 1, threads);
  launch.launch_start = TheWorkspace().now;
  launch.concurrent = threads > 1;
  // Runs of neighbouring groups keep threads off each other's cache lines.
  const uint64_t batch = std::max<uint64_t>(count / (threads * 16), 1);
  std::atomic<uint64_t> next = 0;
  std::mutex mutex;
  std::map<uint64_t, std::string> printed;
  const auto work = [&](unsigned thread) {
    GroupRunner runner(plan, code, launch, thread);
    const FloatMode mode(plan.flushes_denormals, plan.rounds_to_zero);
    for (uint64_t first = 0; !*launch.suspect && (first = next.fetch_add(batch)) < count;) {
      std::string text;
      for (uint64_t n = first; n < std::min(first + batch, count) && !*launch.suspect; ++n) {
        runner.Run(n, text);
        SendPulse();
      }
      const std::lock_guard lock(mutex);
      NoteTime(runner);
      if (!text.empty()) printed[first] = std::move(text);
    }
  };
  std::vector<std::future<void>> helpers;
  for (unsigned thread = 1; thread < threads; ++thread) {
    helpers.push_back(std::async(std::launch::async, work, thread));
  }
  work(0);
  for (std::future<void>& helper : helpers) helper.get();
  std::string text;
  for (const auto& [first, part] : printed) text += part;
  return text;
}

LaunchResult RunAndReport(const Kernel& kernel, const std::vector<RegionMode>& modes, Group launch) {
  const KernelCode& code = kernel.compile(modes, Tier::kReporting);
  Report report(kernel.plan.name, kernel.locate);
  Ordering ordering(code.sites);
  launch.report = &report;
  launch.ordering = &ordering;
  launch.launch_start = TheWorkspace().now;
  std::string printed;
  GroupRunner runner(kernel.plan, code, launch, 0);
  const FloatMode mode(kernel.plan.flushes_denormals, kernel.plan.rounds_to_zero);
  for (uint64_t group = 0; group < GroupCount(launch); ++group) {
    runner.Run(group, printed);
    SendPulse();
    NoteTime(runner);
  }
  return {.findings = report.Take(code.sites), .printed = std::move(printed)};
}

}  // namespace

LaunchResult RunKernel(const Kernel& kernel, std::span<const Argument> arguments, const Range& range) {
  const size_t items = range.global[0] * range.global[1] * range.global[2];
  if (items == 0) return {};
  Workspace& workspace = TheWorkspace();
  const std::lock_guard lock(workspace.mutex);
  Bindings bindings(kernel, arguments);
  auto* cells = reinterpret_cast<Cell*>(AtLeast(workspace.cells, bindings.cell_count() * sizeof(Cell)));
  std::atomic<bool> suspect = false;
  Group launch = SharedPart(kernel.plan, bindings, range);
  launch.suspect = &suspect;

  std::optional<std::vector<Overwritten>> overwritten;
  if (bindings.changeable_bytes() <= kAlwaysSaved + items * kSavedForEachItem) {
    const KernelCode& code = kernel.compile(bindings.modes(), Tier::kQuick);
    bindings.Save(AtLeast(workspace.saved, bindings.changeable_bytes()));
    bindings.PlaceCells(cells, nullptr);
    std::string printed = RunQuickly(kernel.plan, code, launch, items < kItemsForThreads ? 1 : CoreCount());
    if (!suspect.exchange(false)) return {.printed = std::move(printed)};
    overwritten = bindings.SavedAt(workspace.saved.data());
    for (const auto& [memory, before] : *overwritten) std::copy_n(before, memory.size(), memory.data());
  }

  const Pages history(bindings.cell_count() * sizeof(History));
  bindings.PlaceCells(cells, reinterpret_cast<History*>(history.data()));
  LaunchResult result = RunAndReport(kernel, bindings.modes(), launch);
  result.overwritten = std::move(overwritten);
  return result;
}

}  // namespace kcheck::emulator
