#include "harness/capture/program_prediction.h"

#include <algorithm>
#include <set>

#include "harness/capture/captured_sites.h"
#include "harness/capture/launch_variants.h"
#include "harness/running/thread_pool.h"

namespace kcheck::capture {
namespace {

// A tuner may have many sizes refused, all for one reason.
constexpr size_t kMostRefusalsOfAKernel = 4;

// A few that have every demand at its greatest among them.
void AddMostDemanding(const std::vector<const RecordedLaunch*>& launches,
                      std::vector<const RecordedLaunch*>& chosen) {
  std::map<size_t, uint64_t> most;
  for (const RecordedLaunch* launch : launches) {
    for (size_t i = 0; i < launch->demands.size(); ++i) most[i] = std::max(most[i], launch->demands[i]);
  }
  while (!most.empty()) {
    const auto met_by = [](const RecordedLaunch* launch) {
      return [launch](const auto& demand) {
        return demand.first < launch->demands.size() && launch->demands[demand.first] == demand.second;
      };
    };
    chosen.push_back(*std::ranges::max_element(launches, {}, [&](const RecordedLaunch* launch) {
      return std::ranges::count_if(most, met_by(launch));
    }));
    std::erase_if(most, met_by(chosen.back()));
  }
}

std::vector<const RecordedLaunch*> LaunchesToPredict(const Recording& recording) {
  std::map<std::pair<std::string, std::string>, std::vector<const RecordedLaunch*>> accepted, refused;
  std::vector<const RecordedLaunch*> chosen;
  for (const RecordedLaunch& launch : recording.launches) {
    auto& alike = (launch.failure.empty() ? accepted : refused)[{launch.kernel, launch.program}];
    alike.push_back(&launch);
    if (!launch.failure.empty() && alike.size() <= kMostRefusalsOfAKernel) chosen.push_back(&launch);
  }
  for (const auto& [kernel, launches] : accepted) AddMostDemanding(launches, chosen);
  return chosen;
}

}  // namespace

ProgramPrediction PredictLaunches(const Recording& recording, const Target& target, SourceTracer& tracer) {
  const LaunchVariants variants(recording, LaunchesToPredict(recording), Likeness::kSizes);
  const std::vector<LaunchVariants::Entry>& entries = variants.entries();
  std::vector<Verdict> verdicts(entries.size());
  ThreadPool::Run(UsableCores(), entries.size(), [&](size_t i, PoolThread& /*thread*/) {
    if (!entries[i].variant) {
      verdicts[i] = {.status = Status::kSkip, .message = entries[i].obstacle};
    } else if (const Job& job = entries[i].variant->job; !job.build_only()) {
      verdicts[i] =
          Guarded([&] { return target.Predict(job, job.options).value_or(Verdict()); }, ErrorVerdict);
    }
  });

  ProgramPrediction prediction;
  std::set<std::pair<std::string_view, std::string_view>> doubted_builds;
  for (size_t i = 0; i < entries.size(); ++i) {
    const Verdict& verdict = verdicts[i];
    const RecordedLaunch& launch = *entries[i].launch;
    if (verdict.succeeded()) continue;
    // The emulator has built it as this board, so here it is the recorded copy that lacks something.
    // A risk is another matter: clang took the source, and the vendor's compiler may not.
    const bool miscopied =
        verdict.failed() && verdict.cause == Cause::kBuildError && !target.profile().compiler;
    if (!verdict.cause || miscopied) {
      prediction.unpredicted.emplace(launch.kernel, verdict.message);
      continue;
    }
    // What a compiler may trip over in a source is one fault, however many of its kernels are launched.
    if (!verdict.failed() && FactsOf(*verdict.cause).stage == CauseFacts::Stage::kBuild &&
        !doubted_builds.emplace(entries[i].variant->job.source, verdict.message).second)
      continue;
    Finding finding{.cause = *verdict.cause,
                    .kernel = launch.kernel,
                    .summary = verdict.message,
                    .sites = DefinitionOf(launch.kernel, *entries[i].variant, tracer),
                    .status = verdict.failed() ? Status::kFail : Status::kRisk,
                    .evidence = verdict.evidence,
                    .details = verdict.details,
                    .launch = static_cast<int64_t>(launch.number),
                    .host = launch.caller};
    if (!launch.failure.empty()) finding.details.push_back(launch.failure);
    prediction.findings.push_back({std::move(finding), &launch, verdict});
  }
  return prediction;
}

}  // namespace kcheck::capture
