#include "harness/capture/against/against.h"

#include <fmt/core.h>

#include <algorithm>

#include "core/text.h"
#include "devices/capture/recording.h"
#include "devices/recording/gaps.h"
#include "devices/recording/trace_reader.h"
#include "harness/capture/against/blame.h"
#include "harness/capture/against/difference_dump.h"
#include "harness/capture/captured_sites.h"
#include "harness/targets/prediction.h"

namespace kcheck::capture {
namespace {

// Launches that were not compared.
class Omissions {
 public:
  void Add(const std::string& why, const std::string& kernel, int64_t launches = 1) {
    by_reason_[why][kernel] += launches;
  }

  std::vector<std::string> Lines() const {
    std::vector<std::string> lines;
    for (const auto& [why, kernels] : by_reason_) {
      int64_t count = 0;
      std::vector<std::string> names;
      for (const auto& [kernel, launches] : kernels) {
        count += launches;
        names.push_back(kernel);
      }
      lines.push_back(fmt::format("{} launch{} of {} not compared: {}", WithCommas(count),
                                  count == 1 ? "" : "es", SomeOf(std::move(names)), why));
    }
    return lines;
  }

 private:
  std::map<std::string, std::map<std::string, int64_t>> by_reason_;
};

std::string DescribeMismatch(const LaunchPair& pair, const Mismatch& mismatch) {
  const WrittenColumn& column = pair.elements().columns()[mismatch.column];
  const int64_t worst = mismatch.wrong[0];
  const auto value = [&](size_t side) {
    return fmt::format("{:.9g} on {}", pair.values(side)[mismatch.column].at(worst),
                       pair.side(side).target.name());
  };
  return fmt::format("{} of {} written to {} differ{}; {} {} is {} and {}, where rounding allows {:.2g}",
                     WithCommas(std::ssize(mismatch.wrong)), Counted(std::ssize(column.offsets), "element"),
                     pair.side(0).job.buffers[column.buffer].name, mismatch.wrong.size() == 1 ? "s" : "",
                     Name(column.type), WithCommas(column.offsets[worst] / SizeOf(column.type)), value(0),
                     value(1), pair.allowance().WidthAt(mismatch.column, worst));
}

std::optional<int64_t> WidthOf(const Outcome& outcome) {
  return outcome.kernels.empty() ? std::nullopt : outcome.kernels[0].sub_group_width;
}

class LaunchComparer {
 public:
  LaunchComparer(const Recording& recording, const Target& other, const TrialContext& context,
                 const std::function<void(const Finding&)>& show)
      : first_(context.target),
        other_(other),
        tracer_(context.resources.sources),
        show_(show),
        replays_(recording, first_.profile()),
        launcher_(context.resources.catalog,
                  {.build_timeout = context.resources.build_timeout, .test = recording.folder.filename()}) {}

  void Take(const TraceStep& step) {
    const std::string& kernel = step.launch.kernel;
    KernelState& state = kernels_[{step.launch.program, kernel}];
    if (faulty.contains(kernel)) return passed_over.Add("the kernel has a finding of its own", kernel);
    if (state.has_differed) return passed_over.Add("an earlier launch of the kernel differs", kernel);
    if (!step.untraced.empty()) return gaps.Add(step.untraced, kernel);
    if (!state.failure.empty()) return gaps.Add(state.failure, kernel);
    if (std::ranges::count(step.launch.global, 0) > 0) return passed_over.Add("it has no work-items", kernel);
    const Replay& replay = replays_.Of(step.launch);
    if (!replay.obstacle.empty()) return gaps.Add(replay.obstacle, kernel);

    launcher_.Use(step.before);
    Side first{first_, replay.ToJob(), step.changes};
    // What changed in such a region was written through the other.
    for (const std::array<size_t, 2>& regions : step.launch.aliases) {
      for (const size_t region : regions) {
        if (!replay.uses[region].may_write) first.changes[region].clear();
      }
    }
    std::optional<Side> second = LaunchOnOther(step.launch, first.job, state);
    if (!second) return;
    if (second->changes == first.changes) {
      ++comparison.agreed;
      return;
    }
    if (!IsEmulated(first_)) {
      const auto [width, is_new] = state.first_widths.try_emplace(first.job.launches[0].local);
      if (is_new) width->second = WidthOf(launcher_.On(first_, first.job));
      first.sub_group_width = width->second;
    }
    LaunchPair pair({std::move(first), std::move(*second)}, step.before, replay.uses, launcher_);
    Judge(step, replay, pair, state);
  }

  Comparison comparison;
  std::set<std::string> faulty;
  Omissions passed_over, gaps;

 private:
  struct KernelState {
    bool has_run = false;
    bool takes_own_path = false;  // On the other device, which cannot build it with the first one's macros.
    bool has_differed = false;
    bool stores_undefined = false;
    std::string failure;  // One that each further launch would repeat, at the cost of a worker.
    std::map<Shape, std::optional<int64_t>> first_widths;  // By local size. A trace does not hold them.
  };

  std::optional<Side> LaunchOnOther(const RecordedLaunch& launch, const Job& job, KernelState& state) {
    Side side{other_, state.takes_own_path ? job : AsOnBoard(job, first_.machine(), other_.machine())};
    Outcome outcome = launcher_.On(other_, side.job);
    if (!ChangesOf(outcome) && outcome.phase == Phase::kBuild && !state.has_run &&
        replays_.HasSameParameters(launch, first_.machine(), other_.machine())) {
      state.takes_own_path = true;
      side.job = job;
      outcome = launcher_.On(other_, side.job);
    }
    if (std::optional<Changes> changes = ChangesOf(outcome)) {
      state.has_run = true;
      side.changes = std::move(*changes);
      side.sub_group_width = WidthOf(outcome);
      return side;
    }
    outcome.findings.clear();
    const Verdict verdict = other_.Judge(side.job, outcome, nullptr);
    const std::string why = fmt::format("it does not run on {} ({})", other_.name(),
                                        verdict.cause ? std::string(Name(*verdict.cause)) : verdict.message);
    // Only a refused launch says nothing of the kernel's next, which may have other sizes.
    if (outcome.end != Outcome::End::kRefused || outcome.phase == Phase::kBuild) state.failure = why;
    gaps.Add(why, launch.kernel);
    return std::nullopt;
  }

  void Judge(const TraceStep& step, const Replay& replay, LaunchPair& pair, KernelState& state) {
    const std::string& kernel = step.launch.kernel;
    const char* undefined = "it stores values that OpenCL leaves open, and the program does not use them";
    if (!pair.Mismatches().empty()) {
      if (state.stores_undefined) return passed_over.Add(undefined, kernel);
      const auto depends_on_order = [&](const Mismatch& mismatch) {
        return replay.uses[pair.elements().columns()[mismatch.column].buffer].depends_on_order;
      };
      if (std::ranges::all_of(pair.Mismatches(), depends_on_order))
        return passed_over.Add("its results depend on the order of its atomics", kernel);
      if (!pair.Measure(state.takes_own_path))
        return gaps.Add("it differs, and the emulator cannot run it to tell whether by rounding", kernel);
    }
    if (pair.Mismatches().empty()) {
      ++comparison.agreed;
      return;
    }
    const Blame blame = FindBlame(pair, step.launch.fixed_local, launcher_);
    // The emulator followed those values through the whole program, and had no finding.
    state.stores_undefined = blame.stores_undefined && IsEmulated(first_);
    if (state.stores_undefined) return passed_over.Add(undefined, kernel);
    state.has_differed = true;
    Finding finding = FindingOf(step, replay, pair, blame);
    std::optional<Dump> dump = DumpOfDifference(pair, blame.wrong_side, replay, finding);
    if (!dump) finding.details.emplace_back("no dump: its buffers are too large to keep");
    show_(finding);
    comparison.differences.push_back({std::move(finding), std::move(dump)});
  }

  Finding FindingOf(const TraceStep& step, const Replay& replay, const LaunchPair& pair, const Blame& blame) {
    const std::vector<Mismatch> mismatches = pair.Mismatches();
    const std::string& output = replay.buffers[pair.elements().columns()[mismatches[0].column].buffer].name;
    Finding finding{.cause = Cause::kWrongResult,
                    .kernel = step.launch.kernel,
                    .summary = fmt::format("{} is not the same on {}{}{}", output, other_.name(),
                                           blame.reason.empty() ? "" : ": ", blame.reason),
                    .sites = blame.sites,
                    .status = blame.stores_undefined ? Status::kRisk : Status::kFail,
                    .evidence = blame.evidence,
                    .launch = static_cast<int64_t>(step.number)};
    TraceSites(*replay.program, tracer_, finding);
    if (finding.sites.empty()) finding.sites = DefinitionOf(finding.kernel, *replay.program, tracer_);
    for (const Mismatch& mismatch : mismatches) finding.details.push_back(DescribeMismatch(pair, mismatch));
    finding.details.insert(finding.details.end(), blame.details.begin(), blame.details.end());
    return finding;
  }

  const Target &first_, &other_;
  SourceTracer& tracer_;
  const std::function<void(const Finding&)>& show_;
  Replays replays_;
  MirrorLauncher launcher_;
  std::map<std::pair<std::string, std::string>, KernelState> kernels_;  // By program and name.
};

}  // namespace

Comparison CompareLaunches(const Recording& recording, const std::vector<Finding>& known, const Target& other,
                           const TrialContext& context, const std::function<void(const Finding&)>& show) {
  LaunchComparer comparer(recording, other, context, show);
  // Such a kernel may differ for that reason alone, and may run wild on a real device.
  for (const Finding& finding : known) {
    if (finding.fails() && finding.evidence == Evidence::kObserved && finding.calls.empty() &&
        finding.cause != Cause::kOverflow)
      comparer.faulty.insert(finding.kernel);
  }
  ReadTraces(recording, [&](const TraceStep& step) { comparer.Take(step); });
  for (const char* why : {kMissedCommandBuffer, kMissedRecordable, kMissedKernel, kMissedNative}) {
    if (!recording.missed.contains(why)) continue;
    for (const auto& [name, count] : recording.missed.at(why))
      comparer.gaps.Add("the recorder cannot see its arguments", name, static_cast<int64_t>(count));
  }
  Comparison comparison = std::move(comparer.comparison);
  comparison.other = other.name();
  comparison.passed_over = comparer.passed_over.Lines();
  comparison.gap = Join(comparer.gaps.Lines(), "; ");
  if (comparison.agreed == 0 && comparison.differences.empty() && comparison.gap.empty())
    comparison.gap = "no launch could be compared with " + other.name();
  return comparison;
}

}  // namespace kcheck::capture
