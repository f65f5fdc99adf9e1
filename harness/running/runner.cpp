#include "harness/running/runner.h"

#include <algorithm>
#include <deque>

namespace kcheck {
namespace {

// A larger shared build saves little more time, and wastes more when one variant breaks it.
constexpr size_t kLargestBatch = 24;

struct Batch {
  TestRun* run = nullptr;
  size_t assignment = 0;
  std::vector<size_t> members;
  size_t turn = 0;  // Among the batches of its test on its target.
};

// Neighbours in a sweep cost about the same, so dealing them round keeps the threads level. Each round starts
// one further on, or a thread would always get the same value of the last knob.
std::vector<std::vector<size_t>> DealBatches(size_t variants, size_t largest, size_t threads) {
  std::vector<std::vector<size_t>> batches;
  for (size_t start = 0; start < variants; start += largest * threads) {
    const size_t count = std::min(variants - start, largest * threads), hands = std::min(count, threads);
    const size_t first = batches.size();
    batches.resize(first + hands);
    for (size_t i = 0; i < count; ++i) batches[first + (i + i / hands) % hands].push_back(start + i);
  }
  return batches;
}

}  // namespace

void RunAssignments(const std::vector<Assignment>& assignments, int threads, bool takes_turns,
                    RunResources& resources, const RunSettings& settings, ResultLog& log) {
  std::deque<TestRun> runs;
  std::map<const Target*, std::vector<Batch>> lanes;  // This machine's is under null.
  std::vector<std::atomic<size_t>> unfinished(assignments.size());
  for (size_t i = 0; i < assignments.size(); ++i) {
    const PlannedTest& planned = *assignments[i].planned;
    for (const Target* target : assignments[i].targets) {
      TestRun& run = runs.emplace_back(planned, *target, resources, settings, log);
      const size_t largest = run.SharesBuilds() ? kLargestBatch : 1;
      size_t turn = 0;
      for (std::vector<size_t>& members : DealBatches(planned.variants.size(), largest, threads)) {
        lanes[target->abilities().remote_slots > 0 ? target : nullptr].push_back(
            {&run, i, std::move(members), turn++});
        ++unfinished[i];
      }
    }
  }

  for (auto& lane : lanes) {
    if (takes_turns) std::ranges::stable_sort(lane.second, {}, &Batch::turn);
  }

  std::atomic<bool> stopped = false;
  const auto run_lane = [&](int width, const std::vector<Batch>& batches) {
    ThreadPool::Run(width, batches.size(), [&](size_t index, PoolThread& thread) {
      const Batch& batch = batches[index];
      if (stopped) return;
      batch.run->RunBatch(batch.members, thread);
      if (--unfinished[batch.assignment] == 0)
        resources.checks.Forget(assignments[batch.assignment].planned->test);
    });
  };
  std::vector<std::future<void>> running;
  running.reserve(lanes.size());
  for (const auto& lane : lanes) {
    running.push_back(std::async(std::launch::async, [&] {
      try {
        run_lane(lane.first != nullptr ? lane.first->abilities().remote_slots : threads, lane.second);
      } catch (...) {
        stopped = true;
        throw;
      }
    }));
  }
  for (std::future<void>& lane : running) lane.get();
}

}  // namespace kcheck
